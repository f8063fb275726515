"""`serve` and `export-site`: files of records, a workspace or an external store on the web."""

import ipaddress
from collections.abc import Callable
from contextlib import ExitStack, closing
from pathlib import Path
from socket import socket

from scholarcat.base.errors import InputError
from scholarcat.base.files import display_name
from scholarcat.base.wording import counted
from scholarcat.cli.options import (
    BASE_IRI,
    CATALOGUE,
    DEFAULT_CATALOGUE,
    JOBS,
    PORTAL,
    RECORDS,
    SHAPES,
    VALIDATOR,
    WORKSPACE,
    option,
    path_argument,
    refuse_together,
)
from scholarcat.cli.output.summaries import print_summary
from scholarcat.cli.output.terminal import progress_display, say
from scholarcat.config.settings import CONFIG_FILE, CatalogSettings, Config, load_config
from scholarcat.config.tables import ServerSettings, with_options
from scholarcat.pipeline.options import Options, checked_options
from scholarcat.release.reader import Manifest, Release, check_store_path
from scholarcat.release.write.assembly import temporary_release
from scholarcat.stores.client import StoreClient
from scholarcat.stores.live_graph import LiveFollower, Register
from scholarcat.web import server
from scholarcat.web.app import create_app, create_store_app
from scholarcat.web.pages import static_site
from scholarcat.web.pages.look import Look
from scholarcat.workspace.folder import Workspace
from scholarcat.workspace.publishing import release_to_export, require_chosen_address
from scholarcat.workspace.switching import ReleaseFollower


def serve(
    paths: list[Path] | None = RECORDS,
    host: str = option("--host HOST", "The address to listen on.", "127.0.0.1"),
    port: int = option("--port N", "The port; 0 takes a free one.", 8000, min=0, max=65535),
    workspace: Path = WORKSPACE,
    endpoint: str | None = option(
        "--endpoint URL", "Answer from the external store that `load` has filled."
    ),
    catalogue: str | None = CATALOGUE,
    base_iri: str | None = BASE_IRI,
    portal: str | None = PORTAL,
    shapes: list[Path] | None = SHAPES,
    validator: str | None = VALIDATOR,
    jobs: int | None = JOBS,
    workers: int | None = option("--workers N", "How many queries run at once."),
    queue: int | None = option("--queue N", "How many more may wait."),
    query_timeout: float | None = option("--query-timeout SECONDS", "The time for one query."),
    query_memory_mb: int | None = option("--query-memory-mb MB", "The memory for one query."),
    max_query_kb: int | None = option("--max-query-kb KB", "The longest query."),
    max_result_mb: int | None = option("--max-result-mb MB", "The largest result."),
    cache_mb: int | None = option("--cache-mb MB", "The memory for repeated answers; 0 for none."),
    memory_copy_mb: int | None = option(
        "--memory-copy-mb MB", "The memory for a worker's copy of the graph; 0 for none."
    ),
    federation: list[str] | None = option(
        "--federation URL", "An endpoint that SERVICE may name. May be repeated."
    ),
) -> None:
    """Serve the graph: a web site, SPARQL, look-ups, downloads and a DCAT-AP feed.

    With PATH, convert those records and serve them; the base IRI defaults to the server's
    address. Without, serve the workspace's current release, and each new one as it is built.
    With --endpoint, serve SPARQL and look-ups from an external store.
    The limits override the [server] table of scholarcat.toml.
    """
    refuse_together({"PATH": paths, "--workspace": workspace})
    refuse_together({"PATH": paths, "--endpoint": endpoint})
    if not paths and any((base_iri, portal, shapes, validator, jobs)):
        raise InputError(
            "--base-iri, --portal, --shapes, --validator and --jobs need a PATH to convert; "
            "a workspace is served as `scholarcat build` made it"
        )
    if catalogue is not None and endpoint is None:
        raise InputError("--catalogue needs --endpoint")
    has_workspace = not paths and (workspace != Path() or Path(CONFIG_FILE).exists())
    if not (paths or has_workspace or endpoint is not None):
        raise InputError(
            f"nothing to serve: the current folder has no {CONFIG_FILE}; name files of records, "
            "or a workspace with --workspace"
        )
    config = load_config(workspace) if has_workspace else Config()
    settings = with_options(
        config.server,
        workers=workers,
        queue=queue,
        query_timeout=query_timeout,
        query_memory_mb=query_memory_mb,
        max_query_kb=max_query_kb,
        max_result_mb=max_result_mb,
        cache_mb=cache_mb,
        memory_copy_mb=memory_copy_mb,
        federation=federation or None,
    )
    look = Look(config.site, workspace if has_workspace else None)
    with server.bind(host, port) as listener, ExitStack() as cleanup:
        address = server.address_of(listener, host)
        if endpoint is not None:
            name = DEFAULT_CATALOGUE if catalogue is None else catalogue
            _serve_store(listener, address, endpoint, name, settings, look)
            return
        if paths:
            options = checked_options(
                base_iri=base_iri or address,
                portal=portal,
                shapes=shapes,
                validator=validator,
                jobs=jobs,
            )
            current_release = _convert(paths, options, cleanup)
        else:
            current_release = _follow(workspace, config.catalog, listener, address)
        _announce(current_release().manifest, address, f"Turtle    {address}dump.ttl")
        server.run(listener, create_app(current_release, settings, look))


