"""A workspace's registry and institution, as the identity stage takes them."""

from pathlib import Path

import msgspec

from scholarcat.identity.registry import index_registry
from scholarcat.identity.settings import Identity, Institution
from scholarcat.release.contents import Contents
from scholarcat.workspace.folder import Workspace

_FOLDER = "registry"
FETCHED_REGISTRY = Path(_FOLDER, "ror-data")


def registry_dump(workspace: Workspace) -> Path | None:
    setting, fetched = workspace.config.identity.registry, workspace.path / FETCHED_REGISTRY
    if isinstance(setting, str):
        return workspace.path / Path(setting).expanduser()
    return fetched if setting and fetched.exists() else None


def identity_of(workspace: Workspace) -> Identity:
    """The first call for a dump indexes it."""
    institution = workspace.config.institution.load(workspace.path)
    dump = registry_dump(workspace)
    index = index_registry(dump, workspace.path / _FOLDER) if dump else None
    return Identity(registry=index, institution=institution, infer=workspace.config.identity.infer)


def drop_other_indexes(workspace: Workspace, identity: Identity) -> None:
    for index in (workspace.path / _FOLDER).glob("ror-*.sqlite"):
        if index != identity.registry:
            index.unlink()


def keep_identity(contents: Contents, identity: Identity) -> None:
    """A release must be made again without what is withdrawn, even if these files have gone bad."""
    kept = identity.registry and identity.registry.name, identity.institution
    contents.set_note("identity", msgspec.json.encode(kept).decode())


def kept_identity(contents: Contents, workspace: Workspace) -> Identity:
    note = contents.note("identity") or "[null, {}]"
    name, institution = msgspec.json.decode(note, type=tuple[str | None, Institution])
    index = workspace.path / _FOLDER / (name or "")
    registry = index if index.is_file() else None
    return Identity(
        registry=registry, institution=institution, infer=workspace.config.identity.infer
    )
