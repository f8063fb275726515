"""Where a page's links lead, and the pages of a long list.

All links are relative, so a site works under any host and path.
"""

import re
from collections.abc import Callable, Collection, Mapping
from typing import NamedTuple

from scholarcat.base.errors import not_found
from scholarcat.exports.citations import CITATIONS
from scholarcat.exports.lists import FORMATS
from scholarcat.rdf.minting import owner_key
from scholarcat.rdf.namespaces import abbreviate
from scholarcat.release.selection import Selection
from scholarcat.release.views import Node, outside
from scholarcat.values.references import digest
from scholarcat.web.linked_data.addresses import address_of, as_uri, with_page, with_parameters
from scholarcat.web.pages.wording import without_scheme

PER_PAGE = 20
FILE_NAMES = {"turtle": "index.ttl", "jsonld": "index.jsonld"}
FILE_NAMES |= {name: f"cite.{FORMATS[name].extension}" for name in CITATIONS}
"""In a static site, what a node's folder calls each format."""

_PLAIN_SEGMENT = re.compile(r"[\w-]([\w.-]{0,98}[\w-])?", re.ASCII)
_OWN_FILE = re.compile(r"(?i)(cite|([\w-]+-)?(index|page-[0-9]+)|(report|works)(-[0-9]+)?)\.\w+")


class Links:
    """Those of the server. An empty address means that there is no such page."""

    is_static = False

    def __init__(self, base_iri: str, path: str) -> None:
        self.base_iri = base_iri
        self.root = "../" * path.count("/") or "./"

    def to(self, node: Node) -> str:
        """A node's page here, or else the place that its IRI names."""
        is_elsewhere = not node or not self.has_page(node)
        if is_elsewhere and not node.iri.startswith(self.base_iri):
            return outside(node.iri)
        return self.node(node.iri) if self.has_page(node) else ""

    def has_page(self, node: Node) -> bool:
        return True

    def text(self, iri: str) -> str:
        """An IRI as short as it can be told."""
        return without_scheme(abbreviate(iri).removeprefix(self.base_iri)) or iri

    def address(self, iri: str) -> str:
        return address_of(iri, self.base_iri)

    def node(self, iri: str, page: int = 1) -> str:
        return with_page(self.root + self.address(iri), page)

    def role(self, iri: str, role: str) -> str:
        """The works of a node in another role than its first."""
        return with_parameters(self.node(iri), role=role)

    def export(self, iri: str, format: str) -> str:
        return with_parameters(self.node(iri), format=format)

    def search(self, *parameters: tuple[str, str | int]) -> str:
        return with_parameters(f"{self.root}search", *parameters)

    def works(self, selection: Selection, page: int = 1) -> str:
        return with_page(self.search(*selection.parameters()), page)

    def list_file(self, selection: Selection, extension: str = "xlsx") -> str:
        return self.search(*selection.parameters(), ("format", extension))

    def statistics(self, selection: Selection | None = None, extension: str = "html") -> str:
        """Without a selection, that of the institution or else of the catalogue."""
        parameters = selection.parameters() if selection else []
        parameters += [] if extension == "html" else [("format", extension)]
        return with_parameters(f"{self.root}statistics", *parameters)

    def finding(self, name: str, page: int = 1) -> str:
        return with_page(with_parameters(self.quality, finding=name), page)

    def question(self, name: str, **values: str) -> str:
        parameters = {f"p.{key}": value for key, value in values.items()}
        return with_parameters(f"{self.root}query", question=name, **parameters)

    @property
    def home(self) -> str:
        return self.root

    @property
    def quality(self) -> str:
        return f"{self.root}quality"

    def browse(self) -> str:
        return self.works(Selection())


class AbsoluteLinks(Links):
    """For a file that is read away from the site."""

    def __init__(self, base_iri: str, address: str) -> None:
        self.base_iri, self.root = base_iri, as_uri(address)


class Exported(NamedTuple):
    """Where a selection's reports and lists are, and which years have their own."""

    folder: str
    years: Collection[str]


class StaticLinks(Links):
    """Each link names a file, since not every host answers for a folder."""

    is_static = True

    def __init__(self, base_iri: str, path: str, reports: Mapping[Selection, Exported]) -> None:
        super().__init__(base_iri, path)
        self.reports = reports

    def works(self, selection: Selection, page: int = 1) -> str:
        if selection == Selection():
            return f"{self.root}works/{page_file(page)}"
        first = self._of_selection(selection, "works", "html")
        return f"{first.removesuffix('.html')}-{page_file(page)}" if page > 1 else first

    def list_file(self, selection: Selection, extension: str = "xlsx") -> str:
        return self._of_selection(selection, "works", extension)

    def statistics(self, selection: Selection | None = None, extension: str = "html") -> str:
        return self._of_selection(selection or next(iter(self.reports)), "report", extension)

    def _of_selection(self, selection: Selection, name: str, extension: str) -> str:
        whole, year = selection.without("year"), "-".join(selection.values("year"))
        if whole.values("unit") and whole.values("ours") == ("yes",):
            whole = whole.without("ours")  # All that a unit has is ours.
        exported = self.reports.get(whole)
        if not exported or year not in ("", *exported.years):
            return ""
        return f"{self.root}{exported.folder}{name}{year and '-'}{year}.{extension}"

    def finding(self, name: str, page: int = 1) -> str:
        return f"{self.root}findings/{name}/{page_file(page)}"

    def has_page(self, node: Node) -> bool:
        """The parts of a work and the pages that it names are shown, and described, with it."""
        is_part = owner_key(node.iri, self.base_iri) and "foaf:Agent" not in node.classes
        return bool(node) and not is_part and node.classes != ["foaf:Document"]

    def folder(self, iri: str) -> str:
        """The server's address where any file system can hold that."""
        path = address_of(iri, self.base_iri)
        is_plain = len(path) < 200 and all(
            _PLAIN_SEGMENT.fullmatch(segment) and not _OWN_FILE.fullmatch(segment)
            for segment in path.split("/")
        )
        return f"{path}/" if is_plain else f"node/{digest(iri)}/"

    def address(self, iri: str) -> str:
        return f"{self.folder(iri)}index.html"

    def node(self, iri: str, page: int = 1) -> str:
        return self.root + self.folder(iri) + page_file(page)

    def role(self, iri: str, role: str) -> str:
        return f"{self.root}{self.folder(iri)}{role}-{page_file(1)}"

    def export(self, iri: str, format: str) -> str:
        return self.root + self.folder(iri) + FILE_NAMES[format]

    def search(self, *parameters: tuple[str, str | int]) -> str:
        return ""

    def question(self, name: str, **values: str) -> str:
        return ""

    @property
    def home(self) -> str:
        return f"{self.root}index.html"

    @property
    def quality(self) -> str:
        return f"{self.root}quality.html"


def page_file(page: int) -> str:
    return f"page-{page}.html" if page > 1 else "index.html"


class Pager(NamedTuple):
    page: int
    last: int
    address: Callable[[int], str]
    size: int = PER_PAGE

    @property
    def offset(self) -> int:
        return (self.page - 1) * self.size


def pager(page: int, total: int, address: Callable[[int], str], size: int = PER_PAGE) -> Pager:
    last = last_page(total, size)
    if page > last:
        raise not_found(f"This list has no page {page}.")
    return Pager(page, last, address, size)


def last_page(total: int, size: int = PER_PAGE) -> int:
    return max(-(-total // size), 1)
