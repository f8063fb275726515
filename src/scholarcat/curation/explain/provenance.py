"""Merging records as a build does, while each value remembers the record that it came from."""

from collections import defaultdict
from collections.abc import Iterable
from functools import cached_property
from typing import NamedTuple

from msgspec.structs import replace

from scholarcat.curation.leaves import (
    Leaf,
    Marked,
    Path,
    general,
    leaves,
    marked,
    plain,
    with_leaves,
)
from scholarcat.curation.traced_record import TracedRecord
from scholarcat.merge.corrections.edits import FIELDS
from scholarcat.merge.corrections.rules import Correction, Corrections
from scholarcat.merge.corrections.works import Corrector
from scholarcat.merge.records import merge_records
from scholarcat.model.findings import Finding
from scholarcat.model.resource import Resource
from scholarcat.values.identifiers import doi_iri

CORRECTIONS = "corrections"
"""The source of a value that the curator set."""


class Provenance(NamedTuple):
    source: str = ""
    """Empty for a value that scholarcat supplied."""
    record: str = ""
    fields: tuple[str, ...] = ()


class Place(NamedTuple):
    record: TracedRecord
    path: Path


class Work:
    """A merged resource, or a record that is withheld, with all that it was made from."""

    def __init__(
        self,
        resource: Resource,
        records: list[TracedRecord],
        findings: list[Finding],
        corrections: list[Correction],
    ) -> None:
        self.resource = resource
        self.records = records
        """The leading one first."""
        self.findings = findings
        """From mapping, merging and correcting."""
        self.corrections = corrections
        """Those that name it and have had an effect."""

    @property
    def keys(self) -> list[tuple[str, str]]:
        return [(one.origin.source, one.origin.id) for one in self.records]

    @cached_property
    def leaves(self) -> list[Leaf]:
        return list(leaves(self.resource))

    def provenance(self, values: Iterable[Leaf]) -> list[Provenance]:
        places = [self.place_of(leaf) or self._corrected(leaf) for leaf in values]
        wanted: dict[TracedRecord, list[Path]] = defaultdict(list)
        for place in places:
            if isinstance(place, Place):
                wanted[place.record].append(place.path)
        fields = {record: record.fields_of(paths) for record, paths in wanted.items()}
        return [
            Provenance(one.record.origin.source, one.record.origin.id, fields[one.record][one.path])
            if isinstance(one, Place)
            else one
            for one in places
        ]

    def place_of(self, leaf: Leaf) -> Place | None:
        if isinstance(leaf.value, Marked):
            return Place._make(leaf.value.mark)
        if self._corrected(leaf).source:
            return None
        # The merge makes a few values anew: flags, and the IRI of a DOI.
        for record in self.records:
            doi = record.resource.doi
            if doi and leaf.value == doi_iri(doi):
                return Place(record, ("doi",))
            if leaf.value is True and getattr(record.resource, general(leaf.path)[0]) is True:
                return Place(record, leaf.path)
        return None

    def _corrected(self, leaf: Leaf) -> Provenance:
        for one in reversed(self.corrections):
            if one.action == "set" and FIELDS[one.field].attribute == leaf.path[0]:
                return Provenance(CORRECTIONS, one.place, (one.field,))
        return Provenance()


def merge_works(records: list[TracedRecord], corrections: Corrections) -> list[Work]:
    """The works that a group of records makes."""
    findings = [one.resource.finding(remark) for one in records for remark in one.mapped.remarks]
    matched: set[Correction] = set()
    resources = list(map(_remembering, records))
    public = [one for one in resources if not (one.withheld or one.orkg)]
    corrector = Corrector(corrections, findings, matched)
    merged = merge_records(public, findings, corrector)
    findings = corrector.discreet(findings)
    by_origin = {record.origin: record for record in records}
    works = []
    for resource in merged + [one for one in resources if one.withheld]:
        supplements = [one for one in resources if one.orkg and one.ids[0] in resource.ids]
        origins = [origin for one in (resource, *supplements) for origin in one.origins]
        names = {(origin.source, origin.id) for origin in origins}
        own = [_plain(one) for one in findings if (one.source, one.record) in names]
        named = corrections.concerning(resource, "set", "drop", "same")
        own += (one.unmatched() for one in named if one not in matched)
        works.append(
            Work(
                replace(resource, orkg=tuple(paper for one in supplements for paper in one.orkg)),
                [by_origin[origin] for origin in origins],
                list(dict.fromkeys(own)),
                [one for one in named if one in matched],
            )
        )
    return works


def _remembering(record: TracedRecord) -> Resource:
    resource: Resource = with_leaves(record.resource, lambda at, one: marked(one, (record, at)))
    return resource


def _plain(finding: Finding) -> Finding:
    return replace(finding, value=plain(finding.value))
