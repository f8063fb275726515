"""What the steps of one run share."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta

from scholarcat.model import Record
from scholarcat.pipeline.options import Progress
from scholarcat.sources.harvesting import Answer, batches
from scholarcat.workspace.claims import Claim
from scholarcat.workspace.config import Config
from scholarcat.workspace.harvest.services import Services
from scholarcat.workspace.intake import store, store_alias
from scholarcat.workspace.ledger import Ledger
from scholarcat.workspace.ledger_format import timestamp
from scholarcat.workspace.tally import Tally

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
