"""Which record leads, and how a value that loses is reported."""

from collections.abc import Iterable

from scholarcat.model.findings import Finding, Remark
from scholarcat.model.resource import Resource
from scholarcat.sources.fields import excerpt
from scholarcat.values.dates import chronological


def leading_first(records: Iterable[Resource]) -> list[Resource]:
    """By the rank of their sources; within one source, the newest first."""
    ranked = sorted(records, key=lambda record: (record.origins[0].id, record.ids))
    ranked.sort(key=lambda record: chronological(record.origins[0].modified), reverse=True)
    return sorted(ranked, key=lambda record: record.origins[0].rank)


def scheme_rank(reference: str, schemes: tuple[str, ...]) -> int:
    """The place of a reference's scheme among those given, the best first."""
    ranks = (rank for rank, scheme in enumerate(schemes) if reference.startswith(scheme))
    return next(ranks, len(schemes))


def specific_kind(records: Iterable[Resource]) -> str | None:
    return next((one.kind for one in records if one.kind not in (None, "Expression")), None)


def disagreement(loser: Resource, winner: Resource, field: str, lost: str, won: str) -> Finding:
    message = f'{winner.origins[0].label} says "{excerpt(won)}", and that is published.'
    return loser.finding(Remark("info", "disagreement", field, message, excerpt(lost)))
