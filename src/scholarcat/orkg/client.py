"""Reading ORKG's API, which needs no login."""

from collections.abc import Iterator
from itertools import count
from typing import Any, TypeVar

import msgspec

from scholarcat.net.client import HttpClient, Manners, Reply, ServiceError
from scholarcat.net.pacing import Pacer
from scholarcat.orkg.record import FoundContribution, FoundPaper, Thing
from scholarcat.orkg.vocabulary import HAS_PROBLEM, ThingId

PAPERS = "/api/papers"
PAPER_TYPE = "application/vnd.orkg.paper.v2+json"

# ORKG announces no limit, so this is a matter of courtesy.
_PER_SECOND = 5
_PAGE_SIZE = 100
_MOST_PAGES = 100

T = TypeVar("T")


class _Paper(msgspec.Struct):
    id: ThingId
    title: str
    identifiers: dict[str, list[str]]
    research_fields: list[Thing]
    contributions: list[Thing]
    visibility: str = ""


class _Object(msgspec.Struct):
    id: ThingId
    label: str
    kind: str = msgspec.field(name="_class", default="resource")


class _Statement(msgspec.Struct):
    subject: Thing
    object: _Object


class OrkgClient(HttpClient):
    def __init__(self, host: str, manners: Manners) -> None:
        # Papers come only in their own media type, and statements only in the general one.
        super().__init__("ORKG", host, manners, {"Accept": f"{PAPER_TYPE}, application/json"}, "")
        self.pacer = Pacer(_PER_SECOND)

    def explain(self, reply: Reply) -> str:
        return str(reply.field("detail") or reply.field("message") or reply.field("type") or "")

    def find(self, doi: str) -> list[FoundPaper]:
        """The papers with a DOI, which must be bare and in lower case: ORKG folds only its own."""
        found = []
        # Without `published`, each snapshot of a paper comes as a paper of its own.
        for paper in self._listing(PAPERS, {"doi": doi, "published": "false"}, _Paper):
            # The filter also finds papers that only mention the DOI, under any property.
            own_dois = [stored.strip().lower() for stored in paper.identifiers.get("doi", ())]
            if doi in own_dois and paper.visibility != "DELETED":
                contributions = sorted(map(self._contribution, paper.contributions))
                fields = sorted(paper.research_fields)
                found.append(FoundPaper(paper.id, paper.title, fields, contributions))
        return found

    def holder_of_title(self, title: str) -> str | None:
        """The id of a paper with this title in any case, or None. It is empty if not told."""
        reply = self.head(PAPERS, {"title": title}, self.pacer)
        # A title too long for an address is checked by ORKG when the paper is sent.
        if reply.status in (400, 404, 414, 431):
            return None
        if reply.status != 200:
            raise self.unexpected(reply)
        return located_id(reply)

    def _contribution(self, contribution: Thing) -> FoundContribution:
        asked = {"subject_id": contribution.id, "predicate_id": HAS_PROBLEM}
        problems = set()
        for statement in self._listing("/api/statements", asked, _Statement):
            if statement.subject.id != contribution.id:
                raise self._misfit("a statement about something else")
            if statement.object.kind == "resource":
                problems.add(Thing(statement.object.id, statement.object.label))
        return FoundContribution(contribution.id, contribution.label, sorted(problems))

    def _listing(self, path: str, asked: dict[str, Any], kind: type[T]) -> Iterator[T]:
        for page in count():
            reply = self.get(path, {**asked, "page": page, "size": _PAGE_SIZE}, self.pacer)
            content, pages = reply.field("content"), reply.field("page", "total_pages")
            if reply.status != 200 or not isinstance(content, list) or not isinstance(pages, int):
                raise self.unexpected(reply)
            if pages > _MOST_PAGES:
                raise self._misfit(f"{pages:,} pages")
            try:
                yield from [msgspec.convert(item, kind) for item in content]
            except msgspec.ValidationError as error:
                raise self._misfit(f"an entry of an unknown form ({error})") from None
            if page + 1 >= pages:
                return

    def _misfit(self, what: str) -> ServiceError:
        return ServiceError(f"ORKG answered with {what}; check that {self.url} is its address")


def located_id(reply: Reply) -> str:
    """The id at the end of a `Location` header, or nothing."""
    last = reply.headers.get("Location", "").rstrip("/").rpartition(f"{PAPERS}/")[2]
    try:
        return str(msgspec.convert(last, ThingId))
    except msgspec.ValidationError:
        return ""
