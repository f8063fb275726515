"""Comparing the datasets held with what their portal shows, however they came in.

A search tells cheaply which are still public. The portal is asked about each of the others.
"""

from collections.abc import Mapping
from functools import cached_property

from scholarcat.harvest.following import requested_origins
from scholarcat.harvest.session import Session, Tally
from scholarcat.harvest.withdrawal import check_share
from scholarcat.ledger.claims import FILE, REQUEST, Claim
from scholarcat.ledger.intake import copies_of, store
from scholarcat.ledger.ledger import Package
from scholarcat.ledger.schema import timestamp
from scholarcat.model.resource import Record
from scholarcat.net.client import ServiceError
from scholarcat.sources.ckan.harvest import Absence
from scholarcat.sources.ckan.identity import is_uuid, site_of
from scholarcat.sources.harvesting import record_id

_FAILURES_IN_A_ROW = 5
_ASKED_BLINDLY = 1000
"""How many datasets a run asks for singly, when nothing suggests that they are private."""
_RETURNING = "returning"
"""The holder under which a dataset is stored when its portal shows it again. It keeps no claim."""


def known_portals(session: Session) -> dict[str, str]:
    """By site, the portals that the user has told us to contact."""
    urls = [portal for _source, portal in requested_origins(session) if portal]
    urls += [each.url for each in session.config.sources if each.kind == "ckan" and each.url]
    return {site_of(url): url for url in urls}


def review_portal(session: Session, tally: Tally, portal: str) -> None:
    # While its sources cannot be listed, a portal's "not found" may be part of the fault.
    is_sound = site_of(portal) in session.listed or not _sources_at(session, site_of(portal))
    _Review(session, tally, portal, is_sound=is_sound).check_all()


def review_named(
    session: Session, tally: Tally, portal: str, absent: Mapping[str, Absence]
) -> None:
    """Follow up the names or ids under which a portal has just shown nothing."""
    if not absent:
        return
    review = _Review(session, tally, portal)
    called = {name: session.ledger.packages(name) for name in absent}
    # By their ids: a name that is unknown there may be that of a renamed dataset.
    review.ask([one for found in called.values() for one in found if review.may_have(one)])
    if any(absence is not Absence.UNKNOWN and not called[name] for name, absence in absent.items()):
        # It may be held under an earlier name.
        review.check_all()


def note_move(session: Session, served: Record) -> None:
    """Let a new source bring back what was refused at an address that is no longer in use.

    A source that already held the dataset at that time is a mirror, and cannot.
    """
    ledger = session.ledger
    copies = copies_of(ledger, served, record_id(served))
    sites = {ledger.withheld_by("ckan", id) for id in copies} - {None, ""}
    if not sites or not sites.isdisjoint(known_portals(session)):
        return
    holders = {holder for id in copies for holder in ledger.holders("ckan", id)}
    if holders.isdisjoint(session.config.named_sources()):
        for id in copies:
            ledger.stop_withholding("ckan", id)


def _sources_at(session: Session, site: str) -> set[str]:
    sources = session.config.named_sources().items()
    return {name for name, one in sources if one.kind == "ckan" and site_of(one.url or "") == site}


