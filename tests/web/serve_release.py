"""A program that serves one release folder: `serve_release FOLDER SETTINGS_AS_JSON`."""

import sys
from functools import lru_cache
from pathlib import Path

import msgspec

from scholarcat.config.tables import ServerSettings
from scholarcat.release.reader import Release
from scholarcat.web import server
from scholarcat.web import server as connection
from scholarcat.web.app import create_app

if __name__ == "__main__":
    folder = Path(sys.argv[1])
    options = msgspec.json.decode(sys.argv[2])
    if seconds := options.pop("stall_seconds", None):
        connection.SEND_REQUEST_SECONDS = connection.READ_ON_SECONDS = seconds
    opened = lru_cache(maxsize=1)(Release)
    listener = server.bind("127.0.0.1", 0)
    print(f"Serving at {server.address_of(listener, '127.0.0.1')}", file=sys.stderr)
    settings = msgspec.convert(options, ServerSettings)
    server.run(listener, create_app(lambda: opened(folder.resolve()), settings))
