from pathlib import Path
from typing import Annotated

import typer

from scholarcat.base.errors import InputError
from scholarcat.cli.options import PortalOption, RecordsArgument, ShapesOption, WorkspaceOption
from scholarcat.cli.output.terminal import checked_format, print_json, progress_display


def report(
    paths: RecordsArgument = None,
    format: Annotated[
        str,
        typer.Option("--format", "-f", metavar="F", help="text; or json or csv, which list all."),
    ] = "text",
    workspace: WorkspaceOption = Path(),
    portal: PortalOption = None,
    shapes: ShapesOption = None,
) -> None:
    """Show what is wrong or missing, and what to do about it.

    With PATH, report on those records. Without, on the workspace's current release.
    """
    from scholarcat.cli.output.report import EXAMPLES, print_report, print_report_csv
    from scholarcat.cli.settings import pipeline_options
    from scholarcat.curation.report.report import report_on_files, report_on_workspace
    from scholarcat.workspace.folder import Workspace

    format = checked_format(format, "text", "json", "csv")
    examples = EXAMPLES if format == "text" else None
    if paths and workspace != Path():
        raise InputError("give either PATH or --workspace, not both")
    if paths:
        options = pipeline_options(
            base_iri=None, portal=portal, shapes=shapes, validator=None, jobs=None
        )
        with progress_display() as progress:
            found = report_on_files(paths, options, examples, progress)
    elif portal or shapes:
        raise InputError("--portal and --shapes need a PATH; a workspace has its own settings")
    else:
        found = report_on_workspace(Workspace(workspace), examples)
    if format == "json":
        print_json(found)
    else:
        (print_report_csv if format == "csv" else print_report)(found)
