"""Which records go, or went, by the name that a user gives."""

import re
from collections import defaultdict
from functools import cached_property
from typing import NamedTuple

from scholarcat.base.errors import InputError
from scholarcat.ledger.ledger import Key, Ledger
from scholarcat.ledger.packing import unpack_body
from scholarcat.model.resource import Record
from scholarcat.sources.portals import is_uuid
from scholarcat.sources.record_ids import ids_behind, parse_record_id
from scholarcat.sources.source import installed_sources, portal_sources
from scholarcat.values.cleaning import lenient
from scholarcat.values.dates import chronological
from scholarcat.values.identifiers import clean_doi

_NAME = re.compile(r"[a-z0-9_-]+")


def could_be_a_name(text: str) -> bool:
    """A portal's names are in lower case, and may look like other ids, as `a9` and `w2024` do."""
    return _NAME.fullmatch(text) is not None


def records_called(ledger: Ledger, text: str) -> list[Key]:
    """By an id, a DOI or a dataset's name; withdrawn ones too."""
    named = parse_record_id(text)
    if could_be_a_name(text) and not is_uuid(text) and (keys := DatasetNames(ledger).bearers(text)):
        exact = [key for key in keys if key[1] == text] or keys
        # Another source's record may have the name as its id.
        return list(dict.fromkeys(exact if named else exact + ledger.with_id(text)))
    id = named.id if named else text
    found = ledger.with_id(id) or ledger.with_id(id.lower())
    if named and named.scheme == "doi":
        return found + ledger.with_doi(id)
    return [key for key in found if not named or key[0] == named.scheme]


def records_formerly_called(ledger: Ledger, text: str) -> list[Key]:
    """By a name or an address that a dataset has, or was the last to have."""
    named = parse_record_id(text)
    if named and named.scheme not in portal_sources():
        return []
    names = DatasetNames(ledger)
    return names.bearers(named.id, named.portal) if named else names.bearers(text)


def records_of(ledger: Ledger, reference: str) -> list[Key]:
    """The current records that an IRI stands for."""
    found = ledger.with_id(reference, current=True)
    found += (key for key in ids_behind(reference) if ledger.is_current(*key))
    if doi := lenient(clean_doi, reference):
        found += ledger.with_doi(doi, current=True)
    return list(dict.fromkeys(found))


class _Version(NamedTuple):
    key: Key
    names: tuple[str, str]
    """The dataset's name and its id at the portal."""
    portal: str | None
    modified: str
    stored: str
    is_current: bool


class DatasetNames:
    """Reads the datasets only when it is first asked for a name."""

    def __init__(self, ledger: Ledger) -> None:
        self._ledger = ledger

    def bearers(self, name: str, portal: str = "", *, as_of: str = "") -> list[Key]:
        """The records that have the name, or else of the last that had it.

        With `as_of`, a timestamp, those that had it then come first.
        """
        had = self._by_name.get(name, [])
        had = [one for one in had if one.portal and portal.startswith(one.portal)] or had
        then = [one for one in had if as_of and one == self._version_at(one.key, as_of)]
        now = [one for one in had if one.is_current]
        held = [one for one in now if self._ledger.is_current(*one.key)]
        last = sorted(had, key=lambda one: one.modified)[-1:]
        return sorted({one.key for one in then or held or now or last})

    def find(self, name: str, portal: str = "", *, as_of: str = "") -> Key | None:
        keys = self.bearers(name, portal, as_of=as_of)
        if exact := [key for key in keys if key[1] == name]:
            return exact[0]
        require_one_dataset(self._ledger, keys, name)
        return next(iter(keys), None)

    def _version_at(self, key: Key, moment: str) -> _Version | None:
        known = (one for one in self._by_key[key] if one.stored <= moment)
        return max(known, key=lambda one: (one.modified, one.stored), default=None)

    @cached_property
    def _by_key(self) -> dict[Key, list[_Version]]:
        found = defaultdict(list)
        query = """SELECT id, body, portal, modified, stored, versions.key = current
            FROM records JOIN versions ON records.key = record WHERE source = ?"""
        for name, source in installed_sources().items():
            if not source.portals:
                continue
            rows = self._ledger.connection.execute(query, (name,))
            for id, body, portal, modified, *rest in rows:
                names = source.portals.names(Record(name, unpack_body(body, id)))
                version = _Version((name, id), names, portal, chronological(modified), *rest)
                found[version.key].append(version)
        return found

    @cached_property
    def _by_name(self) -> dict[str, list[_Version]]:
        found = defaultdict(list)
        for versions in self._by_key.values():
            for version in versions:
                for name in set(version.names):
                    found[name].append(version)
        return found


def require_one_dataset(ledger: Ledger, keys: list[Key], name: str) -> None:
    ids = [id for _source, id in keys]
    if keys and not set(ids) <= set(ledger.copies_of(*keys[0])):
        raise InputError(f"several datasets are called {name}; give one of {', '.join(ids)}")
