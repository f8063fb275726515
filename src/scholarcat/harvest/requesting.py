"""Fetching the records that the user names by their identifiers."""

from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from operator import attrgetter

from scholarcat.harvest.following import LOOK_UP_SOURCES, look_up_links
from scholarcat.harvest.portal_review import review_named
from scholarcat.harvest.run import Step, attempt
from scholarcat.harvest.session import BATCH, Session, Tally
from scholarcat.ledger.claims import REQUEST, Claim
from scholarcat.ledger.intake import copies_of
from scholarcat.ledger.removal import lift_bars
from scholarcat.ledger.schema import timestamp
from scholarcat.sources import leads
from scholarcat.sources.ckan.harvest import Absence
from scholarcat.sources.handles import Handle
from scholarcat.sources.harvesting import Answer, batches, record_id


class Requests:
    """One run of `add`. What the user has `named` returns even if removed; with `restore`, all."""

    def __init__(
        self, session: Session, handles: Iterable[Handle], named: set[Handle], *, restore: bool
    ) -> None:
        self._session = session
        self._named = named
        self._restore = restore
        self.open = dict.fromkeys(handles)
        """The handles for which nothing has been found."""
        self._leads: set[str] = set()

    def run(self) -> Iterator[Tally]:
        for name, step in self._steps():
            yield attempt(self._session, name, step)

    def _steps(self) -> Iterator[tuple[str, Step]]:
        for source in LOOK_UP_SOURCES:
            yield source, partial(self._request_dois, source=source)
        yield "openalex", self._request_works
        for portal in sorted({each.portal for each in self._open("ckan")}):
            yield f"ckan {portal}", partial(self._request_datasets, portal=portal)
        if self._session.config.harvest.follow_links:
            for source in LOOK_UP_SOURCES:
                yield f"links to {source}", partial(look_up_links, source=source, among=self._leads)

    def _open(self, scheme: str) -> list[Handle]:
        return [handle for handle in self.open if handle.scheme == scheme]

    def _request_dois(self, session: Session, tally: Tally, source: str) -> None:
        # In running text a final full stop may belong to the DOI: try without it, then with.
        for spelling in (attrgetter("id"), attrgetter("as_written")):
            wanted = {doi: each for each in self._open("doi") if (doi := spelling(each))}
            for batch in self._batches(list(wanted)):
                answers = session.services.works(source).look_up(batch)
                session.save_each(answers, partial(self._save, tally, source, wanted))

    def _request_works(self, session: Session, tally: Tally) -> None:
        wanted = {each.id: each for each in self._open("openalex")}
        for batch in self._batches(list(wanted)):
            answers = session.services.openalex().look_up_ids(batch)
            session.save_each(answers, partial(self._save, tally, "openalex", wanted))

    def _request_datasets(self, session: Session, tally: Tally, portal: str) -> None:
        wanted = {each.id: each for each in self._open("ckan") if each.portal == portal}
        service = session.services.portal(portal)
        absent: dict[str, Absence] = {}

        def answers() -> Iterator[Answer]:
            for name in wanted:
                if isinstance(found := service.show(name), Absence):
                    absent[name] = found
                else:
                    yield Answer(name, [found])

        try:
            session.save_each(answers(), partial(self._save, tally, "ckan", wanted))
        finally:
            review_named(session, tally, portal, absent)

    def _batches(self, ids: Sequence[str]) -> Iterator[list[str]]:
        for number, batch in enumerate(batches(ids, BATCH)):
            self._session.progress("Fetching", number * BATCH, len(ids))
            yield batch

    def _save(self, tally: Tally, source: str, wanted: dict[str, Handle], answer: Answer) -> None:
        session, handle = self._session, wanted[answer.asked]
        if not answer.records:
            if handle.scheme == "doi":
                session.note_miss(source, answer.asked)
            return
        del self.open[handle]
        session.note_merge(source, answer, tally)
        for record in answer.records:
            id = record_id(record)
            if self._restore or handle in self._named:
                lift_bars(session.ledger, record, id)
            if self._restore and handle in self._named:
                # The way to say that a dataset has moved from the portal that refuses it.
                for copy in copies_of(session.ledger, record, id):
                    session.ledger.stop_withholding(source, copy)
            self._leads |= leads.linked_dois(record)
        session.keep(answer.records, Claim(REQUEST, timestamp(), handle.portal), tally)
