"""Choosing the papers to send from a release, so that ORKG gets what we publish."""

import re
from collections.abc import Container, Iterable, Iterator

from pyoxigraph import NamedNode

from scholarcat.base.errors import InputError
from scholarcat.config.tables import OrkgSettings
from scholarcat.orkg.export import Author, Dataset, Paper, csv_obstacle
from scholarcat.orkg.vocabulary import is_local
from scholarcat.rdf.namespaces import term
from scholarcat.release.lookup import main_node, subjects
from scholarcat.release.reader import Release
from scholarcat.release.views import Node, Views, Work, date_parts
from scholarcat.values.identifiers import DOI, OPENALEX, ORCID, doi_iri
from scholarcat.values.text.plain import full_title

# Texts that hold papers, accompany them, or are of no known kind.
_NOT_PAPERS = frozenset(
    """BookSeries BookSet Comment ConferenceProceedings Expression ExpressionCollection Journal
    JournalIssue JournalVolume RetractionNotice Series SupplementaryInformationFile""".split()
)
_FROM_DATASET = ("cito:isDescribedBy", "frbr:supplementOf")
_TO_DATASET = ("cito:usesDataFrom", "cito:describes", "frbr:supplement")
# ORKG refuses a whole paper for an id of another length.
_OPENALEX_WORK = re.compile(rf"{re.escape(OPENALEX)}(W[1-9][0-9]{{3,9}})")
_LONGEST_LABEL = 8164
_NO_FIELD = (
    "it has no OpenAlex field to take its research field from; "
    "add a record that has one, or give --default-field"
)


class Selector:
    """Leaves out what ORKG would refuse."""

    def __init__(self, release: Release, settings: OrkgSettings) -> None:
        self._release = release
        self._views = release.views
        self._settings = settings
        self.warnings: list[str] = []
        """One for each paper that is left out."""

    def unlinked(self, linked: Container[str]) -> list[str]:
        """The IRIs of all papers but those whose DOI is in `linked`."""
        texts = filter(_is_text, map(self._views.node, self._release.member_iris()))
        papers = (one for one in texts if one.kind not in _NOT_PAPERS)
        return sorted(one.iri for one in papers if _doi(one) not in linked)

    def with_doi(self, doi: str) -> str:
        node = self._named(doi_iri(doi))
        if not node.is_work:
            raise InputError(f"there is no paper with the DOI {doi} here")
        if not _is_text(node):
            raise InputError(f"{doi} is not a paper; a dataset goes to ORKG with its paper")
        return node.iri

    def among(self, iris: Iterable[str]) -> Iterator[str]:
        """The papers among the results of a query."""
        for iri in dict.fromkeys(iris):
            if _is_text(node := self._named(iri)):
                yield node.iri
            else:
                self._leave_out(iri, "it is not one of our papers")

    def having_doi(self, iris: Iterable[str]) -> Iterator[str]:
        for iri in iris:
            if _doi(self._views.node(iri)):
                yield iri
            else:
                self._leave_out(iri, "without a DOI, nobody can tell whether ORKG has it")

    def papers(self, iris: Iterable[str]) -> Iterator[Paper]:
        for work in map(self._views.work, sorted(set(iris))):
            field = _research_field(work, self._views, self._settings)
            if not field:
                self._leave_out(work.doi or work.iri, _NO_FIELD)
            elif _has_long_label(paper := self._paper(work, field)):
                self._leave_out(paper.name, f"a title or name has over {_LONGEST_LABEL} characters")
            else:
                yield paper

    def fit_for_csv(self, papers: Iterable[Paper]) -> Iterator[Paper]:
        for paper in papers:
            if obstacle := csv_obstacle(paper):
                self._leave_out(paper.name, f"{obstacle}; use JSON")
            else:
                yield paper

    def _leave_out(self, name: str, reason: str) -> None:
        self.warnings.append(f"{name} is left out: {reason}")

    def _named(self, iri: str) -> Node:
        """By its main IRI or by an alias."""
        node = self._views.node(iri)
        return node or self._views.node(main_node(self._release.store, NamedNode(iri)).value)

    def _paper(self, work: Work, field: str) -> Paper:
        node = work.node
        # ORKG joins the two in the same way when it resolves a DOI.
        title = full_title(_title(node), node.value("fabio:hasSubtitle"))
        year, month, *_ = *date_parts(node.value("dct:issued")), None, None
        ids = map(_OPENALEX_WORK.fullmatch, [node.iri, *sorted(node.values("owl:sameAs"))])
        named = ((_one_line(one.name or one.node.iri), one.orcid) for one in work.authors)
        return Paper(
            iri=node.iri,
            title=_one_line(title),
            doi=_doi(node),
            openalex_id=next((match[1] for match in ids if match), None),
            field=field,
            authors=tuple(
                Author(name, id.removeprefix(ORCID) or None) for name, id in named if name
            ),
            year=year,
            month=month,
            venue=work.container.title or work.series.title or None,
            url=_url(node),
            datasets=tuple(self._datasets(node)),
        )

    def _datasets(self, paper: Node) -> Iterator[Dataset]:
        store, named = self._release.store, NamedNode(paper.iri)
        linking = (one.value for name in _FROM_DATASET for one in subjects(store, name, named))
        for one in self._views.nodes(sorted([*linking, *paper.values(*_TO_DATASET)])):
            if one.is_work and not _is_text(one):
                yield Dataset(one.iri, _title(one), _doi(one), _url(one))


