"""What the search index holds of one work: its words, and its values of each facet."""

import re
from collections.abc import Collection, Iterable, Iterator
from typing import NamedTuple

from scholarcat.release.terms import Term
from scholarcat.release.views import Contributor, Node, Views, Work
from scholarcat.release.words import initialled, searchable, spelt_out, words_of
from scholarcat.values.text.formulas import SUBSCRIPTS, SUPERSCRIPTS
from scholarcat.values.text.tex import readable

RESTS_ON = "rests on"
"""In place of a facet: a further node that the entry must follow when that changes."""

_NAMES = ("foaf:name", "dct:title", "skos:altLabel")
_SCRIPT = re.compile(f"[{SUBSCRIPTS}{SUPERSCRIPTS}]")
_SUPERSCRIPT = re.compile(f"[{SUPERSCRIPTS}]+")
_MULTIPLIER = re.compile(rf"[)\]][{SUBSCRIPTS}]+")
_TO_DATA = ("cito:describes", "cito:documents", "frbr:supplement", "dct:requires")
_TO_TEXT = ("cito:isDescribedBy", "cito:isDocumentedBy", "frbr:supplementOf")


class Entry(NamedTuple):
    texts: tuple[str, str, str, str]
    """Its titles, names, keywords and abstract."""
    terms: dict[Term, bool]
    """Each with whether the work has it only through a narrower one."""
    links: list[str]
    """Of a text, what may be its data. Of data, what may be its text. Empty for data anywhere."""


class Entries:
    def __init__(self, views: Views, institution: Collection[str]) -> None:
        self.views = views
        own = views.nodes(institution)
        self._own = {one.iri for node in own for one in (node, *views.successors(node))}
        self._above = {one.iri for one in views.with_parents(own)}

    def has_same_institution(self, other: "Entries") -> bool:
        """Who counts as a partner or a unit depends on its parents and successors."""
        return (self._own, self._above) == (other._own, other._above)

    def of(self, work: Work) -> Entry:
        node, views = work.node, self.views
        agents = views.linked(node, "dct:creator", "dct:contributor")
        organisations = _organisations(work, agents)
        # A work can be part of another, which is found under its own name.
        venues = [o for o in views.linked(node, "frbr:partOf", "dct:isPartOf") if not o.is_work]
        others = views.linked(node, "bibo:presentedAt", "frapo:isFundedBy")
        # A repository or a preprint server holds a work, and has no part in it.
        taking_part = {*work.affiliations, *node.values("dct:creator")}
        partners = [o for o in organisations if o.iri in taking_part and self._is_partner(o)]
        nodes: dict[str, Iterable[Node]] = {
            "organisation": organisations,
            "funder": work.funders,
            "publisher": [work.publisher],
            "unit": work.units,
            "topic": work.topics,
            "partner": partners,
            "person": [one for one in agents if "foaf:Organization" not in one.classes],
            "venue": venues,
            "licence": _licences(work, views),
            "node": [one for one in others if not one.is_work],
        }
        terms = dict.fromkeys(self._plain_terms(work, partners), False)
        followed = node.values("dct:isPartOf", "frapo:isFundedBy", "frbr:realizationOf")
        for facet, stated in nodes.items():
            own = {one.iri: one for one in stated if one or (one.iri and facet == "licence")}
            for one in own.values() if facet == "partner" else views.with_parents(own.values()):
                if facet != "unit" or one.iri in own or self._is_unit(one):
                    terms[Term.of(facet, one.iri, one.label)] = one.iri not in own
                followed += one.values("org:changedBy")
        terms |= {Term(RESTS_ON, iri, iri, ""): False for iri in followed}
        named = (*agents, *organisations, work.publisher, *venues, *work.funders, *nodes["node"])
        texts = (
            _text(node.values("dct:title", "fabio:hasSubtitle", "dct:alternative")),
            _text(_names(work, named)),
            _text([*work.keywords, *(one.label for one in work.topics)]),
            _text(node.values("dct:description")),
        )
        if work.genre != "Text":
            return Entry(texts, terms, node.values(*_TO_TEXT))
        outside = [""] if node.value("cito:usesDataFrom") else []
        return Entry(texts, terms, [*node.values(*_TO_DATA), *outside])

    def _is_below_ours(self, body: Node) -> bool:
        return any(one.iri in self._own for one in self.views.with_parents([body]))

    def _is_partner(self, body: Node) -> bool:
        return not (self._own and (body.iri in self._above or self._is_below_ours(body)))

    def _is_unit(self, body: Node) -> bool:
        return body.iri not in self._above and self._is_below_ours(body)

    def _plain_terms(self, work: Work, partners: list[Node]) -> Iterator[Term]:
        yield Term.of("type", work.kind, work.type)
        yield Term.of("genre", work.genre)
        yield Term.of("access", work.access)
        if work.route:
            yield Term.of("route", work.route, work.route.capitalize())
        if year := work.date[:4]:
            yield Term.of("year", year)
        if work.is_ours:
            yield Term.of("ours", "yes")
        for record in self.views.source_records(work.node):
            source = self.views.first(record, "prov:wasAttributedTo")
            yield Term.of("source", source.iri.rpartition("/")[2], source.label)
        for country in (one for body in partners for one in self.views.linked(body, "dct:spatial")):
            yield Term.of("country", country.iri.rpartition("/")[2], country.label)
        people = [one for one in work.authors if one.is_person]
        if has := [bool(one.orcid) for one in [o for o in people if o.is_ours] or people]:
            yield Term.of("orcid", "all" if all(has) else "some" if any(has) else "no")


