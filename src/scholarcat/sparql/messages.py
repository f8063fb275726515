"""What the server and a worker say to each other. Each message follows its length."""

import struct

from msgspec import Struct

from scholarcat.config.tables import ServerSettings
from scholarcat.sparql.formats import Offer
from scholarcat.sparql.row_order import Layout

LENGTH = struct.Struct("!Q")
MEGABYTE = 2**20


class Setup(Struct, frozen=True, array_like=True):
    """The first message to a worker."""

    settings: ServerSettings
    layout: Layout
    is_external: bool


class Query(Struct, frozen=True, array_like=True):
    text: str
    default_graphs: tuple[str, ...]
    named_graphs: tuple[str, ...]
    # Only the parser knows which of the two kinds of answer a query has.
    results_offer: Offer | None
    graph_offer: Offer | None
    bindings: tuple[tuple[str, str], ...] = ()
    """The parameters of a saved question: each variable's name, and its term in N-Triples."""
    most_rows: int | None = None
    """Where a result in `ROWS` may end."""


class Job(Struct, frozen=True, array_like=True):
    source: bytes
    """The path of a release, or the address of a store's live graph."""
    query: Query
    may_use_copy: bool


class CopyState(Struct, frozen=True, array_like=True, tag=True):
    """The worker's copy of the graph. Sent before each query runs, until one is final."""

    size_bytes: int = 0
    is_whole: bool = False
    is_final: bool = False


class Reply(Struct, frozen=True, array_like=True, tag=True):
    """Followed by a second message: the body, or the reason for a refusal."""

    status: int
    media_type: str
