"""Running `convert`: from the checks on its files to its exit status."""

from contextlib import ExitStack
from pathlib import Path

from scholarcat.base.errors import ScholarcatError
from scholarcat.base.files import display_name, open_output
from scholarcat.cli.output.summaries import print_summary
from scholarcat.cli.output.terminal import counted, progress_display
from scholarcat.cli.targets import check_targets
from scholarcat.pipeline.account import Account, write_report
from scholarcat.pipeline.local.run import run_pipeline
from scholarcat.pipeline.options import Options
from scholarcat.rdf.formats import Format
from scholarcat.rdf.writing import write_graph
from scholarcat.sources.reading import read_pieces


def convert_and_report(
    paths: list[Path],
    options: Options,
    output: Path,
    format: Format,
    report: Path | None,
    *,
    strict: bool,
) -> None:
    check_targets([output, *([report] if report else [])], [*paths, *options.shapes])
    with ExitStack() as stack:
        with progress_display() as progress:
            pieces = read_pieces(paths, options.portal)
            outcome = stack.enter_context(run_pipeline(pieces, options, progress))
        save_report(outcome, report)
        if not failure_of(outcome, strict=strict):
            with open_output(output) as file:
                write_graph(outcome.graph.turtle(), format, file)
        conclude(outcome, *where_findings_are(report), strict=strict)


def save_report(account: Account, report: Path | None) -> None:
    if report:
        with open_output(report) as file:
            write_report(account, file)


def where_findings_are(report: Path | None) -> list[str]:
    return [f"They are in {display_name(report)}."] if report else []


def conclude(account: Account, *advice: str, strict: bool) -> None:
    print_summary(account, *advice)
    if failure := failure_of(account, strict=strict):
        raise ScholarcatError(f"{failure}, so no graph was written")


def failure_of(account: Account, *, strict: bool) -> str | None:
    if not account.published:
        return "there is nothing to publish"
    if strict and account.set_aside:
        return f"{counted(account.set_aside, 'record')} set aside under --strict"
    return None
