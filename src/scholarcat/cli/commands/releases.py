from pathlib import Path

from scholarcat.base.errors import ScholarcatError
from scholarcat.cli.options import WorkspaceOption
from scholarcat.cli.output.terminal import counted, say


def releases(workspace: WorkspaceOption = Path()) -> None:
    """List the releases that are kept, the oldest first."""
    from scholarcat.release.reader import Release, ReleaseGoneError
    from scholarcat.workspace.folder import Workspace
    from scholarcat.workspace.switching import RELEASES, current_name, release_names

    folder = Workspace(workspace).path
    names, current = release_names(folder), current_name(folder)
    for name in names:
        try:
            manifest = Release(folder / RELEASES / name).manifest
        except ReleaseGoneError:
            continue
        except ScholarcatError as error:
            say(f"warning: {error}")
            continue
        size = f"{counted(manifest.resources, 'resource')}, {counted(manifest.triples, 'triple')}"
        print(f"{name}  {manifest.built}  {size}{'  (current)' if name == current else ''}")
    if not names:
        say("There is no release yet; run `scholarcat build`.")
