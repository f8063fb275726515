"""Comparing the datasets held with what their portal shows, however they came in.

A search tells cheaply which are still public. The portal is asked about each of the others.
"""

from collections.abc import Mapping
from functools import cached_property

from scholarcat.harvest.session import Session, Tally, attempt, check_share
from scholarcat.ledger.harvests import FILE, REQUEST, Claim
from scholarcat.ledger.intake import copies_of, store
from scholarcat.ledger.ledger import Dataset
from scholarcat.ledger.schema import timestamp
from scholarcat.model.resource import Record
from scholarcat.net.client import ServiceError
from scholarcat.sources.harvester import Absence, record_id
from scholarcat.sources.portals import is_uuid, site_of
from scholarcat.sources.source import portal_sources

_FAILURES_IN_A_ROW = 5
_ASKED_BLINDLY = 1000
"""How many datasets a run asks for singly, when nothing suggests that they are private."""
_RETURNING = "returning"
"""The holder under which a dataset is stored when its portal shows it again. It keeps no claim."""


def known_portals(session: Session) -> dict[str, tuple[str, str]]:
    """By site, the source and the address of each portal that the user has told us to contact."""
    origins = [*session.harvests.requested_origins(), *session.config.portals()]
    return {site_of(url): (source, url) for source, url in origins if url}


def review_portal(session: Session, tally: Tally, source: str, portal: str) -> None:
    # While its sources cannot be listed, a portal's "not found" may be part of the fault.
    is_sound = site_of(portal) in session.listed or not _tables_at(session, source, portal)
    _Review(session, tally, source, portal, is_sound=is_sound).check_all()


def review_added(session: Session, files: Tally, since: str) -> None:
    """Check the datasets that files have just brought: a dump may predate a withdrawal."""
    ledger = session.ledger
    for source in portal_sources():
        added = {id for id, at in session.harvests.confirmed(FILE, source).items() if at >= since}
        unsure = {id for id in added if not ledger.is_marked_private(source, id)}
        known = {
            site: url for site, (kind, url) in known_portals(session).items() if kind == source
        }
        for portal in known.values() if unsure else ():
            review = attempt(session, portal, _review_some, source, portal, unsure)
            files.withdrawn += review.withdrawn
            if review.failure:
                files.warnings.append(
                    f"{portal} did not confirm that its datasets are still public: "
                    f"{review.failure}. `scholarcat harvest` asks again"
                )
        if count := sum(
            ledger.is_current(source, id)
            and ledger.marks(source, id).site not in known
            and session.harvests.holders(source, id) == {FILE}
            for id in unsure
        ):
            files.warnings.append(
                f"no portal under [[sources]] has {count:,} of the datasets, so nothing checks "
                "that they are still public"
            )


def _review_some(session: Session, tally: Tally, source: str, portal: str, ids: set[str]) -> None:
    # What a portal does not know is left to a harvest, which can tell a fault from a loss.
    _Review(session, tally, source, portal, is_sound=False).check_all(ids)


def review_named(
    session: Session, tally: Tally, source: str, portal: str, absent: Mapping[str, Absence]
) -> None:
    """Follow up the names or ids under which a portal has just shown nothing."""
    if not absent:
        return
    review = _Review(session, tally, source, portal)
    called = {name: session.ledger.datasets(source, name) for name in absent}
    # By their ids: a name that is unknown there may be that of a renamed dataset.
    review.ask([one for found in called.values() for one in found if review.may_have(one)])
    if any(absence is not Absence.UNKNOWN and not called[name] for name, absence in absent.items()):
        # It may be held under an earlier name.
        review.check_all()


def note_move(session: Session, served: Record) -> None:
    """Let a new source bring back what was refused at an address that is no longer in use.

    A source that already held the dataset at that time is a mirror, and cannot.
    """
    ledger, source = session.ledger, served.source
    copies = copies_of(ledger, served, record_id(served))
    sites = {ledger.withheld_by(source, id) for id in copies} - {None, ""}
    if not sites or not sites.isdisjoint(known_portals(session)):
        return
    holders = {holder for id in copies for holder in session.harvests.holders(source, id)}
    if holders.isdisjoint(session.config.named_sources()):
        for id in copies:
            ledger.stop_withholding(source, id)


def _tables_at(session: Session, source: str, portal: str) -> set[str]:
    urls = {
        name: one.url for name, one in session.config.named_sources().items() if one.kind == source
    }
    return {name for name, url in urls.items() if site_of(url or "") == site_of(portal)}


