"""Choosing the papers to send, and leaving out those that ORKG would refuse."""

from collections.abc import Container, Iterable, Iterator

from scholarcat.base.errors import InputError
from scholarcat.config.tables import OrkgSettings
from scholarcat.orkg.export import Paper
from scholarcat.orkg.graph_reader import GraphReader
from scholarcat.orkg.holdings import Holdings
from scholarcat.orkg.research_fields import research_field
from scholarcat.values.identifiers import doi_iri

_LONGEST_LABEL = 8164
_NO_FIELD = (
    "it has no OpenAlex field to take its research field from; "
    "add its OpenAlex record, or give --default-field"
)


class Selector:
    def __init__(self, holdings: Holdings, settings: OrkgSettings) -> None:
        self.holdings = holdings
        self._graph = GraphReader(holdings.store)
        self._settings = settings
        self.warnings: list[str] = []
        self.left_out = 0

    def unlinked(self, linked: Container[str]) -> list[str]:
        """The IRIs of all papers but those whose DOI is in `linked`."""
        return [iri for iri in self._graph.paper_iris() if self._graph.doi(iri) not in linked]

    def with_doi(self, doi: str) -> str:
        iri = self._graph.resolve(doi_iri(doi))
        if not iri:
            raise InputError(f"there is no paper with the DOI {doi} here")
        if not self._graph.is_text(iri):
            raise InputError(f"{doi} is not a paper; a dataset goes to ORKG with its paper")
        return iri

    def among(self, iris: Iterable[str]) -> Iterator[str]:
        """The papers among the results of a query."""
        for found in dict.fromkeys(iris):
            if (iri := self._graph.resolve(found)) and self._graph.is_text(iri):
                yield iri
            else:
                self.leave_out(found, "it is not one of our papers")

    def having_doi(self, iris: Iterable[str]) -> Iterator[str]:
        for iri in iris:
            if self._graph.doi(iri):
                yield iri
            else:
                self.leave_out(iri, "without a DOI, nobody can tell whether ORKG has it")

    def papers(self, iris: Iterable[str]) -> Iterator[Paper]:
        for iri in sorted(set(iris)):
            field = research_field(self.holdings.openalex_field(iri), self._settings)
            if not field:
                self.leave_out(self._graph.doi(iri) or iri, _NO_FIELD)
            elif _has_long_label(paper := self._graph.paper(iri, field)):
                self.leave_out(paper.name, f"a title or name has over {_LONGEST_LABEL} characters")
            else:
                yield paper

    def leave_out(self, name: str, reason: str) -> None:
        self.left_out += 1
        self.warnings.append(f"{name} is left out: {reason}")


def _has_long_label(paper: Paper) -> bool:
    labels = [paper.title, paper.venue or ""]
    labels += [one.name for one in paper.authors] + [one.title for one in paper.datasets]
    # ORKG counts as Java does, in UTF-16.
    return any(len(label.encode("utf-16-le")) > 2 * _LONGEST_LABEL for label in labels)
