"""The ASGI application."""

import asyncio
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager, suppress
from http import HTTPStatus

from fastapi import APIRouter, FastAPI
from fastapi.exceptions import RequestValidationError
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import Response

from scholarcat.base.errors import RefusalError, ScholarcatError, bad_request
from scholarcat.config.tables import ServerSettings
from scholarcat.release.reader import Release
from scholarcat.stores.live_graph import LiveFollower
from scholarcat.web.answers import VERSION
from scholarcat.web.edition import Edition
from scholarcat.web.middleware import OneRelease, PublicAccess, Shortcut, refusal_response
from scholarcat.web.pages import routes as pages
from scholarcat.web.pages.look import Look
from scholarcat.web.pages.responding import refusal_page, wants_page
from scholarcat.web.routes import about, downloads, external, feed, nodes, sparql
from scholarcat.web.site import Site, site_of

_FOLLOW_SECONDS = 1.0


def create_app(
    current_release: Callable[[], Release], settings: ServerSettings, look: Look | None = None
) -> FastAPI:
    """Serve whichever release is current. The app's lifespan starts and stops the workers."""
    site = Site(settings)
    routers = [module.router for module in (sparql, downloads, feed, about, pages)]
    return _assemble(site, routers, current_release, look)


def create_store_app(follower: LiveFollower, settings: ServerSettings, look: Look) -> FastAPI:
    """Serve whichever graph is live in an external store."""
    site, routers = Site(settings, is_external=True), [sparql.router, external.router]
    app = _assemble(site, routers, follower.current, look, follower.refresh)
    app.state.follower = follower
    return app


def _assemble(
    site: Site,
    routers: list[APIRouter],
    current: Callable[[], Edition],
    look: Look | None,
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
    app.state.look = look or Look()
    # Look-ups come last: they take every address that is left.
    for router in (*routers, nodes.router):
        app.include_router(router)
    for kind in (RefusalError, RequestValidationError, HTTPException):
        app.add_exception_handler(kind, _explain)
    # The first is the innermost, so a query still passes the other two.
    app.add_middleware(Shortcut, "/sparql", sparql.sparql)
    app.add_middleware(OneRelease, current_release=current)
    app.add_middleware(PublicAccess)
    return app


async def _follow(
    current: Callable[[], Edition], refresh: Callable[[], None] | None, site: Site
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
        return refusal_response(bad_request(" ".join(faults)))
    if isinstance(error, HTTPException):
        response = refusal_response(RefusalError(error.status_code, f"{error.detail}."))
        response.headers.update(error.headers or {})
        return response
    assert isinstance(error, RefusalError)
    is_missing = error.status in (HTTPStatus.NOT_FOUND, HTTPStatus.GONE)
    if is_missing and wants_page(request) and not site_of(request).is_external:
        return refusal_page(request, error)
    return refusal_response(error)
