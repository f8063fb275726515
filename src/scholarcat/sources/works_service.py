"""What harvesting Crossref and OpenAlex have in common: filters, DOI lists and batched look-ups."""

from abc import abstractmethod
from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import product
from typing import Any, ClassVar
from urllib.parse import quote

from scholarcat.model import Record
from scholarcat.sources.harvesting import (
    Answer,
    ChangesUnavailableError,
    Page,
    Service,
    batches,
    record_id,
)
from scholarcat.sources.http_client import BadRequestError, ServiceError
from scholarcat.sources.listings import IncompleteListingError
from scholarcat.sources.selections import WorksSelection
from scholarcat.values.identifiers import ORCID
from scholarcat.values.settings import listed

MAX_BATCH = 100
# Three such groups and a batch of ids still fit in a request line.
_VALUES_PER_FILTER = 25


class WorksService(Service[WorksSelection]):
    filter_names: ClassVar[Mapping[str, str]]
    """The service's filter for each of `ror`, `orcid` and `issn`."""

    @abstractmethod
    def look_up(self, dois: Sequence[str]) -> Iterator[Answer]:
        """Give one answer for each DOI."""

    @abstractmethod
    def _any_of(self, name: str, values: Sequence[str]) -> str:
        """Spell a filter that matches any of the values."""

    def _filter_value(self, key: str, value: str) -> str:
        """Spell a value of `ror`, `orcid` or `issn` as the service's filter takes it."""
        return value.removeprefix(ORCID)

    @abstractmethod
    def _walk(self, filter: str, since: str | None, position: Mapping[str, Any]) -> Iterator[Page]:
        """Page through one filter, and raise `IncompleteListingError` if it falls short."""

    @abstractmethod
    def _matching(self, filter: str, ids: Sequence[str]) -> set[str]:
        """Those of the ids that the filter still selects."""

    def pages(
        self, selection: WorksSelection, since: str | None, position: Mapping[str, Any]
    ) -> Iterator[Page]:
        if selection.dois:
            if since:
                raise ChangesUnavailableError
            yield from self._listed_pages(listed(selection.dois), position.get("done", 0))
            return
        filters = self._filters(selection)
        failure: str | None = position.get("failure")
        for number in range(position.get("filter", 0), len(filters)):
            place = {"filter": number, "failure": failure}
            try:
                for page in self._walk(filters[number], since, position):
                    yield page._replace(position={**page.position, **place})
            except IncompleteListingError as error:
                failure = str(error)
            position = {}
        if failure:
            # Nobody knows where the missing works are, so the next harvest starts again.
            yield Page([], {})
            raise ServiceError(failure)

    def departures(self, selection: WorksSelection, unlisted: Sequence[Record]) -> Iterator[Answer]:
        # A list can shift while it is read, so absence from it proves nothing.
        absent = {record_id(record): record for record in unlisted}
        for filter in self._filters(selection):
            for id in self._matching(filter, list(absent)):
                absent.pop(id, None)
        return self.refetch(list(absent.values()))

    def _listed_pages(self, dois: Sequence[str], done: int) -> Iterator[Page]:
        for start in range(done, len(dois), MAX_BATCH):
            chunk = dois[start : start + MAX_BATCH]
            for answers in batches(self.look_up(chunk), MAX_BATCH):
                records = [record for answer in answers for record in answer.records]
                reached = start + len(chunk) if len(answers) == len(chunk) else start
                yield Page(records, {"done": reached}, len(dois), answers)

    def _filters(self, selection: WorksSelection) -> list[str]:
        """Filters that together make the selection: several, if it has too many values for one."""
        if selection.dois:
            return []
        clauses = [[selection.filter]] if selection.filter else []
        for key, name in self.filter_names.items():
            if values := [self._filter_value(key, one) for one in listed(getattr(selection, key))]:
                clauses.append(
                    [self._any_of(name, few) for few in batches(values, _VALUES_PER_FILTER)]
                )
        return [",".join(combination) for combination in product(*clauses)]


def missing_if_malformed(ask: Callable[[str], Answer], doi: str) -> Answer:
    """Anything gets typed into a DOI field, and one such DOI must not hold up the others.

    This is for finding records only: a refusal does not confirm that a record is gone.
    """
    try:
        return ask(doi)
    except BadRequestError:
        return Answer(doi)


def fitting(values: Sequence[str], room: int, overhead: int) -> Iterator[list[str]]:
    """Group values so that each group, encoded, fits in `room` bytes of a request line."""
    batch: list[str] = []
    used = 0
    for value in values:
        size = len(quote(value, safe="")) + overhead
        if batch and (used + size > room or len(batch) == MAX_BATCH):
            yield batch
            batch, used = [], 0
        batch.append(value)
        used += size
    if batch:
        yield batch
