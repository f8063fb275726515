"""The ASGI application, and what happens around every request."""

import asyncio
import logging
import time
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager, suppress
from datetime import UTC, datetime
from functools import lru_cache, partial
from http import HTTPStatus
from urllib.parse import unquote, urlsplit

from fastapi import Depends, FastAPI
from fastapi.exceptions import RequestValidationError
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import HTMLResponse, PlainTextResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from scholarcat.base.errors import RefusalError, ScholarcatError, bad_request, busy
from scholarcat.config.tables import ServerSettings
from scholarcat.release.reader import Release
from scholarcat.sparql.pool import Served, WorkerPool
from scholarcat.stores.live_graph import LiveFollower
from scholarcat.web.answers import VERSION
from scholarcat.web.linked_data.addresses import as_uri
from scholarcat.web.pages.look import POLICY, Look
from scholarcat.web.routes import (
    about,
    downloads,
    external,
    harvesting,
    lists,
    nodes,
    pages,
    sparql,
)
from scholarcat.web.routes.declaring import Router
from scholarcat.web.site import POLICY_HEADER, RELEASE_KEY, TIME_KEY, Site, SiteRequest

logger = logging.getLogger(__name__)
access_logger = logging.getLogger("scholarcat.web.access")

_FOLLOW_SECONDS = 1.0
_RETRY_AFTER_SECONDS = 1
_MAX_LOGGED_ADDRESS = 500
_COMMON_HEADERS = (
    # Everything is public, so the answer is the same for any origin and needs no Vary for it.
    (b"access-control-allow-origin", b"*"),
    (b"access-control-expose-headers", b"*"),
    (b"x-content-type-options", b"nosniff"),
)
_POLICY = (b"content-security-policy", b"default-src 'none'; base-uri 'none'")
_PREFLIGHT_HEADERS = {
    "Access-Control-Allow-Methods": "GET, HEAD, POST, OPTIONS",
    "Access-Control-Allow-Headers": "*, Authorization",
    "Access-Control-Max-Age": "86400",
}


def _refusal(refusal: RefusalError) -> Response:
    headers = {"Cache-Control": "no-store"}
    if refusal.status == HTTPStatus.SERVICE_UNAVAILABLE:
        headers["Retry-After"] = str(_RETRY_AFTER_SECONDS)
    return PlainTextResponse(f"{refusal.message}\n", refusal.status, headers)


class PublicAccess:
    """Opens every answer to other origins, keeps it inert in a browser, and logs it."""

    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            await self._app(scope, receive, send)
            return
        started = time.perf_counter()
        status, size = 0, 0

        async def send_and_note(message: Message) -> None:
            nonlocal status, size
            if message["type"] == "http.response.start":
                status = message["status"]
                message["headers"] = headers = [*message.get("headers", ()), *_COMMON_HEADERS]
                if all(name != _POLICY[0] for name, _ in headers):
                    headers.append(_POLICY)
            size += len(message.get("body", b""))
            await send(message)

        preflight = scope["method"] == "OPTIONS"
        app = Response(None, HTTPStatus.NO_CONTENT, _PREFLIGHT_HEADERS) if preflight else self._app
        try:
            await app(scope, receive, send_and_note)
        except asyncio.CancelledError:
            # This is how uvicorn ends what outlasts the grace period of a shutdown.
            if not status:
                await _refusal(busy("The server is stopping"))(scope, receive, send_and_note)
        finally:
            status = status or HTTPStatus.INTERNAL_SERVER_ERROR
            _log_access(scope, status, size, time.perf_counter() - started)


def _log_access(scope: Scope, status: int, size: int, seconds: float) -> None:
    target = b"?".join(filter(None, (scope["raw_path"], scope["query_string"])))
    access_logger.info(
        '%s "%s %s" %d %d %.1fms',
        as_uri(scope["client"][0]) if scope.get("client") else "-",
        scope["method"],
        as_uri(target[:_MAX_LOGGED_ADDRESS]),
        status,
        0 if scope["method"] == "HEAD" else size,
        seconds * 1000,
    )


class OneRelease:
    """Gives a request the release that is current now, and takes its base path off the address."""

    def __init__(self, app: ASGIApp, current_release: Callable[[], Served]) -> None:
        self._app = app
        self._current_release = current_release

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            await self._app(scope, receive, send)
            return
        scope = {**scope, TIME_KEY: datetime.now(UTC)}
        try:
            release = self._current_release()
        except (ScholarcatError, OSError) as error:
            logger.error("There is no release to serve: %s", error)
            await _refusal(busy("The catalogue is not available"))(scope, receive, send)
            return
        inner = {**scope, RELEASE_KEY: release, **_paths(scope, release.manifest.base_iri)}
        is_query = inner["path"] == "/sparql" and inner["method"] in ("GET", "HEAD", "POST")
        try:
            await (_query if is_query else self._app)(inner, receive, send)
        finally:
            # A refusal's traceback may keep the scope alive until the next garbage collection.
            del inner[RELEASE_KEY]


