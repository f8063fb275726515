"""The checks before a release leaves the workspace, for a place that a build cannot reach."""

from scholarcat.errors import InputError, ScholarcatError
from scholarcat.pipeline.options import DEFAULT_BASE_IRI
from scholarcat.workspace.config import CONFIG_FILE, OLD_TEMPLATE_COMMENT, CatalogSettings
from scholarcat.workspace.folder import Workspace
from scholarcat.workspace.recipe import build_options
from scholarcat.workspace.release import Release
from scholarcat.workspace.releases import required_release
from scholarcat.workspace.withdrawals import withdrawn_from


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
