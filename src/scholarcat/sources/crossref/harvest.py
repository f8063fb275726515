"""Harvesting from the Crossref REST API."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from datetime import UTC, datetime
from functools import partial
from typing import Any, ClassVar
from urllib.parse import quote

from scholarcat.model.resource import Record
from scholarcat.net.client import (
    HttpClient,
    Manners,
    Reply,
    ServiceClosedError,
    ServiceError,
    TooLargeError,
    request_target,
    secret_from,
)
from scholarcat.net.pacing import Pacer, amount
from scholarcat.sources.crossref.work import is_stub
from scholarcat.sources.harvester import Answer, ChangesUnavailableError, Page, count_in, record_id
from scholarcat.sources.works_harvester import (
    CursorListing,
    CursorRefusedError,
    Sheet,
    WorksHarvester,
    WorksSelection,
    answer_with,
    day_before,
    fitting,
    in_halves,
    listed_or_asked,
    missing_if_malformed,
)
from scholarcat.values.identifiers import ARXIV_PREFIX

TOKEN_VARIABLE = "CROSSREF_PLUS_TOKEN"

_ROWS = 500
_REQUEST_LINE = 4096
_ERROR_SHARE = 0.1
_ERRORS_TOLERATED = 20
_ARXIV = ARXIV_PREFIX.rstrip("/")


class _Client(HttpClient):
    def __init__(self, url: str, manners: Manners) -> None:
        token = secret_from(TOKEN_VARIABLE)
        headers = {"Crossref-Plus-API-Token": f"Bearer {token}"} if token else {}
        super().__init__("Crossref", url, manners, headers, token)

    def explain(self, reply: Reply) -> str:
        problems = reply.field("message")
        problems = problems if isinstance(problems, list) else [problems]
        words = (each.get("message") if isinstance(each, dict) else each for each in problems)
        return "; ".join(each for each in words if isinstance(each, str))

    def inspect(self, reply: Reply, pacer: Pacer) -> None:
        limit, interval = (reply.headers.get(f"x-rate-limit-{x}") for x in ("limit", "interval"))
        pacer.set_rate(amount(limit), amount(interval))
        if reply.status == 401:
            raise ServiceClosedError(
                f"Crossref refused the token; correct or unset {TOKEN_VARIABLE}"
            )
        if reply.status == 403:
            raise ServiceClosedError(
                "Crossref has blocked this client (403); ask Crossref's support before you go on"
            )

    def before_retry(self) -> None:
        if self.failures > _ERRORS_TOLERATED and self.failures >= self.requests * _ERROR_SHARE:
            raise ServiceClosedError(
                f"{self.failures} of {self.requests} requests to Crossref failed, and it asks "
                "clients to stop at a tenth; try again later"
            )


class CrossrefSelection(WorksSelection, frozen=True, tag="crossref"):
    pass


class Crossref(WorksHarvester):
    name = "crossref"
    selection = CrossrefSelection
    public_url = "https://api.crossref.org"
    key_variable = TOKEN_VARIABLE
    filter_names: ClassVar[Mapping[str, str]] = {"ror": "ror-id", "orcid": "orcid", "issn": "issn"}

    def __init__(self, url: str, manners: Manners) -> None:
        self.client = _Client(url, manners)
        self._mailto = {"mailto": manners.contact} if manners.contact else {}
        # The public pool's limits, until the headers tell ours.
        self._singles, self._lists = Pacer(5), Pacer(1)
        self._foreign_prefixes = {_ARXIV}
        self._own_prefixes: set[str] = set()

    def look_up(self, dois: Sequence[str]) -> Iterator[Answer]:
        return self._ask(dois, partial(missing_if_malformed, self._single))

    def fetch(self, ids: Sequence[str]) -> Iterator[Answer]:
        self._own_prefixes.update(map(_prefix, ids))
        self._foreign_prefixes -= self._own_prefixes
        return self._ask(ids, self._single)

    def _ask(self, dois: Sequence[str], singly: Callable[[str], Answer]) -> Iterator[Answer]:
        def if_ours(doi: str) -> Answer:
            return Answer(doi) if _prefix(doi) in self._foreign_prefixes else singly(doi)

        found = self._filtered_by_doi([doi for doi in dois if _prefix(doi) != _ARXIV])
        return map(_without_stub, listed_or_asked(dois, found, if_ours))

    def _any_of(self, name: str, values: Sequence[str]) -> str:
        return ",".join(f"{name}:{value}" for value in values)

    def _walk(self, filter: str, since: str | None, position: Mapping[str, Any]) -> Iterator[Page]:
        # A cursor is valid only with the parameters that it was issued for, today's date included.
        window = position.get("window") or _window(filter, since)
        listing = CursorListing("Crossref", partial(self._at_cursor, window), _ROWS, position)
        for page in listing.pages():
            yield Page(
                _without_stubs(page.records), {**page.position, "window": window}, page.total
            )

    def _at_cursor(self, filter: str, cursor: str, rows: int) -> Sheet:
        reply = self._list({"filter": filter, "rows": rows, "cursor": cursor})
        if _is_cursor_refused(reply):
            raise CursorRefusedError(self.client.describe(reply))
        return self._sheet(reply)

    def _sheet(self, reply: Reply) -> Sheet:
        records = self.records_in(reply, "message", "items")
        total = count_in(reply, "message", "total-results") or 0
        return Sheet(records, total, reply.field("message", "next-cursor"))

    def _matching(self, filter: str, ids: Sequence[str]) -> set[str]:
        found = _without_stubs(self._filtered_by_doi(ids, filter))
        # No filter can name the others, so they stay for as long as they exist.
        others = (_without_stub(self._single(doi)) for doi in ids if not _is_batchable(doi))
        existing = {each.asked for each in others if each.records and not each.merged_into}
        return existing | set(map(record_id, found))

    def _filtered_by_doi(self, dois: Sequence[str], filter: str = "") -> Iterator[Record]:
        fixed = request_target(f"{self.client.url}/works", {"filter": filter, **self._mailto})
        room = _REQUEST_LINE - len(f"GET {fixed}&rows=1000 HTTP/1.1")
        for batch in fitting([doi for doi in dois if _is_batchable(doi)], room, len("%2Cdoi%3A")):
            yield from in_halves(partial(self._batch, filter), batch)

    def _batch(self, filter: str, dois: Sequence[str]) -> Sequence[Record]:
        clauses = f"{filter},{self._any_of('doi', dois)}".lstrip(",")
        reply = self._list({"filter": clauses, "rows": len(dois)})
        if reply.status == 414:
            raise TooLargeError(self.client.describe(reply))
        if reply.status == 400 and not filter:
            # One DOI that the filter finds malformed must not fail the rest: they are asked singly.
            return []
        sheet = self._sheet(reply)
        return sheet.whole("Crossref") if filter else sheet.records

    def _list(self, parameters: Mapping[str, object]) -> Reply:
        return self.client.get("/works", {**parameters, **self._mailto}, self._lists)

    def _single(self, doi: str) -> Answer:
        path = f"/works/{quote(doi, safe='')}"
        reply = self.client.get(path, self._mailto, self._singles)
        if reply.status == 404 and not reply.is_web_page:
            self._learn_agency(path, _prefix(doi))
            return Answer(doi)
        return answer_with(doi, [self.record_in(reply, "message")])

    def _learn_agency(self, path: str, prefix: str) -> None:
        """A prefix belongs to one agency: this saves a request for each further DOI of another."""
        if prefix in self._own_prefixes:
            return
        try:
            reply = self.client.get(f"{path}/agency", self._mailto, self._singles)
        except ServiceClosedError:
            raise
        except ServiceError:
            return
        if agency := reply.field("message", "agency", "id"):
            (self._own_prefixes if agency == "crossref" else self._foreign_prefixes).add(prefix)


def _window(filter: str, since: str | None) -> str:
    """Limit a filter to changes, or keep a full walk from growing as it goes.

    Repeated names are ORed, so a date that the user has set must not be added again.
    """
    if since is None:
        bound = f"until-created-date:{datetime.now(UTC).date()}"
        return filter if "until-created-date:" in filter else f"{filter},{bound}"
    if "from-index-date:" in filter:
        raise ChangesUnavailableError
    return f"{filter},from-index-date:{day_before(since)}"


def _is_cursor_refused(reply: Reply) -> bool:
    return reply.status == 404 and reply.json is not None and b"cursor-invalid" in reply.content


def _is_batchable(doi: str) -> bool:
    return "," not in doi


def _prefix(doi: str) -> str:
    return doi.partition("/")[0]


def _without_stub(answer: Answer) -> Answer:
    return answer if _without_stubs(answer.records) else Answer(answer.asked)


def _without_stubs(records: Iterable[Record]) -> list[Record]:
    return [record for record in records if not is_stub(record.data)]
