"""When each work last changed or left, and the sets that it is in: what harvesters follow.

A release never changes, yet a rollback to it is a change. So its timeline is a file beside it,
which each switch to it writes anew from the ledger. A release that has none, as when files are
served, is dated by its build.
"""

import re
import sqlite3
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import closing, suppress
from datetime import UTC, datetime
from pathlib import Path
from typing import NamedTuple
from weakref import WeakKeyDictionary

from scholarcat.base.databases import create_database, read_database
from scholarcat.ledger.published import Dated
from scholarcat.release.files import UnindexedError
from scholarcat.release.reader import Release
from scholarcat.release.search import Selected
from scholarcat.release.selection import Selection
from scholarcat.values.references import digest

TIMELINE_SUFFIX = ".times"

_SCHEMA = """
    CREATE TABLE work (
        number INTEGER PRIMARY KEY, iri TEXT UNIQUE, changed TEXT, sets TEXT, former_sets TEXT,
        is_withdrawn INTEGER, is_revised INTEGER
    );
    CREATE TABLE sets (spec TEXT PRIMARY KEY, name TEXT);
    CREATE TABLE state (mark TEXT, earliest TEXT, pending TEXT);
"""
_SECONDS = len("2000-01-01T00:00:00")
# A switch that is under way took effect at some time since it began, so no window may miss it.
_CHANGED = """iif(
    changed = :pending, max(substr(changed, 1, 19), min(:now, :until)), substr(changed, 1, 19)
)"""
_IN_SET = "(instr(' ' || {0} || ' ', ' ' || :set || ' ') OR instr(' ' || {0}, ' ' || :set || ':'))"
_HAS_LEFT = f"(:set != '' AND NOT {_IN_SET.format('sets')})"
_IN_WINDOW = f"""{_CHANGED} BETWEEN :since AND :until
    AND (NOT {_HAS_LEFT} OR {_IN_SET.format("former_sets")})"""
_DATED = f"""SELECT number, iri, {_CHANGED}, sets, former_sets, is_withdrawn OR {_HAS_LEFT},
    is_revised FROM work"""


class Sets(NamedTuple):
    names: dict[str, str]
    """By their specs."""
    of_works: dict[str, str]
    """The specs of each work, with spaces between them, in the order of the works' IRIs."""


def sets_of(release: Release) -> Sets:
    names, specs = {}, defaultdict(list)
    with suppress(UnindexedError):
        for spec, name, works in _sets(release.select(Selection(all_versions=True))):
            for iri in works:
                names[spec] = name
                specs[iri].append(spec)
    parents = {spec.partition(":")[0] for spec in names if ":" in spec}
    names |= {parent: f"All works that have a {parent}" for parent in parents}
    return Sets(names, {iri: " ".join(sorted(specs[iri])) for iri in sorted(release.member_iris())})


# The set that holds all works with a value. That of a type or a unit has the value's label.
_SETS_OF_VALUES = {
    ("genre", "Text"): {"openaire"},
    ("genre", "Software"): {"openaire"},
    ("genre", "Dataset"): {"openaire_data"},
    ("access", "open"): {"open_access"},
    ("ours", "yes"): {"ours"},
}


def _sets(works: Selected) -> Iterator[tuple[str, str, set[str]]]:
    def having(facet: str, value: str) -> set[str]:
        return set(works.narrowed(facet, value).iris())

    datasets = having("genre", "Dataset")
    yield "openaire", "OpenAIRE", set(works.iris()) - datasets
    yield "openaire_data", "OpenAIRE: datasets", datasets
    yield "open_access", "Open access", having("access", "open")
    for kind in works.counts("type"):
        yield f"type:{kind.value}", kind.label, having("type", kind.value)
    if works.counts("ours"):
        yield "ours", "Our own works", having("ours", "yes")
    for unit in works.counts("unit"):
        name = unit.value.rpartition("/")[2]
        spec = name if re.fullmatch("[A-Za-z0-9-]+", name) else digest(name)
        yield f"unit:{spec}", unit.label, having("unit", unit.value)


def timeline_path(release: Release) -> Path:
    return release.path.with_suffix(TIMELINE_SUFFIX)


