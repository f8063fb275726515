"""`list`: a selection of works, to read or to take away."""

from pathlib import Path
from typing import Annotated

import typer

from scholarcat.base.errors import InputError
from scholarcat.base.files import STANDARD_STREAM, display_name, open_output
from scholarcat.base.wording import counted
from scholarcat.cli.options import WorkspaceOption, given_address, given_path
from scholarcat.cli.output.targets import check_targets
from scholarcat.cli.output.terminal import say
from scholarcat.cli.selecting import with_selection
from scholarcat.exports.lists import FORMATS, checked_listing, list_format
from scholarcat.release.selection import Selection
from scholarcat.workspace.folder import Workspace
from scholarcat.workspace.publishing import release_to_export

_Output = Annotated[
    Path,
    typer.Option(
        "--output",
        "-o",
        metavar="FILE",
        parser=given_path,
        show_default=False,
        help="Instead of standard output. The extension chooses the format.",
    ),
]
_Format = Annotated[
    str | None,
    typer.Option("--format", "-f", metavar="F", help=f"{', '.join(FORMATS)}. [default: text]"),
]
_Style = Annotated[
    str | None,
    typer.Option(
        "--style",
        metavar="NAME|FILE",
        parser=given_address,
        help="For text, docx and html: a CSL style such as ieee, or a .csl file. [default: apa]",
    ),
]


@with_selection
def list_works(
    selection: Selection,
    output: _Output = STANDARD_STREAM,
    format: _Format = None,
    style: _Style = None,
    workspace: WorkspaceOption = Path(),
) -> None:
    """List works: as a bibliography, a spreadsheet, for a reference manager, or as RDF.

    A work must pass every filter. To allow several values of one, repeat it.
    """
    chosen = list_format(format, output)
    check_targets([output], [])
    release = release_to_export(Workspace(workspace), needs_address=False)
    listing = checked_listing(release, release.select(selection), chosen, style)
    with open_output(output) as file:
        if chosen.name in ("xlsx", "docx") and file.isatty():
            raise InputError(f"a terminal cannot show {chosen.label}; give -o FILE")
        file.writelines(chosen.chunks(listing))
    place = "" if output == STANDARD_STREAM else f" in {display_name(output)}"
    say(f"Listed {counted(listing.selected.count, 'work')}{place}: {listing.selected.wording}.")
    if mended := listing.selected.suggestion():
        say(f"Did you mean “{mended}”?")
