"""The guard against a build that loses much of the catalogue by mistake."""

from collections import Counter

from scholarcat.errors import ScholarcatError
from scholarcat.model import Finding
from scholarcat.pipeline.run import Outcome
from scholarcat.workspace.contents import Contents
from scholarcat.workspace.ledger import Ledger

_MOST_LOST = 0.25
# Why a record is set aside when its source or the curator has withdrawn it.
_WITHDRAWN = frozenset({"hidden", "not-public", "placeholder", "retired"})


def is_withdrawn(outcome: Outcome) -> bool:
    """Whether all that a run has set aside was meant to go."""
    return all(one.code in _WITHDRAWN for one in outcome.findings.of_severity("error"))


def refuse_shrinkage(served: Contents, outcome: Outcome, ledger: Ledger) -> None:
    """Fail if over a quarter of the resources would go, though nobody has withdrawn them."""
    errors = {(one.source, one.record): one for one in outcome.findings.of_severity("error")}
    if not errors:
        return
    lost = _lost(served, outcome, ledger, errors)
    total = sum(1 for _ in served.resource_iris())
    if len(lost) <= _MOST_LOST * total:
        return
    causes = list(filter(None, lost.values())) or list(errors.values())
    ((commonest, _count),) = Counter((one.code, one.field) for one in causes).most_common(1)
    example = next(one for one in causes if (one.code, one.field) == commonest)
    raise ScholarcatError(
        f"the build would unpublish {len(lost):,} of {total:,} resources, which nobody has "
        f"withdrawn. The commonest cause, as for {example.record}: {example.message} "
        "Mend that, or pass --allow-withdrawals to publish the rest"
    )


def _lost(
    served: Contents, outcome: Outcome, ledger: Ledger, errors: dict[tuple[str, str], Finding]
) -> dict[str, Finding | None]:
    """The resources whose records are held but not published, with the reason if one is known."""
    unpublished = {held[:2] for held in ledger.current()}
    kept = {record[:2] for record in outcome.graph.inputs()}
    unpublished -= kept
    lost, accounted = {}, set()
    for source, id, iri in served.published():
        error = errors.get((source, id))
        if (source, id) in kept or (error and error.code in _WITHDRAWN):
            accounted.add(iri)
        elif (source, id) in unpublished:
            lost[iri] = error
    return {iri: error for iri, error in lost.items() if iri not in accounted}
