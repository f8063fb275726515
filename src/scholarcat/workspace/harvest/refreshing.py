"""Keeping current the records that no configured source lists: linked ones and requested ones."""

from collections import defaultdict
from functools import partial
from typing import Any

from scholarcat.sources.harvesting import Answer, Service
from scholarcat.workspace.claims import LINK, REQUEST, Claim
from scholarcat.workspace.harvest.session import Session
from scholarcat.workspace.harvest.withdrawal import Withdrawal
from scholarcat.workspace.ledger_format import timestamp
from scholarcat.workspace.tally import Tally

Claims = dict[str, list[Claim]]
"""By the id of their record."""


def requested_origins(session: Session) -> list[tuple[str, str]]:
    """Each source, with its portal if it has one, from which records were added by id."""
    query = "SELECT DISTINCT source, via FROM claims JOIN records ON key = record WHERE holder = ?"
    return sorted(session.ledger.connection.execute(query, (REQUEST,)))


def refresh(session: Session, tally: Tally, holder: str, source: str, portal: str = "") -> None:
    claims = _claims(session, holder, source, portal)
    due = [id for id, each in claims.items() if any(session.is_due(c.confirmed) for c in each)]
    if not due:
        return
    services = session.services
    service: Service[Any] = services.portal(portal) if portal else services.works(source)
    withdrawal = Withdrawal(session, holder, source, list(claims))
    for records in session.held_batches(source, due, f"Refreshing from {service.client.label}"):
        leaving: list[Answer] = []
        save = partial(_save, session, tally, source, claims, leaving)
        session.save_each(service.refetch(records), save)
        for answer in leaving:
            if portal:
                session.unshown.add(answer.asked)
            else:
                withdrawal.add(answer, replaced=bool(answer.records))
    withdrawal.carry_out(tally)


def _claims(session: Session, holder: str, source: str, portal: str) -> Claims:
    rows = session.ledger.connection.execute(
        "SELECT id, confirmed, via FROM live_claims JOIN records ON key = record"
        " WHERE holder = ? AND source = ? ORDER BY id",
        (holder, source),
    )
    claims = defaultdict(list)
    for id, confirmed, via in rows:
        if holder == LINK or via == portal:
            claims[id].append(Claim(holder, confirmed, via))
    return claims


def _save(
    session: Session,
    tally: Tally,
    source: str,
    claims: Claims,
    leaving: list[Answer],
    answer: Answer,
) -> None:
    session.note_merge(source, answer, tally)
    for claim in claims[answer.asked]:
        session.keep(answer.records, claim._replace(confirmed=timestamp()), tally)
    if answer.merged_into or not answer.records:
        leaving.append(answer)
