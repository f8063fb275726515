"""What the steps of one harvest share: the open services, and the tally of what each did."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta
from typing import Any, TypeVar, cast

from scholarcat.config.settings import Config
from scholarcat.ledger.claims import Claim
from scholarcat.ledger.intake import Outcome, store, store_alias
from scholarcat.ledger.ledger import Ledger
from scholarcat.ledger.schema import timestamp
from scholarcat.model.resource import Record
from scholarcat.net.client import Manners
from scholarcat.pipeline.options import Progress
from scholarcat.sources.ckan.harvest import Ckan
from scholarcat.sources.crossref import harvest as crossref
from scholarcat.sources.harvesting import Answer, Service, batches
from scholarcat.sources.openalex import harvest as openalex
from scholarcat.sources.selections import CkanSelection, Selection
from scholarcat.sources.works_service import WorksService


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


T = TypeVar("T", bound=Service[Any])


def manners_of(config: Config) -> Manners:
    return Manners(config.catalog.contact, config.harvest.timeout, config.harvest.retries)


class Services:
    def __init__(self, config: Config) -> None:
        self._config = config
        self._manners = manners_of(config)
        self._opened: dict[tuple[object, ...], Service[Any]] = {}

    def close(self) -> None:
        for service in self._opened.values():
            service.client.close()

    def crossref(self, url: str | None = None) -> crossref.Crossref:
        url = url or self._config.harvest.crossref_url or self._url_of_first("crossref")
        return self._open(crossref.Crossref, url or crossref.PUBLIC_URL)

    def openalex(self, url: str | None = None) -> openalex.OpenAlex:
        url = url or self._config.harvest.openalex_url or self._url_of_first("openalex")
        return self._open(openalex.OpenAlex, url or openalex.PUBLIC_URL)

    def portal(self, url: str) -> Ckan:
        """A portal, with a token only if a source at this very address names one."""
        sources = (each for each in self._config.sources if isinstance(each, CkanSelection))
        variables = (each.token_env for each in sources if each.url == url and each.token_env)
        return self._open(Ckan, url, next(variables, None))

    def of(self, selection: Selection) -> Service[Any]:
        if isinstance(selection, CkanSelection):
            return self._open(Ckan, selection.url, selection.token_env)
        return self.works(selection.kind, selection.url)

    def works(self, source: str, url: str | None = None) -> WorksService:
        return self.crossref(url) if source == "crossref" else self.openalex(url)

    def _url_of_first(self, kind: str) -> str | None:
        return next((s.url for s in self._config.sources if s.kind == kind and s.url), None)

    def _open(self, create: Callable[..., T], url: str, *options: object) -> T:
        key = (create, url, *options)
        if key not in self._opened:
            self._opened[key] = create(url, self._manners, *options)
        return cast(T, self._opened[key])


BATCH = 100


@dataclass
class Session:
    config: Config
    ledger: Ledger
    services: Services
    progress: Progress
    full: bool = False
    """Trust nothing that is remembered: list everything, and repeat every look-up."""
    allow_withdrawals: bool = False
    listed: dict[str, set[str]] = field(default_factory=dict)
    """By portal's site, the ids of the records that this run has seen listed."""
    unshown: set[str] = field(default_factory=set)
    """The ids of records that were asked for in vain, whatever a listing says of them."""

    def __post_init__(self) -> None:
        days = 0 if self.full else self.config.harvest.recheck_days
        self._fresh_from = timestamp(datetime.now(UTC) - timedelta(days=days))

    def is_due(self, checked: str | None) -> bool:
        """Whether a check is too old to trust, or was dated by a clock that was ahead."""
        return checked is None or not self._fresh_from <= checked <= timestamp()

    def keep(self, records: Iterable[Record], claim: Claim, tally: Tally) -> None:
        tally.outcomes.update([store(self.ledger, record, claim) for record in records])

    def note_merge(self, source: str, answer: Answer, tally: Tally) -> None:
        """Call this before `keep`, so that a bar on the old id reaches the answer's records."""
        if answer.merged_into:
            tally.merged += store_alias(self.ledger, source, answer.asked, answer.merged_into)

    def held_batches(self, source: str, ids: Sequence[str], stage: str) -> Iterator[list[Record]]:
        for number, batch in enumerate(batches(ids, BATCH)):
            self.progress(stage, number * BATCH, len(ids))
            yield [self.ledger.read(source, id) for id in batch]

    def save_each(self, answers: Iterable[Answer], save: Callable[[Answer], None]) -> None:
        """Save in batches: no transaction waits for the network, and a failure loses no answer."""
        for batch in batches(answers, BATCH):
            with self.ledger.transaction():
                for answer in batch:
                    save(answer)

    def misses(self, source: str) -> dict[str, str]:
        query = "SELECT id, asked FROM misses WHERE source = ?"
        return dict(self.ledger.connection.execute(query, (source,)))

    def note_miss(self, source: str, id: str) -> None:
        self.ledger.connection.execute(
            "REPLACE INTO misses VALUES (?, ?, ?)", (source, id, timestamp())
        )
