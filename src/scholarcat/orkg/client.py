"""ORKG's API, which anyone may read, and the login that writing needs."""

import os
import re
from collections.abc import Iterator
from itertools import count
from time import monotonic
from typing import Any, TypeVar
from urllib.parse import urlencode

import msgspec

from scholarcat.base.errors import InputError
from scholarcat.net.client import (
    HttpClient,
    Manners,
    Reply,
    ServiceClosedError,
    ServiceError,
    TransientError,
)
from scholarcat.net.pacing import pause
from scholarcat.orkg.record import FoundContribution, FoundPaper, Thing
from scholarcat.orkg.vocabulary import HAS_PROBLEM, ThingId, is_local, usual_auth_host

PAPERS = "/api/papers"
PAPER_TYPE = "application/vnd.orkg.paper.v2+json"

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
        super().__init__("ORKG", host, manners, {"Accept": f"{PAPER_TYPE}, application/json"})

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
        reply = self.head(PAPERS, {"title": title})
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
            reply = self.get(path, {**asked, "page": page, "size": _PAGE_SIZE})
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


_TOKEN_PATH = "/realms/orkg/protocol/openid-connect/token"
_FORM = {"Content-Type": "application/x-www-form-urlencoded"}
# A token is renewed a little early, so that it does not run out on its way.
_USABLE_SHARE = 0.8


class Login(HttpClient):
    def __init__(self, host: str, auth_host: str | None, manners: Manners) -> None:
        auth_host = checked_auth_host(host, auth_host)
        self._account = {"username": _variable("ORKG_EMAIL").strip()}
        self._account["password"] = _variable("ORKG_PASSWORD")
        super().__init__("ORKG's login service", auth_host, manners)
        self.pacer.set_rate(1)
        self._token = self._refresh_token = ""
        self._good_until = 0.0

    def explain(self, reply: Reply) -> str:
        """Only OAuth's short code, since a description could repeat what was sent."""
        code = str(reply.field("error"))
        is_code = re.fullmatch(r"(invalid|unauthorized|unsupported)_[a-z_]{1,20}", code)
        return code if is_code else ""

    def token(self) -> str:
        if not self._token or monotonic() >= self._good_until:
            self._renew()
        return self._token

    def forget_token(self) -> None:
        self._token = ""

    def _renew(self) -> None:
        started = monotonic()
        reply = None
        if self._refresh_token:
            reply = self._ask(grant_type="refresh_token", refresh_token=self._refresh_token)
        if not reply or reply.status != 200:
            reply = self._ask(grant_type="password", **self._account)
        if reply.field("error") == "invalid_grant":
            raise ServiceClosedError(f"{self.describe(reply)}; check ORKG_EMAIL and ORKG_PASSWORD")
        token, lifetime = reply.field("access_token"), reply.field("expires_in")
        if not (isinstance(token, str) and re.fullmatch(r"[!-~]+", token)):
            raise ServiceClosedError(f"{self.describe(reply)}; check --auth-host, {self.url}")
        self._token, self._refresh_token = token, str(reply.field("refresh_token") or "")
        self._good_until = started + _USABLE_SHARE * (lifetime if isinstance(lifetime, int) else 0)

    def _ask(self, **form: str) -> Reply:
        """Asking for a token twice does no harm, unlike creating a paper."""
        content = urlencode({"client_id": "orkg-client", **form}, errors="surrogateescape").encode()
        for attempt in range(self._manners.retries + 1):
            try:
                return self.post(_TOKEN_PATH, content, _FORM)
            except TransientError as error:
                failure = f"{error}; try again later"
                if attempt < self._manners.retries:
                    pause(error.wait or min(2**attempt, 60))
        raise ServiceClosedError(failure)


def checked_auth_host(host: str, auth_host: str | None) -> str:
    auth_host = auth_host or usual_auth_host(host)
    if not auth_host:
        raise InputError(f"name the login service of {host} with --auth-host")
    for address in (host, auth_host):
        if not address.startswith("https://") and not is_local(address):
            raise InputError(f"{address} would get your login unencrypted; give its https address")
    return auth_host


def _variable(name: str) -> str:
    # A file of variables that was saved on Windows leaves a carriage return behind.
    if value := os.environ.get(name, "").rstrip("\r\n"):
        return value
    raise InputError(f"set {name}: creating papers needs the e-mail and password of an account")
