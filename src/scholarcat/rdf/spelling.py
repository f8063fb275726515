"""Noticing a property that its vocabulary does not have, without asking the web."""

import difflib
from functools import cache

from pyoxigraph import RdfFormat, parse

from scholarcat.base.files import bundled
from scholarcat.rdf.namespaces import PREFIXES, abbreviate

# Younger than rdflib's list, or one letter away from a term that we use.
_FURTHER_TERMS = {
    "dcat": "first hasCurrentVersion hasVersion inCatalog inSeries isDistributionOf isVersionOf"
    " last next nextVersion prev previousVersion resource seriesMember version",
    "bibo": "eissn",
}
_TYPO = 0.87
"""How alike two names must be: a slip of one letter in eight."""


def doubt_about(property: str) -> str | None:
    prefix, _, name = abbreviate(property).partition(":")
    if prefix not in PREFIXES:
        return None
    listed = _listed_terms(prefix)
    known = listed | _own_terms()[prefix] | set(_FURTHER_TERMS.get(prefix, "").split())
    if name in known:
        return None
    # Schema.org keeps growing, and of the other vocabularies we know only the terms that we use.
    is_complete = bool(listed) and prefix != "schema"
    near = difflib.get_close_matches(name, known, 1, 0.6 if is_complete else _TYPO)
    if not is_complete and not (near and abs(len(near[0]) - len(name)) < 2):
        return None
    advice = f"; did you mean {prefix}:{near[0]}?" if near else "."
    return f"{prefix}:{name} is not a term that scholarcat knows in this vocabulary{advice}"


def _listed_terms(prefix: str) -> set[str]:
    # Importing rdflib takes longer than most commands do.
    from rdflib import DCAT, DCTERMS, FOAF, OWL, PROV, RDFS, SDO, SKOS

    lists = {"dcat": DCAT, "dct": DCTERMS, "foaf": FOAF, "owl": OWL, "prov": PROV}
    lists |= {"rdfs": RDFS, "schema": SDO, "skos": SKOS}
    terms = lists[prefix].__annotations__ if prefix in lists else ()
    return set(terms)


@cache
def _own_terms() -> dict[str, set[str]]:
    terms: dict[str, set[str]] = {prefix: set() for prefix in PREFIXES}
    for quad in parse(path=bundled("ontologies") / "profile.ttl", format=RdfFormat.TURTLE):
        prefix, _, name = abbreviate(str(quad.subject)[1:-1]).partition(":")
        terms.get(prefix, set()).add(name)
    return terms
