"""Crossref's REST API, with the cursors and limits of autumn 2026."""

import base64
import json
import re
from collections import defaultdict
from urllib.parse import quote, unquote

from tests.standins.server import Response, StandIn

_PARAMETERS = {"filter", "rows", "cursor", "mailto"}
_LIMITS = {"public": {"single": 5, "list": 1}, "polite": {"single": 10, "list": 3}}
_CURSOR_MARK = "Qx+7/k=="


def _people(work, key):
    return json.dumps([person.get(key) for person in work.get("author", [])])


def _day(work, key):
    return work.get(key, {}).get("date-time", "")[:10]


_FILTERS = {
    "doi": lambda work, value: work["DOI"].lower() == value.lower(),
    "issn": lambda work, value: value in work.get("ISSN", []),
    "orcid": lambda work, value: value in _people(work, "ORCID"),
    "ror-id": lambda work, value: value in _people(work, "affiliation"),
    "type": lambda work, value: work.get("type") == value,
    "from-index-date": lambda work, value: _day(work, "indexed") >= value,
    "until-created-date": lambda work, value: _day(work, "created") <= value,
}


def failure(status, kind, type, message):
    problems = [{"type": type, "value": "", "message": message}]
    return Response(status, {"status": "failed", "message-type": kind, "message": problems})


class CrossrefStandIn(StandIn):
    def __init__(self, clock=None):
        super().__init__(clock)
        self.works = {}
        self.aliases = {}
        self.other_agencies = set()
        """Prefixes that DataCite has."""
        self.page_size = 1000
        self.longest_line = 4096
        self.sent = []

    def hold(self, *works):
        self.works.update((work["DOI"].lower(), work) for work in works)

    def timed_out(self, request):
        """For `intercept`: a list that breaks off after one work."""
        response = self.answer(request)
        response.body["message"].pop("next-cursor", None)
        del response.body["message"]["items"][1:]
        return response

    def answer(self, request):
        kind = "list" if request.path == "/works" else "single"
        in_agent = "mailto:" in request.headers["user-agent"]
        limit = _LIMITS["polite" if in_agent or "mailto" in request.query else "public"][kind]
        self.limit_rate(kind, limit)
        response = self._list(request) if kind == "list" else self._single(request)
        response.headers |= {"x-rate-limit-limit": limit, "x-rate-limit-interval": "1s"}
        return response

    def _single(self, request):
        encoded, _, rest = request.path.removeprefix("/works/").partition("/")
        if rest not in ("", "agency"):
            self.breaches.append(f"a DOI is not wholly encoded in {request.path}")
        doi = unquote(encoded).lower()
        if rest == "agency" and doi.partition("/")[0] in self.other_agencies:
            return Response(200, {"message": {"DOI": doi, "agency": {"id": "datacite"}}})
        if doi in self.aliases:
            return Response(
                301, headers={"Location": f"/works/{quote(self.aliases[doi], safe='')}"}
            )
        if doi not in self.works:
            return Response(404, b"Resource not found.")
        self.sent.append(doi)
        return Response(200, {"status": "ok", "message-type": "work", "message": self.works[doi]})

    def _list(self, request):
        if len(f"GET {request.target} HTTP/1.1") > self.longest_line:
            return Response(414, b"Request-URI Too Long")
        rows = int(request.query.get("rows", 20))
        if request.query.keys() - _PARAMETERS or rows > 1000:
            return failure(400, "validation-failure", "parameter-not-allowed", "Not allowed")
        wanted = defaultdict(list)
        for clause in request.query["filter"].split(","):
            name, _, value = clause.partition(":")
            if name not in _FILTERS:
                return failure(400, "validation-failure", "filter-not-available", f"No {name}")
            wanted[name].append(value)
        after = self._position(request)
        if after is None:
            return failure(404, "resource-failure", "cursor-invalid", "Cursor is invalid")
        return self._page(request, self._matching(wanted), after, min(rows, self.page_size))

    def _matching(self, wanted):
        return [
            doi
            for doi in sorted(self.works.keys() & wanted.get("doi", self.works))
            if all(
                any(_FILTERS[name](self.works[doi], value) for value in values)
                for name, values in wanted.items()
            )
        ]

    def _page(self, request, dois, after, rows):
        page = [doi for doi in dois if doi > after][:rows]
        self.sent += page
        items = [{**self.works[doi], "score": len(self.requests)} for doi in page]
        message = {"total-results": len(dois), "items": items}
        if "cursor" in request.query and page:
            state = json.dumps([page[-1], _other_parameters(request)]).encode()
            message["next-cursor"] = _CURSOR_MARK + base64.b64encode(state).decode()
        return Response(200, {"status": "ok", "message-type": "work-list", "message": message})

    def _position(self, request):
        cursor = request.query.get("cursor", "*")
        if cursor == "*":
            return ""
        if not re.fullmatch(re.escape(_CURSOR_MARK) + r"\S+", cursor):
            return None
        after, parameters = json.loads(base64.b64decode(cursor.removeprefix(_CURSOR_MARK)))
        return after if parameters == _other_parameters(request) else None


def _other_parameters(request):
    return [request.query.get("filter"), request.query.get("rows")]
