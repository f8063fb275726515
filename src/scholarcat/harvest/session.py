"""What the steps of one harvest share: the open harvesters, the tallies, and withdrawing."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta
from typing import Any, TypeVarTuple, cast

from scholarcat.base.errors import ScholarcatError
from scholarcat.config.settings import Config
from scholarcat.ledger.harvests import Claim, Harvests
from scholarcat.ledger.intake import Outcome, store, store_alias
from scholarcat.ledger.ledger import Ledger
from scholarcat.ledger.schema import timestamp
from scholarcat.model.resource import Record
from scholarcat.net.client import Manners, ServiceError
from scholarcat.pipeline.options import Progress
from scholarcat.sources.harvester import Answer, Harvester, PortalHarvester, Selection, batches
from scholarcat.sources.source import harvested_sources, installed_sources

_BATCH = 100
_Arguments = TypeVarTuple("_Arguments")


@dataclass
class Tally:
    name: str
    outcomes: Counter[Outcome] = field(default_factory=Counter)
    withdrawn: int = 0
    merged: int = 0
    retired: int = 0
    """Lines of a snapshot's lists of deleted and merged ids."""
    not_found: int = 0
    warnings: list[str] = field(default_factory=list)
    failure: str | None = None

    @property
    def is_change(self) -> bool:
        stored = self.outcomes[Outcome.NEW] + self.outcomes[Outcome.CHANGED]
        return bool(stored or self.withdrawn or self.retired)

    @property
    def is_blank(self) -> bool:
        return self == Tally(self.name)


def manners_of(config: Config) -> Manners:
    return Manners(config.catalog.contact, config.harvest.timeout, config.harvest.retries)


def doi_finders() -> list[str]:
    """The sources that can be asked for a DOI, in the order in which `add` asks them."""
    agencies = [source for source in harvested_sources() if source.ids_are_dois]
    others = [source for source in harvested_sources() if not source.ids_are_dois]
    sources = agencies + sorted(others, key=lambda source: source.rank)
    return [source.name for source in sources if source.load_harvester().finds_dois]


class Harvesters:
    """Each is opened once, so that its pace and its failures count for the whole run."""

    def __init__(self, config: Config) -> None:
        self._config = config
        self._opened: dict[tuple[str, ...], Harvester[Any]] = {}

    def close(self) -> None:
        for harvester in self._opened.values():
            harvester.client.close()

    def of_table(self, table: Selection) -> Harvester[Any]:
        return self._open(table.kind, table.url or self._url(table.kind), *table.credentials)

    def of(self, source: str, url: str = "") -> Harvester[Any]:
        """With credentials only if a table at this very address names them."""
        url = url or self._url(source)
        tables = (one for one in self._config.sources if one.kind == source and one.credentials)
        own = (one.credentials for one in tables if (one.url or self._url(source)) == url)
        return self._open(source, url, *next(own, ()))

    def of_portal(self, source: str, url: str) -> PortalHarvester[Any]:
        return cast(PortalHarvester[Any], self.of(source, url))

    def _url(self, source: str) -> str:
        configured = (one.url for one in self._config.sources if one.kind == source and one.url)
        public = installed_sources()[source].load_harvester().public_url
        return self._config.harvest.url_of(source) or next(configured, public)

    def _open(self, source: str, url: str, *credentials: str) -> Harvester[Any]:
        if not url:
            raise ServiceError(f"give the service's address as `{source}_url` under [harvest]")
        key = (source, url, *credentials)
        if key not in self._opened:
            create = installed_sources()[source].load_harvester()
            self._opened[key] = create(url, manners_of(self._config), *credentials)
        return self._opened[key]


