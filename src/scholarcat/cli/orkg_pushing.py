"""Running `orkg push`."""

import sys
from collections import Counter
from contextlib import ExitStack, closing

from scholarcat.cli.orkg_choosing import Choice
from scholarcat.cli.orkg_linking import BUILD_ADVICE
from scholarcat.cli.output.summaries import warn
from scholarcat.cli.output.terminal import counted, say, show
from scholarcat.config.tables import clean_host
from scholarcat.harvest.session import manners_of
from scholarcat.orkg.client import OrkgClient
from scholarcat.orkg.export import Paper
from scholarcat.orkg.holdings import holdings_of_workspace
from scholarcat.orkg.links import Links
from scholarcat.orkg.login import Login
from scholarcat.orkg.pushing import Creator, Fate, Push, Result, shares_ids
from scholarcat.values.settings import clean_address, clean_option
from scholarcat.workspace.folder import Workspace

_WORDS = {
    Fate.MISSING: "to create",
    Fate.CREATED: "created",
    Fate.PRESENT: "already there",
    Fate.CLASHING: "in conflict",
    Fate.REFUSED: "refused",
    Fate.FAILED: "failed",
}


def push_and_report(
    workspace: Workspace, choice: Choice, host: str, auth_host: str | None, *, for_real: bool
) -> bool:
    """Tell whether no paper was refused or failed."""
    host = clean_option("--host", host, clean_host)
    auth_host = auth_host and clean_option("--auth-host", auth_host, clean_address)
    manners = manners_of(workspace.config)
    fates: Counter[Fate] = Counter()
    with ExitStack() as stack:
        client = stack.enter_context(closing(OrkgClient(host, manners)))
        creator = None
        if for_real:
            login = stack.enter_context(closing(Login(host, auth_host, manners)))
            creator = Creator(client, login, manners.retries)
            stack.enter_context(workspace.writing())
        links = Links(stack.enter_context(workspace.ledger()))
        papers = _chosen(workspace, choice, links, host)
        try:
            for paper, result in Push(client, creator, links).run(papers):
                fates[result.fate] += 1
                _report(paper, result)
        finally:
            _summarise(fates, host, keeps_links=for_real and shares_ids(links, host))
    return not (fates[Fate.REFUSED] or fates[Fate.FAILED])


def _chosen(workspace: Workspace, choice: Choice, links: Links, host: str) -> list[Paper]:
    linked = links.linked() if shares_ids(links, host) else {}
    if not shares_ids(links, host):
        say(f"The ids of {host} are not those of this workspace's links, so none will be kept.")
    with holdings_of_workspace(workspace, links.ledger) as holdings:
        selector = choice.selector(holdings, workspace.config.orkg)
        iris = choice.iris(selector, linked, workspace.config.server)
        papers = list(selector.papers(selector.having_doi(iris)))
    warn(selector.warnings)
    return papers


def _report(paper: Paper, result: Result) -> None:
    if result.reason:
        severity = "warning" if result.fate is Fate.CLASHING else "error"
        say(f"{severity}: {paper.name}: {result.reason}")
        return
    ids = ", ".join(found.id for found in result.found)
    details = f"field {paper.field}, {counted(len(paper.authors), 'author')}"
    details += f", {counted(len(paper.datasets), 'dataset')}"
    show(f"{_WORDS[result.fate]}: {paper.name} ({ids or details}) {paper.title}")
    # A push takes a while, and what it has done should be on record if it is killed.
    sys.stdout.buffer.flush()


def _summarise(fates: Counter[Fate], host: str, *, keeps_links: bool) -> None:
    counts = ", ".join(f"{fates[fate]:,} {words}" for fate, words in _WORDS.items() if fates[fate])
    say(f"{host}: {counts or 'no paper was pushed'}.")
    if fates[Fate.MISSING]:
        say("This was only the plan. Add --yes to create the papers; that cannot easily be undone.")
    if fates[Fate.FAILED]:
        say("Push again to resume: nothing is created twice.")
    if keeps_links and (fates[Fate.CREATED] or fates[Fate.PRESENT]):
        say(BUILD_ADVICE)
