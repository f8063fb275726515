"""`export-site`: the pages as plain files."""

from pathlib import Path
from typing import Annotated

import typer

from scholarcat.base.files import display_name
from scholarcat.base.wording import counted
from scholarcat.cli.options import WorkspaceOption, given_path
from scholarcat.cli.output.terminal import progress_display, say
from scholarcat.web.pages import static_site
from scholarcat.web.pages.look import Look
from scholarcat.workspace.folder import Workspace
from scholarcat.workspace.publishing import release_to_export

_Folder = Annotated[
    Path,
    typer.Argument(
        metavar="DIR", parser=given_path, help="A new or empty folder, or an earlier export."
    ),
]


def export_site(folder: _Folder, workspace: WorkspaceOption = Path()) -> None:
    """Write the current release as a static web site.

    It has the pages, each node's Turtle and the downloads, and works on any file host, under any
    path. Search and SPARQL need `scholarcat serve`.
    """
    opened = Workspace(workspace)
    look = Look(opened.config.site, workspace)
    static_site.clear_drafts(folder)
    release = release_to_export(opened)
    with progress_display() as progress:
        pages = static_site.export_site(release, look, folder, progress)
    say(f"Wrote {counted(pages, 'page')} of release {release.name} to {display_name(folder)}.")
