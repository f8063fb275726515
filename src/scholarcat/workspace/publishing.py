"""Rolling back to a release, or letting it leave the workspace, once it has been checked."""

from contextlib import suppress
from datetime import datetime

from scholarcat.base.errors import InputError, ScholarcatError
from scholarcat.config.settings import CONFIG_FILE, OLD_TEMPLATE_COMMENT, CatalogSettings
from scholarcat.ledger.ledger import Ledger
from scholarcat.ledger.published import Published
from scholarcat.ledger.removal import PURGE_NOTE
from scholarcat.ledger.schema import timestamp
from scholarcat.pipeline.options import DEFAULT_BASE_IRI
from scholarcat.release.inventory import is_intact
from scholarcat.release.reader import Release
from scholarcat.workspace import switching
from scholarcat.workspace.folder import Workspace
from scholarcat.workspace.recipe import build_options, inputs_digest
from scholarcat.workspace.switching import required_release
from scholarcat.workspace.withdrawals import withdrawn_from

ROLLBACK_NOTE = "rollback"
"""The release that was rolled back to, and the digest of the inputs at that time."""


def roll_back(workspace: Workspace, name: str | None) -> str:
    """Give the name of the release that is now current."""
    with workspace.writing(), workspace.ledger() as ledger:
        if ledger.note(PURGE_NOTE):
            raise ScholarcatError("a purge is unfinished; run `scholarcat build` to finish it")
        path = workspace.path
        chosen = switching.open_release(path, name or switching.previous_name(path))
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
        if chosen.name != switching.release_names(path)[-1]:
            # With shapes that cannot be read, no build can undo the rollback either.
            with suppress(InputError):
                ledger.set_note(ROLLBACK_NOTE, [chosen.name, inputs_digest(ledger, options)])
        # A damaged release may be the very reason for the rollback.
        with suppress(ScholarcatError):
            if is_intact((current := required_release(path)).path):
                date_changes(ledger, current)
        switching.switch_to(path, chosen.name)
        date_changes(ledger, chosen)
    return chosen.name


def date_changes(ledger: Ledger, served: Release) -> None:
    """Note in the ledger what differs in the release that is now current.

    This follows a switch, so that no change has a time at which it could not yet be seen. It also
    precedes one, in case the last was interrupted, or made before the ledger kept such times.
    """
    published, manifest = Published(ledger), served.manifest
    if (earlier := published.served()) != manifest.digest:
        time = timestamp(None if earlier else datetime.fromisoformat(manifest.built))
        published.serve(manifest.digest, served.digests(), served.unit_iris(), time)


def held_release(workspace: Workspace) -> str | None:
    """The release of a rollback that still holds."""
    with workspace.ledger() as ledger:
        name, inputs = ledger.note(ROLLBACK_NOTE) or (None, None)
        if name not in switching.release_names(workspace.path):
            return None
        with suppress(ScholarcatError):
            options = build_options(workspace)
            release = switching.required_release(workspace.path)
            is_same = (release.name, inputs_digest(ledger, options)) == (name, inputs)
            if is_same and is_intact(release.path):
                return None if withdrawn_from(release, ledger, options.corrections) else name
    return None


def release_to_export(workspace: Workspace, *, needs_address: bool = True) -> Release:
    """The current release, unless it holds what must not be published."""
    release = required_release(workspace.path)
    corrections = build_options(workspace).corrections
    with workspace.ledger() as ledger:
        if withdrawn := withdrawn_from(release, ledger, corrections):
            raise ScholarcatError(
                f"release {release.name} holds what has been withdrawn since it was built: "
                f"{withdrawn}; run `scholarcat build` first"
            )
    if needs_address:
        require_chosen_address(release.manifest.base_iri, workspace.config.catalog)
    return release


def require_chosen_address(base_iri: str, catalog: CatalogSettings) -> None:
    """IRIs under the preview's address lead nowhere on any other machine."""
    if base_iri != DEFAULT_BASE_IRI or catalog.base_iri == DEFAULT_BASE_IRI:
        return
    if catalog.base_iri:
        raise ScholarcatError(
            f"the current release was built under {base_iri}, before `base_iri` was set; "
            "run `scholarcat build` first"
        )
    raise InputError(
        f"the catalogue has no public address, so its IRIs start with {base_iri}; set `base_iri` "
        f"under [catalog] in {CONFIG_FILE}, and run `scholarcat build`. You may set it to that "
        f"very address; then delete any comment above it that starts {OLD_TEMPLATE_COMMENT[:36]!r}"
    )
