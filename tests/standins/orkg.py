"""ORKG's API and its Keycloak, on one loopback port."""

import json
import re
from itertools import count
from urllib.parse import parse_qsl

from tests.standins.orkg_rules import FIELDS, ProblemError, check_request, require
from tests.standins.server import Response, StandIn

EMAIL, PASSWORD = "curator@example.org", "tide & gauge=100%ü"
PAPER_TYPE = "application/vnd.orkg.paper.v2+json"
TOKEN_PATH = "/realms/orkg/protocol/openid-connect/token"

_ORKG = "http://orkg.org/orkg/"
_RDF = "http://www.w3.org/1999/02/22-rdf-syntax-ns#"


class OrkgStandIn(StandIn):
    token_lifetime = 300
    refresh_lifetime = 1800
    largest_page = 2500

    def __init__(self, clock):
        super().__init__(clock)
        self.papers = {}
        """As the API gives them, by id."""
        self.received = {}
        """The request that made each paper."""
        self.problems = {}
        """By the id of a contribution."""
        self.snapshots = {}
        """The published versions of papers, by their own ids."""
        self.mentions = {}
        """By the id of a paper, its literals under other properties than the DOI."""
        self.tokens, self.refresh_tokens = {}, {}
        """When each runs out."""
        self.grants = []
        self._numbers = count(1001)

    def hold(self, title, *dois, problems=(), visibility="DEFAULT", **identifiers):
        """Give it a paper with one contribution for each research problem, as (id, label)."""
        body = {"title": title, "research_fields": ["R132"], "authors": []}
        id = self._add({**body, "identifiers": {"doi": list(dois), **identifiers}})
        self.papers[id]["visibility"] = visibility
        for number, (problem, label) in enumerate(problems, 1):
            contribution = self._add_contribution(id, f"Contribution {number}")
            self.problems[contribution] = [{"id": problem, "label": label, "_class": "resource"}]
        return id

    def publish(self, paper):
        id = f"R{next(self._numbers)}"
        self.snapshots[id] = {**self.papers[paper], "id": id, "published": True}
        return id

    def dois(self):
        papers = self.papers.values()
        return sorted(doi for paper in papers for doi in paper["identifiers"].get("doi", ()))

    def posts(self):
        return [request for request in self.asked("/api/papers") if request.method == "POST"]

    def on_creation(self, action, skip=0, times=1):
        """Like `intercept`, for the requests that would create a paper."""
        seen = count(-skip)

        def act(request):
            if request.method == "POST" and 0 <= next(seen) < times:
                return action(request) if callable(action) else action
            return None

        self.intercept(act, "/api/papers", times=10**9)

    def answer(self, request):
        if request.path.endswith("/"):
            return Response(308, headers={"Location": self.url + request.path.rstrip("/")})
        if "authorization" in request.headers and request.method != "POST":
            self.breaches.append("a token was sent where none is needed")
        try:
            return self._route(request)
        except ProblemError as problem:
            return problem.response

    def _route(self, request):
        match request.method, request.path:
            case "POST", path if path == TOKEN_PATH:
                return self._grant(dict(parse_qsl(request.body.decode())))
            case "POST", "/api/papers":
                return self._create(request)
            case "HEAD", "/api/papers":
                return self._exists(request.query)
            case "GET", "/api/papers":
                return self._by_doi(request)
            case "GET", "/api/statements":
                return self._statements(request)
            case "GET", path if path.removeprefix("/api/papers/") in self.papers:
                return Response(200, self.papers[path.rpartition("/")[2]])
        raise ProblemError(404, "not_found")

    def _grant(self, form):
        now, kind = self.clock.now, form.get("grant_type")
        if form.get("client_id") not in ("orkg-client", "orkg-pypi"):
            return Response(401, {"error": "invalid_client"})
        if kind == "refresh_token":
            if self.refresh_tokens.get(form.get("refresh_token"), now) <= now:
                return Response(400, {"error": "invalid_grant"})
        elif (kind, form.get("username"), form.get("password")) != ("password", EMAIL, PASSWORD):
            return Response(401, {"error": "invalid_grant", "error_description": str(form)})
        self.grants.append(kind)
        access, refresh = (f"secret-{use}-{len(self.grants)}" for use in ("access", "refresh"))
        self.tokens[access] = now + self.token_lifetime
        self.refresh_tokens[refresh] = now + self.refresh_lifetime
        lifetimes = {"expires_in": self.token_lifetime, "refresh_expires_in": self.refresh_lifetime}
        return Response(200, {"access_token": access, "refresh_token": refresh, **lifetimes})

    def _by_doi(self, request):
        require(
            re.search(rf"{re.escape(PAPER_TYPE)}|\*/\*", request.headers["accept"]), "type", 406
        )
        papers = {"false": self.papers, "true": self.snapshots}.get(
            request.query.get("published"), self.papers | self.snapshots
        )
        # Only the stored side is put in lower case, and any property will do.
        found = [
            paper
            for id, paper in papers.items()
            if request.query["doi"]
            in map(str.lower, [*paper["identifiers"].get("doi", ()), *self.mentions.get(id, ())])
        ]
        return self._page(found, request.query)

    def _statements(self, request):
        require(re.search(r"application/json|\*/\*", request.headers["accept"]), "type", 406)
        require(request.query["predicate_id"] == "P32")
        subject = {"id": request.query["subject_id"], "label": "Contribution"}
        objects = self.problems.get(subject["id"], ())
        return self._page([{"subject": subject, "object": one} for one in objects], request.query)

    def _page(self, items, query):
        number, size = int(query.get("page", 0)), min(int(query.get("size", 20)), self.largest_page)
        totals = {"total_elements": len(items), "total_pages": -(-len(items) // size)}
        content = items[number * size :][:size]
        return Response(
            200, {"content": content, "page": {"number": number, "size": size, **totals}}
        )

    def _exists(self, query):
        for id, paper in self.papers.items():
            values = paper["identifiers"].get("doi", ()) if "doi" in query else [paper["title"]]
            if query.get("doi", query.get("title")).lower() in map(str.lower, values):
                return Response(200, headers={"Location": f"{self.url}/api/papers/{id}"})
        return Response(404)

    def _create(self, request):
        token = request.headers.get("authorization", "").removeprefix("Bearer ")
        require(self.tokens.get(token, 0) > self.clock.now, "unauthorized", 401)
        require(request.headers["content-type"].partition(";")[0] == PAPER_TYPE, "type", 415)
        require(request.headers["accept"] == PAPER_TYPE, "type", 406)
        check_request(body := json.loads(request.body))
        self._refuse_duplicates(body)
        return Response(201, headers={"Location": f"{self.url}/api/papers/{self._add(body)}"})

    def _refuse_duplicates(self, body):
        papers = self.papers.values()
        if body["title"].lower() in (paper["title"].lower() for paper in papers):
            raise ProblemError(400, "paper_already_exists", paper_title=body["title"])
        for key, values in (body.get("identifiers") or {}).items():
            for value in values:
                if any(value in paper["identifiers"].get(key, ()) for paper in papers):
                    raise ProblemError(400, "paper_already_exists", paper_identifier=value)

    def _add(self, body):
        id = f"R{next(self._numbers)}"
        authors = {json.dumps(author, sort_keys=True): author for author in body["authors"]}
        self.received[id] = body
        self.papers[id] = {
            "id": id,
            "title": body["title"],
            "research_fields": [{"id": id, "label": FIELDS[id]} for id in body["research_fields"]],
            "identifiers": body.get("identifiers") or {},
            "publication_info": body.get("publication_info"),
            "authors": list(authors.values()),
            "contributions": [],
            "visibility": "DEFAULT",
        }
        for contribution in (body.get("contents") or {}).get("contributions", ()):
            self._add_contribution(id, contribution["label"])
        return id

    def _add_contribution(self, paper, label):
        id = f"R{next(self._numbers)}"
        self.papers[paper]["contributions"].append({"id": id, "label": label})
        return id

    def dump(self):
        """Its papers as the lines of ORKG's RDF dump."""
        lines = []
        for id, paper in self.papers.items():
            lines += thing(id, "Paper", paper["title"])
            lines += [statement(id, "P26", text(doi)) for doi in paper["identifiers"]["doi"]]
            lines += _linked(id, "P30", "ResearchField", paper["research_fields"])
            lines += _linked(id, "P31", "Contribution", paper["contributions"])
        for id, paper in self.snapshots.items():
            lines += thing(id, "PaperVersion", paper["title"])
            lines += [statement(id, "P26", text(doi)) for doi in paper["identifiers"]["doi"]]
        for id, problems in self.problems.items():
            lines += _linked(id, "P32", "Problem", problems)
        return lines


def text(value):
    return f"{json.dumps(value, ensure_ascii=False)}^^<http://www.w3.org/2001/XMLSchema#string>"


def statement(id, predicate, term):
    predicate = predicate if "#" in predicate else f"{_ORKG}predicate/{predicate}"
    return f"<{_ORKG}resource/{id}> <{predicate}> {term} .\n"


def thing(id, kind, label):
    return [
        statement(id, f"{_RDF}type", f"<{_ORKG}class/{kind}>"),
        statement(id, "http://www.w3.org/2000/01/rdf-schema#label", text(label)),
    ]


def _linked(id, predicate, kind, others):
    for other in others:
        yield statement(id, predicate, f"<{_ORKG}resource/{other['id']}>")
        yield from thing(other["id"], kind, other["label"])
