"""Linking to ORKG, as `orkg link` and `update` run it."""

from functools import partial
from pathlib import Path

from scholarcat.cli.output.summaries import report
from scholarcat.cli.output.terminal import progress_display, say
from scholarcat.config.tables import clean_host
from scholarcat.harvest.run import attempt, open_session
from scholarcat.harvest.session import Tally
from scholarcat.ledger.harvests import LOOK_UP_FAILURES
from scholarcat.ledger.intake import Outcome
from scholarcat.ledger.ledger import Ledger
from scholarcat.orkg.linking import link_by_api, link_by_dump
from scholarcat.values.settings import clean_option
from scholarcat.workspace.folder import Workspace

BUILD_ADVICE = "Run `scholarcat build` to publish the links."


def link_and_report(
    workspace: Workspace,
    *,
    full: bool,
    host: str | None = None,
    dump: Path | None = None,
    advise: bool = False,
) -> bool:
    """Tell whether every look-up succeeded."""
    host = workspace.config.orkg.host if host is None else clean_option("--host", host, clean_host)
    step = partial(link_by_dump, path=dump) if dump else partial(link_by_api, host=host)
    with progress_display() as progress, open_session(workspace, progress, full=full) as session:
        tally = attempt(session, "links to ORKG", step)
        _note_for_status(session.ledger, tally)
    report(tally)
    if advise and tally.is_blank:
        say("No DOI is due to be looked up in ORKG.")
    if advise and (
        tally.outcomes[Outcome.NEW] or tally.outcomes[Outcome.CHANGED] or tally.withdrawn
    ):
        say(BUILD_ADVICE)
    return tally.failure is None


def _note_for_status(ledger: Ledger, tally: Tally) -> None:
    failures = (ledger.note(LOOK_UP_FAILURES) or {}) | {tally.name: tally.failure}
    ledger.set_note(LOOK_UP_FAILURES, {name: why for name, why in failures.items() if why} or None)
