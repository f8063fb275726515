"""A store's answer to a query, and the ways in which it fails to give one."""

import msgspec
from msgspec import Struct, field
from pyoxigraph import BlankNode, Literal, NamedNode

from scholarcat.base.errors import ScholarcatError
from scholarcat.rdf.namespaces import PREFIXES


class StoreError(ScholarcatError):
    """The message names neither the store's address nor a credential: visitors may read it."""


class StoreDownError(StoreError):
    """It cannot be reached, or says that it is busy."""


class StoreFailedError(StoreError):
    """It took the request and failed. That can be a passing fault, such as a deadlock."""


class StoreTimeoutError(StoreError):
    """It did not finish in time."""


class StoreLimitError(StoreError):
    """The whole result is beyond what the store is set up to give."""

    def __init__(self, message: str, setting: str) -> None:
        super().__init__(message)
        self.setting = setting


class ResultCutError(StoreLimitError):
    def __init__(self, rows: int) -> None:
        super().__init__(f"the store cuts every result at {rows:,} rows", "ResultSetMaxRows")


class ResultTooLargeError(StoreError):
    """Reading it was given up."""


Term = NamedNode | BlankNode | Literal

BOOLEAN = f"{PREFIXES['xsd']}boolean"


class Value(Struct, frozen=True, omit_defaults=True, gc=False):
    type: str
    value: str
    datatype: str | None = None
    language: str | None = field(default=None, name="xml:lang")

    def iri(self) -> NamedNode:
        if not isinstance(term := self.term(), NamedNode):
            raise StoreFailedError("the store gave another value where an IRI belongs")
        return term

    def term(self) -> Term:
        if self.type == "bnode":
            # Virtuoso's labels, such as nodeID://b1, are none in any RDF syntax.
            return BlankNode(f"b{self.value.encode().hex()}")
        if self.datatype == BOOLEAN and self.value in ("0", "1"):
            # Virtuoso gives these for false and true.
            return Literal(self.value == "1")
        try:
            if self.type == "uri":
                return NamedNode(self.value)
            if self.datatype and not self.language:
                return Literal(self.value, datatype=NamedNode(self.datatype))
            return Literal(self.value, language=self.language or None)
        except ValueError as error:
            raise StoreFailedError(f"the store gave a value that is not RDF ({error})") from None


Row = dict[str, Value]


class _Rows(Struct):
    bindings: list[Row]


class _Document(Struct):
    results: _Rows | None = None
    boolean: bool | None = None


def read_rows(content: bytes | bytearray) -> list[Row]:
    """The answer to an ASK is one row or none, which is how Virtuoso sends it anyway."""
    try:
        document = msgspec.json.decode(content, type=_Document)
    except (msgspec.DecodeError, UnicodeDecodeError, RecursionError):
        document = _Document()
    if document.results is not None:
        return document.results.bindings
    if document.boolean is not None:
        return [{}] if document.boolean else []
    # Oxigraph streams its rows, so an error can only break them off.
    raise StoreFailedError("the store's answer broke off, or is not a SPARQL result")