def _organisations(work: Work, agents: list[Node]) -> list[Node]:
    """Where the work was made. A dataset's publisher is such a place, and a journal's is not."""
    found = [*work.affiliations.values(), *(o for o in agents if "foaf:Organization" in o.classes)]
    found += [] if work.kind == "Preprint" else [work.institution]
    found += [] if work.genre == "Text" else [work.publisher]
    return list({one.iri: one for one in found if one}.values())


def _licences(work: Work, views: Views) -> list[Node]:
    """Some portals state a dataset's licence on each file only. A paper's files are copies."""
    iris = work.node.values("dct:license")
    if not iris and work.genre != "Text":
        iris = [iri for file in work.files for iri in file.node.values("dct:license")]
    return views.nodes(iris)


def _names(work: Work, named: Iterable[Node]) -> Iterator[str]:
    yield from (name for one in named for name in one.values(*_NAMES))
    # A person who asked not to be listed has no node, and is not found by name.
    people = [one for role in work.roles.values() for one in role if one.node.iri]
    yield from (one.name for one in people)
    yield from (word for one in people if one.is_person for word in _with_initials(one))
    yield from (work.container.title, work.series.title, work.date[:4], work.cited_date[:4])


def _with_initials(person: Contributor) -> Iterator[str]:
    first, _, last = person.name.rpartition(" ")
    given, family = (person.given, person.family) if person.family else (first, last)
    ends = words_of(family)
    for word in dict.fromkeys([*ends[:1], *ends[-1:], *spelt_out(family)]):
        yield from (initialled(word, name[0]) for name in words_of(given)[:3])


def _text(parts: Iterable[str]) -> str:
    text = " ".join(dict.fromkeys(filter(None, parts)))
    return searchable(" ".join([text, *_other_spellings(text), *spelt_out(text)]))


def _other_spellings(text: str) -> Iterator[str]:
    """Formulas as people type them: "CeCl6" for "[…]₂CeCl₆¹", and "15N" for "$^{15}$N"."""
    if (shown := readable(text)) != text:
        deposited = set(text.split())
        yield from (word for word in shown.split() if word not in deposited)
    if _SCRIPT.search(shown):
        for word in dict.fromkeys(filter(_SCRIPT.search, shown.split())):
            apart = _SUPERSCRIPT.sub(r" \g<0> ", word)
            spellings = (apart, _MULTIPLIER.sub(r"\g<0> ", apart))
            yield from dict.fromkeys(one for one in spellings if one != word)
