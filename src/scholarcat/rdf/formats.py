"""The four formats, and writing our Turtle in each without a store, which rewrites literals."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import BinaryIO

from pyoxigraph import Quad, RdfFormat, parse, serialize

from scholarcat.base.errors import InputError
from scholarcat.rdf.namespaces import PREFIXES, TURTLE_HEADER


@dataclass(frozen=True)
class Format:
    name: str
    label: str
    extension: str
    media_type: str
    file_type: str
    """Its code in the EU file-type list."""
    other_names: tuple[str, ...]
    syntax: RdfFormat


TURTLE = Format("turtle", "Turtle", "ttl", "text/turtle", "RDF_TURTLE", (), RdfFormat.TURTLE)
N_TRIPLES = Format(
    "ntriples", "N-Triples", "nt", "application/n-triples", "RDF_N_TRIPLES", (), RdfFormat.N_TRIPLES
)
JSON_LD = Format(
    "jsonld", "JSON-LD", "jsonld", "application/ld+json", "JSON_LD", ("json",), RdfFormat.JSON_LD
)
RDF_XML = Format(
    "rdfxml", "RDF/XML", "rdf", "application/rdf+xml", "RDF_XML", ("xml", "owl"), RdfFormat.RDF_XML
)
FORMATS = (TURTLE, N_TRIPLES, JSON_LD, RDF_XML)

_BY_NAME = {name: one for one in FORMATS for name in (one.name, one.extension, *one.other_names)}


def find_format(name: str) -> Format | None:
    """Look a format up by name or extension, however it is punctuated."""
    return _BY_NAME.get("".join(filter(str.isalnum, name.lower())))


def extension_of(path: Path) -> str:
    """The extension that tells a file's format: `ttl` for `graph.TTL.gz`."""
    return Path(path.name.lower().removesuffix(".gz")).suffix.removeprefix(".")


def output_format(name: str | None, path: Path) -> Format:
    """Choose the format that was named, else the one of the file's extension, else Turtle."""
    found = find_format(name or extension_of(path) or TURTLE.name)
    if found:
        return found
    choices = ", ".join(f"{one.name} (.{one.extension})" for one in FORMATS)
    problem = f"unknown format {name!r}" if name else f"{path}: the extension names no format"
    raise InputError(f"{problem}; give --format one of {choices}")


# Writing

_HEADER = TURTLE_HEADER.encode()
_PART_SIZE = 2**20
_ENDS = {JSON_LD: b"]", RDF_XML: b"</rdf:RDF>"}


def parts_of(turtle: Iterable[bytes]) -> Iterator[bytes]:
    """Gather blocks of Turtle into runs."""
    pieces: list[bytes] = []
    size = 0
    for piece in turtle:
        pieces.append(piece)
        size += len(piece)
        if size >= _PART_SIZE:
            yield b"".join(pieces)
            pieces, size = [], 0
    if pieces:
        yield b"".join(pieces)


def turtle_document(blocks: Iterable[bytes]) -> str:
    return b"".join([_HEADER, *blocks]).decode()


def triples_in(blocks: bytes, *, lenient: bool = False) -> Iterator[Quad]:
    return parse(_HEADER + blocks, RdfFormat.TURTLE, lenient=lenient)


def document_parts(blocks: bytes, formats: Sequence[Format], *, is_first: bool) -> list[bytes]:
    """Blocks of Turtle in each format, such that parts and `document_end` make a document."""
    triples: Iterable[Quad] = ()
    if list(formats) != [TURTLE]:
        # The blocks were parsed strictly when they were validated.
        triples = triples_in(blocks, lenient=True)
    if len(formats) > 1:
        triples = list(triples)
    return [
        (_HEADER + blocks if is_first else blocks)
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


def write_graph(blocks: Iterable[bytes], format: Format, file: BinaryIO) -> None:
    for number, part in enumerate(parts_of(blocks)):
        file.writelines(document_parts(part, [format], is_first=number == 0))
    file.write(document_end(format))
