"""Links to ORKG: which DOIs want one, and finding them through its API or in its dump."""

from collections.abc import Sequence
from contextlib import closing
from pathlib import Path
from typing import Any

from scholarcat.base.errors import InputError
from scholarcat.harvest.session import Session, Tally, manners_of
from scholarcat.ledger.harvests import LINK, Claim, Harvests
from scholarcat.ledger.intake import Outcome, store
from scholarcat.ledger.ledger import Ledger
from scholarcat.ledger.schema import timestamp
from scholarcat.net.client import ServiceClosedError, ServiceError
from scholarcat.orkg.client import OrkgClient
from scholarcat.orkg.dump import read_dump
from scholarcat.orkg.record import NAME, FoundPaper, match_record
from scholarcat.orkg.vocabulary import is_trial
from scholarcat.sources.source import installed_sources
from scholarcat.values.identifiers import ARXIV_PREFIX

_HOST_NOTE = "orkg host"
# A DOI that always fails must not hide those after it, nor a dead host be asked for them all.
MOST_FAILURES_IN_A_ROW = 3


class Links:
    """A link is claimed through its DOI, so it stays only while a record leads to that."""

    def __init__(self, ledger: Ledger) -> None:
        self.ledger = ledger
        self._harvests = Harvests(ledger)

    def wanted(self) -> list[str]:
        """The DOIs of our works, and of the papers behind our datasets."""
        dois = set()
        for name, id, doi in self.ledger.current_dois():
            source = installed_sources()[name]
            if source.portals and source.is_public(record := self.ledger.read(name, id)):
                dois |= source.papers(record)
            # A dataset with a DOI of arXiv is published as the dataset of that preprint.
            if doi and name != NAME and (not source.portals or doi.startswith(ARXIV_PREFIX)):
                dois.add(doi)
        reached = (doi for doi in dois if self._harvests.link_to(doi, NAME))
        return sorted(doi for doi in reached if not self.ledger.is_removed("doi", doi))

    def linked(self) -> dict[str, str]:
        """When each link was last confirmed, unless that was by a host no longer in use."""
        since = self._origin().get("since", "")
        confirmed = self._harvests.confirmed(LINK, NAME)
        return {doi: moment for doi, moment in confirmed.items() if moment >= since}

    def doubled(self) -> set[str]:
        """The DOIs with several papers. Such a link is in doubt: all but one may soon be gone."""
        dois = self._harvests.confirmed(LINK, NAME)
        return {doi for doi in dois if len(self.ledger.read(NAME, doi).data["papers"]) > 1}

    @property
    def host(self) -> str | None:
        """The installation that the links come from. Each has ids of its own."""
        return self._origin().get("host")

    def adopt(self, host: str) -> None:
        """Take links from this host from now on."""
        if self.host != host:
            since = timestamp() if self.host else ""
            self.ledger.set_note(_HOST_NOTE, {"host": host, "since": since})
            self._harvests.forget_misses(NAME)

    def keep(self, doi: str, papers: Sequence[FoundPaper]) -> Outcome:
        claim = Claim(LINK, timestamp(), self._harvests.link_to(doi, NAME) or doi)
        with self.ledger.transaction():
            self._harvests.forget_miss(NAME, doi)
            self._harvests.drop_claims(NAME, doi, LINK)
            return store(self.ledger, match_record(doi, papers), claim)

    def note_miss(self, doi: str) -> bool:
        """Remember that ORKG lacks a DOI, and tell whether that withdrew a link."""
        was_linked = self.ledger.is_current(NAME, doi)
        with self.ledger.transaction():
            self._harvests.drop_claims(NAME, doi, LINK)
            self._harvests.note_miss(NAME, doi)
        return was_linked

    def _origin(self) -> dict[str, Any]:
        return self.ledger.note(_HOST_NOTE) or {}


def link_by_api(session: Session, tally: Tally, host: str) -> None:
    """Look up each DOI that was not checked of late. Every answer is saved as it comes."""
    if is_trial(host):
        raise InputError(f"the ids of {host} mean other things in ORKG, so they make no links")
    links = Links(session.ledger)
    checked = session.harvests.misses(NAME) | links.linked() if links.host in (None, host) else {}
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
