"""The ROR registry: its dump, read once into an SQLite index that opens at once."""

import codecs
import gzip
import hashlib
import os
import re
import sqlite3
import tempfile
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import closing, contextmanager
from enum import IntEnum
from functools import lru_cache
from pathlib import Path
from typing import IO, Annotated, NamedTuple, Self

import ijson
import msgspec
from msgspec import Meta, Struct

from scholarcat.base.errors import InputError, ScholarcatError
from scholarcat.base.files import display_name, open_input
from scholarcat.identity.words import keys_of, name_key, unordered
from scholarcat.values.identifiers import FUNDER_PREFIX, doi_iri

# Raise it when the tables, `Organisation` or the keys that `words` makes change.
INDEX_FORMAT = 4
MAX_DUMP_BYTES = 2 * 2**30
MAX_RECORD_BYTES = 4 * 2**20

_SCHEMA = """
    PRAGMA journal_mode = OFF;
    CREATE TABLE dump (digest TEXT);
    CREATE TABLE organisations (id TEXT PRIMARY KEY, record BLOB);
    CREATE TABLE funders (doi TEXT, id TEXT, PRIMARY KEY (doi, id)) WITHOUT ROWID;
    CREATE TABLE terms (
        key TEXT, kind INTEGER, means TEXT, text TEXT, PRIMARY KEY (key, kind, means)
    ) WITHOUT ROWID;
"""
# Companies are named like "Nokia (Finland)".
_QUALIFIER = re.compile(r" \([^()]*\)$")
# British hospitals' authors mostly leave this out.
_TRUST = re.compile(" NHS (Foundation )?Trust$")
# Keeps the keys whose words are sorted apart from those in a name's own order.
_ANY_ORDER = "~"


class Organisation(Struct, frozen=True, array_like=True):
    """A ROR record. Its own id, those of its relatives and the funder DOIs are IRIs."""

    id: str
    name: str
    labels: tuple[tuple[str, str | None], ...]  # Official names, each with its language.
    aliases: tuple[str, ...]
    acronyms: tuple[str, ...]
    status: str  # active, inactive or withdrawn
    types: tuple[str, ...]
    countries: tuple[str, ...]  # ISO 3166 codes of two letters.
    cities: tuple[str, ...]
    parents: tuple[str, ...]
    children: tuple[str, ...]
    related: tuple[str, ...]
    successors: tuple[str, ...]
    funder_dois: tuple[str, ...]

    @property
    def keys(self) -> set[str]:
        """Of the words in its official names."""
        return {key for label, _language in self.labels for key in keys_of(label)}

    @property
    def is_void(self) -> bool:
        """ROR made it in error, and names none that was meant."""
        return self.status == "withdrawn" and not self.successors

    @property
    def is_system(self) -> bool:
        """As the "University of Texas System" is, above its campuses."""
        return self.name.endswith(" System")


class Kind(IntEnum):
    NAME = 0
    ALIAS = 1
    ACRONYM = 2
    CITY = 3


class Term(NamedTuple):
    kind: int
    means: str  # A ROR id; for a place, its country.
    text: str


class Registry:
    """An index that `index_registry` made. Pickled, it opens again in the other process."""

    def __init__(self, index: Path) -> None:
        self.index = index.resolve()
        try:
            self._database = sqlite3.connect(
                f"{self.index.as_uri()}?immutable=1&mode=ro", uri=True, check_same_thread=False
            )
            self.digest: str = self._column("SELECT digest FROM dump")[0]
        except sqlite3.Error as error:
            raise ScholarcatError(
                f"{display_name(index)}: the registry's index cannot be read ({error}). "
                "Delete the file, and it is made again."
            ) from None
        self.get = lru_cache(maxsize=8192)(self._get)
        self.terms = lru_cache(maxsize=32768)(self._terms)

    def __reduce__(self) -> tuple[type[Self], tuple[Path]]:
        return type(self), (self.index,)

    def close(self) -> None:
        self._database.close()

    def _column(self, query: str, *values: str | int) -> list[str]:
        return [value for (value,) in self._database.execute(query, values)]

    def _get(self, ror: str) -> Organisation | None:
        query = "SELECT record FROM organisations WHERE id = ?"
        row = self._database.execute(query, (ror,)).fetchone()
        return msgspec.msgpack.decode(row[0], type=Organisation) if row else None

    def current(self, ror: str) -> str:
        """The organisation that took over from a closed one. One that was split stays itself."""
        seen = set()
        while ror not in seen and (record := self.get(ror)):
            seen.add(ror)
            if record.status == "active" or len(record.successors) != 1:
                break
            if self.get(record.successors[0]):
                ror = record.successors[0]
        return ror

    def family(self, ror: str) -> set[str]:
        """An organisation with all that lies below it."""
        found, waiting = set(), [ror]
        while waiting:
            if (member := waiting.pop()) not in found and (record := self.get(member)):
                found.add(member)
                waiting.extend(record.children)
        return found

    def above(self, ror: str) -> list[str]:
        """Its parents and successors, and theirs."""
        found = [ror]
        for member in found:
            if record := self.get(member):
                further = dict.fromkeys((*record.parents, *record.successors))
                found += (one for one in further if one not in found and self.get(one))
        return found[1:]

    def of_funder(self, doi: str) -> str | None:
        """The ROR id of a Funder Registry DOI, bare or as an IRI, unless several claim it."""
        iri = doi_iri(FUNDER_PREFIX + doi.rpartition(FUNDER_PREFIX)[2])
        ids = self._column("SELECT id FROM funders WHERE doi = ?", iri)
        active = [ror for ror in ids if (record := self.get(ror)) and record.status == "active"]
        claims = set(active or map(self.current, ids))
        return claims.pop() if len(claims) == 1 else None

    def _terms(self, key: str) -> tuple[Term, ...] | None:
        """The names and places with this key; None if no longer key begins with it either."""
        query = "SELECT key FROM terms WHERE key >= ?1 AND key < ?1 || '!' LIMIT 1"
        first = self._column(query, key)
        if first != [key]:
            return () if first else None
        query = "SELECT kind, means, text FROM terms WHERE key = ? ORDER BY kind, means"
        return tuple(map(Term._make, self._database.execute(query, (key,))))

    def keys_beginning(self, beginning: str, shortest: int, longest: int) -> list[str]:
        """The keys of names and places that begin so, and have so many characters."""
        query = """SELECT DISTINCT key FROM terms WHERE key >= ?1 AND key < ?1 || char(0x10FFFF)
                   AND length(key) BETWEEN ?2 AND ?3"""
        return self._column(query, beginning, shortest, longest)

    def in_any_order(self, key: str) -> tuple[Term, ...]:
        """The names that have just these words."""
        return self.terms(_ANY_ORDER + unordered(key)) or ()


