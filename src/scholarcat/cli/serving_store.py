"""Serving from an external store, for `serve --endpoint`."""

import socket
from contextlib import closing

from scholarcat.base.errors import InputError
from scholarcat.cli.output.terminal import counted, say
from scholarcat.config.tables import ServerSettings
from scholarcat.stores.client import StoreClient
from scholarcat.stores.live_graph import LiveFollower
from scholarcat.stores.register import Register
from scholarcat.web import server
from scholarcat.web.app import create_store_app
from scholarcat.web.pages.look import Look


def serve_store(
    listener: socket.socket,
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
        live = follower.current()
        say(f"Serving {counted(live.manifest.resources, 'resource')} at {address} (Ctrl-C stops)")
        say(f"  SPARQL    {address}sparql")
        say(f"  Store     {client.endpoints.query}")
        if live.manifest.base_iri != address:
            say(f"  Base IRI  {live.manifest.base_iri}")
        server.run(listener, create_store_app(follower, settings, look))
