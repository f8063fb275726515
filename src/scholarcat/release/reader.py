"""Reading a release: an immutable folder with everything that a server needs."""

import fcntl
import hashlib
import os
import sqlite3
import weakref
from contextlib import closing, suppress
from pathlib import Path
from typing import NamedTuple

import msgspec

from scholarcat.base.errors import InputError, ScholarcatError
from scholarcat.base.files import display_name
from scholarcat.rdf.formats import Format
from scholarcat.rdf.minting import owner_key, with_owner_key

RELEASE_FORMAT = 1

MANIFEST = "release.json"
REPORT = "report.json"
STORE = "store"
DOWNLOADS = "downloads"
CHECKSUMS = "SHA256SUMS"
RETIRED = "retired.sqlite"

_CONCEALED = "sha256:"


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


class ReleaseGoneError(ScholarcatError):
    """The release was pruned before it could be opened."""


class Release:
    """An open release. It is not pruned while this object, in any process, is alive."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.manifest = _read_manifest(self._hold(), self.name)
        self.address = self.manifest.base_iri
        """Where it is served. Only a local preview has another address than its base IRI."""

    def _hold(self) -> bytes:
        try:
            descriptor = os.open(self.path / MANIFEST, os.O_RDONLY)
            weakref.finalize(self, os.close, descriptor)
            fcntl.flock(descriptor, fcntl.LOCK_SH)
            # Read by name, to notice a release that was pruned while we waited for the lock.
            return (self.path / MANIFEST).read_bytes()
        except FileNotFoundError:
            raise ReleaseGoneError(f"there is no release at {self.path}") from None

    @property
    def name(self) -> str:
        return self.path.name

    @property
    def store_path(self) -> Path:
        """An Oxigraph store, to open read-only."""
        check_store_path(self.path)
        return self.path / STORE

    @property
    def checksums_path(self) -> Path:
        return self.path / DOWNLOADS / CHECKSUMS

    def download_path(self, format: Format, *, packed: bool = False) -> Path:
        return self.path / DOWNLOADS / download_name(format, packed=packed)

    def retired(self, iri: str) -> Retired | None:
        """Tell what became of an IRI that this release no longer describes."""
        path = self.path / RETIRED
        if not path.exists():
            return None
        with closing(sqlite3.connect(f"{path.resolve().as_uri()}?immutable=1", uri=True)) as db:
            for name in iri, concealed(iri):
                query = "SELECT successor FROM retired WHERE iri = ?"
                if row := db.execute(query, (name,)).fetchone():
                    return Retired(row[0])
            # Authorships, files and the like go where their resource went. If it stayed, they left.
            key = owner_key(iri, self.manifest.base_iri)
            row = db.execute("SELECT successor FROM owners WHERE key = ?", (key,)).fetchone()
        if row is None:
            return None
        return Retired(row[0] and with_owner_key(iri, row[0], self.manifest.base_iri))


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


def download_name(format: Format, *, packed: bool = False) -> str:
    return f"dump.{format.extension}{'.gz' if packed else ''}"


class _Versioned(msgspec.Struct):
    format: int


def refuse_newer_format(release: Path) -> None:
    """Unlike opening the release, this lets a damaged one pass."""
    with suppress(msgspec.DecodeError, UnicodeDecodeError):
        _check_format((release / MANIFEST).read_bytes(), release.name)


def _check_format(manifest: bytes, name: str) -> None:
    version = msgspec.json.decode(manifest, type=_Versioned).format
    if version > RELEASE_FORMAT:
        raise InputError(
            f"release {name} has format {version}, and this scholarcat reads up to format "
            f"{RELEASE_FORMAT}; upgrade scholarcat"
        )


def _read_manifest(content: bytes, name: str) -> Manifest:
    try:
        _check_format(content, name)
        return msgspec.json.decode(content, type=Manifest)
    except (msgspec.DecodeError, UnicodeDecodeError) as error:
        raise ScholarcatError(
            f"the {MANIFEST} of release {name} is damaged ({error}); "
            "`scholarcat build` makes a sound release"
        ) from None
