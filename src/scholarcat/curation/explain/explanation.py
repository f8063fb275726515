"""Where each value of a work came from, what lost, and what the curator changed."""

from collections.abc import Iterator
from typing import Literal

from msgspec import Struct
from msgspec.structs import replace
from pyoxigraph import NamedNode

from scholarcat.base.errors import InputError
from scholarcat.curation.explain.history import Change, history
from scholarcat.curation.explain.holdings import Holdings, Provenance, Work, holdings_of
from scholarcat.curation.explain.inferred import InferredLink, inferred_from
from scholarcat.curation.explain.leaves import Leaf, plain
from scholarcat.curation.explain.locating import DEAD_LINKS, LOSSES, Located, WorkIndex, locate
from scholarcat.ledger.ledger import Key
from scholarcat.ledger.names import records_called, records_formerly_called
from scholarcat.merge.corrections.rules import CORRECTIONS
from scholarcat.model.findings import Code, Finding
from scholarcat.model.resource import Link
from scholarcat.quality import score as quality
from scholarcat.release.lookup import nodes_named
from scholarcat.release.reader import Release
from scholarcat.sources.record_ids import parse_record_id
from scholarcat.values.dates import chronological
from scholarcat.values.identifiers import doi_iri
from scholarcat.workspace.folder import Workspace
from scholarcat.workspace.switching import current_release

OTHER_RECORDS = "other records"
"""The source of what a shared node has from the records of other works."""

_VOTED_ON = ("name", "given", "family", "short_name")
_COMPOSED = "a citation, composed because no record has a description"
_SHACL_RESULTS = (Code.VIOLATION, Code.NODE_LEFT_OUT, Code.SHAPE_ADVICE)
_FOUND_AFTER_MERGING = (*_SHACL_RESULTS, *DEAD_LINKS, Code.UNDATED)
_MOST_CHOICES = 10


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
    file: str | None = None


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
    counted_as: str = ""
    """Another version, which stands for this one in counts."""
    inferred: list[InferredLink] = []
    lost: list[Located] = []
    corrections: list[Located] = []
    findings: list[Located] = []
    quality: Score | None = None
    history: list[Change] = []


def explain(workspace: Workspace, identifier: str) -> Explanation:
    """`identifier` is a DOI in any spelling, an IRI, or a record's id at its source."""
    release = current_release(workspace.path)
    with holdings_of(workspace, release) as holdings:
        work = _find_work(holdings, release, identifier.strip())
        later = list(_later_findings(release, work)) if release else []
        explanation = _explain_work(work, later, holdings)
        explanation.is_up_to_date = holdings.is_built
        if not any(map(holdings.is_current, work.keys)):
            explanation = _withdrawn(explanation)
        elif explanation.status == "published" and not holdings.values(explanation.iri, "rdf:type"):
            explanation.status, explanation.reason = "not built", "it is in no release yet"
        elif explanation.status == "published" and release:
            explanation.inferred = inferred_from(release, explanation.iri, is_public=False)
            leading = holdings.values(explanation.iri, "scholarcat:countedAs")
            explanation.counted_as = next(iter(leading), "")
        shown = [(one.source, one.record) for one in explanation.records]
        is_discreet = not explanation.values
        changes = (one for key in shown for one in history(holdings, key, is_discreet=is_discreet))
        explanation.history = sorted(changes, key=lambda one: chronological(one.date))
    return explanation


def _withdrawn(explanation: Explanation) -> Explanation:
    return Explanation(
        iri=explanation.iri,
        status="withdrawn",
        reason="it was removed, or its source no longer lists it",
        is_up_to_date=explanation.is_up_to_date,
        records=explanation.records,
    )


