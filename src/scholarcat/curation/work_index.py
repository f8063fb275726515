"""Finding a work's values by what the graph calls them: a node's IRI, or a literal."""

import re
from collections import defaultdict
from collections.abc import Callable
from typing import NamedTuple

from scholarcat.curation.explain.provenance import Work
from scholarcat.curation.leaves import Leaf, plain
from scholarcat.merge.contributors import minted_people
from scholarcat.model.resource import Contact, Contribution, Event, File, Period, Place
from scholarcat.values.references import digest

_LITERAL = re.compile(r'"(.*)"(?:@[\w-]+|\^\^\S+)?', re.DOTALL)
_PART = re.compile(r"/([a-z]+)/[0-9a-f]{20}/([\w-]+?)(?:-corresponding)?$")
_NUMBERED_PARTS: dict[type, str] = {Contact: "contact", Period: "period", Place: "place"}


class Reached(NamedTuple):
    leaf: Leaf
    depth: int
    """How many of the steps to the value lead to the node that it was reached from."""


class WorkIndex:
    def __init__(self, work: Work, iri_of: Callable[[str], str]) -> None:
        """`iri_of` gives the IRI that a reference is published under."""
        self.work = work
        self._iri_of = iri_of
        self._people = minted_people(work.resource)
        self._by_node: dict[str, list[Reached]] = defaultdict(list)
        self._by_text: dict[str, list[Leaf]] = defaultdict(list)
        for leaf in work.leaves:
            self._by_text[plain(leaf.value).casefold()].append(leaf)
            for depth in range(1, len(leaf.steps)):
                if name := self._node_name(leaf, depth):
                    self._by_node[name].append(Reached(leaf, depth))

    def under(self, iri: str) -> list[Reached]:
        """The values of a node, and of the nodes beyond it."""
        if part := _PART.search(iri):
            kind = "distribution" if part[1] == "checksum" else part[1]
            return self._by_node.get(iri) or self._by_node.get(f"{kind}/{part[2]}", [])
        return self._by_node.get(iri) or self._by_node.get("event" if "/event/" in iri else "", [])

    def spelt(self, term: str) -> list[Leaf]:
        """The values that are a term: as a literal, an address, or the code that ends its IRI."""
        if literal := _LITERAL.fullmatch(term):
            spellings = [literal[1].replace('\\"', '"').replace("\\n", "\n").replace("\\\\", "\\")]
        else:
            codes = term.partition("/media-types/")[2], re.split("[/:#]", term)[-1]
            spellings = [term, *codes]
        return [leaf for one in spellings for leaf in self._by_text.get(one.casefold(), ())]

    def standing_for(self, term: str) -> list[Leaf]:
        return [leaf for leaf, _ in self.under(term)] or self.spelt(term)

    def _node_name(self, leaf: Leaf, depth: int) -> str | None:
        """A node's IRI or, for a part without identifiers, what tells it from the work's others."""
        part = leaf.steps[depth].owner
        if ids := getattr(part, "ids", None):
            return self._iri_of(plain(ids[0]))
        if leaf.steps[depth - 1].attribute == "agent":
            return self._iri_of(self._people[int(leaf.path[1])] or "")
        if isinstance(part, File):
            return f"distribution/{digest(part.key)}"
        if isinstance(part, Contribution):
            return f"authorship/{leaf.steps[0].word.replace(' ', '-')}"
        if type(part) in _NUMBERED_PARTS:
            return f"{_NUMBERED_PARTS[type(part)]}/{int(leaf.path[1]) + 1}"
        return "event" if isinstance(part, Event) else None
