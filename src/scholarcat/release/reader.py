"""Reading a release: an immutable folder with everything that a server needs."""

import fcntl
import hashlib
import io
import os
import shutil
import weakref
from collections.abc import Collection, Iterator
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, BinaryIO, NamedTuple

import msgspec
from pyoxigraph import NamedNode, Quad, QuerySolutions, Store, parse

from scholarcat.base.errors import InputError, ScholarcatError
from scholarcat.base.files import display_name
from scholarcat.model.findings import Finding
from scholarcat.rdf.formats import TURTLE
from scholarcat.rdf.minting import owner_key, with_owner_key
from scholarcat.rdf.namespaces import term
from scholarcat.release.contents import Contents
from scholarcat.release.files import (
    CHECKSUMS,
    DOWNLOADS,
    SEARCH_INDEX,
    STORE,
    InflatedFile,
    UnindexedError,
    download_name,
    read_checksums,
)
from scholarcat.release.lookup import find_node, subjects
from scholarcat.release.selection import Selection
from scholarcat.release.views import Node, Views, Work

if TYPE_CHECKING:
    from scholarcat.release.postings import Postings
    from scholarcat.release.search import Selected

RELEASE_FORMAT = 2

MANIFEST = "release.json"
REPORT = "report.json"

_CONCEALED = "sha256:"
_UNREADABLE = msgspec.DecodeError, UnicodeDecodeError


class Manifest(msgspec.Struct, frozen=True, kw_only=True):
    format: int = RELEASE_FORMAT
    digest: str
    """The SHA-256 of `dump.ttl`: equal for equal graphs."""
    built: str
    """When it was made, in UTC. The graph itself holds no date from the clock."""
    base_iri: str
    title: str
    resources: int
    triples: int
    inputs: str = ""
    """A fingerprint of all that it was built from."""


class Retired(NamedTuple):
    """What became of an IRI that an earlier release published."""

    successor: str | None
    """The IRI that it has now, or None if it was withdrawn."""


class Download(NamedTuple):
    size: int
    checksum: str
    """Its SHA-256."""


class ReleaseGoneError(ScholarcatError):
    """The release was pruned before it could be opened."""


