"""What the ledger remembers of each source's harvest, from one run to the next."""

from typing import Any

import msgspec
from msgspec import Struct

from scholarcat.ledger.ledger import Ledger

LOOK_UP_FAILURES = "look-up failures"
"""The note of what went wrong in the last harvest's look-ups, by step."""


class Walk(Struct, omit_defaults=True):
    """One pass through a source's selection."""

    started: str
    since: str | None = None
    """Set if only changes are listed."""
    position: dict[str, Any] = {}
    newest: str = ""
    """The latest date of change among the records so far."""


class History(Struct, omit_defaults=True):
    succeeded: str | None = None
    failure: str | None = None
    """Why the last attempt failed, if it did."""
    selection: str = ""
    """A digest of the source's settings, for which alone the fields below hold."""
    listed: str | None = None
    """When the last complete listing began."""
    watermark: str | None = None
    """All changes before this time are held."""
    unfinished: Walk | None = None


def load_history(ledger: Ledger, source: str) -> History:
    return msgspec.convert(ledger.note(f"source:{source}") or {}, History)


def save_history(ledger: Ledger, source: str, history: History | None) -> None:
    ledger.set_note(f"source:{source}", msgspec.to_builtins(history))
