"""`build`, `releases`, `rollback` and `diff`: making releases, and looking back at them."""

import sys
from collections import Counter
from contextlib import ExitStack
from pathlib import Path

from pyoxigraph import Quad

from scholarcat.base.errors import ScholarcatError
from scholarcat.base.files import display_name
from scholarcat.base.wording import counted
from scholarcat.cli.options import JOBS, WORKSPACE, argument, flag
from scholarcat.cli.output.summaries import print_summary, warn_of_unregistered
from scholarcat.cli.output.terminal import progress_display, say, show
from scholarcat.pipeline.local.run import Outcome
from scholarcat.release.reader import REPORT, Release, ReleaseGoneError
from scholarcat.workspace.build import build as build_release
from scholarcat.workspace.build import finish_purge
from scholarcat.workspace.folder import Workspace
from scholarcat.workspace.publishing import roll_back
from scholarcat.workspace.recipe import identity_of
from scholarcat.workspace.switching import (
    CURRENT,
    RELEASES,
    current_name,
    open_release,
    previous_name,
    release_names,
    required_release,
)


def build(
    workspace: Path = WORKSPACE,
    full: bool = flag("--full", "Reuse nothing, and build even if nothing has changed."),
    allow_withdrawals: bool = flag(
        "--allow-withdrawals",
        "Switch even if over a quarter of the published resources are set aside.",
    ),
    jobs: int | None = JOBS,
) -> None:
    """Make a release from the workspace's records, and switch to it."""
    opened = Workspace(workspace)
    with opened.writing():
        finish_purge(opened)
        build_and_report(opened, jobs, full=full, allow_withdrawals=allow_withdrawals)


def build_and_report(
    workspace: Workspace, jobs: int | None, *, full: bool = False, allow_withdrawals: bool = False
) -> None:
    with ExitStack() as display:

        def summarise(outcome: Outcome) -> None:
            display.close()
            print_summary(
                outcome, f"They are in {display_name(workspace.path / CURRENT / REPORT)}."
            )

        progress = display.enter_context(progress_display())
        built = build_release(
            workspace,
            jobs=jobs,
            full=full,
            allow_withdrawals=allow_withdrawals,
            progress=progress,
            on_outcome=summarise,
        )
    warn_of_unregistered(identity_of(workspace))
    for name in built.damaged:
        say(f"warning: release {name} is damaged, so nothing of it was reused; check the disk")
    if not built.is_switched:
        say(f"No change: release {built.release} is up to date.")
    elif not built.is_new:
        say(f"Release {built.release} is up to date, and is now current.")
    else:
        work = f"mapped {counted(built.mapped, 'record')}"
        work += f", validated {counted(built.validated, 'resource')}"
        say(f"Release {built.release} is now current ({work}).")


def releases(workspace: Path = WORKSPACE) -> None:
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
    release: str | None = argument(
        "RELEASE", "The release to serve. [default: the one before the current]"
    ),
    workspace: Path = WORKSPACE,
) -> None:
    """Make an earlier release the current one, until the input changes or you run `build`.

    A release that holds what was since removed, hidden or made private is refused.
    """
    name = roll_back(Workspace(workspace), release)
    say(f"Release {name} is now current, until the input changes or you run `scholarcat build`.")


def diff(
    old: str | None = argument("A", "A release. [default: the one before the current]"),
    new: str | None = argument("B", "Another. [default: the current one]"),
    workspace: Path = WORKSPACE,
    triples: bool = flag("--triples", "List the triples that were removed and added."),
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