class _Review:
    def __init__(
        self, session: Session, tally: Tally, portal: str, *, is_sound: bool = True
    ) -> None:
        self._is_sound = is_sound
        self._session = session
        self._ledger = session.ledger
        self._tally = tally
        self._portal = session.services.portal(portal)
        self._site = site_of(portal)
        self._sources = _sources_at(session, self._site)
        self._has_shown = False

    def check_all(self) -> None:
        packages = self._ledger.packages()
        seen = self._session.listed.get(self._site, set())
        own = [one for one in packages if self._is_own(one)]
        strays = self._strays(packages)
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
            for package in found:
                if is_uuid(package.id):
                    self._ledger.place_package(package.id, self._site)
        listed = (seen | {one.id for one in found}) - self._session.unshown
        suspects, unplaced = (
            [one for one in group if self._is_in_doubt(one, one.id in listed)]
            for group in (own, strays)
        )
        self.ask(suspects + unplaced[:_ASKED_BLINDLY])

    def may_have(self, package: Package) -> bool:
        """A UUID names one dataset on any portal. Other ids do so only on their own."""
        marks = package.marks
        return self._is_own(package) or not marks.site or is_uuid(marks.key or "")

    def _is_own(self, package: Package) -> bool:
        is_home = self._site in (package.marks.site, package.withheld_by)
        return is_home or bool(self._claims(package))

    def _claims(self, package: Package) -> list[tuple[str, str]]:
        """Those that rest on this portal."""
        return [
            (holder, via)
            for holder, via in package.holders
            if holder in self._sources or (holder == REQUEST and site_of(via) == self._site)
        ]

    def _strays(self, packages: list[Package]) -> list[Package]:
        """Datasets from files that name no portal that we know, and so may be from this one."""
        known, asked = known_portals(self._session), self._session.misses(self._site)
        strays = [
            package
            for package in packages
            if (FILE, "") in package.holders
            and package.marks.site not in known
            and not self._is_own(package)
            and self.may_have(package)
            and self._session.is_due(asked.get(package.id))
        ]
        strays.sort(key=lambda one: (asked.get(one.id, ""), one.marks.site is not None))
        return strays

    def _is_in_doubt(self, package: Package, is_listed: bool) -> bool:
        if package.withheld_by is None:
            return not (is_listed and package.is_public)
        return package.withheld_by in ("", self._site) and (is_listed or not package.marks.key)

    def ask(self, packages: list[Package]) -> None:
        """Withdraw at once what the portal hides, and under the guard what it may have lost."""
        doubtful: list[tuple[Package, Absence]] = []
        failure, in_a_row = None, 0
        for done, package in enumerate(packages):
            self._session.progress("Confirming withdrawals", done, len(packages))
            try:
                found = self._portal.show_again(self._ledger.read("ckan", package.id))
            except ServiceError as error:
                # One dataset that always fails must not keep the others published.
                failure, in_a_row = error, in_a_row + 1
                if in_a_row == _FAILURES_IN_A_ROW:
                    break
                continue
            in_a_row = 0
            if isinstance(found, Record):
                self._take_back(package, found)
            elif found is Absence.HIDDEN or (found is Absence.REFUSED and self._is_open):
                self._withdraw(package, found)
            else:
                doubtful.append((package, found))
        self._settle(doubtful)
        if failure:
            raise failure

    @cached_property
    def _shows_anything(self) -> bool:
        return self._portal.shows_anything()

    @property
    def _is_open(self) -> bool:
        return self._has_shown or self._shows_anything

    def _settle(self, absent: list[tuple[Package, Absence]]) -> None:
        doubtful = []
        for package, absence in absent:
            if absence is Absence.REFUSED and self._is_open:
                self._withdraw(package, absence)
            elif self._is_own(package):
                doubtful.append((package, absence))
            elif absence is Absence.UNKNOWN:
                self._session.note_miss(self._site, package.id)
        if not (doubtful and self._is_sound):
            return
        own = [one.id for one in self._ledger.packages() if self._is_own(one)]
        held = {id for id in own if self._ledger.is_current("ckan", id)}
        lost = sum(package.id in held for package, _absence in doubtful)
        cause = f"the portal does not know {lost:,} of its {len(held):,} datasets"
        if any(absence is Absence.REFUSED for _package, absence in doubtful):
            cause = (
                "the portal shows no dataset at all, as behind a lapsed token or a firewall. "
                f"{lost:,} of its {len(held):,} datasets would be withdrawn"
            )
        check_share(self._session, lost, len(held), cause)
        for package, absence in doubtful:
            self._withdraw(package, absence)

    def _withdraw(self, package: Package, absence: Absence) -> None:
        ledger = self._ledger
        with ledger.transaction():
            copies = ledger.copies_of(package.id)
            before = sum(ledger.is_current("ckan", id) for id in copies)
            if absence is Absence.UNKNOWN and package.marks.site not in (None, self._site):
                # A mirror has dropped it. That says nothing of the original.
                for holder, via in self._claims(package):
                    ledger.drop_claim("ckan", package.id, holder, via)
            else:
                for id in copies:
                    ledger.withhold("ckan", id, self._site)
                    # A source claims it anew if it returns; what the user added is remembered.
                    for holder in self._sources:
                        ledger.drop_claim("ckan", id, holder, "")
            self._tally.withdrawn += before - sum(ledger.is_current("ckan", id) for id in copies)

    def _take_back(self, package: Package, shown: Record) -> None:
        self._has_shown = True
        if package.withheld_by is None and package.is_public:
            return
        with self._ledger.transaction():
            outcome = store(self._ledger, shown, Claim(_RETURNING, timestamp()))
            self._ledger.drop_claim("ckan", record_id(shown), _RETURNING, "")
        if self._ledger.is_current("ckan", package.id):
            self._tally.outcomes[outcome] += 1
