"""`serve`: files of records, a workspace or an external store on the web."""

import ipaddress
from collections.abc import Callable
from contextlib import ExitStack, closing
from pathlib import Path
from socket import socket
from typing import Annotated

import typer

from scholarcat.base.errors import InputError
from scholarcat.base.wording import counted
from scholarcat.cli.options import (
    DEFAULT_CATALOGUE,
    BaseIriOption,
    CatalogueOption,
    JobsOption,
    PortalOption,
    RecordsArgument,
    ShapesOption,
    ValidatorOption,
    WorkspaceOption,
)
from scholarcat.cli.output.summaries import print_summary
from scholarcat.cli.output.terminal import progress_display, say
from scholarcat.config.settings import CONFIG_FILE, CatalogSettings, load_config
from scholarcat.config.tables import ServerSettings, with_options
from scholarcat.pipeline.options import Options, checked_options
from scholarcat.release.reader import Manifest, Release, check_store_path
from scholarcat.release.write.assembly import temporary_release
from scholarcat.stores.client import StoreClient
from scholarcat.stores.live_graph import LiveFollower
from scholarcat.stores.register import Register
from scholarcat.web import server
from scholarcat.web.app import create_app, create_store_app
from scholarcat.web.pages.look import Look
from scholarcat.workspace.publishing import require_chosen_address
from scholarcat.workspace.switching import ReleaseFollower

_Host = Annotated[str, typer.Option("--host", metavar="HOST", help="The address to listen on.")]
_Port = Annotated[
    int, typer.Option(metavar="N", min=0, max=65535, help="The port; 0 takes a free one.")
]
_Endpoint = Annotated[
    str | None,
    typer.Option(metavar="URL", help="Answer from the external store that `load` has filled."),
]
_Workers = Annotated[int | None, typer.Option(metavar="N", help="How many queries run at once.")]
_Queue = Annotated[int | None, typer.Option(metavar="N", help="How many more may wait.")]
_Timeout = Annotated[float | None, typer.Option(metavar="SECONDS", help="The time for one query.")]
_Memory = Annotated[int | None, typer.Option(metavar="MB", help="The memory for one query.")]
_QuerySize = Annotated[int | None, typer.Option(metavar="KB", help="The longest query.")]
_ResultSize = Annotated[int | None, typer.Option(metavar="MB", help="The largest result.")]
_Cache = Annotated[
    int | None, typer.Option(metavar="MB", help="The memory for repeated answers; 0 for none.")
]
_Copy = Annotated[
    int | None,
    typer.Option(metavar="MB", help="The memory for a worker's copy of the graph; 0 for none."),
]
_Federation = Annotated[
    list[str] | None,
    typer.Option(metavar="URL", help="An endpoint that SERVICE may name. May be repeated."),
]


def serve(
    paths: RecordsArgument = None,
    host: _Host = "127.0.0.1",
    port: _Port = 8000,
    workspace: WorkspaceOption = Path(),
    endpoint: _Endpoint = None,
    catalogue: CatalogueOption = None,
    base_iri: BaseIriOption = None,
    portal: PortalOption = None,
    shapes: ShapesOption = None,
    validator: ValidatorOption = None,
    jobs: JobsOption = None,
    workers: _Workers = None,
    queue: _Queue = None,
    query_timeout: _Timeout = None,
    query_memory_mb: _Memory = None,
    max_query_kb: _QuerySize = None,
    max_result_mb: _ResultSize = None,
    cache_mb: _Cache = None,
    memory_copy_mb: _Copy = None,
    federation: _Federation = None,
) -> None:
    """Serve the graph: a web site, SPARQL, look-ups, downloads and a DCAT-AP feed.

    With PATH, convert those records and serve them; the base IRI defaults to the server's
    address. Without, serve the workspace's current release, and each new one as it is built.
    With --endpoint, serve SPARQL and look-ups from an external store.
    The limits override the [server] table of scholarcat.toml.
    """
    _check_form(paths, workspace, converts=any((base_iri, portal, shapes, validator, jobs)))
    _check_store_form(paths, endpoint, catalogue)
    has_workspace = not paths and (workspace != Path() or Path(CONFIG_FILE).exists())
    if not (paths or has_workspace or endpoint is not None):
        raise InputError(
            f"nothing to serve: the current folder has no {CONFIG_FILE}; name files of records, "
            "or a workspace with --workspace"
        )
    config = load_config(workspace) if has_workspace else None
    settings = with_options(
        config.server if config else ServerSettings(),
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
    look = Look(config.site, workspace) if config else Look()
    with server.bind(host, port) as listener, ExitStack() as cleanup:
        address = server.address_of(listener, host)
        if endpoint is not None:
            name = DEFAULT_CATALOGUE if catalogue is None else catalogue
            serve_store(listener, address, endpoint, name, settings, look)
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
            assert config
            current_release = _follow(workspace, config.catalog, listener, address)
        _announce(current_release().manifest, address, f"Turtle    {address}dump.ttl")
        server.run(listener, create_app(current_release, settings, look))


def _check_form(paths: list[Path] | None, workspace: Path, *, converts: bool) -> None:
    if paths and workspace != Path():
        raise InputError("give either PATH or --workspace, not both")
    if converts and not paths:
        raise InputError(
            "--base-iri, --portal, --shapes, --validator and --jobs need a PATH to convert; "
            "a workspace is served as `scholarcat build` made it"
        )


def _check_store_form(
    paths: list[Path] | None, endpoint: str | None, catalogue: str | None
) -> None:
    if paths and endpoint is not None:
        raise InputError("give either PATH or --endpoint, not both")
    if catalogue is not None and endpoint is None:
        raise InputError("--catalogue needs --endpoint")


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


def serve_store(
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
