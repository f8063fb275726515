"""What one step of a command did to the ledger."""

from collections import Counter
from dataclasses import dataclass, field

from scholarcat.workspace.intake import Outcome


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
