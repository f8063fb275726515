import sys
from pathlib import Path

from scholarcat.cli.options import WorkspaceOption
from scholarcat.cli.output.terminal import printable


def status(workspace: WorkspaceOption = Path()) -> None:
    """Show what is held, when each source last succeeded, and what is not yet built."""
    from scholarcat.cli.output.status import status_lines
    from scholarcat.workspace.folder import Workspace

    for line in status_lines(Workspace(workspace)):
        # Names and errors can hold letters that the locale lacks.
        sys.stdout.buffer.write(f"{printable(line)}\n".encode(sys.stdout.encoding, "replace"))
