"""The second pass: the records that share an identifier become one resource."""

from collections import Counter
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field
from itertools import filterfalse
from typing import NamedTuple

from msgspec import Struct, msgpack
from msgspec.structs import replace

from scholarcat.identity.inferences import Placed
from scholarcat.identity.organisations import OrganisationFinder, Sightings
from scholarcat.identity.rows import rows_of
from scholarcat.identity.settings import Identity
from scholarcat.identity.versions import may_have_versions, version_blocks
from scholarcat.merge.contributors import minted_people
from scholarcat.merge.corrections.rules import Correction, Corrections
from scholarcat.merge.corrections.works import Corrector, UnresolvedDrop
from scholarcat.merge.grouping import withhold_twins
from scholarcat.merge.records import credits, merge_records
from scholarcat.model.findings import Code, Finding, Remark
from scholarcat.model.resource import Entity, Origin, Resource, Venue
from scholarcat.pipeline.mapping import Current, unforeseen
from scholarcat.quality.fill_rates import filled
from scholarcat.sources.mapping import Mapped

_UNTITLED = Remark("error", Code.NO_TITLE, "title", "it has no usable title")
_MAPPED = msgpack.Decoder(Mapped)
# What the registry says of an organisation outweighs any number of records.
_REGISTRY_VOTES = 10**9


class Input(NamedTuple):
    """One record as it was read: the unit in which a run is counted."""

    source: str
    id: str
    place: str

    def set_aside(self, reason: Remark, work: str = "") -> Finding:
        return reason.sets_aside(self.source, self.id, self.place, work)


class Merged(Struct, array_like=True, gc=False):
    resource: Resource
    inputs: list[Input]
    matches: list[Placed] = []
    """Why its organisations have the ROR ids that no record gives them."""


MERGED = msgpack.Decoder(Merged)


@dataclass
class MergedBatch:
    resources: list[tuple[str, bytes]] = field(default_factory=list)
    """The main reference, and a packed `Merged`."""
    claims: list[tuple[str, str, bytes, int]] = field(default_factory=list)
    """What is said of shared nodes: the best reference, the kind, the packed entity, how often."""
    ties: set[tuple[str, str, bool]] = field(default_factory=set)
    """An alias, the better reference that came with it, and whether they name a venue."""
    orkg_papers: list[tuple[str, bytes]] = field(default_factory=list)
    credits: list[tuple[str, str, str]] = field(default_factory=list)
    """An attribute of a merged resource, and the source and id of a record that gave it."""
    supplements: int = 0
    """How many records were published without being part of a resource."""
    findings: list[Finding] = field(default_factory=list)
    unresolved: list[UnresolvedDrop] = field(default_factory=list)
    matched: set[Correction] = field(default_factory=set)
    sightings: set[tuple[str, str]] = field(default_factory=set)
    """A reference that a correction names, and another that a work has for the same node."""
    addresses: set[tuple[str, str]] = field(default_factory=set)
    """A person's reference, and an e-mail address of theirs. Only a survey notes them."""
    rules: set[str] = field(default_factory=set)
    """Those of the user's own mapping that a record has met."""
    filled: Counter[tuple[str, str]] = field(default_factory=Counter)
    unknown_fields: Counter[tuple[str, str]] = field(default_factory=Counter)
    organisations: Sightings = field(default_factory=Sightings)
    works: list[tuple[str, bytes]] = field(default_factory=list)
    version_blocks: list[tuple[str, str, bool]] = field(default_factory=list)
    authorships: list[tuple[str, str, str, bytes]] = field(default_factory=list)
    """These three are rows for the tables of the pass that identifies people and versions."""
    works_named: list[tuple[Correction, str]] = field(default_factory=list)
    """The resources that corrections to that pass concern."""


def group_size(group: list[Current]) -> int:
    return sum(len(current.mapped) for current in group)


def merge_groups(
    corrections: Corrections,
    identity: Identity,
    groups: list[list[Current]],
    *,
    is_survey: bool = False,
) -> MergedBatch:
    batch = MergedBatch()
    votes: Counter[Entity] = Counter()
    finder = OrganisationFinder(identity, corrections, batch.organisations, batch.matched)
    corrector = (
        Corrector(corrections, batch.findings, batch.matched, finder.ror_ids, is_survey=is_survey)
        if corrections
        else None
    )
    for group in groups:
        for merged in _merge_group(group, batch, corrector):
            merged.resource, merged.matches = finder.identify(merged.resource)
            _add_rows(merged.resource, corrections, batch, infer=identity.infer)
            main, *aliases = merged.resource.ids
            batch.resources.append((main, msgpack.encode(merged)))
            batch.ties.update((alias, main, False) for alias in aliases)
            votes.update(set(merged.resource.entities()))
    if corrector:
        batch.unresolved = corrector.unresolved
        batch.findings = corrector.discreet([*filterfalse(corrector.has_settled, batch.findings)])
        batch.sightings, batch.addresses = corrector.sightings, corrector.addresses
    votes.update(dict.fromkeys(batch.organisations.listed, _REGISTRY_VOTES))
    for entity, count in votes.items():
        best, *aliases = entity.ids
        batch.claims.append((best, type(entity).__name__, msgpack.encode(entity), count))
        batch.ties.update((alias, best, isinstance(entity, Venue)) for alias in aliases)
    return batch


