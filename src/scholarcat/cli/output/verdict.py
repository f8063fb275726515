"""A validation's results, for people to read."""

from collections import Counter
from collections.abc import Iterator
from itertools import groupby

from scholarcat.cli.output.terminal import counted
from scholarcat.validation.terms import short
from scholarcat.validation.verdict import Entry, Verdict

_LONGEST_VALUE = 200


def result_lines(verdict: Verdict) -> Iterator[str]:
    """The results under the node that they are about."""
    for focus, entries in groupby(verdict.entries, lambda entry: entry.result.focus):
        place = verdict.whereabouts.get(focus)
        yield f"{focus} ({place})" if place else focus
        for lines in dict.fromkeys(map(_entry_lines, entries)):
            yield from lines
        yield ""


def _entry_lines(entry: Entry) -> tuple[str, ...]:
    result, value = entry.result, entry.breach.value
    place = f" at {result.path}" if result.path else ""
    line = f"  {result.severity}{place}: {' '.join(result.message.split())}"
    if value is None or (not result.path and value == entry.breach.focus):
        return (line,)
    shown = short(value)
    return line, f"    found: {shown[:_LONGEST_VALUE]}{'…' if shown[_LONGEST_VALUE:] else ''}"


def summary(verdict: Verdict) -> str:
    # Counted as shown: a value that fails one rule in two ways is one problem.
    shown = {(one.result.severity, one.result.focus, _entry_lines(one)) for one in verdict.entries}
    tally = Counter(severity for severity, _, _ in shown)
    parts = [counted(tally["violation"], "violation") if tally["violation"] else "no violations"]
    if tally["warning"]:
        parts.append(counted(tally["warning"], "warning"))
    if tally["info"]:
        parts.append(counted(tally["info"], "remark"))
    nodes = counted(verdict.checked, "node")
    return f"Checked {'' if verdict.is_count_complete else 'at least '}{nodes}: {', '.join(parts)}."
