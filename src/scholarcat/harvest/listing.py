"""Harvesting one `[[sources]]` table: its changes first, then what it no longer has."""

import hashlib
from collections.abc import Sequence
from contextlib import suppress
from datetime import UTC, datetime, timedelta

import msgspec

from scholarcat.harvest.portal_review import note_move
from scholarcat.harvest.session import Session, Tally, Withdrawal
from scholarcat.ledger.harvests import Claim, History, Walk
from scholarcat.ledger.intake import contradicts, identify
from scholarcat.ledger.schema import timestamp
from scholarcat.model.resource import Record
from scholarcat.sources.harvester import ChangesUnavailableError, Page, Selection, record_id
from scholarcat.sources.portals import site_of

# Raise this when a change to the harvesters leaves earlier listings or saved places in doubt.
_LISTING_RULES = 2
_DAY = len("2026-01-31")
_RESUMABLE_FOR = timedelta(days=30)

Census = dict[str, Record]
"""A stub for each record that the source lists, by id."""


def harvest_table(session: Session, tally: Tally, selection: Selection) -> None:
    _Listing(session, tally, selection).run()


class _Listing:
    def __init__(self, session: Session, tally: Tally, selection: Selection) -> None:
        self._session = session
        self._ledger = session.ledger
        self._tally = tally
        self._name = tally.name
        self._selection = selection
        self._source = selection.kind
        self._harvester = session.harvesters.of_table(selection)
        self._history = session.harvests.history(self._name)
        digest = hashlib.sha256(msgspec.json.encode([_LISTING_RULES, selection])).hexdigest()
        if self._history.selection != digest:
            self._history = History(succeeded=self._history.succeeded, selection=digest)

    def run(self) -> None:
        walk = self._plan()
        is_resumed = walk is self._history.unfinished
        try:
            self._fetch(walk)
        except ChangesUnavailableError:
            if walk.since is None:
                raise
            self._fetch(walk := Walk(timestamp()))
        census = self._census()
        if census is not None:
            site = site_of(self._harvester.client.url)
            self._session.listed.setdefault(site, set()).update(census)
            if not is_resumed and self._has_gone_back(walk):
                self._fetch(walk := Walk(timestamp()))
        self._withdraw(self._unlisted(walk, census))
        if walk.since is None:
            self._history.listed = walk.started
            self._save()
        self._fetch_unheld(census or {}, walk)
        if is_resumed and self._history.watermark:
            # The first part of the walk is as old as the interruption.
            with suppress(ChangesUnavailableError):
                self._fetch(Walk(timestamp(), self._history.watermark))
        if not self._held() and not self._tally.outcomes:
            self._tally.warnings.append("it selects no records; check its settings")

    def _plan(self) -> Walk:
        history, walk = self._history, self._history.unfinished
        needs_listing = self._session.is_due(history.listed)
        # A saved position that the service always fails on must not stop a source for good.
        is_recent = walk and walk.started > timestamp(datetime.now(UTC) - _RESUMABLE_FOR)
        if walk and is_recent and not (needs_listing and walk.since):
            return walk
        return Walk(timestamp(), None if needs_listing else history.watermark)

    def _fetch(self, walk: Walk) -> None:
        if walk.since is None:
            # Until its withdrawals are settled too, every harvest owes this listing.
            self._history.listed = None
        done = 0
        for page in self._harvester.pages(self._selection, walk.since, walk.position):
            page = self._confirmed(page)
            # The page and the place to go on from are saved as one.
            with self._ledger.transaction():
                self._keep(page, walk)
                self._history.unfinished = walk
                self._save()
            done += len(page.records)
            self._session.progress(self._name, done, page.total)
        # The source's own dates are safe from our clock; the walk's start, from edits during it.
        self._history.watermark = min(walk.newest or walk.since or "", walk.started) or None
        self._history.unfinished = None
        self._save()

    def _confirmed(self, page: Page) -> Page:
        """A search index can lag. Where a page contradicts the ledger, ask for the record."""
        doubted = {record_id(one): one for one in page.records if contradicts(self._ledger, one)}
        if not doubted:
            return page
        records = [one for one in page.records if record_id(one) not in doubted]
        for answer in self._harvester.refetch(list(doubted.values())):
            records += (one for one in answer.records if record_id(one) == answer.asked)
            if not answer.records:
                self._session.unshown.add(answer.asked)
        return page._replace(records=records)

    def _has_gone_back(self, walk: Walk) -> bool:
        """Whether a list of changes lacks one that is held, as after a restore from a backup."""
        unseen = (id for id, seen in self._held().items() if seen != walk.started)
        dates = (self._ledger.modified(self._source, id) or "" for id in unseen)
        return walk.since is not None and any(date >= walk.since for date in dates)

    def _keep(self, page: Page, walk: Walk) -> None:
        for answer in page.answers:
            self._session.note_merge(self._source, answer, self._tally)
            if not answer.records:
                self._tally.not_found += 1
                self._tally.warnings.append(f"{self._harvester.client.label} has no {answer.asked}")
        self._claim(page.records, walk)
        identities = filter(None, map(identify, page.records))
        dates = [each.modified for each in identities if len(each.modified or "") >= _DAY]
        walk.newest = max(filter(None, [walk.newest, *dates]), default="")
        walk.position = dict(page.position)

    def _claim(self, records: Sequence[Record], walk: Walk) -> None:
        for record in records:
            if record.portal:
                note_move(self._session, record)
        self._session.keep(records, Claim(self._name, walk.started), self._tally)

    def _census(self) -> Census | None:
        stubs = self._harvester.census(self._selection)
        return None if stubs is None else {id: stub for stub in stubs if (id := record_id(stub))}

    def _unlisted(self, walk: Walk, census: Census | None) -> list[str]:
        """The held ids that a complete listing lacks; none if this harvest had no such listing."""
        held = self._held()
        if census is not None:
            return [id for id in held if id not in census]
        return [] if walk.since else [id for id, seen in held.items() if seen != walk.started]

    def _fetch_unheld(self, census: Census, walk: Walk) -> None:
        """A dataset can be made public, or slip past a moving list, without a new date."""
        held = self._held()
        unheld = [
            stub
            for id, stub in census.items()
            if id not in held and not self._ledger.is_removed(self._source, id)
        ]
        self._session.save_each(
            self._harvester.refetch(unheld), lambda answer: self._claim(answer.records, walk)
        )

    def _withdraw(self, unlisted: list[str]) -> None:
        withdrawal = Withdrawal(self._session, self._name, self._source, list(self._held()))
        for records in self._session.held_batches(self._source, unlisted, "Confirming withdrawals"):
            for answer in self._harvester.departures(self._selection, records):
                withdrawal.add(answer)
        withdrawal.carry_out(self._tally)

    def _held(self) -> dict[str, str]:
        return self._session.harvests.confirmed(self._name, self._source)

    def _save(self) -> None:
        self._session.harvests.save_history(self._name, self._history)
