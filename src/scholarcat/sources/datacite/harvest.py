"""Harvesting from the DataCite REST API."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import partial
from itertools import product
from typing import Any
from urllib.parse import parse_qsl, quote, urlencode, urlsplit

from scholarcat.model.resource import Record
from scholarcat.net.client import HttpClient, Manners, Reply, TooLargeError
from scholarcat.net.pacing import Pacer
from scholarcat.sources.datacite.record import API, is_copy, is_findable
from scholarcat.sources.harvester import (
    Answer,
    Page,
    Selection,
    Starter,
    batches,
    count_in,
    record_id,
)
from scholarcat.sources.works_harvester import (
    CursorListing,
    CursorRefusedError,
    Sheet,
    WorksHarvester,
    day_before,
    fitting,
    missing_if_malformed,
)
from scholarcat.values.identifiers import clean_doi, clean_orcid, clean_ror
from scholarcat.values.settings import Values, clean_setting, listed

_ROWS = 1000
_WINDOW_SECONDS = 300
# DataCite states no limit for a request line. These keep one within the usual 8 kB.
_ROOM_FOR_DOIS = 3000
_IDS_PER_QUERY = 4
_WITH_IDENTIFIERS = {"affiliation": "true", "publisher": "true"}
_OWN_IDS = [f"{who}.nameIdentifiers.nameIdentifier" for who in ("creators", "contributors")]
_AFFILIATIONS = [f"{who}.affiliation.affiliationIdentifier" for who in ("creators", "contributors")]
_CRITERIA = ("ror", "orcid", "repository", "prefix", "query")
_COMMENT = "# Select data and software by ror, orcid, repository, prefix, query or dois.\n"


class DataCiteSelection(Selection, frozen=True, kw_only=True, tag="datacite"):
    """Records that meet all of the criteria, and any one value of each."""

    dois: Values = None
    ror: Values = None
    orcid: Values = None
    repository: Values = None
    prefix: Values = None
    query: str | None = None

    def __post_init__(self) -> None:
        super().__post_init__()
        clean_setting(self, "dois", clean_doi)
        clean_setting(self, "ror", clean_ror)
        clean_setting(self, "orcid", clean_orcid)
        clean_setting(self, "repository", _clean_repository)
        clean_setting(self, "prefix", _clean_prefix)
        clean_setting(self, "query", _clean_query)
        filtered = self.criteria(*_CRITERIA)
        if self.dois and filtered:
            raise ValueError("`dois` needs a [[sources]] table of its own")
        if not self.dois and not filtered:
            raise ValueError(
                "select records with `dois`, `ror`, `orcid`, `repository`, `prefix` or `query`"
            )

    @property
    def name(self) -> str:
        return " ".join([self.kind, *(self.criteria(*_CRITERIA) or ["dois"])])


def _clean_repository(text: str) -> str:
    if not re.fullmatch(r"[a-z0-9-]+\.[a-z0-9.-]+", id := text.strip().lower()):
        raise ValueError(f"{text!r} is not a repository's id at DataCite, such as cern.zenodo")
    return id


def _clean_prefix(text: str) -> str:
    if not re.fullmatch(r"10\.[0-9]{4,9}", prefix := text.strip().rstrip("/")):
        raise ValueError(f"{text!r} is not the prefix of a DOI, such as 10.5281")
    return prefix


def _clean_query(text: str) -> str:
    if re.match(r"\s*(https?://|\??query=)", text):
        raise ValueError("give only the query itself, such as publicationYear:2024")
    return text.strip()


class _Client(HttpClient):
    def explain(self, reply: Reply) -> str:
        errors = reply.field("errors")
        problems = errors if isinstance(errors, list) else []
        return "; ".join(str(each.get("title", "")) for each in problems if isinstance(each, dict))

    def inspect(self, reply: Reply, pacer: Pacer) -> None:
        if reply.status == 429:
            # The firewall need not say how long to wait, and counts over its whole window.
            raise self.transient(reply, _WINDOW_SECONDS)


class DataCite(WorksHarvester):
    """A filter is the parameters of one search, encoded as in an address."""

    name = "datacite"
    selection = DataCiteSelection
    public_url = API
    starter = Starter("--ror", "ror", clean_ror, "https://ror.org/04aj4c181", _COMMENT)

    def __init__(self, url: str, manners: Manners) -> None:
        self.client = _Client("DataCite", url, manners)
        self.client.pacer.set_rate(1000 if manners.contact else 500, _WINDOW_SECONDS)

    def look_up(self, dois: Sequence[str]) -> Iterator[Answer]:
        """A DOI of another agency is left to that agency, even if DataCite has a copy."""
        for answer in self._ask(dois, partial(missing_if_malformed, self._single)):
            yield Answer(answer.asked, [one for one in answer.records if not is_copy(one)])

    def fetch(self, ids: Sequence[str]) -> Iterator[Answer]:
        return self._ask(ids, self._single)

    def _filters(self, selection: Any) -> list[str]:
        if selection.dois:
            return []
        queries = product(
            self._having(listed(selection.ror), _AFFILIATIONS + _OWN_IDS),
            self._having(listed(selection.orcid), _OWN_IDS),
            [selection.query],
        )
        searches = product(
            (_all_of(*clauses) for clauses in queries),
            listed(selection.repository) or [""],
            listed(selection.prefix) or [""],
        )
        keys = "query", "client-id", "prefix"
        return [urlencode(list(zip(keys, search, strict=True))) for search in searches]

    def _having(self, ids: Sequence[str], fields: Sequence[str]) -> list[str]:
        """Clauses that together find the ids, which repositories write in several ways."""
        clauses = []
        for few in batches(ids, _IDS_PER_QUERY):
            spellings = [
                spelling
                for id in few
                for spelling in (id, id.replace("https:", "http:"), id.rpartition("/")[2])
            ]
            clauses.append(" OR ".join(self._any_of(field, spellings) for field in fields))
        return clauses or [""]

    def _any_of(self, name: str, values: Sequence[str]) -> str:
        escaped = (re.sub(r'["\\]', r"\\\g<0>", value) for value in values)
        return "{}:({})".format(name, " OR ".join(f'"{value}"' for value in escaped))

    def _walk(self, filter: str, since: str | None, position: Mapping[str, Any]) -> Iterator[Page]:
        day = since and day_before(since)
        search = _narrowed(filter, f"updated:[{day} TO *]" if day else "")
        first: str | None = position.get("first")

        def at_cursor(cursor: str, rows: int) -> Sheet:
            nonlocal first
            is_start = cursor == "*"
            sheet = self._list({**search, "page[cursor]": 1 if is_start else cursor}, rows)
            head = record_id(sheet.records[0]) if sheet.records else None
            if is_start:
                first = head
            elif head and head == first:
                # That is all that shows of a cursor which the service cannot read.
                raise CursorRefusedError("DataCite keeps going back to its first page; try later")
            return sheet

        for page in CursorListing("DataCite", at_cursor, _ROWS, position).pages():
            findable = [record for record in page.records if is_findable(record)]
            yield Page(findable, {**page.position, "first": first}, page.total)

    def _matching(self, filter: str, ids: Sequence[str]) -> set[str]:
        found: set[str] = set()
        for batch in fitting(ids, _ROOM_FOR_DOIS // 2, len("%22%20OR%20%22")):
            # DataCite keeps DOIs in capitals and shows them in small letters.
            among = self._any_of("doi", [*batch, *map(str.upper, batch)])
            sheet = self._list(_narrowed(filter, among), len(batch))
            found.update(map(record_id, sheet.whole("DataCite")))
        return found

    def _ask(self, dois: Sequence[str], singly: Callable[[str], Answer]) -> Iterator[Answer]:
        missing = dict.fromkeys(dois)
        for batch in fitting([doi for doi in dois if "," not in doi], _ROOM_FOR_DOIS, len("%2C")):
            for record in self._batch(batch):
                if (doi := record_id(record)) in missing and is_findable(record):
                    del missing[doi]
                    yield Answer(doi, [record])
        # Lists come from a search index, which can lag, so only a 404 confirms a miss.
        yield from map(singly, missing)

    def _batch(self, dois: Sequence[str]) -> list[Record]:
        try:
            return list(self._list({"ids": ",".join(dois)}, len(dois)).records)
        except TooLargeError:
            if len(dois) == 1:
                raise
            return self._batch(dois[: len(dois) // 2]) + self._batch(dois[len(dois) // 2 :])

    def _list(self, search: Mapping[str, object], rows: int) -> Sheet:
        parameters = {**search, "page[size]": rows, "disable-facets": "true", **_WITH_IDENTIFIERS}
        reply = self.client.get("/dois", parameters)
        records = self.records_in(reply, "data")
        # The link to the next page drops some parameters, so only its cursor is taken.
        onward = dict(parse_qsl(urlsplit(str(reply.field("links", "next") or "")).query))
        return Sheet(records, count_in(reply, "meta", "total") or 0, onward.get("page[cursor]"))

    def _single(self, doi: str) -> Answer:
        reply = self.client.get(f"/dois/{quote(doi, safe='')}", _WITH_IDENTIFIERS)
        if reply.status == 404 and reply.field("errors"):
            return Answer(doi)
        data = reply.field("data")
        record = Record(self.name, data if isinstance(data, dict) else {})
        if reply.status != 200 or not record_id(record):
            raise self.client.unexpected(reply)
        return Answer(doi, [record] if is_findable(record) else [])


def _all_of(*clauses: str | None) -> str:
    return " AND ".join(f"({clause})" for clause in clauses if clause)


def _narrowed(filter: str, clause: str) -> dict[str, str]:
    search = dict(parse_qsl(filter))
    query = _all_of(search.get("query"), clause)
    return {**search, "query": query} if query else search
