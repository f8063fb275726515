"""Where each value of a work came from, what lost, and what the curator changed."""

from collections.abc import Iterator
from typing import Literal, Protocol

from msgspec import Struct
from msgspec.structs import replace

from scholarcat.curation.explain.history import Change
from scholarcat.curation.explain.provenance import CORRECTIONS, Provenance, Work
from scholarcat.curation.leaves import Leaf, plain
from scholarcat.curation.locating import (
    Located,
    focus_of,
    locate,
)
from scholarcat.curation.work_index import WorkIndex
from scholarcat.model.findings import Finding
from scholarcat.model.resource import Link
from scholarcat.quality import score as quality

OTHER_RECORDS = "other records"
"""The source of what a shared node has from the records of other works."""

_LOSSES = ("disagreement", "further-licence", "future-licence")
_VOTED_ON = ("name", "given", "family", "short_name")
_COMPOSED = "a citation, composed because no record has a description"


class Published(Protocol):
    """The release. What it says of a shared node depends on the records of other works too."""

    def absolute(self, reference: str) -> str: ...

    def iri(self, reference: str) -> str:
        """The main IRI of what a reference names."""

    def values(self, iri: str, property: str) -> list[str]: ...


class Value(Struct, frozen=True, kw_only=True):
    what: str
    property: str
    value: str
    source: str
    """Empty for a value that scholarcat supplied."""
    record: str = ""
    fields: tuple[str, ...] = ()
    note: str = ""


class SourceRecord(Struct, frozen=True, kw_only=True):
    source: str
    record: str
    modified: str | None
    url: str | None


class Score(Struct, frozen=True, kw_only=True):
    score: int
    maximum: int
    fixes: tuple[str, ...]
    """The one that gains most first."""


class Explanation(Struct, kw_only=True):
    iri: str
    status: Literal["published", "set aside", "withdrawn", "not built"]
    reason: str = ""
    """Why it is not published."""
    is_up_to_date: bool = True
    """False if records, corrections or settings have changed since the release was built."""
    records: list[SourceRecord] = []
    values: list[Value] = []
    lost: list[Located] = []
    corrections: list[Located] = []
    findings: list[Located] = []
    quality: Score | None = None
    history: list[Change] = []


def explain_work(work: Work, later: list[Finding], published: Published) -> Explanation:
    """`later` has what the build found once the works were merged, about this work or any node."""
    resource = work.resource
    explanation = Explanation(iri=published.iri(plain(resource.ids[0])), status="published")
    explanation.records = [
        SourceRecord(source=one.source, record=one.id, modified=one.modified, url=one.url)
        for one in (record.origin for record in work.records)
    ]
    if resource.withheld:
        records = [] if resource.withheld.code == "hidden" else explanation.records
        reason = resource.withheld.message
        return replace(explanation, status="set aside", reason=reason, records=records)
    index = WorkIndex(work, published.iri)
    findings = [*work.findings, *_concerning(later, index, published)]
    explanation.values = _values(index, findings, published, explanation.lost)
    for located in (locate(one, index) for one in findings):
        if located.code in _LOSSES:
            explanation.lost.append(_with_precedence(located, work))
        elif located.code in ("corrected", "unmatched-correction"):
            explanation.corrections.append(located)
        else:
            explanation.findings.append(located)
    errors = [
        one.message.removeprefix("Set aside: ") for one in findings if one.severity == "error"
    ]
    if errors or not resource.titles:
        reason = errors[0].rpartition(" (record ")[0] if errors else "it has no usable title"
        return replace(explanation, status="set aside", reason=reason)
    return replace(explanation, quality=None if resource.is_grant else _score(work))


def _score(work: Work) -> Score:
    missed = sorted(quality.missed_indicators(work.resource), key=lambda one: -one.points)
    fixes = tuple(f"{one.fix} (+{one.points})" for one in missed)
    return Score(score=quality.score(missed), maximum=quality.MAXIMUM, fixes=fixes)


def _concerning(later: list[Finding], index: WorkIndex, published: Published) -> Iterator[Finding]:
    """A correction of a shared node concerns each work that mentions the node."""
    for one in later:
        references = filter(None, one.value.split(", "))
        if one.source != CORRECTIONS or any(index.under(published.iri(r)) for r in references):
            yield one


def _with_precedence(located: Located, work: Work) -> Located:
    origins = work.resource.origins
    if located.code != "disagreement" or len(origins) < 2:
        return located
    labels = list(dict.fromkeys(origin.label for origin in origins))
    rules = [f"{' comes before '.join(labels)}."] if len(labels) > 1 else []
    rules += ["Of one source's records, the newest leads."] if len(labels) < len(origins) else []
    return replace(located, message=" ".join([located.message, *rules]))


