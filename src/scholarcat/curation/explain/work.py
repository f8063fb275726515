"""Explaining one work of a workspace, from the raw records in its ledger."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import msgspec
from pyoxigraph import NamedNode, Store

from scholarcat.base.errors import InputError
from scholarcat.curation.explain.explanation import Explanation, explain_work
from scholarcat.curation.explain.history import Change, Version, history
from scholarcat.curation.explain.holdings import Holdings, Key
from scholarcat.curation.explain.provenance import CORRECTIONS, Work
from scholarcat.curation.locating import ABOUT_THE_GRAPH
from scholarcat.ledger.packages import PackageHistory, could_be_a_name
from scholarcat.ledger.schema import unpack_body, unpack_remarks
from scholarcat.model.findings import Finding
from scholarcat.model.resource import Record
from scholarcat.release.lookup import nodes_named
from scholarcat.release.reader import REPORT, Release
from scholarcat.sources.ckan.identity import is_uuid
from scholarcat.sources.handles import parse_handle
from scholarcat.values.dates import chronological
from scholarcat.values.identifiers import doi_iri
from scholarcat.workspace.folder import Workspace
from scholarcat.workspace.recipe import build_options, inputs_digest
from scholarcat.workspace.switching import current_release

_MOST_CHOICES = 10
_FOUND_AFTER_MERGING = ABOUT_THE_GRAPH | {"undated"}


def explain(workspace: Workspace, identifier: str) -> Explanation:
    """`identifier` is a DOI in any spelling, an IRI, or a record's id at its source."""
    release = current_release(workspace.path)
    options = build_options(workspace)
    store = Store.read_only(str(release.store_path)) if release else Store()
    with workspace.ledger() as ledger:
        is_built = bool(release and release.manifest.inputs == inputs_digest(ledger, options))
        if release:
            options = replace(options, base_iri=release.manifest.base_iri)
        holdings = Holdings(ledger, store, options)
        work = _find_work(holdings, release, identifier.strip())
        later = list(_later_findings(release.path / REPORT, work)) if release else []
        explanation = explain_work(work, later, holdings)
        explanation.is_up_to_date = is_built
        if not any(map(holdings.is_current, work.keys)):
            explanation = _withdrawn(explanation)
        elif explanation.status == "published" and not holdings.values(explanation.iri, "rdf:type"):
            explanation.status, explanation.reason = "not built", "no release holds it yet"
        shown = [(one.source, one.record) for one in explanation.records]
        is_discreet = not explanation.values
        changes = (one for key in shown for one in _history(holdings, key, is_discreet))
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
    keys = _find_records(holdings, release, identifier) if identifier.isprintable() else []
    keys = list(filter(holdings.is_current, keys)) or keys
    works = list(
        {work.keys[0]: work for work in filter(None, map(holdings.work_of, keys))}.values()
    )
    if (handle := parse_handle(identifier)) and handle.scheme == "doi":
        # Packages may carry a DOI that names another work.
        works = [one for one in works if doi_iri(handle.id) in one.resource.ids] or works
    if len(works) > 1:
        ids = ", ".join(work.keys[0][1] for work in works[:_MOST_CHOICES])
        raise InputError(f"{len(works)} works go by {identifier}; give one of their ids: {ids}")
    if not works and any(source != "orkg" for source, _ in keys):
        raise InputError(f"the record {keys[0][1]} cannot be mapped; `scholarcat report` says why")
    if not works:
        raise InputError(
            f"the ledger holds no paper or dataset under {identifier}; give its DOI, its IRI, or "
            "its id at the source. For a person, use `scholarcat query --saved works-by-person`"
        )
    return works[0]


def _find_records(holdings: Holdings, release: Release | None, text: str) -> list[Key]:
    handle = parse_handle(text)
    packages = PackageHistory(holdings.ledger)
    if could_be_a_name(text) and not is_uuid(text) and (ids := packages.bearers(text)):
        return [("ckan", id) for id in ([text] if text in ids else ids)]
    name = handle.id if handle else text
    found = holdings.with_id(name, "records") or holdings.with_id(name.lower(), "records")
    if handle and handle.scheme == "doi":
        found += holdings.keys("doi = ?", name, table="records")
        found += holdings.named_by(doi_iri(name))
    if found:
        return found
    nodes = nodes_named(holdings.store, text)
    retired = release.retired(nodes[0].value) if release and nodes else None
    if retired and retired.successor:
        nodes = [NamedNode(retired.successor)]
    found = [key for node in nodes for key in holdings.records_of(node)]
    if found or (handle and handle.scheme != "ckan") or (nodes and not handle):
        return found
    return [("ckan", id) for id in packages.bearers(name, handle.portal if handle else "")]


def _later_findings(report: Path, work: Work) -> Iterator[Finding]:
    """The report has a finding on each line, so only a few of them need to be decoded."""
    keys = set(work.keys)
    marks = [b'"record":%s' % msgspec.json.encode(id) for _, id in keys]
    marks.append(b'"source":%s' % msgspec.json.encode(CORRECTIONS))
    with report.open("rb") as lines:
        for line in lines:
            if b'"severity":' in line and any(mark in line for mark in marks):
                one = msgspec.json.decode(line.rstrip(b",\n"), type=Finding)
                is_own = (one.source, one.record) in keys and one.code in _FOUND_AFTER_MERGING
                if is_own or (one.source, one.code) == (CORRECTIONS, "corrected"):
                    yield one


def _history(holdings: Holdings, key: Key, is_discreet: bool) -> Iterator[Change]:
    rows = holdings.ledger.connection.execute(
        "SELECT modified, stored, portal, remarks, body, versions.key = current FROM versions"
        " JOIN records ON records.key = record WHERE source = ? AND id = ? ORDER BY versions.key",
        key,
    ).fetchall()
    rows.sort(key=lambda row: (chronological(row[0]), row[-1]))

    def versions() -> Iterator[Version]:
        for modified, stored, portal, remarks, body, _ in rows:
            record = Record(key[0], unpack_body(body), portal, remarks=unpack_remarks(remarks))
            mapped = holdings.map(record)
            yield Version(record, mapped.resource if mapped else None, key[1], modified, stored)

    return history(versions(), is_discreet=is_discreet)
