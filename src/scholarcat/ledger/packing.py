"""A version of a record as the ledger stores it."""

import hashlib
import json
from typing import Any

import msgspec
from zlib_ng import zlib_ng as zlib

from scholarcat.base.errors import ScholarcatError
from scholarcat.model.findings import Code, Remark
from scholarcat.model.resource import Record

# What a search adds to a record, and changes from one request to the next.
_VOLATILE = frozenset({"score", "relevance_score"})


class DamagedCopyError(ScholarcatError):
    """The stored bytes of a version cannot be inflated."""


# The standard library writes the JSON: digests must never change with a dependency's version.
def version_digest(record: Record) -> str:
    facts = {key: value for key, value in record.data.items() if key not in _VOLATILE}
    text = json.dumps([facts, record.portal, pack_remarks(record.remarks)], sort_keys=True)
    return hashlib.sha256(text.encode()).hexdigest()


def pack_body(data: dict[str, Any]) -> bytes:
    return zlib.compress(json.dumps(data, separators=(",", ":")).encode())


def unpack_body(body: bytes, id: str) -> Any:
    try:
        text = zlib.decompress(body)
        return msgspec.json.decode(text)
    except zlib.error:  # type: ignore[misc]
        message = f"the ledger's copy of {id} is damaged; restore it from a backup"
        raise DamagedCopyError(message) from None
    except msgspec.DecodeError:
        # It has NaN or half a surrogate pair, which only the standard library reads.
        return json.loads(text)


def pack_remarks(remarks: tuple[Remark, ...]) -> str | None:
    rows = [[each.severity, each.code, each.field, each.message, each.value] for each in remarks]
    return json.dumps(rows) if rows else None


def unpack_remarks(text: str | None) -> tuple[Remark, ...]:
    return tuple(
        Remark(level, Code(code), *rest) for level, code, *rest in json.loads(text or "[]")
    )
