"""Harvesting from a CKAN portal's Action API."""

import re
from collections.abc import Iterator, Mapping, Sequence
from datetime import datetime, timedelta
from itertools import pairwise
from typing import Any, NamedTuple

from scholarcat.model.resource import Record
from scholarcat.net.client import (
    HttpClient,
    Manners,
    Reply,
    ServiceClosedError,
    ServiceError,
    TooLargeError,
    TransientError,
    secret_from,
)
from scholarcat.sources.ckan.identity import is_public
from scholarcat.sources.harvester import (
    Absence,
    Answer,
    ChangesUnavailableError,
    LoopGuard,
    Page,
    PortalHarvester,
    Selection,
    Starter,
    batches,
    count_in,
    fewer_rows,
    record_id,
)
from scholarcat.sources.portals import portal_root
from scholarcat.values.settings import Values, clean_setting, listed
from scholarcat.values.text.plain import verbatim

_PER_SECOND = 20
_WHOLE = {"rows": 200}
_IDS_ONLY = {"rows": 1000, "fl": "id"}
_BY_ID = {"sort": "id asc"}
_BROKEN_IN_A_ROW = 50
_OVERLAP = timedelta(hours=1)
# With UUIDs, this keeps an address under the 4 kB that some front ends allow.
_IDS_PER_SEARCH = 50
_NO_DATASET = "00000000-0000-0000-0000-000000000000"
_ABSENCES = {
    (403, "Authorization Error"): Absence.REFUSED,
    (404, "Not Found Error"): Absence.UNKNOWN,
}
_COMMENT = """\
# A whole portal, or with organization = "name" or query = "words" a part of it.
# Packages of other types than "dataset" need, for example, types = ["dataset", "vdataset"].
"""


class CkanSelection(Selection, frozen=True, kw_only=True, tag="ckan"):
    url: str
    organization: Values = None
    query: str | None = None
    types: Values = "dataset"
    token_env: str | None = None

    def __post_init__(self) -> None:
        clean_setting(self, "url", portal_root)
        clean_setting(self, "organization", lambda name: _clean_name(name).lower())
        clean_setting(self, "query", verbatim)
        clean_setting(self, "types", _clean_name)
        clean_setting(self, "token_env", _clean_variable)

    @property
    def name(self) -> str:
        return " ".join([self.kind, self.url, *self.criteria("organization", "query")])

    @property
    def credentials(self) -> tuple[str, ...]:
        return (self.token_env,) if self.token_env else ()


def _clean_name(text: str) -> str:
    if not re.fullmatch(r"[\w.-]+", text.strip()):
        raise ValueError(f"{text!r} is not a name as it appears in the portal's addresses")
    return text.strip()


def _clean_variable(text: str) -> str:
    if not re.fullmatch(r"[A-Z_][A-Z0-9_]*", text):
        raise ValueError("give the name of an environment variable, in capitals, not the token")
    return text


class _SearchRefusedError(ServiceError):
    """The portal rejects a search, or does not follow it."""


class _Found(NamedTuple):
    packages: list[Record]
    total: int
    start: int


class _Client(HttpClient):
    def __init__(self, url: str, manners: Manners, token_variable: str | None) -> None:
        token = secret_from(token_variable) if token_variable else ""
        if token_variable and not token:
            raise ServiceClosedError(f"set {token_variable}, which `token_env` names, to the token")
        super().__init__(
            "the portal", url, manners, {"Authorization": token} if token else {}, token
        )

    def explain(self, reply: Reply) -> str:
        error = reply.field("error")
        if isinstance(error, dict):
            return " - ".join(str(words) for _key, words in sorted(error.items()))
        return reply.json if isinstance(reply.json, str) else ""

    def unexpected(self, reply: Reply) -> ServiceError:
        is_foreign = not isinstance(reply.field("success"), bool)
        is_unknown_action = reply.status == 400 and "action" in self.explain(reply).lower()
        if is_foreign and (reply.status in (200, 404, 405, 410) or is_unknown_action):
            return ServiceError(self._no_api(reply))
        return super().unexpected(reply)

    def transient(self, reply: Reply, otherwise: float | None = None) -> ServiceError:
        # Many sites answer any path with their front page. So may a portal under maintenance.
        if reply.status == 200 and reply.is_web_page:
            return TransientError(self._no_api(reply))
        return super().transient(reply, otherwise)

    def _no_api(self, reply: Reply) -> str:
        return (
            f"there is no CKAN API at {self.url} ({self.describe(reply)}); "
            "check that this is the right address, and that the portal runs CKAN"
        )