async def _query(scope: Scope, receive: Receive, send: Send) -> None:
    """A shortcut: FastAPI's routing and parsing of arguments take longer than a small query."""
    try:
        response = await sparql.sparql(SiteRequest(scope, receive))
        # A large answer may still be refused here, before its first byte.
        await response(scope, receive, send)
    except RefusalError as refusal:
        await _refusal(refusal)(scope, receive, send)


def _paths(scope: Scope, base_iri: str) -> dict[str, object]:
    """A proxy may pass the sub-path on or take it off; both must work."""
    base_path = _base_path(base_iri)
    raw_path = as_uri(scope["raw_path"])
    if raw_path.startswith(base_path):
        raw_path = raw_path[len(base_path) - 1 :]
    return {"raw_path": raw_path.encode(), "path": unquote(raw_path)}


@lru_cache(maxsize=1)
def _base_path(base_iri: str) -> str:
    return as_uri(urlsplit(base_iri).path)


_OF_A_RELEASE = [one.router for one in (pages, lists, downloads, harvesting, about)]


def create_app(
    current_release: Callable[[], Release], settings: ServerSettings, look: Look | None = None
) -> FastAPI:
    """Serve whichever release is current. The app's lifespan starts and stops the workers."""
    site = Site(settings, look or Look(), WorkerPool(settings))
    routers = [sparql.router, *_OF_A_RELEASE, nodes.routes(nodes.look_up)]
    return _assemble(site, routers, current_release)


def create_store_app(follower: LiveFollower, settings: ServerSettings, look: Look) -> FastAPI:
    """Serve whichever graph is live in an external store."""
    site = Site(settings, look, WorkerPool(settings, is_external=True))
    refusals, look_ups = external.refusing(_OF_A_RELEASE), nodes.routes(external.look_up)
    routers = [sparql.router, external.router, refusals, look_ups]
    app = _assemble(site, routers, follower.current, follower.refresh)
    app.state.follower = follower
    return app


def _assemble(
    site: Site,
    routers: list[Router],
    current: Callable[[], Served],
    refresh: Callable[[], None] | None = None,
) -> FastAPI:
    @asynccontextmanager
    async def lifespan(_app: FastAPI) -> AsyncIterator[None]:
        async with site.workers.running():
            following = asyncio.create_task(_follow(current, refresh, site))
            try:
                yield
            finally:
                following.cancel()

    app = FastAPI(
        title="scholarcat",
        version=VERSION,
        description="A read-only DCAT-AP catalogue of papers and datasets, as linked data.",
        lifespan=lifespan,
        # FastAPI's own pages load scripts from another host, and know nothing of a sub-path.
        openapi_url=None,
        redirect_slashes=False,
    )
    app.state.site = site
    for router in routers:
        app.include_router(router, dependencies=[Depends(_keep_findings_private)])
    for kind in (RefusalError, RequestValidationError, HTTPException):
        app.add_exception_handler(kind, _explain)
    app.add_middleware(OneRelease, current_release=current)
    app.add_middleware(PublicAccess)
    return app


async def _keep_findings_private(request: SiteRequest) -> None:
    """Without the quality page, no address that takes a selection tells of findings."""
    is_asked = any(name.partition(".")[0] == "finding" for name in request.query_params)
    if is_asked and not request.site.look.settings.quality:
        raise bad_request("This catalogue does not show its findings.")


async def _follow(
    current: Callable[[], Served], refresh: Callable[[], None] | None, site: Site
) -> None:
    """Even a server that nobody visits must let old releases be pruned."""
    while True:
        await asyncio.sleep(_FOLLOW_SECONDS)
        if refresh:
            await asyncio.to_thread(refresh)
        with suppress(ScholarcatError, OSError):
            site.workers.let_go_of_old_releases(current())


async def _explain(request: Request, error: Exception) -> Response:
    if isinstance(error, RequestValidationError):
        faults = (f"{fault['loc'][-1]}: {fault['msg']}." for fault in error.errors())
        return _refusal(bad_request(" ".join(faults)))
    if isinstance(error, HTTPException):
        response = _refusal(RefusalError(error.status_code, f"{error.detail}."))
        response.headers.update(error.headers or {})
        return response
    assert isinstance(error, RefusalError)
    request = SiteRequest(request.scope)
    if error.status in (HTTPStatus.NOT_FOUND, HTTPStatus.GONE) and request.gets_pages:
        heading = HTTPStatus(error.status).phrase.capitalize()
        write = partial(
            request.visit.render, "refusal.html", heading=heading, message=error.message
        )
        # If the page cannot be made, plain text will do.
        with suppress(RefusalError):
            headers = {POLICY_HEADER: POLICY, "Cache-Control": "no-store"}
            return HTMLResponse(await request.in_thread(write), error.status, headers)
    return _refusal(error)
