"""The IRIs of the nodes that belong to one resource: `{base}{kind}/{key}[/{name}]`."""

import re

from scholarcat.values.references import digest

_OWNED = re.compile(r"([a-z-]+/)([0-9a-f]{20})(/.*)?")
_PART_KINDS = (
    "authorship/",
    "checksum/",
    "citation-count/",
    "contact/",
    "container/",
    "distribution/",
    "identifier/",
    "inference/",
    "period/",
    "person/",
    "place/",
    "quality/",
    "record/",
    "statement/",
    "status/",
)


def absolute(reference: str, base_iri: str) -> str:
    return base_iri + reference[1:] if reference[0] == "/" else reference


def relative(iri: str, base_iri: str) -> str:
    return f"/{iri.removeprefix(base_iri)}" if iri.startswith(base_iri) else iri


def resource_key(iri: str, base_iri: str) -> str:
    """The key in the IRIs of a resource's parts. It stays the same under another base IRI."""
    return digest(iri.removeprefix(base_iri))


def owner_key(iri: str, base_iri: str) -> str | None:
    """The key of the resource that a node belongs to, if it is such a node."""
    match = _OWNED.fullmatch(iri, len(base_iri)) if iri.startswith(base_iri) else None
    return match[2] if match and match[1] in _PART_KINDS else None


def with_owner_key(iri: str, owner: str, base_iri: str) -> str:
    """The IRI that a part has once its resource is called `owner`."""
    kind, _key, *name = iri.removeprefix(base_iri).split("/", 2)
    return base_iri + "/".join((kind, resource_key(owner, base_iri), *name))
