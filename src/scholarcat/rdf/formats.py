"""The four formats that the graph is written in."""

from dataclasses import dataclass
from pathlib import Path

from pyoxigraph import RdfFormat

from scholarcat.base.errors import InputError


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
