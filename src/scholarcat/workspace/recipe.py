"""All that a release is made with, apart from the records."""

import hashlib
from dataclasses import replace
from pathlib import Path

from scholarcat.base.errors import InputError
from scholarcat.base.files import display_name
from scholarcat.identity.registry import index_registry
from scholarcat.identity.settings import Identity
from scholarcat.ledger.ledger import Ledger
from scholarcat.pipeline.options import Options, checked_options
from scholarcat.pipeline.workers import code_digest
from scholarcat.rdf.describe.catalog import Catalog
from scholarcat.workspace.correction_targets import corrections_of
from scholarcat.workspace.folder import Workspace

REGISTRY = "registry"
FETCHED_REGISTRY = Path(REGISTRY, "ror-data")


def build_options(
    workspace: Workspace, jobs: int | None = None, corrections: str | None = None
) -> Options:
    """`corrections` is a text to read in place of their file."""
    catalog, build = workspace.config.catalog, workspace.config.build
    options = checked_options(
        base_iri=catalog.base_iri,
        shapes=[workspace.path / path for path in build.shapes],
        validator=None if build.validator == "auto" else build.validator,
        jobs=jobs,
    )
    described = Catalog(
        title=catalog.title,
        description=catalog.description,
        publisher=catalog.publisher,
        contact=catalog.contact,
        theme=catalog.theme,
        has_downloads=True,
    )
    return replace(
        options,
        catalog=described,
        triples=tuple(workspace.path / path for path in build.triples),
        mapping=workspace.config.mapping.own_mapping(),
        corrections=corrections_of(workspace, corrections),
    )


def release_options(workspace: Workspace, jobs: int | None = None) -> Options:
    """With the registry and the staff list, which withdrawing a record must not depend on."""
    return replace(build_options(workspace, jobs), identity=identity_of(workspace))


def inputs_digest(ledger: Ledger, options: Options) -> str:
    """Equal for builds that would make the same release."""
    triples = [(path.name, _file_digest("triples", path)) for path in options.triples]
    parts = ledger.fingerprint(), recipe_digest(options), options.corrections.listed, triples
    return hashlib.sha256(repr((*parts, options.identity.recipe)).encode()).hexdigest()


def recipe_digest(options: Options) -> str:
    """Work that an earlier build did is reused only if this is the same."""
    digest = hashlib.sha256(code_digest())
    digest.update(
        repr((options.base_iri, options.catalog, options.validator, options.mapping)).encode()
    )
    # Beside triples, the user's shapes play no part in what is remembered as valid.
    digest.update(bytes([bool(options.shapes and options.triples)]))
    for path in options.shapes:
        digest.update(_file_digest("shapes", path))
    return digest.hexdigest()


def _file_digest(role: str, path: Path) -> bytes:
    try:
        with path.open("rb") as file:
            return hashlib.file_digest(file, "sha256").digest()
    except OSError as error:
        raise InputError(f"the {role} {display_name(path)}: {error.strerror}") from None


def _registry_dump(workspace: Workspace) -> Path | None:
    setting, fetched = workspace.config.identity.registry, workspace.path / FETCHED_REGISTRY
    if isinstance(setting, str):
        return workspace.path / Path(setting).expanduser()
    return fetched if setting and fetched.exists() else None


def identity_of(workspace: Workspace) -> Identity:
    """The first call for a dump indexes it."""
    institution = workspace.config.institution.load(workspace.path)
    dump = _registry_dump(workspace)
    index = index_registry(dump, workspace.path / REGISTRY) if dump else None
    return Identity(registry=index, institution=institution, infer=workspace.config.identity.infer)


def drop_other_indexes(workspace: Workspace, identity: Identity) -> None:
    for index in (workspace.path / REGISTRY).glob("ror-*.sqlite"):
        if index != identity.registry:
            index.unlink()