@lru_cache(maxsize=2)
def open_registry(index: Path | None) -> Registry | None:
    """The one that all the batches of a process share."""
    return Registry(index) if index else None


def user_cache() -> Path:
    """Where the index is kept when there is no workspace."""
    chosen = Path(os.environ.get("XDG_CACHE_HOME", ""))
    return (chosen if chosen.is_absolute() else Path.home() / ".cache") / "scholarcat"


def cached_index(dump: Path) -> Path:
    """The index in the user's cache. No release needs the dump's indexes of other formats there."""
    index = index_registry(dump, user_cache())
    for outdated in set(index.parent.glob(f"{index.stem.rpartition('-')[0]}-*.sqlite")) - {index}:
        outdated.unlink(missing_ok=True)
    return index


def index_registry(dump: Path, cache: Path) -> Path:
    """Find the index of a dump in the folder `cache`, or make it there."""
    try:
        if dump.stat().st_size > MAX_DUMP_BYTES:
            raise _refusal(dump, f"it is larger than {MAX_DUMP_BYTES >> 20:,} MB")
        with dump.open("rb") as file:
            digest = hashlib.file_digest(file, "sha256").hexdigest()
    except OSError as error:
        raise _refusal(dump, error.strerror) from None
    index = cache / f"ror-{digest[:32]}-{INDEX_FORMAT}.sqlite"
    if not index.exists():
        cache.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=cache, prefix=".ror-") as folder:
            draft = Path(folder, index.name)
            try:
                _write_index(draft, _read_dump(dump), digest)
            except sqlite3.Error as error:
                place = display_name(cache)
                raise ScholarcatError(f"{place}: cannot index the registry: {error}") from None
            draft.replace(index)
    return index


def _write_index(path: Path, records: Iterator[Organisation], digest: str) -> None:
    with closing(sqlite3.connect(path)) as database:
        database.executescript(_SCHEMA)
        with database:
            database.execute("INSERT INTO dump VALUES (?)", (digest,))
            for record in records:
                row = record.id, msgspec.msgpack.encode(record)
                database.execute("INSERT OR REPLACE INTO organisations VALUES (?, ?)", row)
                funders = [(doi, record.id) for doi in record.funder_dois]
                database.executemany("INSERT OR IGNORE INTO funders VALUES (?, ?)", funders)
                terms = [term for term in _terms_of(record) if term[0]]
                database.executemany("INSERT OR IGNORE INTO terms VALUES (?, ?, ?, ?)", terms)


def _terms_of(record: Organisation) -> Iterator[tuple[str, int, str, str]]:
    names = [(Kind.NAME, label) for label, _ in record.labels]
    shortened = [label[: trust.start()] for _, label in names if (trust := _TRUST.search(label))]
    for kind, name in names + [(Kind.ALIAS, alias) for alias in (*record.aliases, *shortened)]:
        bare = _QUALIFIER.sub("", name)
        # In "Frankfurt (Oder)", the brackets tell the town from its namesake.
        key = name_key(name if kind == Kind.ALIAS and bare.endswith(record.cities) else bare)
        yield key, kind, record.id, name
        if " " in key:
            yield _ANY_ORDER + unordered(key), kind, record.id, name
    for acronym in record.acronyms:
        yield name_key(acronym), Kind.ACRONYM, record.id, acronym
    if len(record.countries) == 1:
        for city in record.cities:
            yield name_key(city), Kind.CITY, record.countries[0], city