def write_timeline(release: Release, works: Iterable[Dated], sets: Sets, pending: str) -> Path:
    """Give a draft, which is to take the place of `timeline_path`."""
    draft = release.path.with_name(f"draft{TIMELINE_SUFFIX}")
    draft.unlink(missing_ok=True)
    with closing(create_database(draft, _SCHEMA)) as db:
        _fill(db, works, sets, pending)
    return draft


def _fill(db: sqlite3.Connection, works: Iterable[Dated], sets: Sets, pending: str) -> None:
    db.executemany("INSERT INTO work VALUES (?, ?, ?, ?, ?, ?, ?)", works)
    db.executemany("INSERT INTO sets VALUES (?, ?)", sets.names.items())
    db.execute("INSERT INTO state SELECT max(changed), min(changed), ? FROM work", (pending,))
    db.commit()


_AS_BUILT: WeakKeyDictionary[Release, sqlite3.Connection] = WeakKeyDictionary()


def _as_built(release: Release) -> sqlite3.Connection:
    if release not in _AS_BUILT:
        db = sqlite3.connect(":memory:", check_same_thread=False, cached_statements=0)
        db.executescript(_SCHEMA)
        sets, built = sets_of(release), release.manifest.built
        numbered = enumerate(sets.of_works.items(), 1)
        _fill(db, (Dated(n, iri, built, specs) for n, (iri, specs) in numbered), sets, "")
        _AS_BUILT[release] = db
    return _AS_BUILT[release]


class Window(NamedTuple):
    """What a harvester asks for. Times are in UTC, to the second and with no zone."""

    since: str = ""
    until: str = "9999"
    set: str = ""
    """A work that has left it counts as withdrawn."""


class Timeline:
    """As it is at one moment. Its times are in the form of a `Window`'s."""

    def __init__(self, release: Release, now: datetime) -> None:
        path = timeline_path(release)
        self._db = read_database(path) if path.exists() else _as_built(release)
        self.now = now.astimezone(UTC).isoformat()[:_SECONDS]
        latest, self._earliest, self._pending = self._db.execute("SELECT * FROM state").fetchone()
        self.mark = digest(latest or "", self._pending and self.now)
        """Differs whenever the times do."""

    def earliest(self) -> str:
        return str(self._earliest or self.now)[:_SECONDS]

    def sets(self) -> dict[str, str]:
        """The name of each that has works, by its spec."""
        return dict(self._db.execute("SELECT spec, name FROM sets ORDER BY spec"))

    def find(self, iri: str) -> Dated | None:
        rows = self._ask(f"{_DATED} WHERE iri = :iri", Window(), iri=iri)
        return next(map(Dated._make, rows), None)

    def page(self, window: Window, after: int = 0, limit: int = -1) -> list[Dated]:
        """In the order in which they were first published, so that a new work comes last."""
        query = f"{_DATED} WHERE number > :after AND {_IN_WINDOW} ORDER BY number LIMIT :limit"
        return list(map(Dated._make, self._ask(query, window, after=after, limit=limit)))

    def ever_in(self, selected: Selected, works: Iterable[Dated]) -> Iterator[Dated]:
        """Those that can have been selected at some time. Only its sets tell of a work's past."""
        named = defaultdict(set)
        for spec, name in self.sets().items():
            named[spec.partition(":")[0], name].add(spec)
        specs = {
            (facet, value): _SETS_OF_VALUES.get((facet, value)) or named[facet, label]
            for facet, value, label, _ in selected.chosen
        }
        filters = ([specs[one.facet, v] for v in one.values] for one in selected.selection.filters)
        needed = [set().union(*either) for either in filters if all(either)]
        for work in works:
            ever = {*work.sets.split(), *work.former_sets.split()}
            if all(ever & either for either in needed):
                yield work

    def count(self, window: Window, after: int) -> int:
        query = f"SELECT count(*) FROM work WHERE number > :after AND {_IN_WINDOW}"
        return int(self._ask(query, window, after=after).fetchone()[0])

    def _ask(self, query: str, window: Window, **more: object) -> sqlite3.Cursor:
        known = {"now": self.now, "pending": self._pending}
        return self._db.execute(query, window._asdict() | known | more)