def _values(
    index: WorkIndex, findings: list[Finding], published: Published, lost: list[Located]
) -> list[Value]:
    work, kept = index.work, list(_published_leaves(index, findings))
    renames = {
        published.iri(one.value): one.record
        for one in findings
        if (one.source, one.field) == (CORRECTIONS, "name")
    }
    values = []
    for leaf, origin in zip(kept, work.provenance(kept), strict=True):
        owner, attribute, _ = leaf.steps[-1]
        # A name that a correction sets has no parts.
        if attribute in ("given", "family") and any(published.iri(i) in renames for i in owner.ids):
            continue
        stated = _value(leaf, origin)
        values.append(settled := _settled(stated, leaf, renames, published))
        if settled.source == OTHER_RECORDS:
            lost.append(_overruled(stated, settled))
    return [*values, *_lent_ids(work, published), *_added_in_the_graph(work, published, values)]


def _added_in_the_graph(work: Work, published: Published, known: list[Value]) -> Iterator[Value]:
    resource = work.resource
    iri = published.iri(resource.ids[0])
    if not resource.abstract and not resource.descriptions:
        for text in published.values(iri, "dct:description"):
            yield Value(
                what="description",
                property="dct:description",
                value=text,
                source="",
                note=_COMPOSED,
            )
    # What ORKG holds on the paper behind a dataset is a record of that paper.
    property = "datacite:isDescribedBy"
    for paper in sorted(set(published.values(iri, property)) - {one.value for one in known}):
        yield Value(what="ORKG paper", property=property, value=paper, source=OTHER_RECORDS)


def _published_leaves(index: WorkIndex, findings: list[Finding]) -> Iterator[Leaf]:
    dead_links = {one.value for one in findings if one.code in ("dangling-link", "self-link")}
    nodes = {focus_of(one) or "" for one in findings if one.code == "node-left-out"}
    left_out = {leaf.path for iri in nodes for leaf in index.standing_for(iri)}
    for leaf in index.work.leaves:
        owner, attribute, _ = leaf.steps[-1]
        is_minted = attribute == "ids" and len(leaf.steps) > 1 and leaf.value.startswith("/")
        is_dead = isinstance(owner, Link) and leaf.value in dead_links
        if not (is_minted or is_dead or leaf.path in left_out):
            yield leaf


def _value(leaf: Leaf, origin: Provenance) -> Value:
    properties = [one for one in leaf.properties if one != ("pro:isHeldBy",)]
    is_author = leaf.steps[0].word.startswith("author ")
    is_other_role = properties[-1][0] == "dct:creator" and not is_author
    return Value(
        what=leaf.label,
        property="dct:contributor" if is_other_role else properties[-1][0],
        value=plain(leaf.value),
        source=origin.source,
        record=origin.record,
        fields=origin.fields,
        note="" if origin.fields else "supplied by scholarcat",
    )


def _settled(stated: Value, leaf: Leaf, renames: dict[str, str], published: Published) -> Value:
    """The value as the graph has it, where all records together decide."""
    owner, attribute, _ = leaf.steps[-1]
    if isinstance(owner, Link):
        target = published.iri(stated.value)
        note = "" if target == stated.value else f"the record calls it {stated.value}"
        return replace(stated, value=target, note=note)
    if len(leaf.steps) == 1 and attribute == "ids":
        return replace(stated, value=published.absolute(stated.value))
    if attribute not in _VOTED_ON or not getattr(owner, "ids", None):
        return stated
    iri = published.iri(owner.ids[0])
    chosen = published.values(iri, stated.property)
    if chosen and attribute == "name" and (place := renames.get(iri)):
        named = replace(stated, value=chosen[0], note="")
        return replace(named, source=CORRECTIONS, record=place, fields=("name",))
    if not chosen or stated.value in chosen:
        return stated
    return replace(stated, value=chosen[0], source=OTHER_RECORDS, record="", fields=())


def _overruled(stated: Value, settled: Value) -> Located:
    return Located(
        severity="info",
        code="disagreement",
        source=stated.source,
        record=stated.record,
        field=", ".join(stated.fields),
        value=stated.value,
        message=f'Most records that mention it give "{settled.value}", and that is published.',
    )


def _lent_ids(work: Work, published: Published) -> Iterator[Value]:
    """The better identifiers that people, organisations and venues have from elsewhere."""
    for leaf in work.leaves:
        if len(leaf.steps) > 1 and leaf.path[-2:] == ("ids", 0):
            iri = published.iri(leaf.value)
            if iri not in map(published.absolute, leaf.steps[-1].owner.ids):
                value = _value(leaf, Provenance(OTHER_RECORDS))
                yield replace(value, value=iri, note="another record or a correction ties the ids")
