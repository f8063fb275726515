"""Reading papers from our graph, so that ORKG gets what we publish: merged and corrected."""

import re
from collections.abc import Iterator

from pyoxigraph import Literal, NamedNode, Store

from scholarcat.orkg.export import Author, Dataset, Paper
from scholarcat.orkg.vocabulary import is_local
from scholarcat.rdf.namespaces import PREFIXES
from scholarcat.release.lookup import objects, subjects, term
from scholarcat.values.identifiers import DOI, OPENALEX, ORCID
from scholarcat.values.text.plain import full_title

# Texts that hold papers, accompany them, or are of no known kind.
_NOT_PAPERS = frozenset(
    """BookSeries BookSet Comment ConferenceProceedings ExpressionCollection Journal JournalIssue
    JournalVolume RetractionNotice Series SupplementaryInformationFile""".split()
)
_FROM_DATASET = ("cito:isDescribedBy", "frbr:supplementOf")
_TO_DATASET = ("cito:usesDataFrom", "cito:describes", "frbr:supplement")
# ORKG refuses a whole paper for an id of another length.
_OPENALEX_WORK = re.compile(rf"{re.escape(OPENALEX)}(W[1-9][0-9]{{3,9}})")


class GraphReader:
    def __init__(self, store: Store) -> None:
        self._store = store

    def paper_iris(self) -> list[str]:
        """The texts that ORKG would call papers."""
        texts = self._subjects("dct:type", term("dctype:Text").value)
        return [iri for iri in texts if self._kinds(iri) and not self._kinds(iri) & _NOT_PAPERS]

    def resolve(self, iri: str) -> str | None:
        """The resource that an IRI names, by its main IRI or by an alias."""
        candidates = [iri, *self._subjects("owl:sameAs", iri)]
        return next((one for one in candidates if self._values(one, "dct:type")), None)

    def is_text(self, iri: str) -> bool:
        return term("dctype:Text").value in self._values(iri, "dct:type")

    def doi(self, iri: str) -> str | None:
        return self._value(iri, "prism:doi")

    def paper(self, iri: str, field: str) -> Paper:
        # ORKG joins the two in the same way when it resolves a DOI.
        title = full_title(self._title(iri), self._value(iri, "fabio:hasSubtitle"))
        issued = re.match(r"([0-9]{4})(?:-([0-9]{2}))?", self._value(iri, "dct:issued") or "")
        ids = map(_OPENALEX_WORK.fullmatch, self._names(iri))
        return Paper(
            iri=iri,
            title=" ".join(title.split()),
            doi=self.doi(iri),
            openalex_id=next((match[1] for match in ids if match), None),
            field=field,
            authors=tuple(self._authors(iri)),
            year=int(issued[1]) if issued else None,
            month=int(issued[2]) if issued and issued[2] else None,
            venue=self._venue(iri),
            url=self._url(iri),
            datasets=tuple(self._datasets(iri)),
        )

    def _authors(self, iri: str) -> Iterator[Author]:
        author = term("pro:author").value
        roles = self._values(iri, "pro:isDocumentContextFor")
        roles = [role for role in roles if author in self._values(role, "pro:withRole")]
        for role in sorted(roles, key=lambda role: int(self._value(role, "schema:position") or 0)):
            # A person who is not listed has no node, and only the printed name.
            agent = self._value(role, "pro:isHeldBy")
            name, orcid = self._value(role, "schema:name"), None
            if agent:
                name = name or self._value(agent, "foaf:name") or agent
                orcids = (one for one in self._names(agent) if one.startswith(ORCID))
                orcid = next(orcids, "").removeprefix(ORCID) or None
            if name:
                yield Author(" ".join(name.split()), orcid)

    def _venue(self, iri: str) -> str | None:
        """A chapter was published in its book rather than in the book's series."""
        printed = (self._value(one, "schema:name") for one in self._values(iri, "schema:isPartOf"))
        books = [one for one in self._values(iri, "dct:isPartOf") if not one.startswith(DOI)]
        titles = map(self._title, [*books, *self._values(iri, "frbr:partOf")])
        return next(filter(None, [*printed, *titles]), None)

    def _datasets(self, iri: str) -> Iterator[Dataset]:
        linked = {one for name in _FROM_DATASET for one in self._subjects(name, iri)}
        linked |= {one for name in _TO_DATASET for one in self._values(iri, name)}
        for one in sorted(linked):
            if self._values(one, "dct:type") and not self.is_text(one):
                yield Dataset(one, self._title(one), self.doi(one), self._url(one))

    def _url(self, iri: str) -> str | None:
        pages = self._values(iri, "dcat:landingPage")
        addresses = [iri] if iri.startswith(DOI) else [*pages, iri]
        return next((address for address in addresses if not is_local(address)), None)

    def _title(self, iri: str) -> str:
        """ORKG has room for one, and is written in English."""
        quads = self._store.quads_for_pattern(NamedNode(iri), term("dct:title"), None)
        titles = [quad.object for quad in quads if isinstance(quad.object, Literal)]
        ranked = ((one.language != "en", bool(one.language), one.value) for one in titles)
        return " ".join(min(ranked, default=(False, False, ""))[2].split())

    def _kinds(self, iri: str) -> set[str]:
        fabio = PREFIXES["fabio"]
        types = (one for one in self._values(iri, "rdf:type") if one.startswith(fabio))
        return {one.removeprefix(fabio) for one in types} - {"Expression"}

    def _names(self, iri: str) -> list[str]:
        return [iri, *self._values(iri, "owl:sameAs")]

    def _values(self, iri: str, predicate: str) -> list[str]:
        return objects(self._store, NamedNode(iri), predicate)

    def _value(self, iri: str, predicate: str) -> str | None:
        return next(iter(self._values(iri, predicate)), None)

    def _subjects(self, predicate: str, iri: str) -> list[str]:
        return sorted(node.value for node in subjects(self._store, predicate, NamedNode(iri)))