def _convert(paths: list[Path], options: Options, cleanup: ExitStack) -> Callable[[], Release]:
    """Build a release that lasts until `cleanup` closes."""
    with progress_display() as progress:
        release, outcome = cleanup.enter_context(temporary_release(paths, options, progress))
    print_summary(outcome, "`scholarcat report PATH` lists them.")
    return lambda: release


def _follow(
    workspace: Path, catalog: CatalogSettings, listener: socket, address: str
) -> Callable[[], Release]:
    """Without a public address, a workspace is a preview for this machine alone."""
    check_store_path(workspace.absolute())
    follower = ReleaseFollower(workspace.absolute(), None if catalog.base_iri else address)
    if not ipaddress.ip_address(listener.getsockname()[0]).is_loopback:
        require_chosen_address(follower.current().manifest.base_iri, catalog)
    return follower.current


def _serve_store(
    listener: socket,
    address: str,
    endpoint: str,
    catalogue: str,
    settings: ServerSettings,
    look: Look,
) -> None:
    if settings.federation:
        raise InputError("an external store is served without federation; leave that setting out")
    with closing(StoreClient.at(endpoint)) as client:
        register = Register(client, catalogue)
        client.find_endpoints()
        follower = LiveFollower(register)
        _announce(follower.current().manifest, address, f"Store     {client.endpoints.query}")
        server.run(listener, create_store_app(follower, settings, look))


def _announce(manifest: Manifest, address: str, whole_graph: str) -> None:
    say(f"Serving {counted(manifest.resources, 'resource')} at {address} (Ctrl-C stops)")
    say(f"  SPARQL    {address}sparql")
    say(f"  {whole_graph}")
    if manifest.base_iri != address:
        say(f"  Base IRI  {manifest.base_iri}")


def export_site(
    folder: Path = path_argument("DIR", "A new or empty folder, or an earlier export.", ...),
    workspace: Path = WORKSPACE,
) -> None:
    """Write the current release as a static web site.

    It has the pages, each node's Turtle and the downloads, and works on any file host, under any
    path. Search and SPARQL need `scholarcat serve`.
    """
    opened = Workspace(workspace)
    look = Look(opened.config.site, workspace)
    static_site.clear_drafts(folder)
    release = release_to_export(opened)
    with progress_display() as progress:
        pages = static_site.export_site(release, look, folder, progress)
    say(f"Wrote {counted(pages, 'page')} of release {release.name} to {display_name(folder)}.")
