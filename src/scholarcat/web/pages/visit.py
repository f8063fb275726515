"""All that is needed to write one page."""

from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass

from jinja2 import TemplateError

from scholarcat.base.errors import InputError, ScholarcatError
from scholarcat.release.blocks import Blocks
from scholarcat.release.reader import Release
from scholarcat.release.search import SearchIndex
from scholarcat.release.write.search_index import SEARCH_INDEX
from scholarcat.web.linked_data.reader import Reader
from scholarcat.web.pages.links import Links
from scholarcat.web.pages.look import POLICY, Look


class UnindexedError(ScholarcatError):
    """The release has the graph, but not what pages need."""


class FaultyTemplateError(InputError):
    """A fault that shows only when a page is written, such as a misspelt variable."""


@dataclass(frozen=True)
class Visit:
    release: Release
    blocks: Blocks
    index: SearchIndex
    look: Look
    links: Links

    @property
    def reader(self) -> Reader:
        return Reader(self.release, self.blocks)

    def render(self, template: str, **values: object) -> bytes:
        return render(self.release, self.look, self.links, template, blocks=self.blocks, **values)


@contextmanager
def visiting(release: Release, look: Look, links: Links) -> Iterator[Visit]:
    if not (release.path / SEARCH_INDEX).exists():
        raise UnindexedError(
            f"release {release.name} was built without the site; run `scholarcat build --full`"
        )
    with Blocks(release.path) as blocks, closing(SearchIndex(release.path)) as index:
        yield Visit(release, blocks, index, look, links)


def render(release: Release, look: Look, links: Links, template: str, **values: object) -> bytes:
    try:
        page = look.templates.get_template(template).render(
            site_title=look.settings.title or release.manifest.title,
            manifest=release.manifest,
            site_address=release.address,
            look=look,
            links=links,
            policy=POLICY,
            **values,
        )
    except TemplateError as error:
        raise FaultyTemplateError(f"{template}, or a template that it uses: {error}") from None
    return page.encode(errors="replace")
