"""Which CKAN package goes, or went, by a name."""

import re
from collections import defaultdict
from functools import cached_property
from typing import NamedTuple

from scholarcat.base.errors import InputError
from scholarcat.ledger.ledger import Ledger
from scholarcat.ledger.schema import unpack_body
from scholarcat.values.dates import chronological

_NAME = re.compile(r"[a-z0-9_-]+")


def could_be_a_name(text: str) -> bool:
    """CKAN's names are in lower case, and may look like other ids, as `a9` and `w2024` do."""
    return _NAME.fullmatch(text) is not None


class _Version(NamedTuple):
    id: str
    """The record's, in the ledger."""
    names: tuple[str, str]
    """The package's name and its id at the portal."""
    portal: str | None
    modified: str
    stored: str
    is_current: bool


class PackageHistory:
    """Reads the packages only when it is first asked for a name."""

    def __init__(self, ledger: Ledger) -> None:
        self._ledger = ledger

    def bearers(self, name: str, portal: str = "", *, as_of: str = "") -> list[str]:
        """The ids of the records that have the name, or else of the last that had it.

        With `as_of`, a timestamp, those that had it then come first.
        """
        had = self._by_name.get(name, [])
        had = [one for one in had if one.portal and portal.startswith(one.portal)] or had
        then = [one for one in had if as_of and one == self._version_at(one.id, as_of)]
        now = [one for one in had if one.is_current]
        held = [one for one in now if self._is_held(one.id)]
        last = sorted(had, key=lambda one: one.modified)[-1:]
        return sorted({one.id for one in then or held or now or last})

    def find(self, name: str, portal: str = "", *, as_of: str = "") -> str | None:
        ids = self.bearers(name, portal, as_of=as_of)
        if name in ids:
            return name
        if ids and not set(ids) <= set(self._ledger.copies_of(ids[0])):
            raise InputError(f"several datasets are called {name}; give one of {', '.join(ids)}")
        return next(iter(ids), None)

    def _is_held(self, id: str) -> bool:
        query = "SELECT 1 FROM current_records WHERE source = 'ckan' AND id = ?"
        return bool(self._ledger.column(query, id))

    def _version_at(self, id: str, moment: str) -> _Version | None:
        known = (one for one in self._by_id[id] if one.stored <= moment)
        return max(known, key=lambda one: (one.modified, one.stored), default=None)

    @cached_property
    def _by_id(self) -> dict[str, list[_Version]]:
        found = defaultdict(list)
        for id, body, portal, modified, stored, is_current in self._ledger.connection.execute(
            "SELECT id, body, portal, modified, stored, versions.key = current"
            " FROM records JOIN versions ON records.key = record WHERE source = 'ckan'"
        ):
            data = unpack_body(body)
            name = str(data.get("name") or "")
            names = name, str(data.get("id") or name)
            found[id].append(
                _Version(id, names, portal, chronological(modified), stored, is_current)
            )
        return found

    @cached_property
    def _by_name(self) -> dict[str, list[_Version]]:
        found = defaultdict(list)
        for versions in self._by_id.values():
            for version in versions:
                for name in set(version.names):
                    found[name].append(version)
        return found
