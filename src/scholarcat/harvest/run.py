"""A whole harvest, as steps that succeed or fail each on its own."""

from collections.abc import Iterator

from scholarcat.harvest.following import find_author_merges, follow_links, refresh
from scholarcat.harvest.listing import harvest_table
from scholarcat.harvest.portal_review import known_portals, review_portal
from scholarcat.harvest.session import Session, Tally, attempt, check_share, doi_finders
from scholarcat.ledger.harvests import FILE, LINK, REQUEST
from scholarcat.ledger.schema import timestamp
from scholarcat.sources.source import harvested_sources


def run_harvest(session: Session) -> Iterator[Tally]:
    """Give each step's tally as soon as it has ended."""
    all_complete = True
    for name, selection in session.config.named_sources().items():
        tally = attempt(session, name, harvest_table, selection)
        history = session.harvests.history(name)
        history.failure = tally.failure
        history.succeeded = history.succeeded if tally.failure else timestamp()
        session.harvests.save_history(name, history)
        all_complete &= tally.failure is None
        yield tally
    # An edited source takes over the records of its earlier form, but only once it is complete.
    if all_complete:
        yield attempt(session, "dropped sources", _retire_dropped_sources)
    failures = {}
    for tally in _look_ups(session):
        yield tally
        failures[tally.name] = tally.failure
    session.harvests.save_failures(failures)


def _look_ups(session: Session) -> Iterator[Tally]:
    config = session.config
    for source, portal in session.harvests.requested_origins():
        yield attempt(session, f"added from {portal or source}", refresh, REQUEST, source, portal)
    for source, portal in known_portals(session).values():
        yield attempt(session, f"datasets of {portal}", review_portal, source, portal)
    linked = doi_finders() if config.harvest.follow_links else []
    for source in linked:
        yield attempt(session, f"links to {source}", follow_links, source)
    in_use = {*linked, *(table.kind for table in config.sources)}
    for source in (one.name for one in harvested_sources() if one.author_names):
        if source in in_use:
            yield attempt(session, f"{source} authors", find_author_merges, source)


def _retire_dropped_sources(session: Session, tally: Tally) -> None:
    """Let go of the records of sources that the configuration no longer has in that form."""
    known = {*session.config.named_sources(), FILE, REQUEST, LINK}
    for holder, held in session.harvests.counts_by_holder().items():
        if holder in known:
            continue
        lost = session.harvests.count_held_only_by(holder)
        cause = f"`{holder}` is no longer configured, and {lost:,} of its {held:,} records would go"
        check_share(session, lost, held, cause)
        session.harvests.forget_holder(holder)
        tally.withdrawn += lost
