"""Harvesting from the OpenAlex API."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from typing import Any, ClassVar
from urllib.parse import quote

from scholarcat.model.resource import Record
from scholarcat.net.client import (
    BadRequestError,
    HttpClient,
    Manners,
    Reply,
    ServiceClosedError,
    ServiceError,
    TooLargeError,
    secret_from,
)
from scholarcat.net.pacing import Pacer, amount
from scholarcat.sources.harvester import (
    Answer,
    ChangesUnavailableError,
    Page,
    Starter,
    count_in,
    record_id,
)
from scholarcat.sources.openalex.ids import PLACEHOLDER_KEYS, may_lack_authors, own_doi, short_id
from scholarcat.sources.openalex.slices import KEY_VARIABLE, PER_PAGE, SET_A_KEY, SlicedListing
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
from scholarcat.values.identifiers import ROR, clean_ror

# Of a request line's 8,190 bytes, what is left beside the address and the fixed parameters.
_FILTER_ROOM = 7800
_COMMENT = """\
# Select works by ror, orcid, issn, filter or dois.
# OpenAlex's free key, in the environment variable OPENALEX_API_KEY, lifts its tightest limits.
"""


class _Client(HttpClient):
    def __init__(self, url: str, manners: Manners) -> None:
        key = secret_from(KEY_VARIABLE)
        self.has_key = bool(key)
        headers = {"Authorization": f"Bearer {key}"} if key else {}
        super().__init__("OpenAlex", url, manners, headers, key)

    def explain(self, reply: Reply) -> str:
        words = reply.field("error"), reply.field("message")
        return " - ".join(each for each in words if isinstance(each, str))

    def inspect(self, reply: Reply, pacer: Pacer) -> None:
        if reply.status < 400:
            return
        words = self.explain(reply).lower()
        if "plan upgrade required" in words:
            raise ChangesUnavailableError(f"{self.describe(reply)}; this filter needs a paid plan")
        if reply.status == 401 or (reply.status == 403 and b"key_not_activated" in reply.content):
            advice = f"check that {KEY_VARIABLE} is an active key" if self.has_key else SET_A_KEY
            raise ServiceClosedError(f"{self.describe(reply)}; {advice}")
        if reply.status == 429:
            pacer.set_rate(amount(reply.field("perSecondLimit")))
            raise self._limit_error(reply)

    def _limit_error(self, reply: Reply) -> ServiceError:
        if reply.field("reason") != "daily_budget":
            return self.transient(reply, amount(reply.field("retryAfter")))
        more = "" if self.has_key else f", or {SET_A_KEY} for ten times the budget"
        return ServiceClosedError(
            "today's OpenAlex budget is spent. What was fetched is kept; "
            f"run this again after 00:00 UTC to go on{more}"
        )


class OpenAlexSelection(WorksSelection, frozen=True, tag="openalex"):
    pass


class OpenAlex(WorksHarvester):
    name = "openalex"
    selection = OpenAlexSelection
    public_url = "https://api.openalex.org"
    key_variable = KEY_VARIABLE
    starter = Starter("--ror", "ror", clean_ror, "https://ror.org/04aj4c181", _COMMENT)
    filter_names: ClassVar[Mapping[str, str]] = {
        # The filter by ROR id itself leaves out an institution's institutes and hospitals.
        "ror": "authorships.institutions.lineage",
        "orcid": "authorships.author.orcid",
        "issn": "primary_location.source.issn",
    }
    client: _Client

    def __init__(self, url: str, manners: Manners) -> None:
        self.client = _Client(url, manners)
        self.client.pacer.set_rate(30 if self.client.has_key else 10)
        self._institutions: dict[str, str] = {}

    def look_up(self, dois: Sequence[str]) -> Iterator[Answer]:
        unanswered = dict.fromkeys(dois)
        # The first three are a filter's syntax; a `%` may come back decoded, and not be recognised.
        batchable = [doi for doi in dois if not set(doi) & set(',|"%')]
        for batch in fitting(batchable, _FILTER_ROOM, len("%7C")):
            if (works := self._batch("doi", batch)) is None:
                continue
            by_doi = defaultdict(list)
            for work in works:
                by_doi[own_doi(work)].append(work)
            for doi in batch:
                del unanswered[doi]
                yield Answer(doi, by_doi[doi])
        for doi in unanswered:
            yield missing_if_malformed(self._by_doi, doi)

    def fetch(self, ids: Sequence[str]) -> Iterator[Answer]:
        # One look-up is free, where a list costs a credit.
        batches = fitting(ids if len(ids) > 1 else [], _FILTER_ROOM, len("%7C"))
        found = (work for batch in batches for work in self._batch("ids.openalex", batch) or ())
        return listed_or_asked(ids, found, lambda id: answer_with(id, self._single(id)))

    def refetch(self, records: Sequence[Record]) -> Iterator[Answer]:
        dois = {record_id(record): own_doi(record) for record in records}
        for answer in self.fetch(list(dois)):
            # The id of a merged work may answer 404, like that of a deleted one.
            if not answer.records and (doi := dois[answer.asked]):
                yield answer_with(answer.asked, self._by_doi(doi).records)
            else:
                yield answer

    def author_successor(self, id: str) -> str | None:
        found = self._entity(f"/authors/{id}")
        successor = short_id(found["id"]) if found else None
        return None if successor == id or successor in PLACEHOLDER_KEYS else successor

    def _any_of(self, name: str, values: Sequence[str]) -> str:
        return f"{name}:{'|'.join(values)}"

    def _filter_value(self, key: str, value: str) -> str:
        return self._institution(value) if key == "ror" else super()._filter_value(key, value)

    def _institution(self, ror: str) -> str:
        if ror not in self._institutions:
            found = self._entity(f"/institutions/ror:{ror.removeprefix(ROR)}")
            if not (id := found and short_id(found["id"])):
                raise ServiceError(f"OpenAlex knows no institution with the id {ror}; check `ror`")
            self._institutions[ror] = id
        return self._institutions[ror]

    def _walk(self, filter: str, since: str | None, position: Mapping[str, Any]) -> Iterator[Page]:
        if since:
            if not self.client.has_key or "updated_date:" in filter:
                raise ChangesUnavailableError
            filter += f",from_updated_date:{day_before(since)}"
        if self.client.has_key:
            ask = partial(self._at_cursor, filter)
            pages = CursorListing("OpenAlex", ask, PER_PAGE, position).pages()
        else:
            pages = SlicedListing(partial(self._at_number, filter), position).pages()
        for page in pages:
            yield page._replace(records=[self._with_all_authors(work) for work in page.records])

    def _at_cursor(self, filter: str, cursor: str, rows: int) -> Sheet:
        # The default order is by citations, which change while we read.
        reply = self._list({"filter": filter, "sort": "publication_date", "cursor": cursor}, rows)
        if reply.status == 400 and cursor != "*":
            raise CursorRefusedError(self.client.describe(reply))
        return self._sheet(reply)

    def _at_number(self, filter: str, more: Sequence[str], number: int, rows: int) -> Sheet:
        # No `sort`: only with a cursor does OpenAlex put its ties in the same order each time.
        return self._sheet(self._list({"filter": ",".join([filter, *more]), "page": number}, rows))

    def _matching(self, filter: str, ids: Sequence[str]) -> set[str]:
        found: set[str] = set()
        for batch in fitting(ids, _FILTER_ROOM - len(quote(filter, safe="")), len("%7C")):
            clauses = f"{filter},{self._any_of('ids.openalex', batch)}"
            sheet = self._sheet(self._list({"filter": clauses, "select": "id"}))
            found.update(short_id(work.data.get("id")) or "" for work in sheet.whole("OpenAlex"))
        return found

    def _batch(self, name: str, values: Sequence[str]) -> list[Record] | None:
        """None if no list gives all of the works: single look-ups then still work."""
        try:
            works = in_halves(partial(self._in_one_page, name), values)
        except (TooLargeError, BadRequestError):
            return None
        return list(map(self._with_all_authors, works))

    def _in_one_page(self, name: str, values: Sequence[str]) -> Sequence[Record]:
        sheet = self._sheet(self._list({"filter": self._any_of(name, values)}))
        # A DOI can belong to several works, so a full batch can overflow its page.
        if len(sheet.records) < sheet.total and (len(values) > 1 or not sheet.records):
            raise TooLargeError
        return sheet.records

    def _list(self, parameters: Mapping[str, object], rows: int = PER_PAGE) -> Reply:
        # Without `corpus`, lists hide most datasets and repository records.
        everything = {**parameters, "per_page": rows, "corpus": "all"}
        return self.client.get("/works", everything)

    def _sheet(self, reply: Reply) -> Sheet:
        works, total = self.records_in(reply, "results"), count_in(reply, "meta", "count") or 0
        cursor, rows = reply.field("meta", "next_cursor"), count_in(reply, "meta", "per_page")
        return Sheet(works, total, cursor, rows)

    def _with_all_authors(self, work: Record) -> Record:
        if not (may_lack_authors(work) and (id := record_id(work))):
            return work
        return next((whole for whole in self._single(id) if record_id(whole) == id), work)

    def _by_doi(self, doi: str) -> Answer:
        return Answer(doi, self._single(f"doi:{quote(doi, safe='')}"))

    def _single(self, key: str) -> list[Record]:
        work = self._entity(f"/works/{key}")
        if work is None or short_id(work["id"]) in PLACEHOLDER_KEYS:
            return []
        return [Record(self.name, work)]

    def _entity(self, path: str) -> dict[str, Any] | None:
        reply = self.client.get(path, {})
        if reply.status == 404:
            return None
        if reply.status != 200 or not short_id(reply.field("id")):
            raise self.client.unexpected(reply)
        return dict(reply.json)