def _is_text(node: Node) -> bool:
    return node.value("dct:type") == term("dctype:Text").value


def _doi(work: Node) -> str | None:
    return work.value("prism:doi") or None


def _url(work: Node) -> str | None:
    pages = [] if work.iri.startswith(DOI) else sorted(work.values("dcat:landingPage"))
    return next((address for address in (*pages, work.iri) if not is_local(address)), None)


def _title(work: Node) -> str:
    """ORKG has room for one, and is written in English."""
    ranked = ((tag != "en", bool(tag), text) for text, tag in work.texts("dct:title"))
    return _one_line(min(ranked, default=(False, False, ""))[2])


def _one_line(text: str) -> str:
    return " ".join(text.split())


def _has_long_label(paper: Paper) -> bool:
    labels = [paper.title, paper.venue or ""]
    labels += [one.name for one in paper.authors] + [one.title for one in paper.datasets]
    # ORKG counts as Java does, in UTF-16.
    return any(len(label.encode("utf-16-le")) > 2 * _LONGEST_LABEL for label in labels)


_FIELDS = f"{OPENALEX}fields/"

RESEARCH_FIELDS = {
    "11": "R12",
    "12": "R375",
    "13": "R13",
    "14": "R136190",
    "15": "R214",
    "16": "R122",
    "17": "R132",
    "18": "R272",
    "19": "R142",
    "20": "R302",
    "21": "R267",
    "22": "R194",
    "23": "R145",
    "24": "R40",
    "25": "R254",
    "26": "R156",
    "27": "R136133",
    "28": "R58",
    "29": "R65",
    "30": "R65",
    "31": "R173",
    "32": "R343",
    "33": "R281",
    "34": "R136174",
    "35": "R136160",
    "36": "R31",
}
"""By the number of the OpenAlex field. The ids are those of the data that ORKG is set up with."""


def _research_field(work: Work, views: Views, settings: OrkgSettings) -> str | None:
    """A work lists its main topic first."""
    topics = (one for topic in work.topics for one in views.with_parents([topic]))
    field = next((one.iri for one in topics if one.iri.startswith(_FIELDS)), "")
    fields = RESEARCH_FIELDS | settings.research_fields
    return fields.get(field.removeprefix(_FIELDS), settings.default_field)
