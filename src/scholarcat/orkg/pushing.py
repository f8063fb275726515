"""Pushing papers: look each up, create it at most once if it is missing, and keep the link."""

from collections.abc import Iterable, Iterator
from enum import Enum, auto
from typing import NamedTuple

from msgspec import json

from scholarcat.net.client import Reply, ServiceClosedError, ServiceError, TransientError
from scholarcat.net.pacing import pause
from scholarcat.orkg.client import PAPER_TYPE, PAPERS, Login, OrkgClient, located_id
from scholarcat.orkg.export import Paper, create_request
from scholarcat.orkg.links import MOST_FAILURES_IN_A_ROW, Links
from scholarcat.orkg.record import FoundPaper
from scholarcat.orkg.vocabulary import is_trial

_PROBLEM = "orkg:problem:"
# ORKG may still be at work on a request that we gave up on, and its check for duplicates
# cannot see a paper that is half made. So we look for a minute before we send it again.
_SECONDS_BETWEEN_LOOKS = (1, 2, 4, 8, 15, 30)


class Fate(Enum):
    MISSING = auto()
    """It would be created, but this is only a plan."""
    CREATED = auto()
    PRESENT = auto()
    CLASHING = auto()
    """A paper without its DOI has its title or its OpenAlex id."""
    REFUSED = auto()
    FAILED = auto()


class Result(NamedTuple):
    fate: Fate
    found: list[FoundPaper]
    reason: str = ""


def title_clash(holder: str) -> Result:
    other = f"its paper {holder}" if holder else "one of its papers"
    return Result(Fate.CLASHING, [], f"ORKG refuses the title, which {other} has without this DOI")


class Creator:
    def __init__(self, client: OrkgClient, login: Login, retries: int) -> None:
        self._client = client
        self._login = login
        self._retries = retries

    def create(self, paper: Paper, doi: str) -> Result:
        was_lost = False
        for _ in range(self._retries + 1):
            try:
                reply = self._send(paper)
            except TransientError as error:
                was_lost, failure = True, error
                if found := self._await(doi, error.wait):
                    return Result(Fate.CREATED, found)
            else:
                return self._conclude(reply, paper, doi, was_lost=was_lost)
        if failure.wait:
            raise ServiceClosedError(f"{failure}; try again later")
        raise ServiceError(f"{failure}, and does not show the paper")

    def _send(self, paper: Paper) -> Reply:
        content = json.encode(create_request(paper))
        # A token can be revoked before its time. Nothing is created then, so a second try is safe.
        for _ in range(2):
            self._client.conceal(token := self._login.token())
            headers = {"Content-Type": PAPER_TYPE, "Accept": PAPER_TYPE}
            headers["Authorization"] = f"Bearer {token}"
            reply = self._client.post(PAPERS, content, headers)
            if reply.status != 401:
                return reply
            self._login.forget_token()
        raise ServiceClosedError(f"{self._client.describe(reply)}; check --auth-host")

    def _await(self, doi: str, asked_wait: float | None) -> list[FoundPaper]:
        pause(asked_wait or 0)
        for seconds in _SECONDS_BETWEEN_LOOKS:
            pause(seconds)
            if found := self._client.find(doi):
                return found
        return []

    def _conclude(self, reply: Reply, paper: Paper, doi: str, *, was_lost: bool) -> Result:
        problem = str(reply.field("type") or "").removeprefix(_PROBLEM)
        if reply.status == 201:
            return Result(Fate.CREATED, self._read_back(reply, paper, doi))
        if problem == "paper_already_exists":
            # The title is checked first, so either refusal may be about this very paper.
            if found := self._client.find(doi):
                return Result(Fate.CREATED if was_lost else Fate.PRESENT, found)
            if identifier := reply.field("paper_identifier"):
                return Result(Fate.CLASHING, [], f"another of ORKG's papers has {identifier}")
            return title_clash(self._client.holder_of_title(paper.title) or "")
        if problem == "research_field_not_found":
            advice = "choose another with `research_fields` under [orkg], or with --default-field"
            return Result(Fate.REFUSED, [], f"ORKG has no research field {paper.field}; {advice}")
        if reply.status in (400, 404, 413) and problem:
            return Result(Fate.REFUSED, [], self._client.describe(reply))
        # No right to write, or no ORKG at this address: the next paper would fare no better.
        raise ServiceClosedError(str(self._client.unexpected(reply)))

    def _read_back(self, reply: Reply, paper: Paper, doi: str) -> list[FoundPaper]:
        """The new id is worth keeping even if its details cannot be had just now."""
        id = located_id(reply)
        bare = [FoundPaper(id, paper.title, [], [])] if id else []
        try:
            return self._client.find(doi) or bare
        except ServiceError:
            return bare


def shares_ids(links: Links, host: str) -> bool:
    """Whether the ids of a host are the ones that the workspace's links hold."""
    return not is_trial(host) and links.host in (None, host)


class Push:
    """Without a creator it only plans, and changes nothing in ORKG or in the ledger."""

    def __init__(self, client: OrkgClient, creator: Creator | None, links: Links) -> None:
        self._client = client
        self._creator = creator
        self._links = links
        self._planned: dict[str, str] = {}

    def run(self, papers: Iterable[Paper]) -> Iterator[tuple[Paper, Result]]:
        """ORKG itself is the record of how far a push has come, so another resumes it."""
        failures = 0
        for paper in papers:
            try:
                result, failures = self._push(paper), 0
            except ServiceClosedError:
                raise
            except ServiceError as error:
                result, failures = Result(Fate.FAILED, [], str(error)), failures + 1
            yield paper, result
            if failures == MOST_FAILURES_IN_A_ROW:
                raise ServiceError(f"stopped after {failures} failures in a row; push again later")

    def _push(self, paper: Paper) -> Result:
        doi = paper.doi
        assert doi
        if found := self._client.find(doi):
            result = Result(Fate.PRESENT, found)
        elif self._creator:
            result = self._creator.create(paper, doi)
        else:
            result = self._plan(paper)
        if self._creator and result.found and shares_ids(self._links, self._client.url):
            with self._links.ledger.transaction():
                self._links.adopt(self._client.url)
                self._links.keep(doi, result.found)
        return result

    def _plan(self, paper: Paper) -> Result:
        if (holder := self._client.holder_of_title(paper.title)) is not None:
            return title_clash(holder)
        first = self._planned.setdefault(paper.title.lower(), paper.name)
        if first != paper.name:
            return Result(Fate.CLASHING, [], f"ORKG would refuse the title, which {first} has too")
        return Result(Fate.MISSING, [])
