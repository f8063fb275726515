"""Finding our papers in ORKG: through its API, or in its dump."""

from contextlib import closing
from pathlib import Path

from scholarcat.base.errors import InputError
from scholarcat.harvest.session import Session, Tally, manners_of
from scholarcat.net.client import ServiceClosedError, ServiceError
from scholarcat.orkg.client import OrkgClient
from scholarcat.orkg.dump import read_dump
from scholarcat.orkg.links import Links
from scholarcat.orkg.record import NAME
from scholarcat.orkg.vocabulary import is_trial

# A DOI that always fails must not hide those after it, nor a dead host be asked for them all.
MOST_FAILURES_IN_A_ROW = 3


def link_by_api(session: Session, tally: Tally, host: str) -> None:
    """Look up each DOI that was not checked of late. Every answer is saved as it comes."""
    if is_trial(host):
        raise InputError(f"the ids of {host} mean other things in ORKG, so they make no links")
    links = Links(session.ledger)
    checked = session.misses(NAME) | links.linked() if links.host in (None, host) else {}
    doubled = links.doubled()
    due = [doi for doi in links.wanted() if doi in doubled or session.is_due(checked.get(doi))]
    failure, in_a_row = None, 0
    with closing(OrkgClient(host, manners_of(session.config))) as client:
        for done, doi in enumerate(due):
            session.progress("Looking up in ORKG", done, len(due))
            try:
                _look_up(client, links, doi, tally)
                in_a_row = 0
            except ServiceError as error:
                failure, in_a_row = error, in_a_row + 1
                if isinstance(error, ServiceClosedError) or in_a_row == MOST_FAILURES_IN_A_ROW:
                    break
    if failure:
        raise failure


def _look_up(client: OrkgClient, links: Links, doi: str, tally: Tally) -> None:
    papers = client.find(doi)
    with links.ledger.transaction():
        # Only now, so that a mistyped host changes nothing.
        links.adopt(client.url)
        if papers:
            tally.outcomes[links.keep(doi, papers)] += 1
        elif links.note_miss(doi):
            tally.withdrawn += 1
        else:
            tally.not_found += 1


def link_by_dump(session: Session, tally: Tally, path: Path) -> None:
    """A dump may be older than a link, so it adds and changes links but withdraws none."""
    links = Links(session.ledger)
    wanted = links.wanted()
    dump = read_dump(path, frozenset(wanted), session.progress)
    tally.warnings += dump.warnings
    with session.ledger.transaction():
        tally.outcomes.update(links.keep(doi, papers) for doi, papers in dump.papers.items())
    tally.not_found = len(wanted) - len(dump.papers)