def _find_work(holdings: Holdings, release: Release | None, identifier: str) -> Work:
    identifier = _as_held(holdings, identifier)
    keys = _find_records(holdings, release, identifier) if identifier.isprintable() else []
    keys = list(filter(holdings.is_current, keys)) or keys
    works = list(
        {work.keys[0]: work for work in filter(None, map(holdings.work_of, keys))}.values()
    )
    if (named := parse_record_id(identifier)) and named.scheme == "doi":
        # Datasets may carry a DOI that names another work.
        works = [one for one in works if doi_iri(named.id) in one.resource.ids] or works
    if len(works) > 1:
        ids = ", ".join(work.keys[0][1] for work in works[:_MOST_CHOICES])
        raise InputError(f"{len(works)} works go by {identifier}; give one of their ids: {ids}")
    if not works and any(source != "orkg" for source, _ in keys):
        raise InputError(f"the record {keys[0][1]} cannot be mapped; `scholarcat report` says why")
    if not works:
        raise InputError(
            f"the workspace has no paper or dataset under {identifier}; give its DOI, its IRI, or "
            "its id at the source. `scholarcat list WORDS` finds a work by its title, and "
            "`scholarcat list --person NAME` a person's works"
        )
    return works[0]


def _as_held(holdings: Holdings, text: str) -> str:
    """Of the spellings of a pasted DOI, the one that is known. Any other text as it is."""
    named = parse_record_id(text)
    spellings = (named.id, *named.other_spellings) if named and named.scheme == "doi" else ()
    return next((doi for doi in spellings if list(holdings.named_by(doi_iri(doi)))), text)


def _find_records(holdings: Holdings, release: Release | None, text: str) -> list[Key]:
    found = records_called(holdings.ledger, text)
    named = parse_record_id(text)
    if named and named.scheme == "doi":
        found += holdings.named_by(doi_iri(named.id))
    if found:
        return found
    nodes = nodes_named(holdings.store, text)
    retired = release.retired(nodes[0].value) if release and nodes else None
    if retired and retired.successor:
        nodes = [NamedNode(retired.successor)]
    found = [key for node in nodes for key in holdings.records_of(node)]
    if found or (nodes and not named):
        return found
    return records_formerly_called(holdings.ledger, text)


def _later_findings(release: Release, work: Work) -> Iterator[Finding]:
    keys = set(work.keys)
    for one in release.findings_naming([CORRECTIONS, *(id for _, id in keys)]):
        is_own = (one.source, one.record) in keys and one.code in _FOUND_AFTER_MERGING
        if is_own or (one.source, one.code) == (CORRECTIONS, Code.CORRECTED):
            yield one


def _explain_work(work: Work, later: list[Finding], holdings: Holdings) -> Explanation:
    """`later` has what the build found once the works were merged, about this work or any node."""
    resource = work.resource
    explanation = Explanation(iri=holdings.iri(resource.ids[0]), status="published")
    explanation.records = [
        SourceRecord(
            source=one.source, record=one.id, modified=one.modified, url=one.url, file=one.file
        )
        for one in (record.origin for record in work.records)
    ]
    if resource.withheld:
        records = [] if resource.withheld.code == Code.HIDDEN else explanation.records
        reason = resource.withheld.message
        return replace(explanation, status="set aside", reason=reason, records=records)
    index = WorkIndex(work, holdings)
    findings = [*work.findings, *_concerning(later, index, holdings)]
    explanation.values = _values(index, findings, holdings, explanation.lost)
    for located in (locate(one, index) for one in findings):
        if located.code in LOSSES:
            explanation.lost.append(_with_precedence(located, work))
        elif located.code in (Code.CORRECTED, Code.UNMATCHED_CORRECTION):
            explanation.corrections.append(located)
        else:
            explanation.findings.append(located)
    errors = [one.reason or one.message for one in findings if one.severity == "error"]
    if errors or not resource.titles:
        reason = errors[0] if errors else "it has no usable title"
        return replace(explanation, status="set aside", reason=reason)
    return replace(explanation, quality=None if resource.is_grant else _score(work))


def _score(work: Work) -> Score:
    missed = sorted(quality.missed_indicators(work.resource), key=lambda one: -one.points)
    fixes = tuple(f"{one.fix} (+{one.points})" for one in missed)
    return Score(score=quality.score(missed), maximum=quality.MAXIMUM, fixes=fixes)


def _concerning(later: list[Finding], index: WorkIndex, holdings: Holdings) -> Iterator[Finding]:
    """A correction of a shared node concerns each work that mentions the node."""
    for one in later:
        # A release of format 1 has them only as the finding's value.
        references = one.references or filter(None, one.value.split(", "))
        if one.source != CORRECTIONS or any(index.under(holdings.iri(r)) for r in references):
            yield one