@dataclass
class Session:
    config: Config
    ledger: Ledger
    harvesters: Harvesters
    progress: Progress
    full: bool = False
    """Trust nothing that is remembered: list everything, and repeat every look-up."""
    allow_withdrawals: bool = False
    listed: dict[str, set[str]] = field(default_factory=dict)
    """By portal's site, the ids of the records that this run has seen listed."""
    unshown: set[str] = field(default_factory=set)
    """The ids of records that were asked for in vain, whatever a listing says of them."""

    def __post_init__(self) -> None:
        self.harvests = Harvests(self.ledger)
        days = 0 if self.full else self.config.harvest.recheck_days
        self._fresh_from = timestamp(datetime.now(UTC) - timedelta(days=days))

    def is_due(self, checked: str | None) -> bool:
        """Whether a check is too old to trust, or was dated by a clock that was ahead."""
        return checked is None or not self._fresh_from <= checked <= timestamp()

    def keep(self, records: Iterable[Record], claim: Claim, tally: Tally) -> None:
        tally.outcomes.update([store(self.ledger, record, claim) for record in records])

    def note_merge(self, source: str, answer: Answer, tally: Tally) -> None:
        """Call this before `keep`, so that a removal of the old id reaches the answer's records."""
        if answer.merged_into:
            tally.merged += store_alias(self.ledger, source, answer.asked, answer.merged_into)

    def id_batches(self, ids: Sequence[str], stage: str) -> Iterator[list[str]]:
        for number, batch in enumerate(batches(ids, _BATCH)):
            self.progress(stage, number * _BATCH, len(ids))
            yield batch

    def held_batches(self, source: str, ids: Sequence[str], stage: str) -> Iterator[list[Record]]:
        for batch in self.id_batches(ids, stage):
            yield [self.ledger.read(source, id) for id in batch]

    def save_each(self, answers: Iterable[Answer], save: Callable[[Answer], None]) -> None:
        """Save in batches: no transaction waits for the network, and a failure loses no answer."""
        for batch in batches(answers, _BATCH):
            with self.ledger.transaction():
                for answer in batch:
                    save(answer)


def attempt(
    session: Session,
    name: str,
    step: Callable[[Session, Tally, *_Arguments], None],
    *more: *_Arguments,
) -> Tally:
    """Run a step. A service's failure goes into the tally; one of the ledger ends the run."""
    tally = Tally(name)
    try:
        step(session, tally, *more)
    except (ServiceError, TooManyWithdrawalsError) as error:
        tally.failure = str(error)
    return tally


class TooManyWithdrawalsError(ScholarcatError):
    pass


def check_share(session: Session, lost: int, held: int, cause: str) -> None:
    """Guard against a source that has lost its data."""
    # One record may always go, or a source of three could never lose any unattended.
    if lost > 1 and lost * 4 > held and not session.allow_withdrawals:
        raise TooManyWithdrawalsError(
            f"{cause}, which is over a quarter. None of these was withdrawn; "
            "if this is right, run `harvest` or `update` with --allow-withdrawals"
        )


class Withdrawal:
    """Collects the records that leave one holder, and lets them go together or not at all."""

    def __init__(self, session: Session, holder: str, source: str, held: Sequence[str]) -> None:
        self._session = session
        self._holder = holder
        self._source = source
        self._held = set(held)
        self._leaving: list[Answer] = []
        self._lost: list[str] = []

    def add(self, answer: Answer, *, replaced: bool = False) -> None:
        """`replaced`: the holder has taken the record that this one was merged into."""
        self._leaving.append(answer._replace(records=()))
        if not (replaced or answer.merged_into in self._held):
            self._lost.append(answer.asked)
        lost, held = len(self._lost), len(self._held)
        cause = f"at least {lost:,} of {held:,} records would be withdrawn"
        check_share(self._session, lost, held, cause)

    def carry_out(self, tally: Tally) -> None:
        ledger = self._session.ledger
        with ledger.transaction():
            shown = [id for id in self._lost if ledger.is_current(self._source, id)]
            for answer in self._leaving:
                self._session.note_merge(self._source, answer, tally)
                self._session.harvests.drop_claims(self._source, answer.asked, self._holder)
        # A record that several hold counts once, when the last lets it go.
        tally.withdrawn += sum(not ledger.is_current(self._source, id) for id in shown)
