"""`harvest`, `add` and `remove`: which records a workspace holds."""

import os
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

import typer

from scholarcat.base.errors import InputError
from scholarcat.base.wording import counted
from scholarcat.cli.options import FULL_HARVEST, PORTAL, WORKSPACE, argument, flag
from scholarcat.cli.output.terminal import progress_display, say, warn
from scholarcat.harvest.adding import Cited, Requests, add_files, sort_items
from scholarcat.harvest.portal_review import review_added
from scholarcat.harvest.run import run_harvest
from scholarcat.harvest.session import Harvesters, Session, Tally
from scholarcat.ledger.intake import Outcome
from scholarcat.ledger.removal import remove_records
from scholarcat.ledger.schema import timestamp
from scholarcat.sources.portals import portal_root
from scholarcat.values.settings import clean_option
from scholarcat.workspace.build import finish_purge
from scholarcat.workspace.correction_targets import settle_targets
from scholarcat.workspace.folder import Workspace
from scholarcat.workspace.kept import usable_corrections

_WORDS = {
    Outcome.NEW: "new",
    Outcome.CHANGED: "changed",
    Outcome.UNCHANGED: "unchanged",
    Outcome.OUTDATED: "older than the stored copy",
    Outcome.REMOVED: "left out as removed",
    Outcome.WITHHELD: "left out as private, deleted or merged at the source",
    Outcome.UNIDENTIFIED: "set aside for lack of an id",
}


def harvest(
    workspace: Path = WORKSPACE,
    full: bool = FULL_HARVEST,
    allow_withdrawals: bool = flag(
        "--allow-withdrawals", "Withdraw even over a quarter of a source's records."
    ),
) -> None:
    """Fetch what is new at the configured sources."""
    if not harvest_and_report(Workspace(workspace), full=full, allow_withdrawals=allow_withdrawals):
        raise typer.Exit(1)


def harvest_and_report(workspace: Workspace, *, full: bool, allow_withdrawals: bool) -> bool:
    """Tell whether every step succeeded."""
    sources = workspace.config.named_sources()
    succeeded = True
    with open_session(workspace, full=full, allow_withdrawals=allow_withdrawals) as session:
        settle_targets(workspace)
        if not sources:
            say("No sources are configured in scholarcat.toml.")
        for tally in run_harvest(session):
            if tally.is_blank and tally.name in sources:
                say(f"{tally.name}: no changes")
            print_tally(tally)
            succeeded &= tally.failure is None
    return succeeded


@contextmanager
def open_session(
    workspace: Workspace, *, full: bool = False, allow_withdrawals: bool = False
) -> Iterator[Session]:
    config = workspace.config
    with (
        progress_display() as progress,
        workspace.writing(),
        workspace.ledger() as ledger,
        closing(Harvesters(config)) as harvesters,
    ):
        yield Session(config, ledger, harvesters, progress, full, allow_withdrawals)


def print_tally(tally: Tally) -> None:
    counts = {words: tally.outcomes[outcome] for outcome, words in _WORDS.items()}
    counts |= {"withdrawn": tally.withdrawn, "merged": tally.merged, "not found": tally.not_found}
    counts["ids noted as deleted or merged"] = tally.retired
    if summary := ", ".join(f"{count:,} {words}" for words, count in counts.items() if count):
        say(f"{tally.name}: {summary}")
    warn(f"{tally.name}: {warning}" for warning in tally.warnings)
    if tally.failure:
        say(f"error: {tally.name}: {tally.failure}")


def add(
    texts: list[str] = argument(
        "ITEM",
        "A file or folder of records, a bibliography or exported table, a list of DOIs, a DOI, an "
        "OpenAlex id, the address of a dataset, NAME:ID for another source, or - for standard "
        "input.",
        ...,
    ),
    workspace: Path = WORKSPACE,
    portal: str | None = PORTAL,
    restore: bool = flag("--restore", "Also take removed records from files and lists."),
) -> None:
    """Add records to the workspace. Files of records can be added offline."""
    opened = Workspace(workspace)
    portal = None if portal is None else clean_option("--portal", portal, portal_root)
    portals = [url for _source, url in opened.config.portals()]
    tallies: list[Tally] = []
    cited: list[Cited] = []

    def conclude(tally: Tally) -> None:
        tally.warnings = [_without(scratch, each) for each in tally.warnings]
        tallies.append(tally)
        print_tally(tally)

    with _scratch_folder() as scratch:
        items = sort_items(texts, portals, scratch)
        warn(items.warnings)
        ids = [*items.named, *items.listed]
        with open_session(opened) as session:
            settle_targets(opened)
            if items.paths:
                started = timestamp()
                files, cited = add_files(
                    session.ledger, items.paths, session.progress, portal=portal, restore=restore
                )
                review_added(session, files, started)
                ids += (id for one in cited for id in one.ids)
                taken = files.outcomes.total() - files.outcomes[Outcome.UNIDENTIFIED]
                if not (taken or files.retired or cited):
                    files.failure = "there are no records to add"
                conclude(files)
            requests = Requests(session, ids, set(items.named), restore=restore)
            for tally in requests.run() if ids else ():
                conclude(tally)
            failed = any(tally.failure for tally in tallies)
            if not failed and (written := requests.fall_back_on(cited)).warnings:
                conclude(written)
    for id in requests.open:
        say(f"error: {'not added' if failed else 'not found, or not public'}: {id}")
    if any(tally.outcomes[Outcome.REMOVED] for tally in tallies):
        say("To bring back records that were removed, add them with --restore.")
    if any(tally.is_change for tally in tallies):
        say("Run `scholarcat build` to publish.")
    if failed or requests.open:
        raise typer.Exit(1)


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


def remove(
    ids: list[str] = argument(
        "ID", "A DOI, a record's id at its source, or a dataset's name or address.", ...
    ),
    workspace: Path = WORKSPACE,
    purge: bool = flag(
        "--purge",
        "Also erase every version, build a release without them, and delete the older releases. "
        "This cannot be undone.",
    ),
) -> None:
    """Withdraw records, and keep harvests from bringing them back."""
    opened = Workspace(workspace)
    with opened.writing():
        corrections, fault = usable_corrections(opened)
        if fault:
            say(f"warning: {fault}")
        with opened.ledger() as ledger:
            removed = remove_records(ledger, ids, purge=purge, corrections=corrections)
        for id in removed.spared:
            say(f"warning: the dataset {id} also carries that DOI, and stays; remove it by its id")
        say(f"Withdrew {counted(removed.withdrawn, 'record')}.")
        if purge:
            finish_purge(opened)
            say(f"Erased {counted(removed.erased, 'record')} from all but your backups.")
        else:
            say("Run `scholarcat build` to publish the change.")
