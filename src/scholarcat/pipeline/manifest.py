"""The manifest of a folder of N-Triples parts. It is written last, and names all that counts."""

from typing import Literal

import msgspec
from msgspec import Struct

from scholarcat.base.errors import InputError
from scholarcat.model.findings import Severity

MANIFEST = "manifest.json"


class Part(Struct, frozen=True):
    name: str
    """A gzipped file beside the manifest."""
    lines: int
    bytes: int
    sha256: str


class Summary(Struct, frozen=True, kw_only=True):
    read: int = 0
    published: int = 0
    resources: int = 0
    findings: dict[Severity, dict[str, int]] = {}
    """How many have each code."""
    scored: int = 0
    missed: dict[str, int] = {}
    """How many of the scored resources miss each indicator of quality."""
    filled: dict[str, dict[str, int]] = {}
    unknown_fields: dict[str, dict[str, int]] = {}
    """Records, by source and field."""


class Manifest(Struct, frozen=True, kw_only=True):
    format: Literal["scholarcat-parts"]
    version: Literal[1]
    run: str
    """A digest of the input files, the options and the program."""
    base_iri: str
    triples: int
    """No triple is in two parts, or twice in one."""
    parts: list[Part]
    findings: list[Part] = []
    """JSON Lines."""
    summary: Summary = Summary()


def parse_manifest(content: bytes, place: str) -> Manifest:
    try:
        return msgspec.json.decode(content, type=Manifest)
    except msgspec.DecodeError as error:
        raise InputError(f"{place} is not a manifest that scholarcat wrote ({error})") from None
