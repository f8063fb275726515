"""The links in the ledger: which DOIs have one, which want one, and whose ids they hold."""

from collections.abc import Sequence
from typing import Any

from scholarcat.ledger.claims import LINK, Claim, claimed_ids, release
from scholarcat.ledger.intake import Outcome, is_barred, store
from scholarcat.ledger.ledger import Ledger
from scholarcat.ledger.schema import timestamp
from scholarcat.orkg.record import NAME, FoundPaper, match_record
from scholarcat.sources.leads import paper_dois
from scholarcat.values.identifiers import ARXIV_PREFIX

_HOST_NOTE = "orkg host"
_CURRENT = "SELECT source, id, doi FROM current_records WHERE source != ?"
_REACHED_BY = """
    SELECT doi FROM wanted_dois WHERE doi = ?1
    UNION ALL
    SELECT via FROM records INDEXED BY records_by_doi CROSS JOIN live_claims ON record = key
    WHERE doi = ?1 AND holder = ?2 AND source != ?3
    LIMIT 1
"""


class Links:
    """A link is claimed through its DOI, so it stays only while a record leads to that."""

    def __init__(self, ledger: Ledger) -> None:
        self.ledger = ledger

    def wanted(self) -> list[str]:
        """The DOIs of our works, and of the papers behind our datasets."""
        dois = set()
        for source, id, doi in self.ledger.connection.execute(_CURRENT, (NAME,)):
            if source == "ckan":
                dois |= paper_dois(self.ledger.read(source, id))
            # A package with a DOI of arXiv is published as the dataset of that preprint.
            if doi and (source != "ckan" or doi.startswith(ARXIV_PREFIX)):
                dois.add(doi)
        return sorted(
            doi for doi in dois if self._via(doi) and not is_barred(self.ledger, "doi", doi)
        )

    def linked(self) -> dict[str, str]:
        """When each link was last confirmed, unless that was by a host no longer in use."""
        since = self._origin().get("since", "")
        confirmed = claimed_ids(self.ledger, LINK, NAME)
        return {doi: moment for doi, moment in confirmed.items() if moment >= since}

    def doubled(self) -> set[str]:
        """The DOIs with several papers. Such a link is in doubt: all but one may soon be gone."""
        dois = claimed_ids(self.ledger, LINK, NAME)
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
            self.ledger.connection.execute("DELETE FROM misses WHERE source = ?", (NAME,))

    def keep(self, doi: str, papers: Sequence[FoundPaper]) -> Outcome:
        claim = Claim(LINK, timestamp(), self._via(doi) or doi)
        with self.ledger.transaction():
            query = "DELETE FROM misses WHERE source = ? AND id = ?"
            self.ledger.connection.execute(query, (NAME, doi))
            release(self.ledger, LINK, NAME, doi)
            return store(self.ledger, match_record(doi, papers), claim)

    def note_miss(self, doi: str) -> bool:
        """Remember that ORKG lacks a DOI, and tell whether that withdrew a link."""
        execute = self.ledger.connection.execute
        query = "SELECT 1 FROM current_records WHERE source = ? AND id = ?"
        was_linked = bool(self.ledger.column(query, NAME, doi))
        with self.ledger.transaction():
            release(self.ledger, LINK, NAME, doi)
            execute("REPLACE INTO misses VALUES (?, ?, ?)", (NAME, doi, timestamp()))
        return was_linked

    def _origin(self) -> dict[str, Any]:
        return self.ledger.note(_HOST_NOTE) or {}

    def _via(self, doi: str) -> str | None:
        """The DOI itself, or the earlier one under which its work was fetched."""
        return next(iter(self.ledger.column(_REACHED_BY, doi, LINK, NAME)), None)
