"""Naming the source field for findings that were made after the records had been mapped."""

import re
from functools import cache
from pathlib import Path

from msgspec import Struct
from msgspec.structs import asdict, replace

from scholarcat.curation.explain.provenance import Provenance, Work
from scholarcat.curation.leaves import Leaf, plain
from scholarcat.curation.traced_record import TracedRecord
from scholarcat.curation.work_index import WorkIndex
from scholarcat.model.findings import Finding, Severity
from scholarcat.rdf.namespaces import abbreviate
from scholarcat.sources.declarations import read_declarations

ABOUT_THE_GRAPH = frozenset(
    {"violation", "node-left-out", "shape-advice", "dangling-link", "self-link"}
)
"""The codes of findings that name a property."""

_FOCUS = re.compile(r"(?:Set aside: it violates the shapes: )?<([^<>\s]+)>(?::| is left out)")
_PROPERTY = re.compile(r"<([^<>]+)>|([\w-]+:[\w-]+)")
_MOST_FIELDS = 5
_PUBLISHED = "and that is published."
_DISPUTED = {
    "title": ("titles",),
    "description": ("descriptions",),
    "language": ("languages",),
    "type": ("kind",),
    "pages": ("first_page", "last_page", "page_range"),
} | dict.fromkeys(("ORCID", "author", "editor", "translator", "contributor"), ("contributions",))


class Located(Struct, frozen=True, kw_only=True):
    """A finding whose `field` is a field of the source record."""

    severity: Severity
    code: str
    source: str
    record: str
    field: str
    value: str
    message: str
    property: str = ""
    """The property of the graph, if the finding arose there."""


def as_it_is(finding: Finding) -> Located:
    return Located(**asdict(finding))


def focus_of(finding: Finding) -> str | None:
    """The node that a SHACL result is about, unless that is the resource itself."""
    found = _FOCUS.match(finding.message)
    return found[1] if found else None


def needs_locating(finding: Finding) -> bool:
    return finding.code == "disagreement" or finding.code in ABOUT_THE_GRAPH


def locate(finding: Finding, index: WorkIndex) -> Located:
    if not needs_locating(finding):
        return as_it_is(finding)
    is_in_graph = finding.code in ABOUT_THE_GRAPH
    return _in_graph(finding, index) if is_in_graph else _disagreement(finding, index.work)


def _disagreement(finding: Finding, work: Work) -> Located:
    record = _record_of(finding, work)
    by_text = [record.paths_in(one) for one in _DISPUTED.get(finding.field, (finding.field,))]
    lost = [paths[finding.value] for paths in by_text if finding.value in paths][:1]
    fields = record.fields_of(lost or [path for paths in by_text for path in paths.values()])
    located = replace(as_it_is(finding), field=_listed(*fields.values()) or finding.field)
    for one in work.corrections:
        if one.field == finding.field:
            outcome = f"and that leads, but {one.place} corrects it."
            return replace(located, message=located.message.replace(_PUBLISHED, outcome))
    return located


def _in_graph(finding: Finding, index: WorkIndex) -> Located:
    work, focus = index.work, focus_of(finding)
    located = replace(as_it_is(finding), field="", property=finding.field)
    named = _PROPERTY.findall(finding.field)
    properties = [abbreviate(iri) if iri else name for iri, name in named]
    if at_fault := _at_fault(index, focus, properties, finding.value):
        return _attributed(located, work.provenance(_outermost(at_fault)))
    # The value is missing, so name the field that would have given it.
    part = next(iter(index.under(focus)), None) if focus else None
    place = work.place_of(part.leaf) if part else None
    record = place.record if place else _record_of(finding, work)
    item = record.item_of(_path_to(place.path, part.depth)) if place and part else ""
    field = _declared_field(record, properties[-1] if properties else "", item)
    return _attributed(located, [Provenance(record.origin.source, record.origin.id, (field,))])


def _at_fault(index: WorkIndex, focus: str | None, properties: list[str], term: str) -> list[Leaf]:
    """The values that a result is about: the one that it names, else all on its path."""
    named = index.standing_for(term) if term else []
    if focus is None:
        found = [leaf for leaf in named if _follows(leaf, 0, properties)]
        return found or [leaf for leaf in index.work.leaves if _follows(leaf, 0, properties)]
    if not (reached := index.under(focus)):
        # A term of a code list, or a page, is itself the value.
        return index.spelt(focus)
    on_path = [leaf for leaf, depth in reached if _follows(leaf, depth, properties)]
    paths = {leaf.path for leaf in named} if len(on_path) > 1 else set()
    return [leaf for leaf in on_path if leaf.path in paths] or on_path


def _record_of(finding: Finding, work: Work) -> TracedRecord:
    return next((one for one in work.records if one.origin.id == finding.record), work.records[0])


def _path_to(path: tuple[str | int, ...], depth: int) -> tuple[str | int, ...]:
    """The start of a path, up to the part that `depth` attributes lead to."""
    attributes = [at for at, step in enumerate(path) if isinstance(step, str)]
    return path[: attributes[depth]] if depth < len(attributes) else path


def _follows(leaf: Leaf, depth: int, properties: list[str]) -> bool:
    """Whether a value lies on a path from the node at `depth`."""
    if not properties:
        return depth > 0
    beyond = leaf._replace(steps=leaf.steps[depth:]).properties
    is_reached = bool(beyond) and properties[0] in beyond[0]
    return is_reached and any(properties[-1] in step for step in beyond)


def _outermost(values: list[Leaf]) -> list[Leaf]:
    """An author stands for the affiliations too, and minted IRIs say nothing."""
    named = [one for one in values if not plain(one.value).startswith("/")] or values
    least = min(len(one.steps) for one in named)
    return [one for one in named if len(one.steps) == least][:_MOST_FIELDS]


def _attributed(located: Located, origins: list[Provenance]) -> Located:
    own = [one for one in origins if (one.source, one.record) == (located.source, located.record)]
    source, record, _ = (own or origins)[0]
    field = _listed(*(one.fields for one in origins if one[:2] == (source, record)))
    if own or not source:
        return replace(located, field=field)
    if located.severity == "error":
        # Every record of the resource is set aside, and has to stay in the list.
        return replace(located, field=f"{field} of {source} {record}")
    return replace(located, source=source, record=record, field=field)


def _listed(*groups: tuple[str, ...]) -> str:
    return ", ".join(dict.fromkeys(field for fields in groups for field in fields))


def _declared_field(record: TracedRecord, property: str, item: str) -> str:
    """The fields that the source's declarations map to a property, as `size|byte_size`."""
    within = re.sub(r"\[\d*\]", "", item).split(".") if item else []
    for path, target in _declarations(record.source.declarations).items():
        levels = path.split(".")
        fits = all(key in keys.split("|") for key, keys in zip(within, levels, strict=False))
        if f"`{property}`" in target and fits:
            return ".".join(filter(None, (item, *levels[len(within) :])))
    return item


@cache
def _declarations(path: Path) -> dict[str, str]:
    return read_declarations(path)["mapped"]
