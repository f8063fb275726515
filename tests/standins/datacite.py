"""DataCite's REST API for a caller without an account, with the quirks of autumn 2026."""

import base64
import re
from urllib.parse import unquote, urlencode

from pyparsing import (
    Keyword,
    OpAssoc,
    ParseException,
    QuotedString,
    Regex,
    Suppress,
    infix_notation,
)

from tests.standins.server import Response, StandIn

_KEPT_IN_LINKS = {"query", "prefix", "client-id", "affiliation", "publisher", "page[size]"}
_PARAMETERS = _KEPT_IN_LINKS | {"ids", "page[cursor]", "page[number]", "disable-facets", "mailto"}
_LONGEST_LINE = 8190
_NUMBERED_RECORDS = 10_000


def doi(number):
    return f"10.5281/zenodo.{number}"


def resource(number, client="cern.zenodo", **attributes):
    """A small record. A number gives it a DOI of Zenodo's."""
    id = doi(number) if isinstance(number, int) else number
    stated = {
        "doi": id,
        "titles": [{"title": f"Lake levels {number}"}],
        "creators": [{"name": "Lund, Ada", "nameType": "Personal"}],
        "publisher": {"name": "Zenodo"},
        "publicationYear": 2024,
        "types": {"resourceTypeGeneral": "Dataset"},
        "state": "findable",
        "created": "2024-03-01T10:00:00Z",
        "updated": "2024-03-01T10:00:00Z",
    }
    relationships = {"client": {"data": {"id": client, "type": "clients"}}}
    return {
        "id": id,
        "type": "dois",
        "attributes": stated | attributes,
        "relationships": relationships,
    }


def failure(status, title):
    return Response(status, {"errors": [{"status": str(status), "title": title}]})


def _values(value, path):
    if isinstance(value, list):
        return [found for item in value for found in _values(item, path)]
    if not path:
        return [str(value)]
    return _values(value[path[0]], path[1:]) if isinstance(value, dict) and path[0] in value else []


def _term(tokens):
    field, *wanted = tokens
    path = field.split(".")
    if field == "doi":
        return lambda work: work["doi"].upper() in wanted
    return lambda work: any(value in wanted for value in _values(work, path))


def _range(tokens):
    field, start, end = re.fullmatch(r"(\w+):\[(\S+) TO (\S+)\]", tokens[0]).groups()
    return lambda work: start <= work[field][:10] and (end == "*" or work[field][:10] <= end)


def _joined(combine):
    def action(tokens):
        tests = list(tokens[0])
        return lambda work: combine(test(work) for test in tests)

    return action


def _query_language():
    """Of Elasticsearch's query strings: exact values, ranges of days, AND, OR and brackets."""
    either, both = Suppress(Keyword("OR")), Suppress(Keyword("AND"))
    value = QuotedString('"', esc_char="\\") | Regex(r"[\w.-]+")
    values = value | Suppress("(") + value + (either + value)[...] + Suppress(")")
    term = (Regex(r"[\w.]+") + Suppress(":") + values).set_parse_action(_term)
    days = Regex(r"\w+:\[\d{4}-\d\d-\d\d TO (\d{4}-\d\d-\d\d|\*)\]").set_parse_action(_range)
    operators = [(both, 2, OpAssoc.LEFT, _joined(all)), (either, 2, OpAssoc.LEFT, _joined(any))]
    return infix_notation(days | term, operators)


_QUERY = _query_language()


def _order(record):
    return [record["attributes"]["created"], record["id"]]


def _after(cursor):
    """Where a cursor points. One that cannot be read points to the beginning."""
    try:
        created, id = base64.urlsafe_b64decode(cursor).decode().split(",", 1)
    except ValueError:
        return []
    return [created, id]


def _shown(record, query):
    """Affiliations and the publisher are names, unless objects were asked for."""
    work = dict(record["attributes"])
    if query.get("publisher") != "true" and isinstance(work.get("publisher"), dict):
        work["publisher"] = work["publisher"]["name"]
    if query.get("affiliation") != "true":
        work["creators"] = [
            one | {"affiliation": _values(one, ["affiliation", "name"])} for one in work["creators"]
        ]
    return record | {"attributes": work}


class DataCiteStandIn(StandIn):
    def __init__(self, clock=None):
        super().__init__(clock)
        self.records = {}
        self.unindexed = set()
        """DOIs that lists lack, though they can be had singly."""
        self.page_size = 1000
        self.sent = []

    def hold(self, *records):
        self.records.update((record["id"], record) for record in records)

    def hide(self, id):
        self.records[id]["attributes"]["state"] = "registered"

    def answer(self, request):
        is_named = "mailto:" in request.headers["user-agent"] or "mailto" in request.query
        self.limit_rate("any", (1000 if is_named else 500) / 300)
        if unknown := set(request.query) - _PARAMETERS:
            self.breaches.append(f"DataCite ignores the parameters {sorted(unknown)}")
        if len(request.target) > _LONGEST_LINE:
            return Response(414, b"<h1>Too long</h1>")
        if request.path == "/dois":
            return self._list(request.query)
        record = self.records.get(unquote(request.path.removeprefix("/dois/")).lower())
        if not record or record["attributes"]["state"] != "findable":
            return failure(404, "The resource you are looking for doesn't exist.")
        return Response(200, {"data": _shown(record, request.query)})

    def _list(self, query):
        try:
            found = sorted(self._selected(query), key=_order)
        except ParseException:
            return failure(400, "failed to parse query")
        size = min(int(query.get("page[size]", 25)), self.page_size)
        if "page[cursor]" in query:
            after = _after(query["page[cursor]"])
            page = [record for record in found if _order(record) > after][:size]
        else:
            number = min(int(query.get("page[number]", 1)), _NUMBERED_RECORDS // size)
            page = found[(number - 1) * size :][:size]
        links = {}
        if len(page) == size:
            cursor = base64.urlsafe_b64encode(",".join(_order(page[-1])).encode()).decode()
            kept = {name: value for name, value in query.items() if name in _KEPT_IN_LINKS}
            links["next"] = f"{self.url}/dois?{urlencode(kept | {'page[cursor]': cursor})}"
        self.sent += (record["id"] for record in page)
        data = [_shown(record, query) for record in page]
        meta = {"total": len(found), "totalPages": -(-len(found) // size)}
        return Response(200, {"data": data, "meta": meta, "links": links})

    def _selected(self, query):
        records = [one for one in self.records.values() if one["id"] not in self.unindexed]
        if "ids" in query:
            # Neither the other filters nor the state count here.
            ids = set(query["ids"].lower().split(","))
            return [record for record in records if record["id"] in ids]
        text = query.get("query")
        matches = _QUERY.parse_string(text, parse_all=True)[0] if text else bool
        return [
            record
            for record in records
            if record["attributes"]["state"] == "findable"
            and query.get("prefix") in (None, record["id"].partition("/")[0])
            and query.get("client-id") in (None, record["relationships"]["client"]["data"]["id"])
            and matches(record["attributes"])
        ]
