"""The records that no source lists: following links to them, and keeping them current."""

from collections import defaultdict
from collections.abc import Collection

from scholarcat.harvest.session import Session, Tally, Withdrawal
from scholarcat.ledger.harvests import LINK, Claim
from scholarcat.ledger.intake import store_alias
from scholarcat.ledger.schema import timestamp
from scholarcat.net.client import ServiceError
from scholarcat.sources.harvester import Answer
from scholarcat.sources.source import doi_sources, installed_sources

_FAILED_BATCHES = 3
_NAMESAKES_PER_RUN = 300


def refresh(session: Session, tally: Tally, holder: str, source: str, portal: str = "") -> None:
    claims = defaultdict(list)
    for id, claim in session.harvests.claims(holder, source):
        if holder == LINK or claim.via == portal:
            claims[id].append(claim)
    due = [id for id, each in claims.items() if any(session.is_due(c.confirmed) for c in each)]
    if not due:
        return
    harvester = session.harvesters.of(source, portal)
    withdrawal = Withdrawal(session, holder, source, list(claims))
    leaving: list[Answer] = []

    def save(answer: Answer) -> None:
        session.note_merge(source, answer, tally)
        for claim in claims[answer.asked]:
            session.keep(answer.records, claim._replace(confirmed=timestamp()), tally)
        if answer.merged_into or not answer.records:
            leaving.append(answer)

    for records in session.held_batches(source, due, f"Refreshing from {harvester.client.label}"):
        session.save_each(harvester.refetch(records), save)
        for answer in leaving:
            if portal:
                session.unshown.add(answer.asked)
            else:
                withdrawal.add(answer, replaced=bool(answer.records))
        leaving.clear()
    withdrawal.carry_out(tally)


def follow_links(session: Session, tally: Tally, source: str) -> None:
    look_up_links(session, tally, source)
    refresh(session, tally, LINK, source)


def look_up_links(
    session: Session, tally: Tally, source: str, among: Collection[str] | None = None
) -> None:
    """Fetch the source's record for each DOI that lacks one, unless it was missing of late."""
    misses = session.harvests.misses(source)
    dois = [
        doi
        for doi in session.harvests.unanswered_dois(source)
        if session.is_due(misses.get(doi))
        and (among is None or doi in among)
        and not _is_another_agencys(session, source, doi)
    ]

    def save(answer: Answer) -> None:
        session.note_merge(source, answer, tally)
        session.keep(answer.records, Claim(LINK, timestamp(), answer.asked), tally)
        if not answer.records:
            session.harvests.note_miss(source, answer.asked)
            tally.not_found += 1

    failures: list[ServiceError] = []
    for batch in session.id_batches(dois, f"Looking up in {installed_sources()[source].label}"):
        harvester = session.harvesters.of(source)
        try:
            session.save_each(harvester.look_up(batch), save)
        except ServiceError as error:
            # A DOI that always fails would otherwise hide all that come after it, in every run.
            failures.append(error)
            if len(failures) == _FAILED_BATCHES:
                break
    if failures:
        raise failures[-1]


def _is_another_agencys(session: Session, source: str, doi: str) -> bool:
    """A DOI has one agency, so the record of one saves asking the others."""
    ledger, agencies = session.ledger, doi_sources()
    for name in agencies if source in agencies else ():
        if name != source and ledger.is_current(name, doi):
            is_copy = installed_sources()[name].is_copy
            if not (is_copy and is_copy(ledger.read(name, doi))):
                return True
    return False


def find_author_merges(session: Session, tally: Tally, source: str) -> None:
    """Without a list of merges, asking about every author would take hours.

    Two signs point to one: an id has left a work, or two ids bear one name. Only the source's
    answer decides.
    """
    harvests = session.harvests
    asked = harvests.misses(source)
    namesakes = [id for id in harvests.namesakes(source) if session.is_due(asked.get(id))]
    namesakes.sort(key=lambda id: asked.get(id, ""))
    suspects = dict.fromkeys([*harvests.departed_authors(source), *namesakes[:_NAMESAKES_PER_RUN]])
    for done, id in enumerate(suspects):
        session.progress("Checking authors", done, len(suspects))
        if successor := session.harvesters.of(source).author_successor(id):
            tally.merged += store_alias(session.ledger, source, id, successor)
        else:
            harvests.note_miss(source, id)
    # Unfinished, this step finds the same suspects next time.
    harvests.forget_departed_authors(source)