# The dump, in version 2 of ROR's schema.

_RorId = Annotated[str, Meta(pattern=r"^https://ror\.org/0[0-9a-z]{8}\Z")]


class _Name(Struct):
    value: str
    types: list[str]
    lang: str | None = None


class _Place(Struct):
    name: str | None = None
    country_code: str | None = None


class _Location(Struct):
    geonames_details: _Place


class _Relationship(Struct):
    type: str
    id: _RorId


class _ExternalIds(Struct):
    type: str
    all: list[str]


class _Record(Struct):
    id: _RorId
    names: Annotated[list[_Name], Meta(min_length=1)]
    status: str = "active"
    types: tuple[str, ...] = ()
    locations: tuple[_Location, ...] = ()
    relationships: tuple[_Relationship, ...] = ()
    external_ids: tuple[_ExternalIds, ...] = ()


def _organisation(record: _Record) -> Organisation:
    def named(*types: str) -> list[_Name]:
        return [name for name in record.names if any(kind in types for kind in name.types)]

    def relatives(kind: str) -> tuple[str, ...]:
        return tuple(sorted({link.id for link in record.relationships if link.type == kind}))

    places = [location.geonames_details for location in record.locations]
    funders = [one for group in record.external_ids if group.type == "fundref" for one in group.all]
    return Organisation(
        id=record.id,
        name=(named("ror_display") or record.names)[0].value,
        labels=tuple((name.value, name.lang) for name in named("ror_display", "label")),
        aliases=tuple(name.value for name in named("alias")),
        acronyms=tuple(name.value for name in named("acronym")),
        status=record.status,
        types=record.types,
        countries=tuple(dict.fromkeys(p.country_code for p in places if p.country_code)),
        cities=tuple(dict.fromkeys(place.name for place in places if place.name)),
        parents=relatives("parent"),
        children=relatives("child"),
        related=relatives("related"),
        successors=relatives("successor"),
        funder_dois=tuple(doi_iri(FUNDER_PREFIX + number) for number in funders),
    )


def _refusal(dump: Path, reason: object) -> InputError:
    return InputError(f"{display_name(dump)} cannot be used as the ROR registry: {reason}.")


class _Bounded:
    """A stream that gives up when the dump, or one record of it, grows past its limit."""

    def __init__(self, stream: IO[bytes]) -> None:
        self._stream = stream
        self.in_all = self.in_record = 0

    def read(self, size: int) -> bytes:
        chunk = self._stream.read(size)
        if not self.in_all:
            chunk = chunk.removeprefix(codecs.BOM_UTF8)
            if chunk.lstrip()[:1] not in (b"[", b""):
                raise ValueError("it is not ROR's zip file, nor the JSON array in it")
        self.in_all += len(chunk)
        self.in_record += len(chunk)
        if self.in_all > MAX_DUMP_BYTES:
            raise ValueError(f"it unpacks to more than {MAX_DUMP_BYTES >> 20:,} MB")
        if self.in_record > MAX_RECORD_BYTES:
            raise ValueError(f"a record is larger than {MAX_RECORD_BYTES >> 20} MB")
        return chunk


@contextmanager
def _open_json(dump: Path) -> Iterator[IO[bytes]]:
    with open_input(dump) as file:
        is_zip = file.read(2) == b"PK"
        file.seek(0)
        if not is_zip:
            yield file
            return
        with zipfile.ZipFile(file) as archive:
            # Zipping again on a Mac adds hidden twins. Beside `_schema_v2`, plain `.json` is v1.
            names = [n for n in archive.namelist() if n.endswith(".json") and "/._" not in n]
            names = [name for name in names if name.endswith("_schema_v2.json")] or names
            if len(names) != 1:
                raise ValueError(f"the zip file holds {len(names)} JSON files, and not one")
            with archive.open(names[0]) as member:
                yield member


def _read_dump(dump: Path) -> Iterator[Organisation]:
    count = 0
    try:
        with _open_json(dump) as file:
            stream = _Bounded(file)
            for item in ijson.items(stream, "item", use_float=True):
                stream.in_record = 0
                count += 1
                if isinstance(item, dict) and "name" in item and "names" not in item:
                    raise ValueError(
                        "it has version 1 of ROR's schema. Use the whole zip file of release "
                        "v1.45 or later"
                    )
                yield _organisation(msgspec.convert(item, _Record))
    except msgspec.ValidationError as error:
        raise _refusal(dump, f"record {count:,} is no ROR record: {error}") from None
    except (ijson.JSONError, UnicodeError):
        raise _refusal(dump, f"its JSON is broken or cut off after {count:,} records") from None
    except (EOFError, gzip.BadGzipFile, zipfile.BadZipFile, zlib.error, RuntimeError) as error:
        raise _refusal(dump, f"it cannot be unpacked ({error})") from None
    except ValueError as error:
        raise _refusal(dump, error) from None
    if not count:
        raise _refusal(dump, "it holds no records")
