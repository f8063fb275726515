"""Fetching ROR's newest dump, which Zenodo holds."""

import hashlib
import tempfile
import time
from contextlib import closing
from dataclasses import replace
from pathlib import Path
from urllib.parse import urlsplit

from scholarcat.base.errors import InputError
from scholarcat.config.settings import Config
from scholarcat.harvest.session import manners_of
from scholarcat.identity.registry import index_registry
from scholarcat.net.client import HttpClient, Reply, ServiceError

_LABEL = "the registry's host"
# The record of all versions, which redirects to the newest.
_CONCEPT = "/api/records/6347574"
_FRESH_SECONDS = 30 * 86_400


def is_due(dump: Path) -> bool:
    """The file's time is that of the last check."""
    if not dump.exists() or abs(time.time() - dump.stat().st_mtime) > _FRESH_SECONDS:
        return True
    try:
        index_registry(dump, dump.parent)
    except InputError:  # It is damaged.
        return True
    return False


def fetch_registry(config: Config, dump: Path) -> bool:
    """Tell whether `dump` is new. It is replaced only by one that could be indexed."""
    held = dump.read_bytes() if dump.exists() else b""
    address = urlsplit(config.harvest.registry_url)
    # Nothing depends on the outcome, and the next update tries again.
    manners = replace(manners_of(config), retries=min(config.harvest.retries, 1))
    site = f"{address.scheme}://{address.netloc}"
    with closing(HttpClient(_LABEL, site, manners)) as client:
        reply = _file(client, address.path or _CONCEPT)
        content = _attached(client, reply, held) if isinstance(reply.json, dict) else reply.content
    if held and content == held:
        dump.touch()
        return False
    dump.parent.mkdir(exist_ok=True)
    with tempfile.TemporaryDirectory(dir=dump.parent, prefix=".ror-") as folder:
        draft = Path(folder, dump.name)
        draft.write_bytes(content)
        try:
            index_registry(draft, dump.parent)
        except InputError as error:
            raise ServiceError(str(error).replace(str(draft), f"what {site} sent")) from None
        draft.replace(dump)
    return True


def _file(client: HttpClient, path: str) -> Reply:
    reply = client.download(path)
    if reply.status != 200:
        raise client.unexpected(reply)
    return reply


def _attached(client: HttpClient, record: Reply, held: bytes) -> bytes:
    """The zip file of a Zenodo record. It is not fetched again if it is the one held."""
    files = record.field("files")
    for file in files if isinstance(files, list) else ():
        match file:
            case {"key": str(key), "checksum": str(checksum), "links": {"self": str(link)}}:
                if key.endswith(".zip"):
                    break
    else:
        raise ServiceError(f"the record at {client.url} lists no zip file")
    if checksum == _checksum(held):
        return held
    if not link.startswith(f"{client.url}/"):
        raise ServiceError(f"the record at {client.url} has its file on another site")
    content = _file(client, link.removeprefix(client.url)).content
    if checksum != _checksum(content):
        raise ServiceError("the download does not have the checksum that its record states")
    return content


def _checksum(content: bytes) -> str:
    return f"md5:{hashlib.md5(content, usedforsecurity=False).hexdigest()}"