def _with_precedence(located: Located, work: Work) -> Located:
    origins = work.resource.origins
    if located.code != Code.DISAGREEMENT or len(origins) < 2:
        return located
    labels = list(dict.fromkeys(origin.label for origin in origins))
    rules = [f"{' comes before '.join(labels)}."] if len(labels) > 1 else []
    rules += ["Of one source's records, the newest wins."] if len(labels) < len(origins) else []
    return replace(located, message=" ".join([located.message, *rules]))


def _values(
    index: WorkIndex, findings: list[Finding], holdings: Holdings, lost: list[Located]
) -> list[Value]:
    work = index.work
    renames = {
        holdings.iri(one.value): one.record
        for one in findings
        if (one.source, one.field) == (CORRECTIONS, "name")
    }
    values = []
    for leaf in _published_leaves(index, findings):
        owner, attribute, _ = leaf.steps[-1]
        # A name that a correction sets has no parts.
        if attribute in ("given", "family") and any(holdings.iri(i) in renames for i in owner.ids):
            continue
        stated = _value(leaf, work.provenance(leaf))
        values.append(settled := _settled(stated, leaf, renames, holdings))
        if settled.source == OTHER_RECORDS:
            lost.append(_overruled(stated, settled))
    return [*values, *_lent_ids(work, holdings), *_added_in_the_graph(work, holdings, values)]


def _added_in_the_graph(work: Work, holdings: Holdings, known: list[Value]) -> Iterator[Value]:
    resource = work.resource
    iri = holdings.iri(resource.ids[0])
    if not resource.abstract and not resource.descriptions:
        for text in holdings.values(iri, "dct:description"):
            yield Value(
                what="description",
                property="dct:description",
                value=text,
                source="",
                note=_COMPOSED,
            )
    # What ORKG holds on the paper behind a dataset is a record of that paper.
    property = "datacite:isDescribedBy"
    for paper in sorted(set(holdings.values(iri, property)) - {one.value for one in known}):
        yield Value(what="ORKG paper", property=property, value=paper, source=OTHER_RECORDS)


def _published_leaves(index: WorkIndex, findings: list[Finding]) -> Iterator[Leaf]:
    dead_links = {one.value for one in findings if one.code in DEAD_LINKS}
    nodes = {one.node for one in findings if one.code == Code.NODE_LEFT_OUT}
    left_out = {leaf.path for iri in nodes for leaf in index.named(iri)}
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


def _settled(stated: Value, leaf: Leaf, renames: dict[str, str], holdings: Holdings) -> Value:
    """The value as the graph has it, where all records together decide."""
    owner, attribute, _ = leaf.steps[-1]
    if isinstance(owner, Link):
        target = holdings.iri(stated.value)
        note = "" if target == stated.value else f"the record calls it {stated.value}"
        return replace(stated, value=target, note=note)
    if len(leaf.steps) == 1 and attribute == "ids":
        return replace(stated, value=holdings.absolute(stated.value))
    if attribute not in _VOTED_ON or not getattr(owner, "ids", None):
        return stated
    iri = holdings.iri(owner.ids[0])
    chosen = holdings.values(iri, stated.property)
    if chosen and attribute == "name" and (place := renames.get(iri)):
        named = replace(stated, value=chosen[0], note="")
        return replace(named, source=CORRECTIONS, record=place, fields=("name",))
    if not chosen or stated.value in chosen:
        return stated
    return replace(stated, value=chosen[0], source=OTHER_RECORDS, record="", fields=())


def _overruled(stated: Value, settled: Value) -> Located:
    return Located(
        severity="info",
        code=Code.DISAGREEMENT,
        source=stated.source,
        record=stated.record,
        field=", ".join(stated.fields),
        value=stated.value,
        message=f'Most records that mention it give "{settled.value}", and that is published.',
    )


def _lent_ids(work: Work, holdings: Holdings) -> Iterator[Value]:
    """The better identifiers that people, organisations and venues have from elsewhere."""
    for leaf in work.leaves:
        if len(leaf.steps) > 1 and leaf.path[-2:] == ("ids", 0):
            iri = holdings.iri(leaf.value)
            if iri not in map(holdings.absolute, leaf.steps[-1].owner.ids):
                value = _value(leaf, Provenance(OTHER_RECORDS))
                yield replace(value, value=iri, note="another record or a correction ties the ids")
