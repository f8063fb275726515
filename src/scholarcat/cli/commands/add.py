"""`add`: files of records, and records by their identifiers."""

import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated

import typer

from scholarcat.base.errors import InputError
from scholarcat.cli.commands.harvest import open_session, report
from scholarcat.cli.options import PortalOption, WorkspaceOption
from scholarcat.cli.output.terminal import progress_display, say, warn
from scholarcat.harvest.adding import Cited, Requests, add_files, sort_items
from scholarcat.harvest.portal_review import review_added
from scholarcat.ledger.intake import Outcome
from scholarcat.ledger.schema import timestamp
from scholarcat.sources.portals import portal_root
from scholarcat.values.settings import clean_option
from scholarcat.workspace.correction_targets import settle_targets
from scholarcat.workspace.folder import Workspace


def add(
    items: Annotated[
        list[str],
        typer.Argument(
            metavar="ITEM",
            help="A file or folder of records, a bibliography or exported table, a list of DOIs, "
            "a DOI, an OpenAlex id, "
            "the address of a dataset, NAME:ID for another source, or - for standard input.",
        ),
    ],
    workspace: WorkspaceOption = Path(),
    portal: PortalOption = None,
    restore: Annotated[
        bool, typer.Option("--restore", help="Also take removed records from files and lists.")
    ] = False,
) -> None:
    """Add records to the workspace. Files of records can be added offline."""
    if not add_and_report(Workspace(workspace), items, portal=portal, restore=restore):
        raise typer.Exit(1)


def add_and_report(
    workspace: Workspace, texts: Sequence[str], *, portal: str | None, restore: bool
) -> bool:
    """Tell whether everything that was asked for could be had."""
    portal = None if portal is None else clean_option("--portal", portal, portal_root)
    portals = [url for _source, url in workspace.config.portals()]
    tallies = []
    cited: list[Cited] = []
    with _scratch_folder() as scratch:
        items = sort_items(texts, portals, scratch)
        warn(items.warnings)
        ids = [*items.named, *items.listed]
        with progress_display() as progress, open_session(workspace, progress) as session:
            settle_targets(workspace)
            if items.paths:
                started = timestamp()
                files, cited = add_files(
                    session.ledger, items.paths, progress, portal=portal, restore=restore
                )
                review_added(session, files, started)
                ids += (id for one in cited for id in one.ids)
                taken = files.outcomes.total() - files.outcomes[Outcome.UNIDENTIFIED]
                if not (taken or files.retired or cited):
                    files.failure = "there are no records to add"
                files.warnings = [_without(scratch, each) for each in files.warnings]
                report(files)
                tallies.append(files)
            requests = Requests(session, ids, set(items.named), restore=restore)
            for tally in requests.run() if ids else ():
                report(tally)
                tallies.append(tally)
            failed = any(tally.failure for tally in tallies)
            if not failed and (written := requests.fall_back_on(cited)).warnings:
                written.warnings = [_without(scratch, each) for each in written.warnings]
                report(written)
                tallies.append(written)
    for id in requests.open:
        say(f"error: {'not added' if failed else 'not found, or not public'}: {id}")
    if any(tally.outcomes[Outcome.REMOVED] for tally in tallies):
        say("To bring back records that were removed, add them with --restore.")
    if any(tally.is_change for tally in tallies):
        say("Run `scholarcat build` to publish.")
    return not (failed or requests.open)


@contextmanager
def _scratch_folder() -> Iterator[Path]:
    with TemporaryDirectory(prefix="scholarcat-") as folder:
        try:
            yield Path(folder)
        except InputError as error:
            raise InputError(_without(Path(folder), str(error))) from None


def _without(scratch: Path, message: str) -> str:
    """Piped input is read from a copy, whose place means nothing to the user."""
    return message.replace(f"{scratch}{os.sep}", "")
