"""`validate`: any RDF file against the shapes."""

import os
import sys
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import groupby
from pathlib import Path

import typer

from scholarcat.base.files import STANDARD_STREAM
from scholarcat.base.wording import counted
from scholarcat.cli.options import SHAPES, VALIDATOR, option, path_argument
from scholarcat.cli.output.terminal import printable, say
from scholarcat.rdf.formats import output_format
from scholarcat.validation.terms import short
from scholarcat.validation.validator import own_validator, user_validator
from scholarcat.validation.verdict import Entry, Verdict, judge, write_report


def validate(
    file: Path = path_argument("FILE", "An RDF file, gzipped or not; - for standard input.", ...),
    shapes: list[Path] | None = SHAPES,
    validator: str | None = VALIDATOR,
    format: str = option(
        "--format F", "text, or the SHACL report as turtle, ntriples, jsonld or rdfxml.", "text"
    ),
) -> None:
    """Check an RDF file against our shapes, and exit with 1 if it violates them."""
    report_format = None if format.lower() == "text" else output_format(format, STANDARD_STREAM)
    validators = [own_validator(validator)]
    if shapes:
        validators.append(user_validator(shapes, validator))
    with _native_errors_hidden():
        verdict = judge(file, validators)
    for name in verdict.idle_shapes:
        say(f"note: {name}: no shape applies to any node of the file")
    if report_format:
        write_report(verdict.entries, report_format, sys.stdout.buffer)
        say(_summary(verdict))
    else:
        print("\n".join(map(printable, (*_result_lines(verdict), _summary(verdict)))))
    raise typer.Exit(int(verdict.has_violations))


@contextmanager
def _native_errors_hidden() -> Iterator[None]:
    """Rust prints a panic of the fast engine itself, though pySHACL then takes over."""
    original = os.dup(2)
    try:
        with Path(os.devnull).open("wb") as sink:
            os.dup2(sink.fileno(), 2)
        yield
    finally:
        os.dup2(original, 2)
        os.close(original)


_LONGEST_VALUE = 200


def _result_lines(verdict: Verdict) -> Iterator[str]:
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


def _summary(verdict: Verdict) -> str:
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
