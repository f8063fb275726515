"""Switching to a release so that harvesters miss nothing: each work that differs gets a new time.

A change must not be dated earlier than it could be seen, or a harvest that ran meanwhile would
skip it for good. So what differs is marked as pending before the switch, and dated after it.
"""

from collections.abc import Iterator
from datetime import datetime
from pathlib import Path

from pyoxigraph import NamedNode

from scholarcat.ledger.ledger import Ledger
from scholarcat.ledger.published import Published, Served
from scholarcat.ledger.schema import timestamp
from scholarcat.pipeline.options import DEFAULT_BASE_IRI
from scholarcat.release.lookup import subjects
from scholarcat.release.reader import Release
from scholarcat.release.timeline import Sets, sets_of, timeline_path, write_timeline
from scholarcat.workspace import switching

# What the record of a work shows of the people, venues and other nodes that it shares. Their other
# spellings and aliases grow with every new record, and change nothing about the earlier works.
_SHOWN = """foaf:name foaf:givenName foaf:familyName dct:title skos:prefLabel rdfs:label
    bibo:issn bibo:isbn frapo:hasGrantNumber frapo:isAwardedBy dcat:bbox locn:geometry""".split()
# How a work reaches such a node, other than directly.
_BY_WAY_OF = ("pro:isDocumentContextFor", "dcat:distribution", "frapo:isFundedBy")


def switch(workspace: Path, ledger: Ledger, name: str, current: Path | None) -> None:
    """`current` is an intact release, and of use if it is the one that is served now."""
    release = switching.open_release(workspace, name)
    sets = _mark(ledger, release, Release(current) if current else None, timestamp())
    switching.switch_to(workspace, name)
    _date(ledger, release, sets, timestamp())


def catch_up(ledger: Ledger, current: Release) -> None:
    """Make up for a switch that was interrupted, or made before the ledger kept times."""
    graph, pending, _ = Published(ledger).served()
    if pending or graph != current.manifest.digest or not timeline_path(current).exists():
        # Until now it was served with the time of its build.
        built = None if graph else datetime.fromisoformat(current.manifest.built)
        sets = _mark(ledger, current, None, timestamp(built))
        _date(ledger, current, sets, timestamp(built))


def _mark(ledger: Ledger, release: Release, earlier: Release | None, time: str) -> Sets:
    published, sets = Published(ledger), sets_of(release)
    graph, pending, was_preview = published.served()
    is_preview = release.manifest.base_iri == DEFAULT_BASE_IRI
    if earlier and earlier.manifest.digest != graph:
        earlier = None
    with ledger.transaction():
        if not is_preview:
            # No harvester had what was only previewed, so none is told that it has gone.
            published.forget_works("" if was_preview else DEFAULT_BASE_IRI)
        differing = published.take_digests(release.digests(), release.unit_iris())
        changed = differing & sets.of_works.keys()
        if len(changed) < len(sets.of_works):
            for iri in differing - changed:
                if not earlier or _shown(earlier, iri) != _shown(release, iri):
                    changed.update(_showing(release, iri))
        is_private = is_preview and (was_preview or not graph)
        served = Served(release.manifest.digest, pending or time, is_private)
        published.mark(served, sets.of_works, changed)
    _publish(published, release, sets)
    return sets


def _date(ledger: Ledger, release: Release, sets: Sets, time: str) -> None:
    published = Published(ledger)
    published.date_pending(time)
    _publish(published, release, sets)


def _publish(published: Published, release: Release, sets: Sets) -> None:
    draft = write_timeline(release, published.works(), sets, published.served().pending)
    switching.sync(draft)
    draft.replace(timeline_path(release))
    switching.sync(draft.parent)


def _shown(release: Release, iri: str) -> list[object]:
    node = release.views.agent(iri)
    # Of another work, a record shows only the IRI.
    node = release.views.agent("") if node.is_work else node
    return [node.is_person, node.orcid, *map(node.values, _SHOWN)]


def _showing(release: Release, iri: str) -> Iterator[str]:
    """The works that link to a node, among other things that do."""
    for quad in release.store.quads_for_pattern(None, None, NamedNode(iri)):
        assert isinstance(quad.subject, NamedNode)
        yield quad.subject.value
        for property in _BY_WAY_OF:
            yield from (work.value for work in subjects(release.store, property, quad.subject))
