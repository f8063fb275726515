"""Naming the source field for findings that were made after the records had been mapped."""

import re
from collections import defaultdict
from typing import NamedTuple

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from scholarcat.curation.explain.holdings import Holdings, Provenance, Work
from scholarcat.curation.explain.leaves import Leaf, parts_around, plain
from scholarcat.curation.explain.tracing import TracedRecord
from scholarcat.merge.contributors import minted_people
from scholarcat.model.attributes import ATTRIBUTES, Merge
from scholarcat.model.findings import Code, Finding, Severity, excerpt
from scholarcat.model.resource import Checksum, Contact, Contribution, Event, File, Period, Place
from scholarcat.rdf.minting import resource_key
from scholarcat.values.references import digest

DEAD_LINKS = (Code.DANGLING_LINK, Code.SELF_LINK)
LOSSES = (Code.DISAGREEMENT, Code.FURTHER_LICENCE, Code.FUTURE_LICENCE)
"""Each of these quotes a value that is not published, and that the curator may prefer."""

_PAGES = [name for name, row in ATTRIBUTES.items() if row.merge is Merge.PAGES]
_MOST_FIELDS = 5


class Located(Struct, frozen=True, kw_only=True):
    """A finding whose `field` is a field of the source record."""

    severity: Severity
    code: Code
    source: str
    record: str
    field: str
    value: str
    message: str
    property: str = ""
    """The property of the graph, if the finding arose there."""

    @classmethod
    def of(cls, finding: Finding) -> "Located":
        return msgspec.convert(finding.reported(), cls)


class Reached(NamedTuple):
    leaf: Leaf
    depth: int
    """How many of the steps to the value lead to the node that it was reached from."""


class WorkIndex:
    """Finds a work's values by what the graph calls them: a node's IRI, or a literal."""

    def __init__(self, work: Work, holdings: Holdings) -> None:
        self.work = work
        self.findings = {Located.of(one): one for one in work.findings}
        self._iri_of, self._base_iri = holdings.iri, holdings.options.base_iri
        self._key = resource_key(holdings.absolute(work.resource.ids[0]), self._base_iri)
        self._people = minted_people(work.resource)
        self._by_node: dict[str, list[Reached]] = defaultdict(list)
        self._by_text: dict[str, list[Leaf]] = defaultdict(list)
        for leaf in work.leaves:
            self._by_text[excerpt(plain(leaf.value)).casefold()].append(leaf)
            for depth in range(1, len(leaf.steps)):
                for iri in self._iris(leaf, depth):
                    self._by_node[iri].append(Reached(leaf, depth))

    def under(self, iri: str) -> list[Reached]:
        """The values of a node, and of the nodes beyond it."""
        return self._by_node.get(iri) or self._by_node.get("event" if "/event/" in iri else "", [])

    def spelt(self, *texts: str) -> list[Leaf]:
        return [leaf for one in texts for leaf in self._by_text.get(one.casefold(), ())]

    def named(self, iri: str) -> list[Leaf]:
        """The values that an IRI stands for: a node's, an address, or the code that ends it."""
        codes = iri.partition("/media-types/")[2], re.split("[/:#]", iri)[-1]
        return [leaf for leaf, _ in self.under(iri)] or self.spelt(iri, *codes)

    def _iris(self, leaf: Leaf, depth: int) -> list[str]:
        """Those of the nodes that a part on the way to a value becomes."""
        part, outer = leaf.steps[depth].owner, leaf.steps[depth - 1]
        if ids := getattr(part, "ids", None):
            return [self._iri_of(ids[0])]
        if outer.attribute == "agent":
            return [self._iri_of(self._people[int(leaf.path[1])] or "")]
        match part:
            case File():
                kind, names = "distribution", [digest(part.key)]
            case Checksum():
                kind, names = "checksum", [digest(outer.owner.key)]
            case Contribution():
                name = outer.word.replace(" ", "-")
                kind, names = "authorship", [name, f"{name}-corresponding"]
            case Contact() | Period() | Place():
                kind, names = type(part).__name__.lower(), [str(int(leaf.path[1]) + 1)]
            case _:
                return ["event"] if isinstance(part, Event) else []
        return [f"{self._base_iri}{kind}/{self._key}/{name}" for name in names]


def needs_locating(finding: Finding) -> bool:
    return finding.code in (Code.DISAGREEMENT, *DEAD_LINKS) or bool(finding.path or finding.node)


def locate(finding: Finding, index: WorkIndex) -> Located:
    # A release of format 1 has only the documented fields of a finding. Merging gives them all.
    finding = index.findings.get(Located.of(finding), finding)
    if finding.code in DEAD_LINKS:
        finding = replace(finding, path=(finding.field,))
    if finding.path or finding.node:
        return _in_graph(finding, index)
    # A record that contradicts itself has no winner, and its mapper has named the field.
    return _in_merge(finding, index.work) if finding.winner else Located.of(finding)


def _in_merge(finding: Finding, work: Work) -> Located:
    record = _record_of(finding, work)
    attributes = _PAGES if finding.attribute in _PAGES else [finding.attribute]
    by_text = [record.quoted[one] for one in attributes]
    lost = [values[finding.value] for values in by_text if finding.value in values][:1]
    lost = lost or [leaf for values in by_text for leaf in values.values()]
    field = _listed(*map(record.fields_of, lost)) or finding.field
    located = replace(Located.of(finding), field=field)
    for one in work.corrections:
        if one.field == finding.field and finding.winning_value:
            said = f'{finding.winner} says "{finding.winning_value}"'
            return replace(located, message=f"{said}, and that wins, but {one.place} corrects it.")
    return located


def _in_graph(finding: Finding, index: WorkIndex) -> Located:
    work = index.work
    located = replace(Located.of(finding), field="", property=finding.field)
    if at_fault := _at_fault(index, finding):
        return _attributed(located, list(map(work.provenance, _outermost(at_fault))))
    # The value is missing, so name the field that would have given it.
    record, part = _record_of(finding, work), None
    for reached in index.under(finding.node)[:1]:
        if original := work.original(reached.leaf):
            record, leaf = original
            part = next(iter(parts_around(leaf.path)[::-1][reached.depth - 1 :]), None)
    field = record.field_for(finding.path[-1] if finding.path else "", part or ())
    return _attributed(located, [Provenance(record.origin.source, record.origin.id, (field,))])


def _at_fault(index: WorkIndex, finding: Finding) -> list[Leaf]:
    """The values that a result is about: the one that it names, else all on its path."""
    focus, properties = finding.node, finding.path
    named = index.spelt(finding.literal) if finding.literal else index.named(finding.value)
    if not focus:
        found = [leaf for leaf in named if _follows(leaf, 0, properties)]
        return found or [leaf for leaf in index.work.leaves if _follows(leaf, 0, properties)]
    if not (reached := index.under(focus)):
        # A term of a code list, or a page, is itself the value.
        return index.named(focus)
    on_path = [leaf for leaf, depth in reached if _follows(leaf, depth, properties)]
    paths = {leaf.path for leaf in named} if len(on_path) > 1 else set()
    return [leaf for leaf in on_path if leaf.path in paths] or on_path


def _record_of(finding: Finding, work: Work) -> TracedRecord:
    return next((one for one in work.records if one.origin.id == finding.record), work.records[0])


def _follows(leaf: Leaf, depth: int, properties: tuple[str, ...]) -> bool:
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
