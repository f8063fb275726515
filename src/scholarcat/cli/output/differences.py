"""The text of `diff`."""

import sys
from collections import Counter

from pyoxigraph import Literal, NamedNode

from scholarcat.cli.output.terminal import counted, say, show
from scholarcat.rdf.namespaces import PREFIXES
from scholarcat.release.changes import Change, changes, triples_of
from scholarcat.release.contents import Contents, contents_of
from scholarcat.release.reader import Release

_TITLE = NamedNode(f"{PREFIXES['dct']}title")


def print_differences(before: Release, after: Release, *, as_triples: bool) -> None:
    counts: Counter[str] = Counter()
    with contents_of(before) as old, contents_of(after) as new:
        for change in changes(old, new):
            counts[change.how if change.kind == "resource" else change.kind] += 1
            if as_triples:
                _print_triples(change, old, new)
            elif change.kind == "resource":
                title = _title(old if change.how == "removed" else new, change.iri)
                show(f"{change.how:8} {change.iri}  {title}")
    sys.stdout.flush()
    summary = ", ".join(f"{counts[how]:,} {how}" for how in ("added", "changed", "removed"))
    say(f"Resources from release {before.name} to {after.name}: {summary}.")
    if counts["shared"] and not as_triples:
        nodes = counted(counts["shared"], "shared node")
        say(f"Also different: {nodes}, such as people and venues; --triples shows them.")


def _print_triples(change: Change, old: Contents, new: Contents) -> None:
    before, after = triples_of(old, change.iri), triples_of(new, change.iri)
    for sign, quads in (("-", before - after), ("+", after - before)):
        for line in sorted(f"{sign} {quad} ." for quad in quads):
            show(line)


def _title(contents: Contents, iri: str) -> str:
    titles = (
        quad.object.value
        for quad in triples_of(contents, iri)
        if (quad.subject, quad.predicate) == (NamedNode(iri), _TITLE)
        and isinstance(quad.object, Literal)
    )
    return min(titles, default="")
