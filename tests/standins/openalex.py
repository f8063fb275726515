"""The OpenAlex API, with the keys, budgets and plans of late 2026."""

import base64
import json
import random
from urllib.parse import unquote

from tests.standins.records import INSTITUTION, ROR
from tests.standins.server import Response, StandIn, web_page

KEY = "oa-key-5f1d8c2e77"
PAID_KEY = "oa-paid-9b3a60d4c1"
_PARAMETERS = {"filter", "sort", "per_page", "page", "cursor", "select", "corpus"}


def _short(iri):
    return (iri or "").rpartition("/")[2]


def _doi(work):
    return (work.get("doi") or "").lower().removeprefix("https://doi.org/")


def _source(work):
    return (work.get("primary_location") or {}).get("source") or {}


def _institutions(work):
    return [place for each in work["authorships"] for place in each["institutions"]]


_DATES = {
    "from_updated_date": lambda work, day: work["updated_date"] >= day,
    "from_publication_date": lambda work, day: (work.get("publication_date") or "") >= day,
    "to_publication_date": lambda work, day: (work.get("publication_date") or "~") <= day,
}
_FIELDS = {
    "publication_date": lambda work: [work.get("publication_date") or "null"],
    "doi_starts_with": lambda work: [_doi(work)[:end] for end in range(3, len(_doi(work)) + 1)],
    "primary_location.source.id": lambda work: [_short(_source(work).get("id"))],
    "authorships.author.id": lambda work: [
        _short(each["author"].get("id")) for each in work["authorships"]
    ],
    "doi": lambda work: [_doi(work)],
    "ids.openalex": lambda work: [_short(work["id"])],
    "type": lambda work: [work.get("type")],
    "primary_location.source.issn": lambda work: _source(work).get("issn") or [],
    "authorships.author.orcid": lambda work: [
        _short(each["author"].get("orcid")) for each in work["authorships"]
    ],
    "authorships.institutions.ror": lambda work: [each.get("ror") for each in _institutions(work)],
    "authorships.institutions.lineage": lambda work: [
        _short(id) for each in _institutions(work) for id in each.get("lineage") or [each.get("id")]
    ],
}


def error(status, words, **more):
    return Response(status, {"error": words, "message": "See the documentation.", **more})


class OpenAlexStandIn(StandIn):
    def __init__(self, clock=None):
        super().__init__(clock)
        self.works = {}
        self.merged = {}
        """Old ids of works and authors, with their new ones."""
        self.merged_status = 200
        self.page_size = 100
        self.reach = 10_000
        """How many works the numbered pages of one list hold."""
        self.institutions = {ROR: INSTITUTION}
        """Beside those of the works."""
        self.credits = 10_000
        self.sent = []

    def hold(self, *works):
        self.works.update((_short(work["id"]), work) for work in works)

    def timed_out(self, request):
        """For `intercept`: the answer of a search that gave up after one work."""
        response = self.answer(request)
        response.body["meta"]["next_cursor"] = None
        del response.body["results"][1:]
        return response

    def answer(self, request):
        key = request.headers.get("authorization", "").removeprefix("Bearer ")
        self.limit_rate("any", 30 if key else 10)
        if key not in ("", KEY, PAID_KEY):
            return error(401, f"Invalid or missing API key {key}")
        if len(request.target) > 8190 - len("GET  HTTP/1.1"):
            self.breaches.append("a request line is too long")
            return error(400, "Request URL too long")
        if request.path == "/works":
            return self._refusal(request.query, key) or self._list(request.query)
        _, kind, name = request.path.split("/", 2)
        return self._single(kind, unquote(name))

    def _single(self, kind, name):
        if name in self.merged:
            name = self.merged[name]
            if self.merged_status != 200:
                return Response(self.merged_status, headers={"Location": f"/{kind}/{name}"})
        if kind == "institutions":
            places = (place for work in self.works.values() for place in _institutions(work))
            known = {place.get("ror"): place.get("id") for place in places} | self.institutions
            id = known.get(name.replace("ror:", "https://ror.org/"))
            return Response(200, {"id": id}) if id else web_page(404)
        if kind == "authors":
            return Response(200, {"id": f"https://openalex.org/{name}"})
        if name.startswith("doi:"):
            name = next((id for id, work in self.works.items() if _doi(work) == name[4:]), None)
        return Response(200, self.works[name]) if name in self.works else web_page(404)

    def _refusal(self, query, key):
        names = {clause.partition(":")[0] for clause in query["filter"].split(",")}
        if query.keys() - _PARAMETERS or names - {*_FIELDS, *_DATES}:
            return error(400, "Invalid query parameters error.")
        if any(clause.count("|") >= 100 for clause in query["filter"].split(",")):
            return error(400, "Too many values")
        if int(query["per_page"]) > 100 or {"page", "cursor"} <= query.keys():
            return error(400, "Pagination error.")
        if int(query.get("page", 1)) * self._size(query) > self.reach:
            return error(400, "Pagination error.")
        if not key and query.get("cursor", "*") != "*":
            return error(401, "API key required for cursor paging")
        if "from_updated_date" in names and key != PAID_KEY:
            return error(403, "Plan upgrade required")
        if not self.credits:
            return error(429, "Rate limit exceeded", reason="daily_budget", retryAfter=30_000.5)
        return None

    def _size(self, query):
        return min(int(query["per_page"]), self.page_size)

    def _ordered(self, query):
        """Each selected work's sort key and id."""
        works = {id: work for id, work in self.works.items() if _is_selected(work, query)}
        if "sort" not in query:
            return sorted([-work.get("cited_by_count", 0), id] for id, work in works.items())
        found = [[work.get("publication_date") or "", id] for id, work in works.items()]
        if "cursor" in query:
            return sorted(found)
        # A sort gets a tie-breaker only with a cursor, and each replica has its own order.
        random.Random(len(self.requests)).shuffle(found)
        return sorted(found, key=lambda place: place[0])

    def _list(self, query):
        self.credits -= 1
        size, found = self._size(query), self._ordered(query)
        cursor = query.get("cursor", "*")
        if cursor == "*":
            page = found[(int(query.get("page", 1)) - 1) * size :][:size]
        else:
            try:
                after = json.loads(base64.b64decode(cursor))
            except ValueError:
                return error(400, "Pagination error.")
            page = [place for place in found if place > after][:size]
        meta = {"count": len(found), "per_page": size, "next_cursor": None}
        if "cursor" in query and len(page) == size:
            meta["next_cursor"] = base64.b64encode(json.dumps(page[-1]).encode()).decode()
        self.sent += [id for _key, id in page]
        results = [_as_listed(self.works[id], query.get("select")) for _key, id in page]
        return Response(200, {"meta": meta, "results": results})


def _is_selected(work, query):
    if work.get("is_xpac") and query.get("corpus") != "all":
        return False
    return all(_meets(work, *clause.split(":", 1)) for clause in query["filter"].split(","))


def _meets(work, name, values):
    if name in _DATES:
        return _DATES[name](work, values)
    # A lone prefix of a DOI is taken as it stands, with its `!`.
    is_negated = values.startswith("!") and (name != "doi_starts_with" or "|" in values)
    wanted = (values[1:] if is_negated else values).split("|")
    return set(_FIELDS[name](work)).isdisjoint(wanted) == is_negated


def _as_listed(work, select):
    if select:
        return {field: work.get(field) for field in select.split(",")}
    if len(work["authorships"]) > 100:
        return {**work, "authorships": work["authorships"][:100], "is_authors_truncated": True}
    return work
