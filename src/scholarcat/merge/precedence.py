"""Which record leads, and how a value that loses is reported."""

from collections.abc import Iterable

from scholarcat.model.attributes import ATTRIBUTES
from scholarcat.model.findings import Code, Finding, Remark, excerpt
from scholarcat.model.resource import Resource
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


def specific_kind(*records: Resource) -> str | None:
    return next((one.kind for one in records if one.kind not in (None, "Expression")), None)


def disagreement(
    loser: Resource, winner: Resource, attribute: str, lost: str, won: str, field: str = ""
) -> Finding:
    label, won = winner.origins[0].label, excerpt(won)
    message = f'{label} says "{won}", and that is published.'
    field = field or ATTRIBUTES[attribute].key
    remark = Remark("info", Code.DISAGREEMENT, field, message, excerpt(lost))
    return loser.finding(remark, attribute=attribute, winner=label, winning_value=won)