class _Review:
    def __init__(
        self, session: Session, tally: Tally, source: str, portal: str, *, is_sound: bool = True
    ) -> None:
        self._is_sound = is_sound
        self._session = session
        self._ledger = session.ledger
        self._tally = tally
        self._portal = session.harvesters.of_portal(source, portal)
        self._source = source
        self._site = site_of(portal)
        self._tables = _tables_at(session, source, portal)
        self._has_shown = False

    def check_all(self, among: set[str] | None = None) -> None:
        datasets = self._ledger.datasets(self._source)
        datasets = [one for one in datasets if among is None or one.id in among]
        seen = self._session.listed.get(self._site, set())
        own = [one for one in datasets if self._is_own(one)]
        strays = self._strays(datasets)
        candidates = [*own, *strays]
        unseen = [one for one in candidates if one.id not in seen]
        try:
            keys = self._portal.listed_among([one.marks.key for one in unseen if one.marks.key])
        except ServiceError:
            # Without the search, each dataset is asked for, if that is no burden to the portal.
            published = [one for one in unseen if one.holders and one.withheld_by is None]
            if len(published) > _ASKED_BLINDLY:
                raise
            self.ask(published)
            return
        found = [one for one in unseen if one.marks.key in keys]
        with self._ledger.transaction():
            for dataset in found:
                if is_uuid(dataset.id):
                    self._ledger.place_dataset(self._source, dataset.id, self._site)
        listed = (seen | {one.id for one in found}) - self._session.unshown
        suspects, unplaced = (
            [one for one in group if self._is_in_doubt(one, one.id in listed)]
            for group in (own, strays)
        )
        self.ask(suspects + unplaced[:_ASKED_BLINDLY])

    def may_have(self, dataset: Dataset) -> bool:
        """A UUID names one dataset on any portal. Other ids do so only on their own."""
        marks = dataset.marks
        return self._is_own(dataset) or not marks.site or is_uuid(marks.key or "")

    def _is_own(self, dataset: Dataset) -> bool:
        is_home = self._site in (dataset.marks.site, dataset.withheld_by)
        return is_home or bool(self._claims(dataset))

    def _claims(self, dataset: Dataset) -> list[tuple[str, str]]:
        """Those that rest on this portal."""
        return [
            (holder, via)
            for holder, via in dataset.holders
            if holder in self._tables or (holder == REQUEST and site_of(via) == self._site)
        ]

    def _strays(self, datasets: list[Dataset]) -> list[Dataset]:
        """Datasets from files that name no portal that we know, and so may be from this one."""
        known, asked = known_portals(self._session), self._session.harvests.misses(self._site)
        strays = [
            dataset
            for dataset in datasets
            if (FILE, "") in dataset.holders
            and dataset.marks.site not in known
            and not self._is_own(dataset)
            and self.may_have(dataset)
            and self._session.is_due(asked.get(dataset.id))
        ]
        strays.sort(key=lambda one: (asked.get(one.id, ""), one.marks.site is not None))
        return strays

    def _is_in_doubt(self, dataset: Dataset, is_listed: bool) -> bool:
        if dataset.withheld_by is None:
            return not (is_listed and dataset.is_public)
        return dataset.withheld_by in ("", self._site) and (is_listed or not dataset.marks.key)

    def ask(self, datasets: list[Dataset]) -> None:
        """Withdraw at once what the portal hides, and under the guard what it may have lost."""
        doubtful: list[tuple[Dataset, Absence]] = []
        failure, in_a_row = None, 0
        for done, dataset in enumerate(datasets):
            self._session.progress("Confirming withdrawals", done, len(datasets))
            try:
                found = self._portal.show_again(self._ledger.read(self._source, dataset.id))
            except ServiceError as error:
                # One dataset that always fails must not keep the others published.
                failure, in_a_row = error, in_a_row + 1
                if in_a_row == _FAILURES_IN_A_ROW:
                    break
                continue
            in_a_row = 0
            if isinstance(found, Record):
                self._take_back(dataset, found)
            elif found is Absence.HIDDEN or (found is Absence.REFUSED and self._is_open):
                self._withdraw(dataset, found)
            else:
                doubtful.append((dataset, found))
        self._settle(doubtful)
        if failure:
            raise failure

    @cached_property
    def _seems_open(self) -> bool:
        return self._portal.is_open()

    @property
    def _is_open(self) -> bool:
        return self._has_shown or self._seems_open

    def _settle(self, absent: list[tuple[Dataset, Absence]]) -> None:
        doubtful = []
        for dataset, absence in absent:
            if absence is Absence.REFUSED and self._is_open:
                self._withdraw(dataset, absence)
            elif self._is_own(dataset):
                doubtful.append((dataset, absence))
            elif absence is Absence.UNKNOWN:
                self._session.harvests.note_miss(self._site, dataset.id)
        if not (doubtful and self._is_sound):
            return
        own = [one.id for one in self._ledger.datasets(self._source) if self._is_own(one)]
        held = {id for id in own if self._ledger.is_current(self._source, id)}
        lost = sum(dataset.id in held for dataset, _absence in doubtful)
        cause = f"the portal does not know {lost:,} of its {len(held):,} datasets"
        if any(absence is Absence.REFUSED for _dataset, absence in doubtful):
            cause = (
                "the portal refuses whatever it is asked, as behind a lapsed token or a firewall. "
                f"{lost:,} of its {len(held):,} datasets would be withdrawn"
            )
        check_share(self._session, lost, len(held), cause)
        for dataset, absence in doubtful:
            self._withdraw(dataset, absence)

    def _withdraw(self, dataset: Dataset, absence: Absence) -> None:
        ledger, source, harvests = self._ledger, self._source, self._session.harvests
        with ledger.transaction():
            copies = ledger.copies_of(source, dataset.id)
            before = sum(ledger.is_current(source, id) for id in copies)
            if absence is Absence.UNKNOWN and dataset.marks.site not in (None, self._site):
                # A mirror has dropped it. That says nothing of the original.
                for holder, via in self._claims(dataset):
                    harvests.drop_claims(source, dataset.id, holder, via)
            else:
                for id in copies:
                    ledger.withhold(source, id, self._site)
                    # A source claims it anew if it returns; what the user added is remembered.
                    for holder in self._tables:
                        harvests.drop_claims(source, id, holder)
            self._tally.withdrawn += before - sum(ledger.is_current(source, id) for id in copies)

    def _take_back(self, dataset: Dataset, shown: Record) -> None:
        self._has_shown = True
        if dataset.withheld_by is None and dataset.is_public:
            return
        with self._ledger.transaction():
            outcome = store(self._ledger, shown, Claim(_RETURNING, timestamp()))
            self._session.harvests.drop_claims(self._source, record_id(shown), _RETURNING)
        if self._ledger.is_current(self._source, dataset.id):
            self._tally.outcomes[outcome] += 1
