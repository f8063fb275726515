"""`statistics`: the annual report, as a page to print or as a workbook."""

from pathlib import Path
from typing import Annotated

import typer

from scholarcat.base.errors import InputError
from scholarcat.base.files import display_name, replacing
from scholarcat.base.wording import counted, percent, signed
from scholarcat.cli.options import WorkspaceOption, given_path
from scholarcat.cli.output.targets import check_targets
from scholarcat.cli.output.terminal import print_table, say, show
from scholarcat.cli.selecting import with_selection
from scholarcat.exports.statistics import Line, Statistics, ours_by_default
from scholarcat.release.selection import Selection
from scholarcat.web.pages.links import AbsoluteLinks
from scholarcat.web.pages.look import Look
from scholarcat.web.pages.statistics_page import statistics_file, statistics_workbook
from scholarcat.web.pages.visit import Visit
from scholarcat.workspace.folder import Workspace
from scholarcat.workspace.publishing import release_to_export

_WRITERS = {".html": statistics_file, ".htm": statistics_file, ".xlsx": statistics_workbook}
_Output = Annotated[
    Path | None,
    typer.Option(
        "--output", "-o", metavar="FILE", parser=given_path, help="A .html or an .xlsx file."
    ),
]


@with_selection
def statistics(
    selection: Selection,
    output: _Output = None,
    whole_catalogue: Annotated[
        bool, typer.Option("--whole-catalogue", help="Count the works that are not ours too.")
    ] = False,
    workspace: WorkspaceOption = Path(),
) -> None:
    """Write the annual report: `--year 2024 -o report.html`, or `-o report.xlsx`.

    It is about the institution's works, unless an option says whose to count. Without a file,
    the tables are printed.
    """
    if output and output.suffix.lower() not in _WRITERS:
        raise InputError(f"{display_name(output)} must end in .html or .xlsx")
    check_targets([output] if output else [], [])
    opened = Workspace(workspace)
    release = release_to_export(opened, needs_address=False)
    selection = selection if whole_catalogue else ours_by_default(release, selection)
    release.select(selection).check()
    report = Statistics(release, selection)
    if not output:
        _print(report)
        return
    links = AbsoluteLinks(release.manifest.base_iri, release.address)
    visit = Visit(release, Look(opened.config.site, workspace), links)
    content = _WRITERS[output.suffix.lower()](visit, selection)
    with replacing(output) as file:
        file.write(content)
    works = counted(report.total.now.works, "work")
    say(f"Wrote {display_name(output)}. {report.title}, {report.subject}: {works}.")


def _print(report: Statistics) -> None:
    def row(line: Line) -> list[str]:
        change = [f"{line.before.works:,}", signed(line.change)] if line.before else ["", ""]
        return [line.label, f"{line.now.works:,}", percent(line.now.share), *change]

    show(f"{report.title}: {report.subject}")
    tables = [("Summary", report.headlines), *((one.heading, one.rows) for one in report.tables)]
    for heading, lines in tables:
        show("")
        compared = ["before", "change"] if any(line.before for line in lines) else ["", ""]
        print_table([[heading, "works", "share", *compared], *map(row, lines)])
    show("\n" + "\n".join(report.notes))
