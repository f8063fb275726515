"""What differs between two releases."""

import heapq
from collections.abc import Iterator
from itertools import groupby, islice
from typing import Literal, NamedTuple

from scholarcat.release.contents import Contents


class Change(NamedTuple):
    iri: str
    kind: str
    """`catalog`, `resource` or `shared`."""
    how: Literal["added", "changed", "removed"]


def changes(old: Contents, new: Contents) -> Iterator[Change]:
    """In the order of the IRIs."""
    sides = (
        ((unit.iri, 0, unit) for unit in old.units()),
        ((unit.iri, 1, unit) for unit in new.units()),
    )
    for iri, rows in groupby(heapq.merge(*sides), key=lambda row: row[0]):
        found = list(rows)
        before = [unit for _, side, unit in found if not side]
        after = [unit for _, side, unit in found if side]
        if [unit.digest for unit in before] == [unit.digest for unit in after]:
            continue
        # A DOI can be a resource, and another resource's landing page at the same time.
        kind = min(unit.kind for unit in before + after)
        was, now = (any(unit.kind == kind for unit in units) for units in (before, after))
        yield Change(iri, kind, "changed" if was and now else "added" if now else "removed")


def few_changes(old: Contents, new: Contents, share: float) -> list[Change] | None:
    """The changes, or None if there are more than this share of the new release's units."""
    most = int(share * new.value("SELECT count(*) FROM units"))
    changed = list(islice(changes(old, new), most + 1))
    return changed if len(changed) <= most else None
