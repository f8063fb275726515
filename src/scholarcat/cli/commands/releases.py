"""`releases`, `diff` and `rollback`: the releases that a workspace keeps."""

import sys
from collections import Counter
from pathlib import Path
from typing import Annotated

import typer
from pyoxigraph import Quad

from scholarcat.base.errors import ScholarcatError
from scholarcat.base.wording import counted
from scholarcat.cli.options import WorkspaceOption
from scholarcat.cli.output.terminal import say, show
from scholarcat.release.reader import Release, ReleaseGoneError
from scholarcat.workspace.folder import Workspace
from scholarcat.workspace.publishing import roll_back
from scholarcat.workspace.switching import (
    RELEASES,
    current_name,
    open_release,
    previous_name,
    release_names,
    required_release,
)


def releases(workspace: WorkspaceOption = Path()) -> None:
    """List the releases that are kept, the oldest first."""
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


def rollback(
    release: Annotated[
        str | None,
        typer.Argument(
            metavar="RELEASE", help="The release to serve. [default: the one before the current]"
        ),
    ] = None,
    workspace: WorkspaceOption = Path(),
) -> None:
    """Make an earlier release the current one, until the input changes or you run `build`.

    A release that holds what was since removed, hidden or made private is refused.
    """
    name = roll_back(Workspace(workspace), release)
    say(f"Release {name} is now current, until the input changes or you run `scholarcat build`.")


def diff(
    old: Annotated[
        str | None,
        typer.Argument(metavar="A", help="A release. [default: the one before the current]"),
    ] = None,
    new: Annotated[
        str | None, typer.Argument(metavar="B", help="Another. [default: the current one]")
    ] = None,
    workspace: WorkspaceOption = Path(),
    triples: Annotated[
        bool, typer.Option("--triples", help="List the triples that were removed and added.")
    ] = False,
) -> None:
    """List the resources that were added, changed and removed from release A to B."""
    folder = Workspace(workspace).path
    before = open_release(folder, old or previous_name(folder))
    after = open_release(folder, new) if new else required_release(folder)
    counts: Counter[str] = Counter()
    for change in after.changes_since(before):
        counts[change.how if change.kind == "resource" else change.kind] += 1
        if triples:
            _print_triples(set(before.unit(change.iri)), set(after.unit(change.iri)))
        elif change.kind == "resource":
            node = (before if change.how == "removed" else after).views.node(change.iri)
            show(f"{change.how:8} {change.iri}  {min(node.values('dct:title'), default='')}")
    sys.stdout.flush()
    summary = ", ".join(f"{counts[how]:,} {how}" for how in ("added", "changed", "removed"))
    say(f"Resources from release {before.name} to {after.name}: {summary}.")
    if counts["shared"] and not triples:
        nodes = counted(counts["shared"], "shared node")
        say(f"Also different: {nodes}, such as people and venues; --triples shows them.")


def _print_triples(before: set[Quad], after: set[Quad]) -> None:
    for sign, quads in (("-", before - after), ("+", after - before)):
        for line in sorted(f"{sign} {quad} ." for quad in quads):
            show(line)
