"""Telling the user what a command did to the ledger."""

from collections.abc import Iterable

from scholarcat.cli.terminal import counted, say
from scholarcat.workspace.intake import Outcome
from scholarcat.workspace.tally import Tally

_WARNINGS_SHOWN = 20
_WORDS = {
    Outcome.NEW: "new",
    Outcome.CHANGED: "changed",
    Outcome.UNCHANGED: "unchanged",
    Outcome.OUTDATED: "older than the copy held",
    Outcome.BARRED: "left out as removed",
    Outcome.WITHHELD: "left out as private, deleted or merged at the source",
    Outcome.UNIDENTIFIED: "set aside for lack of an id",
}


def report(tally: Tally) -> None:
    counts = {words: tally.outcomes[outcome] for outcome, words in _WORDS.items()}
    counts |= {"withdrawn": tally.withdrawn, "merged": tally.merged, "not found": tally.not_found}
    counts["ids noted as deleted or merged"] = tally.retired
    if summary := ", ".join(f"{count:,} {words}" for words, count in counts.items() if count):
        say(f"{tally.name}: {summary}")
    warn(f"{tally.name}: {warning}" for warning in tally.warnings)
    if tally.failure:
        say(f"error: {tally.name}: {tally.failure}")


def warn(warnings: Iterable[str]) -> None:
    every = list(warnings)
    for warning in every[:_WARNINGS_SHOWN]:
        say(f"warning: {warning}")
    if rest := every[_WARNINGS_SHOWN:]:
        say(f"warning: and {counted(len(rest), 'more warning')}")