def _add_rows(
    resource: Resource, corrections: Corrections, batch: MergedBatch, *, infer: bool
) -> None:
    reference = resource.ids[0]
    named = corrections and corrections.concerning(resource, "versions", "different", "disown")
    batch.works_named += ((correction, reference) for correction in named or ())
    if not (infer or named or resource.realizes):
        return
    work, authorships = rows_of(resource, minted_people(resource))
    batch.works.append((reference, msgpack.encode(work)))
    if infer:
        batch.authorships += ((a.block, a.person, a.work, msgpack.encode(a)) for a in authorships)
        is_version = may_have_versions(work)
        batch.version_blocks += ((one, reference, is_version) for one in version_blocks(work))
        # The pass names the shared work, if other versions are held and not kept apart.
        resource.realizes = None
    elif resource.realizes:
        batch.version_blocks.append((resource.realizes, reference, True))


def _merge_group(
    group: list[Current], batch: MergedBatch, corrector: Corrector | None
) -> list[Merged]:
    first_finding = len(batch.findings)
    records, inputs = _publishable(group, batch, corrector.apart if corrector else ())
    try:
        resources = merge_records(records, batch.findings, corrector)
    except Exception as error:
        fault = unforeseen(error)
        batch.findings += (one.set_aside(fault) for read in inputs.values() for one in read)
        return []
    batch.findings[first_finding:] = _with_works(batch.findings[first_finding:], resources)
    found = []
    for resource in resources:
        read = [one for origin in resource.origins for one in inputs.pop(origin)]
        if resource.withheld:
            batch.findings += (one.set_aside(resource.withheld) for one in read)
        elif not resource.titles:
            batch.findings += (one.set_aside(_UNTITLED, resource.ids[0]) for one in read)
        else:
            found.append(Merged(resource, read))
            batch.credits += credits(resource, records)
    return found


def _with_works(findings: list[Finding], resources: list[Resource]) -> Iterator[Finding]:
    """Findings that were made before the merge learn what their record has become part of."""
    works = {(origin.source, origin.id): one for one in resources for origin in one.origins}
    for finding in findings:
        work = works.get((finding.source, finding.record))
        if not work:
            yield finding
        # Findings quote values, and nothing of a hidden record may show.
        elif not work.withheld:
            yield replace(finding, work=work.ids[0])


def _publishable(
    group: list[Current], batch: MergedBatch, apart: Collection[str]
) -> tuple[list[Resource], dict[Origin, list[Input]]]:
    """The records that may make resources, and what was read for each."""
    records = []
    inputs = {}
    unpacked = [_unpacked(current, batch) for current in group]
    withhold_twins(unpacked, apart)
    for current, record in zip(group, unpacked, strict=True):
        origin = record.origins[0]
        read = [Input(origin.source, origin.id, place) for place in current.places]
        if record.withheld:
            batch.findings += (one.set_aside(record.withheld) for one in read)
        elif record.orkg:
            batch.orkg_papers += ((record.ids[0], msgpack.encode(one)) for one in record.orkg)
            batch.supplements += len(read)
        else:
            batch.filled.update((origin.source, name) for name in filled(record))
            records.append(record)
            inputs[origin] = read
    return records, inputs


def _unpacked(current: Current, batch: MergedBatch) -> Resource:
    mapped = _MAPPED.decode(current.mapped)
    record = mapped.resource
    origin = record.origins[0]
    if current.earlier or current.suffix:
        earlier = tuple(dict.fromkeys((*origin.earlier, *current.earlier)))
        record.origins = (replace(origin, id=origin.id + current.suffix, earlier=earlier),)
    record.ids = (record.ids[0] + current.suffix, *record.ids[1:])
    batch.findings += map(record.finding, (*mapped.remarks, *current.remarks()))
    batch.unknown_fields.update((origin.source, name) for name in mapped.unknown_fields)
    batch.rules.update(mapped.rules)
    return record
