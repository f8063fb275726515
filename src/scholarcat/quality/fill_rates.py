"""Which of the things that users look for a record gives, before any other record fills a gap."""

from collections.abc import Iterator

from scholarcat.model.attributes import ATTRIBUTES
from scholarcat.model.resource import Resource
from scholarcat.values.identifiers import ORCID, ROR

ALL = "records"
"""Every record counts towards this, so it is what the other counts are a share of."""


def _has_orcid(record: Resource) -> bool:
    return any(one.agent.ids[0].startswith(ORCID) for one in record.contributions if one.agent.ids)


def _has_ror(record: Resource) -> bool:
    affiliations = (place for one in record.contributions for place in one.affiliations)
    return any(place.ids[0].startswith(ROR) for place in affiliations)


_COUNTED = [row for row in ATTRIBUTES.values() if row.counted_as]
_OF_CONTRIBUTORS = {"an ORCID iD": _has_orcid, "a ROR affiliation": _has_ror}


def _measures() -> Iterator[str]:
    for row in _COUNTED:
        yield row.counted_as
        if row.name == "contributions":
            yield from _OF_CONTRIBUTORS


MEASURES = tuple(dict.fromkeys(_measures()))


def filled(record: Resource) -> set[str]:
    stated = (row.counted_as for row in _COUNTED if getattr(record, row.name))
    return {ALL, *stated, *(name for name, has in _OF_CONTRIBUTORS.items() if has(record))}
