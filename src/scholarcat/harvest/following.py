"""The records that no source lists: following links to them, and keeping them current."""

from collections import defaultdict
from collections.abc import Collection
from functools import partial
from typing import Any

from scholarcat.harvest.session import BATCH, Session, Tally
from scholarcat.harvest.withdrawal import Withdrawal
from scholarcat.ledger.claims import LINK, REQUEST, Claim
from scholarcat.ledger.schema import timestamp
from scholarcat.net.client import ServiceError
from scholarcat.sources.harvesting import Answer, Service, batches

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


LOOK_UP_SOURCES = ("crossref", "openalex")

_FAILED_BATCHES = 3

_UNANSWERED = """
SELECT DISTINCT doi FROM wanted_dois AS wanted
WHERE NOT EXISTS (SELECT 1 FROM bars WHERE scheme = 'doi' AND id = wanted.doi)
AND NOT EXISTS (
    SELECT 1 FROM records INDEXED BY records_by_doi CROSS JOIN claims ON record = key
    WHERE source = ?1 AND doi = wanted.doi AND holder != ?2
)
AND NOT EXISTS (
    SELECT 1 FROM claims CROSS JOIN records ON key = record
    WHERE holder = ?2 AND via = wanted.doi AND source = ?1
)
ORDER BY doi
"""


def follow_links(session: Session, tally: Tally, source: str) -> None:
    look_up_links(session, tally, source)
    refresh(session, tally, LINK, source)


def look_up_links(
    session: Session, tally: Tally, source: str, among: Collection[str] | None = None
) -> None:
    """Fetch the source's record for each DOI that lacks one, unless it was missing of late."""
    misses = session.misses(source)
    dois = [
        doi
        for doi in session.ledger.column(_UNANSWERED, source, LINK)
        if session.is_due(misses.get(doi)) and (among is None or doi in among)
    ]
    failures: list[ServiceError] = []
    for number, batch in enumerate(batches(dois, BATCH)):
        service = session.services.works(source)
        session.progress(f"Looking up in {service.client.label}", number * BATCH, len(dois))
        try:
            session.save_each(
                service.look_up(batch), partial(_save_followed, session, tally, source)
            )
        except ServiceError as error:
            # A DOI that always fails would otherwise hide all that come after it, in every run.
            failures.append(error)
            if len(failures) == _FAILED_BATCHES:
                break
    if failures:
        raise failures[-1]


def _save_followed(session: Session, tally: Tally, source: str, answer: Answer) -> None:
    session.note_merge(source, answer, tally)
    session.keep(answer.records, Claim(LINK, timestamp(), answer.asked), tally)
    if not answer.records:
        session.note_miss(source, answer.asked)
        tally.not_found += 1
