"""Switching to an earlier release, and keeping to it while nothing changes."""

from contextlib import suppress

from scholarcat.errors import InputError, ScholarcatError
from scholarcat.workspace import releases
from scholarcat.workspace.folder import Workspace
from scholarcat.workspace.inventory import is_intact
from scholarcat.workspace.recipe import build_options, inputs_digest
from scholarcat.workspace.removal import PURGE_NOTE
from scholarcat.workspace.withdrawals import withdrawn_from

ROLLBACK_NOTE = "rollback"
"""The release that was rolled back to, and the digest of the inputs at that time."""


def roll_back(workspace: Workspace, name: str | None) -> str:
    """Give the name of the release that is now current."""
    with workspace.writing(), workspace.ledger() as ledger:
        if ledger.note(PURGE_NOTE):
            raise ScholarcatError("a purge is unfinished; run `scholarcat build` to finish it")
        path = workspace.path
        chosen = releases.open_release(path, name or releases.previous_name(path))
        if not is_intact(chosen.path):
            raise ScholarcatError(f"release {chosen.name} is damaged; nothing was changed")
        options = build_options(workspace)
        if withdrawn := withdrawn_from(chosen, ledger, options.corrections):
            raise ScholarcatError(
                f"release {chosen.name} holds what has been withdrawn since it was built: "
                f"{withdrawn}. Nothing was changed. Choose another of `scholarcat releases`, "
                "or mend the records or settings and run `scholarcat build`"
            )
        ledger.set_note(ROLLBACK_NOTE, None)
        if chosen.name != releases.release_names(path)[-1]:
            # With shapes that cannot be read, no build can undo the rollback either.
            with suppress(InputError):
                ledger.set_note(ROLLBACK_NOTE, [chosen.name, inputs_digest(ledger, options)])
        releases.switch_to(path, chosen.name)
    return chosen.name


def held_release(workspace: Workspace) -> str | None:
    """The release of a rollback that still holds."""
    with workspace.ledger() as ledger:
        name, inputs = ledger.note(ROLLBACK_NOTE) or (None, None)
        if name not in releases.release_names(workspace.path):
            return None
        options = build_options(workspace)
        with suppress(ScholarcatError):
            release = releases.required_release(workspace.path)
            is_same = (release.name, inputs_digest(ledger, options)) == (name, inputs)
            if is_same and is_intact(release.path):
                return None if withdrawn_from(release, ledger, options.corrections) else name
    return None
