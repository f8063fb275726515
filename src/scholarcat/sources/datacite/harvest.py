"""Harvesting from the DataCite REST API."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import partial
from itertools import product
from typing import Any, ClassVar
from urllib.parse import parse_qsl, quote, urlencode, urlsplit

from scholarcat.model.resource import Record
from scholarcat.net.client import HttpClient, Manners, Reply
from scholarcat.net.pacing import Pacer
from scholarcat.sources.datacite.record import API, is_copy, is_findable
from scholarcat.sources.harvester import (
    Answer,
    Page,
    Starter,
    batches,
    count_in,
    record_id,
)
from scholarcat.sources.works_harvester import (
    CursorListing,
    CursorRefusedError,
    RegistrySelection,
    Sheet,
    WorksHarvester,
    day_before,
    fitting,
    in_halves,
    listed_or_asked,
    missing_if_malformed,
)
from scholarcat.values.identifiers import clean_ror
from scholarcat.values.settings import Values, listed

_ROWS = 1000
_WINDOW_SECONDS = 300
# DataCite states no limit for a request line. These keep one within the usual 8 kB.
_ROOM_FOR_DOIS = 3000
_IDS_PER_QUERY = 4
_WITH_IDENTIFIERS = {"affiliation": "true", "publisher": "true"}
_OWN_IDS = [f"{who}.nameIdentifiers.nameIdentifier" for who in ("creators", "contributors")]
_AFFILIATIONS = [f"{who}.affiliation.affiliationIdentifier" for who in ("creators", "contributors")]
_COMMENT = "# Select data and software by ror, orcid, repository, prefix, query or dois.\n"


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


class DataCiteSelection(RegistrySelection, frozen=True, kw_only=True, tag="datacite"):
    cleaners: ClassVar = {
        "repository": _clean_repository,
        "prefix": _clean_prefix,
        "query": _clean_query,
    }
    repository: Values = None
    prefix: Values = None
    query: str | None = None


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
        groups = fitting([doi for doi in dois if "," not in doi], _ROOM_FOR_DOIS, len("%2C"))
        found = (record for group in groups for record in in_halves(self._batch, group))
        return listed_or_asked(dois, filter(is_findable, found), singly)

    def _batch(self, dois: Sequence[str]) -> Sequence[Record]:
        return self._list({"ids": ",".join(dois)}, len(dois)).records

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
        record = self.record_in(reply, "data")
        return Answer(doi, [record] if is_findable(record) else [])


def _all_of(*clauses: str | None) -> str:
    return " AND ".join(f"({clause})" for clause in clauses if clause)


def _narrowed(filter: str, clause: str) -> dict[str, str]:
    search = dict(parse_qsl(filter))
    query = _all_of(search.get("query"), clause)
    return {**search, "query": query} if query else search
