"""Records that have only a citation to be known by: which work each is, or which are one."""

from collections.abc import Iterable

from msgspec.structs import replace

from scholarcat.model.citation import CITED, could_be_one, plainly_is
from scholarcat.model.resource import Resource


def only_work(cited: Resource, candidates: Iterable[tuple[str, Resource]]) -> str | None:
    """The key of the work that a record plainly is. Of two such works, it is neither."""
    keys = {key for key, work in candidates if plainly_is(cited, work)}
    return keys.pop() if len(keys) == 1 else None


def told_apart(records: list[Resource]) -> list[list[Resource]]:
    """Split the records of one citation into works. If there are several, none gets its IRI."""
    works: list[list[Resource]] = []
    for record in records:
        same = (work for work in works if all(could_be_one(record, one) for one in work))
        if work := next(same, None):
            work.append(record)
        else:
            works.append([record])
    if len(works) == 1:
        return works
    return [
        [replace(one, ids=(CITED + one.origins[0].id, *one.ids[1:])) for one in work]
        for work in works
    ]
