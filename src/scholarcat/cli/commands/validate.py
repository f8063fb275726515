import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated

import typer

from scholarcat.cli.options import ShapesOption, ValidatorOption
from scholarcat.cli.output.terminal import printable, say


def validate(
    file: Annotated[
        Path,
        typer.Argument(metavar="FILE", help="An RDF file, gzipped or not; - for standard input."),
    ],
    shapes: ShapesOption = None,
    validator: ValidatorOption = None,
    format: Annotated[
        str,
        typer.Option(
            "--format",
            metavar="F",
            help="text, or the SHACL report as turtle, ntriples, jsonld or rdfxml.",
        ),
    ] = "text",
) -> None:
    """Check an RDF file against our shapes, and exit with 1 if it violates them."""
    from scholarcat.base.files import STANDARD_STREAM
    from scholarcat.cli.output.verdict import result_lines, summary
    from scholarcat.rdf.formats import output_format
    from scholarcat.validation.validator import own_validator, user_validator
    from scholarcat.validation.verdict import judge, write_report

    report_format = None if format.lower() == "text" else output_format(format, STANDARD_STREAM)
    validators = [
        own_validator(validator),
        *([user_validator(shapes, validator)] if shapes else []),
    ]
    with _native_errors_hidden():
        verdict = judge(file, validators)
    for name in verdict.idle_shapes:
        say(f"note: {name}: no shape applies to any node of the file")
    if report_format:
        write_report(verdict.entries, report_format, sys.stdout.buffer)
        say(summary(verdict))
    else:
        print("\n".join(map(printable, (*result_lines(verdict), summary(verdict)))))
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
