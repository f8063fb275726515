"""`load`: the graph into an external store."""

from contextlib import closing
from pathlib import Path

from scholarcat.base.errors import InputError
from scholarcat.base.wording import counted
from scholarcat.cli.options import (
    CATALOGUE,
    DEFAULT_CATALOGUE,
    WORKSPACE,
    argument,
    option,
    refuse_together,
)
from scholarcat.cli.output.terminal import progress_display, say
from scholarcat.pipeline.options import DEFAULT_BASE_IRI
from scholarcat.stores.client import StoreClient
from scholarcat.stores.dumps import Dump, folder_dump, release_dump
from scholarcat.stores.live_graph import Register
from scholarcat.stores.loading import Loader
from scholarcat.values.settings import clean_option
from scholarcat.values.urls import clean_base_iri
from scholarcat.workspace.folder import Workspace
from scholarcat.workspace.publishing import release_to_export


def load(
    url: str = argument(
        "URL", "The address of Virtuoso or Oxigraph, or the query endpoint of another store.", ...
    ),
    folder: str | None = argument(
        "FOLDER", "What `convert --scheduler` wrote. [default: the workspace's current release]"
    ),
    workspace: Path = WORKSPACE,
    graph_store: str | None = option(
        "--graph-store URL", "The Graph Store Protocol endpoint of another store."
    ),
    catalogue: str | None = CATALOGUE,
    base_iri: str | None = option(
        "--base-iri IRI", "The base IRI that FOLDER must have. Needed if that is the default one."
    ),
) -> None:
    """Put the graph into an external store, for `serve --endpoint`.

    It goes into a fresh graph, which goes live only after its triples are counted. The login
    comes from SCHOLARCAT_STORE_USER and SCHOLARCAT_STORE_PASSWORD.
    """
    with closing(StoreClient.at(url, graph_store)) as client:
        register = Register(client, DEFAULT_CATALOGUE if catalogue is None else catalogue)
        dump = _dump(folder, workspace, base_iri)
        with progress_display() as progress:
            outcome = Loader(register, progress, say).load(dump)
    triples = counted(outcome.triples, "triple")
    if not outcome.is_new:
        say(f"Nothing to load: the {triples} of {dump.label} are live in {outcome.graph}")
        return
    say(f"Loaded {dump.label}: {triples} are now live in {outcome.graph}")
    if outcome.conflated > 0:
        say(f"The store took {counted(outcome.conflated, 'literal')} for an equal one beside it.")


def _dump(folder: str | None, workspace: Path, base_iri: str | None) -> Dump:
    if folder is None:
        if base_iri is not None:
            raise InputError("--base-iri belongs to FOLDER; a workspace has the setting `base_iri`")
        return release_dump(release_to_export(Workspace(workspace)))
    if not folder:
        raise InputError("the name of the folder is empty")
    refuse_together({"FOLDER": folder, "--workspace": workspace})
    dump = folder_dump(folder)
    chosen = base_iri and clean_option("--base-iri", base_iri, clean_base_iri)
    if chosen != dump.base_iri and (chosen or dump.base_iri == DEFAULT_BASE_IRI):
        raise InputError(
            f"the IRIs of {dump.label} start with {dump.base_iri}; convert it with --base-iri set "
            f"to the public address, or load it as it is with --base-iri {dump.base_iri}"
        )
    return dump
