"""A CKAN portal under a sub-path, with as much of Solr's syntax as a harvest may use."""

import re

from tests.standins.server import Response, StandIn, web_page

TOKEN = "ckan-token-41c9e07b"
_PARAMETERS = {"q", "fq", "sort", "rows", "start", "fl"}
_TERM = r'"(?:[^"\\]|\\.)*"|\w+'
_CLAUSE = re.compile(
    rf"\+(?P<field>\w+):(?:\{{(?P<after>{_TERM}) TO \*\]|\[(?P<since>[\dT:-]{{19}})Z TO \*\]"
    rf"|(?P<terms>{_TERM}|\((?:{_TERM})(?: OR (?:{_TERM}))*\)))(?: |$)"
)
_FIELDS = {
    "id": lambda package: package["id"],
    "dataset_type": lambda package: package.get("type", "dataset"),
    "organization": lambda package: (package.get("organization") or {}).get("name"),
}


def failure(status, type):
    return Response(status, {"success": False, "error": {"__type": type, "message": "No"}})


def _unquoted(term):
    return re.sub(r"\\(.)", r"\1", term[1:-1]) if term.startswith('"') else term


def _is_public(package):
    return package.get("state", "active") == "active" and not package.get("private")


class CkanStandIn(StandIn):
    mount = "/data"

    def __init__(self, clock=None):
        super().__init__(clock)
        self.packages = {}
        self.rows_max = 1000
        self.ranges = "follow"
        """What becomes of a range of ids: `follow`, `ignore` or `reject`."""
        self.can_sort = True
        self.unindexed = set()
        self.broken = set()
        """Counted in the index, but dropped from its pages."""
        self.stale = {}
        """By id, what the index still has of packages that have changed."""
        self.is_closed = None
        """Behind a lapsed token: `refuses all`, or `lists nothing` and shows nothing."""
        self.sent = []

    def hold(self, *packages):
        self.packages.update((package["id"], package) for package in packages)

    def answer(self, request):
        action = request.path.removeprefix(f"{self.mount}/api/3/action/")
        if action == request.path:
            return web_page(404)
        if self.is_closed:
            is_search = action == "package_search" and self.is_closed == "lists nothing"
            nothing = Response(200, {"success": True, "result": {"count": 0, "results": []}})
            return nothing if is_search else failure(403, "Authorization Error")
        if action == "package_show":
            if not request.query.get("id"):
                return failure(409, "Validation Error")
            return self._show(request.query["id"], request.headers.get("authorization") == TOKEN)
        if action != "package_search":
            return Response(400, f"Bad request - Action name not known: {action}")
        if len(request.target) > 4096:
            return web_page(414)
        if len(request.pairs) > len(request.query):
            self.breaches.append("a parameter is repeated")
        if request.query.keys() - _PARAMETERS or ("sort" in request.query and not self.can_sort):
            return failure(400, "Search Query Error")
        return self._search(request.query)

    def _show(self, handle, is_privileged):
        named = (each for each in self.packages.values() if each.get("name") == handle)
        package = self.packages.get(handle) or next(named, None)
        if package is None:
            return failure(404, "Not Found Error")
        if not (_is_public(package) or is_privileged):
            return failure(403, "Authorization Error")
        return Response(200, {"success": True, "result": package})

    def _search(self, query):
        query = {"fq": "", "rows": "10", "start": "0", **query}
        if not (query["rows"].isdecimal() and query["start"].isdecimal()):
            return failure(409, "Validation Error")
        if query.get("sort", "id asc") not in ("id asc", "metadata_modified desc"):
            return failure(400, "Search Query Error")
        clauses = list(_CLAUSE.finditer(query["fq"]))
        is_rejected = self.ranges == "reject" and any(clause["after"] for clause in clauses)
        if is_rejected or "".join(clause[0] for clause in clauses) != query["fq"]:
            return failure(409, "Search Error")
        found = [
            package
            for id, package in (self.packages | self.stale).items()
            if _is_public(package)
            and id not in self.unindexed
            and query.get("q", "").lower() in str(package.get("title")).lower()
            and all(self._meets(package, clause) for clause in clauses)
        ]
        if query.get("sort") == "id asc":
            found.sort(key=lambda package: package["id"])
        else:
            found.sort(key=lambda package: package["metadata_modified"], reverse=True)
        page = found[int(query["start"]) :][: min(int(query["rows"]), self.rows_max)]
        page = [package for package in page if package["id"] not in self.broken]
        if query.get("fl") == "id":
            page = [{"id": package["id"]} for package in page]
        else:
            self.sent += [package["id"] for package in page]
        return Response(200, {"success": True, "result": {"count": len(found), "results": page}})

    def _meets(self, package, clause):
        if clause["after"]:
            return self.ranges == "ignore" or package["id"] > _unquoted(clause["after"])
        if clause["since"]:
            return package["metadata_modified"] >= clause["since"]
        terms = [_unquoted(term) for term in re.findall(_TERM, clause["terms"]) if term != "OR"]
        return _FIELDS[clause["field"]](package) in terms
