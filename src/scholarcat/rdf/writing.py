"""Writing our Turtle in any format, without a store: that would rewrite the literals."""

from collections.abc import Iterable, Iterator, Sequence
from typing import BinaryIO

from pyoxigraph import Quad, RdfFormat, parse, serialize

from scholarcat.rdf.formats import JSON_LD, RDF_XML, TURTLE, Format
from scholarcat.rdf.namespaces import PREFIXES, TURTLE_HEADER

_PART_SIZE = 2**20
_ENDS = {JSON_LD: b"]", RDF_XML: b"</rdf:RDF>"}


def parts_of(turtle: Iterable[str]) -> Iterator[str]:
    """Gather blocks of Turtle into runs."""
    pieces: list[str] = []
    size = 0
    for piece in turtle:
        pieces.append(piece)
        size += len(piece)
        if size >= _PART_SIZE:
            yield "".join(pieces)
            pieces, size = [], 0
    if pieces:
        yield "".join(pieces)


def triples_in(blocks: str) -> Iterator[Quad]:
    return parse(TURTLE_HEADER + blocks, RdfFormat.TURTLE)


def document_parts(blocks: str, formats: Sequence[Format], *, is_first: bool) -> list[bytes]:
    """Blocks of Turtle in each format, such that parts and `document_end` make a document."""
    # The blocks were parsed strictly when they were validated.
    triples: Iterable[Quad] = parse(TURTLE_HEADER + blocks, RdfFormat.TURTLE, lenient=True)
    if len(formats) > 1:
        triples = list(triples)
    return [
        (TURTLE_HEADER + blocks if is_first else blocks).encode()
        if format is TURTLE
        else serialised(triples, format, is_first=is_first)
        for format in formats
    ]


def serialised(triples: Iterable[Quad], format: Format, *, is_first: bool) -> bytes:
    prefixes = PREFIXES if format is RDF_XML else None
    whole = serialize(triples, format=format.syntax, prefixes=prefixes)
    assert whole is not None
    if format not in _ENDS:
        return whole
    part = whole.removesuffix(_ENDS[format]).rstrip()
    if is_first:
        return part
    if format is JSON_LD:
        return b",\n" + part.removeprefix(b"[")
    return part[part.index(b">", part.index(b"<rdf:RDF")) + 1 :]


def document_end(format: Format) -> bytes:
    return b"\n%s\n" % _ENDS[format] if format in _ENDS else b""


def write_graph(blocks: Iterable[str], format: Format, file: BinaryIO) -> None:
    for number, part in enumerate(parts_of(blocks)):
        file.writelines(document_parts(part, [format], is_first=number == 0))
    file.write(document_end(format))
