"""A whole harvest, as steps that succeed or fail each on its own."""

from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from functools import partial

from scholarcat.harvest.author_merges import find_author_merges
from scholarcat.harvest.following import LOOK_UP_SOURCES, follow_links, refresh, requested_origins
from scholarcat.harvest.portal_review import known_portals, review_portal
from scholarcat.harvest.selection import harvest_source
from scholarcat.harvest.session import Services, Session, Tally
from scholarcat.harvest.withdrawal import TooManyWithdrawalsError, retire_dropped_sources
from scholarcat.ledger.claims import REQUEST
from scholarcat.ledger.harvests import LOOK_UP_FAILURES, load_history, save_history
from scholarcat.ledger.schema import timestamp
from scholarcat.net.client import ServiceError
from scholarcat.pipeline.options import Progress
from scholarcat.workspace.folder import Workspace

Step = Callable[[Session, Tally], None]


@contextmanager
def open_session(
    workspace: Workspace, progress: Progress, *, full: bool = False, allow_withdrawals: bool = False
) -> Iterator[Session]:
    config = workspace.config
    with workspace.writing(), workspace.ledger() as ledger, closing(Services(config)) as services:
        yield Session(config, ledger, services, progress, full, allow_withdrawals)


def run_harvest(session: Session) -> Iterator[Tally]:
    """Give each step's tally as soon as it has ended."""
    all_complete = True
    for name, selection in session.config.named_sources().items():
        tally = _remembered(session, name, partial(harvest_source, selection=selection))
        all_complete &= tally.failure is None
        yield tally
    # An edited source takes over the records of its earlier form, but only once it is complete.
    if all_complete:
        yield attempt(session, "dropped sources", retire_dropped_sources)
    failures = {}
    for name, step in _look_up_steps(session):
        yield (tally := attempt(session, name, step))
        if tally.failure:
            failures[name] = tally.failure
    session.ledger.set_note(LOOK_UP_FAILURES, failures or None)


def _look_up_steps(session: Session) -> Iterator[tuple[str, Step]]:
    config = session.config
    for source, portal in requested_origins(session):
        step = partial(refresh, holder=REQUEST, source=source, portal=portal)
        yield f"added from {portal or source}", step
    for portal in known_portals(session).values():
        yield f"datasets of {portal}", partial(review_portal, portal=portal)
    if config.harvest.follow_links:
        for source in LOOK_UP_SOURCES:
            yield f"links to {source}", partial(follow_links, source=source)
    if config.harvest.follow_links or any(each.kind == "openalex" for each in config.sources):
        yield "openalex authors", find_author_merges


def attempt(session: Session, name: str, step: Step) -> Tally:
    """Run a step. A service's failure goes into the tally; one of the ledger ends the run."""
    tally = Tally(name)
    try:
        step(session, tally)
    except (ServiceError, TooManyWithdrawalsError) as error:
        tally.failure = str(error)
    return tally


def _remembered(session: Session, name: str, step: Step) -> Tally:
    tally = attempt(session, name, step)
    history = load_history(session.ledger, name)
    history.failure = tally.failure
    if tally.failure is None:
        history.succeeded = timestamp()
    save_history(session.ledger, name, history)
    return tally