class Ckan(PortalHarvester[CkanSelection]):
    name = "ckan"
    selection = CkanSelection
    starter = Starter("--ckan", "url", portal_root, "https://data.example.org", _COMMENT)

    def __init__(self, url: str, manners: Manners, token_variable: str | None = None) -> None:
        self.client = _Client(url, manners, token_variable)
        self.client.pacer.set_rate(_PER_SECOND)

    def pages(
        self, selection: CkanSelection, since: str | None, position: Mapping[str, Any]
    ) -> Iterator[Page]:
        clauses = _clauses(selection)
        if since:
            start = datetime.fromisoformat(since[:19]) - _OVERLAP
            clauses.append(f"+metadata_modified:[{start.isoformat()}Z TO *]")
        try:
            yield from self._walk(clauses, {**_query(selection), **_WHOLE}, position)
        except _SearchRefusedError as error:
            if since:
                raise ChangesUnavailableError(str(error)) from None
            raise

    def census(self, selection: CkanSelection) -> Iterator[Record]:
        for page in self._walk(_clauses(selection), {**_query(selection), **_IDS_ONLY}, {}):
            yield from page.records

    def departures(self, selection: CkanSelection, unlisted: Sequence[Record]) -> Iterator[Answer]:
        """Those that are listed outside the selection. What is not listed at all may be private."""
        ids = {str(record.data["id"]): record_id(record) for record in unlisted}
        public = self.listed_among(list(ids))
        for id in sorted(public - self.listed_among(sorted(public), selection)):
            yield Answer(ids[id])

    def show(self, id_or_name: str) -> Record | Absence:
        reply = self._action("package_show", {"id": id_or_name})
        if absence := _ABSENCES.get((reply.status, str(reply.field("error", "__type")))):
            return absence
        if reply.status != 200 or not reply.field("result", "id"):
            raise self.client.unexpected(reply)
        package = Record(self.name, reply.field("result"), self.client.url)
        return package if is_public(package) else Absence.HIDDEN

    def show_again(self, held: Record) -> Record | Absence:
        id = held.data.get("id")
        found = self.show(str(id or held.data["name"]))
        # `package_show` also takes names, and another dataset may have this id as its name.
        is_other = id and isinstance(found, Record) and str(found.data["id"]) != str(id)
        return Absence.UNKNOWN if is_other else found

    def listed_among(self, ids: Sequence[str], selection: CkanSelection | None = None) -> set[str]:
        """Those of the ids that the search finds, by default in the whole portal."""
        clauses, query = (_clauses(selection), _query(selection)) if selection else ([], {})
        found = set()
        for batch in batches(ids, _IDS_PER_SEARCH):
            among = [*clauses, f"+id:{_any_of(batch)}"]
            wanted = set(batch)
            for page in self._by_offset(among, {**query, **_IDS_ONLY}, 0):
                listed_ids = {str(stub.data.get("id")) for stub in page.records}
                found |= listed_ids & wanted
                if not listed_ids <= wanted:
                    # The portal ignores the filter, and would go on to list all that it has.
                    break
        return found

    def is_open(self) -> bool:
        try:
            stubs = self._search([], {**_IDS_ONLY, "rows": 5}).packages
            if not stubs:
                # CKAN looks a dataset up before it checks who asks. A gate refuses any id alike.
                return self.show(_NO_DATASET) is Absence.UNKNOWN
            ids = (str(stub.data["id"]) for stub in stubs if stub.data.get("id"))
            return any(isinstance(self.show(id), Record) for id in ids)
        except ServiceError:
            return False

    def _walk(
        self, clauses: list[str], query: Mapping[str, object], position: Mapping[str, Any]
    ) -> Iterator[Page]:
        """Page by id, which no edit disturbs; failing that by offset, sorted if allowed."""
        if "start" not in position:
            try:
                yield from self._by_id(clauses, query, position.get("after"))
                return
            except _SearchRefusedError:
                position = {"start": 0}
        try:
            yield from self._by_offset(clauses, {**query, **_BY_ID}, position["start"])
        except _SearchRefusedError:
            yield from self._by_offset(clauses, query, 0)

    def _by_id(
        self, clauses: list[str], query: Mapping[str, object], after: str | None
    ) -> Iterator[Page]:
        total = None
        while True:
            beyond = [f"+id:{{{_quoted(after)} TO *]"] if after else []
            packages, count, _start = self._next_page([*clauses, *beyond], {**query, **_BY_ID}, 0)
            if not packages:
                return
            ids = [str(package.data["id"]) for package in packages if package.data.get("id")]
            if not ids or any(left >= right for left, right in pairwise([after or "", *ids])):
                raise _SearchRefusedError
            after, total = ids[-1], total or count
            yield Page(packages, {"after": after}, total)

    def _by_offset(
        self, clauses: list[str], query: Mapping[str, object], start: int
    ) -> Iterator[Page]:
        guard, size = LoopGuard(self.client.label), 0
        while True:
            packages, count, start = self._next_page(clauses, query, start)
            if not packages:
                return
            # Behind broken entries the last pages overlap, but they shrink as they do.
            if len(packages) >= size:
                guard.check(packages)
            size = len(packages)
            # Not by the number asked for: portals cap the size of a page without saying so.
            start += size
            yield Page(packages, {"start": start}, count)
            if start >= count > 0:
                return

    def _next_page(self, clauses: list[str], query: Mapping[str, object], start: int) -> _Found:
        """Search from an offset, and past pages that are empty because their entries are broken."""
        for offset in range(start, start + _BROKEN_IN_A_ROW):
            found = self._search(clauses, query, offset)
            if found.packages or offset + 1 >= found.total:
                return found
        raise ServiceError("the portal counts datasets that it does not list; its index is broken")

    def _search(self, clauses: list[str], query: Mapping[str, object], start: int = 0) -> _Found:
        parameters = {**query, "start": start, "fq": " ".join(clauses)}
        try:
            reply = self._action("package_search", parameters)
        except TooLargeError as error:
            rows = fewer_rows(int(str(query["rows"])), error)
            return self._search(clauses, {**query, "rows": rows}, start)
        if reply.field("error", "__type") == "Search Error":
            reply = self._action("package_search", parameters)
        if reply.status in (400, 409) and not isinstance(reply.json, str):
            raise _SearchRefusedError(self.client.describe(reply))
        packages = self.records_in(reply, "result", "results", portal=self.client.url)
        return _Found(packages, count_in(reply, "result", "count") or 0, start)

    def _action(self, action: str, parameters: Mapping[str, object]) -> Reply:
        return self.client.get(f"/api/3/action/{action}", parameters)


def _clauses(selection: CkanSelection) -> list[str]:
    fields = {"dataset_type": selection.types, "organization": selection.organization}
    return [f"+{field}:{_any_of(listed(values))}" for field, values in fields.items() if values]


def _query(selection: CkanSelection) -> dict[str, str]:
    return {"q": selection.query} if selection.query else {}


def _any_of(names: Sequence[str]) -> str:
    terms = [name if name.isalnum() and name.islower() else _quoted(name) for name in names]
    return terms[0] if len(terms) == 1 else f"({' OR '.join(terms)})"


def _quoted(text: str) -> str:
    """Keep text from being read as Solr's syntax."""
    escaped = text.replace("\\", "\\\\").replace('"', '\\"')
    return f'"{escaped}"'