class Release(Contents):
    """An open release. It is not pruned while this object, in any process, is alive."""

    def __init__(self, path: Path) -> None:
        super().__init__(path)
        self._kept_nodes: dict[str, Node] = {}
        self.manifest = self._hold()
        self.address = self.manifest.base_iri
        """Where it is served. Only a local preview has another address than its base IRI."""

    def _hold(self) -> Manifest:
        try:
            descriptor = os.open(self.path / MANIFEST, os.O_RDONLY)
            weakref.finalize(self, os.close, descriptor)
            fcntl.flock(descriptor, fcntl.LOCK_SH)
            # Read by name, to notice a release that was pruned while we waited for the lock.
            refuse_newer_format(self.path)
            return msgspec.json.decode((self.path / MANIFEST).read_bytes(), type=Manifest)
        except FileNotFoundError:
            raise ReleaseGoneError(f"there is no release at {self.path}") from None
        except _UNREADABLE as error:
            raise ScholarcatError(
                f"the {MANIFEST} of release {self.name} is damaged ({error}); "
                "`scholarcat build` makes a sound release"
            ) from None

    @property
    def name(self) -> str:
        return self.path.name

    @property
    def store_path(self) -> Path:
        """An Oxigraph store, to open read-only."""
        check_store_path(self.path)
        return self.path / STORE

    @cached_property
    def store(self) -> Store:
        """For reading only. It has numbers and times by value, and not as they are published."""
        return Store.read_only(str(self.store_path))

    @property
    def views(self) -> Views:
        # Not cached: a cycle would keep the release from being pruned.
        return Views(self, self._kept_nodes)

    @cached_property
    def postings(self) -> "Postings":
        # Most commands select nothing, and neither do the SPARQL workers: they spare NumPy.
        from scholarcat.release.postings import Postings

        if not (self.path / SEARCH_INDEX).exists():
            raise UnindexedError(
                f"release {self.name} was built without the site; run `scholarcat build --full`"
            )
        return Postings(self.path)

    def select(self, selection: Selection) -> "Selected":
        from scholarcat.release.search import Selected

        return Selected(self, selection)

    def selections_of(self, iri: str) -> dict[str, Selection]:
        """By facet, each way in which works are listed under a node. The most telling is first."""
        return self.select(Selection()).under(iri)

    def selection_of(self, iri: str) -> Selection | None:
        return next(iter(self.selections_of(iri).values()), None)

    def our_organisations(self) -> list[str]:
        """The institution, and then the units that have works."""
        own = [iri for iri in self.note("institution").split() if self.selection_of(iri)]
        units = [one.value for one in self.select(Selection()).counts("unit")]
        return list(dict.fromkeys([*own, *units]))

    def versions(self, work: Work) -> list[Node]:
        """Its other versions: the leading one, and then the newest first."""
        whole = work.node.value("frbr:realizationOf")
        found = subjects(self.store, "frbr:realizationOf", NamedNode(whole)) if whole else []
        others = self.views.nodes(one.value for one in found if one.value != work.iri)
        return sorted(others, key=lambda one: (one.iri == work.counted_as, one.date), reverse=True)

    def identified(self, identifier: str) -> NamedNode:
        """The node that a DOI, an ORCID iD or the like names, or an `InputError`."""
        node = find_node(self.store, identifier)
        retired = None if self.describes(node.value) else self.retired(node.value)
        return NamedNode(retired.successor) if retired and retired.successor else node

    def is_property(self, iri: str) -> bool:
        return iri in self.triples_by_property()

    def links_to(self, iri: str, offset: int, limit: int) -> list[Quad]:
        node = NamedNode(iri)
        rows = self.store.query(f"SELECT ?s ?p {{ ?s ?p {node} }} OFFSET {offset} LIMIT {limit}")
        assert isinstance(rows, QuerySolutions)
        return [Quad(subject, property, node) for subject, property in rows]

    def titles(self, iris: Collection[str]) -> list[Quad]:
        """Of those that are resources. Text is the same in the store and the downloads."""
        find, title = self.store.quads_for_pattern, term("dct:title")
        members = (NamedNode(member.iri) for member in self.members_among(iris))
        return [quad for member in members for quad in find(member, title, None)]

    def triples(self) -> Iterator[Quad]:
        """The whole graph as it is published, a little at a time."""
        with self.open_download(download_name(TURTLE)) as dump:
            # It was parsed strictly when it was validated.
            yield from parse(dump, TURTLE.syntax, lenient=True)

    def report(self) -> bytes:
        """The counts and findings of its build, as JSON."""
        return (self.path / REPORT).read_bytes()

    def findings_naming(self, names: Collection[str]) -> Iterator[Finding]:
        """Those of these records or sources. Each has a line, so only a few are decoded."""
        quoted = list(map(msgspec.json.encode, names))
        marks = [key + name for key in (b'"record":', b'"source":') for name in quoted]
        with (self.path / REPORT).open("rb") as lines:
            for line in lines:
                if b'"severity":' in line and any(mark in line for mark in marks):
                    yield msgspec.json.decode(line.rstrip(b",\n"), type=Finding)

    @cached_property
    def downloads(self) -> dict[str, Download]:
        """By name: each format, plain and gzipped."""
        listed = read_checksums(self.path / DOWNLOADS).items()
        return {name: Download(self.download_size(name), checksum) for name, checksum in listed}

    def download_size(self, name: str) -> int:
        with self.open_download(name) as file:
            return file.seek(0, io.SEEK_END)

    def open_download(self, name: str) -> BinaryIO:
        """One of `downloads`, or the list of their checksums."""
        path = self.path / DOWNLOADS / name
        if not path.exists() and (chunks := self.chunks_of(name)):
            return io.BufferedReader(InflatedFile(path.with_name(f"{name}.gz"), chunks))
        return path.open("rb")

    def export_downloads(self, folder: Path) -> None:
        folder.mkdir(exist_ok=True)
        for name in *self.downloads, CHECKSUMS:
            with self.open_download(name) as download, (folder / name).open("wb") as copy:
                shutil.copyfileobj(download, copy)

    def retired(self, iri: str) -> Retired | None:
        """Tell what became of an IRI that this release no longer describes."""
        for name in iri, concealed(iri):
            for successor in self.column("SELECT successor FROM retired WHERE iri = ?", name):
                return Retired(successor)
        # Authorships, files and the like go where their resource went. If it stayed, they left.
        base_iri = self.manifest.base_iri
        query = "SELECT successor FROM owners WHERE key = ?"
        for owner in self.column(query, owner_key(iri, base_iri)):
            return Retired(owner and with_owner_key(iri, owner, base_iri))
        return None

    def moves_across(self, key: str) -> list[tuple[str, str]]:
        """Former IRIs that sort after the key, in order, with their successors that do not."""
        query = "SELECT iri, successor FROM retired WHERE iri > ?1 AND successor <= ?1 ORDER BY iri"
        return list(self.rows(query, key))


def check_store_path(folder: Path) -> None:
    """Oxigraph cannot open a store whose path is not UTF-8."""
    try:
        str(folder).encode()
    except UnicodeEncodeError:
        raise InputError(
            f"the path {display_name(folder)} is not UTF-8 text, and the triple store cannot "
            "work there; rename the folder"
        ) from None


def concealed(iri: str) -> str:
    """What a purge leaves of an IRI."""
    return _CONCEALED + hashlib.sha256(iri.encode()).hexdigest()


def is_concealed(name: str) -> bool:
    return name.startswith(_CONCEALED)


class _Versioned(msgspec.Struct):
    format: int


def refuse_newer_format(release: Path) -> None:
    """Unlike opening the release, this lets a damaged one pass."""
    with suppress(*_UNREADABLE):
        version = msgspec.json.decode((release / MANIFEST).read_bytes(), type=_Versioned).format
        if version > RELEASE_FORMAT:
            raise InputError(
                f"release {release.name} has format {version}, and this scholarcat reads up to "
                f"format {RELEASE_FORMAT}; upgrade scholarcat"
            )
