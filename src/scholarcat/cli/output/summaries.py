"""The few lines that end a run."""

from collections.abc import Callable
from itertools import islice

from scholarcat.base.wording import counted
from scholarcat.cli.output.terminal import say
from scholarcat.identity.registry import open_registry
from scholarcat.identity.settings import Identity
from scholarcat.model.findings import Code, Severity
from scholarcat.pipeline.account import Account, FindingsReader

_SHOWN = 5
_ABOUT_THE_USERS_FILES = (
    Code.SKIPPED_FILE,
    Code.NO_RESULTS,
    Code.UNREAD_COLUMN,
    Code.INCOMPLETE_SNAPSHOT,
    Code.UNMATCHED_CORRECTION,
    Code.UNMATCHED_MAPPING,
)


def print_summary(account: Account, advice: str) -> None:
    counts = account.findings.counts()
    _show(account.findings, "warning", lambda code: code in _ABOUT_THE_USERS_FILES)
    _show(account.findings, "error", lambda code: code != Code.HIDDEN)
    say(
        f"Read {counted(account.read, 'record')}: {account.published:,} published as "
        f"{counted(account.resources, 'resource')}, {counts['error']:,} set aside."
    )
    if counts.total():
        nouns = {"error": "error", "warning": "warning", "info": "note"}
        found = [
            counted(counts[one], nouns[one]) for one in ("error", "warning", "info") if counts[one]
        ]
        say(f"Findings: {', '.join(found)}. {advice}")


def _show(findings: FindingsReader, severity: Severity, is_shown: Callable[[str], bool]) -> None:
    counts = findings.by_code().items()
    total = sum(count for (level, code), count in counts if level == severity and is_shown(code))
    chosen = (one for one in findings.of_severity(severity) if is_shown(one.code))
    for finding in islice(chosen, min(total, _SHOWN)):
        subject = " ".join(filter(None, (finding.source, finding.record)))
        value = f" ({finding.value})" if finding.source == "corrections" and finding.value else ""
        say(f"{finding.severity}: {subject}{value}: {finding.message}")
    if total > _SHOWN:
        say(f"... and {total - _SHOWN:,} more like that")


def warn_of_unregistered(identity: Identity) -> None:
    registry = open_registry(identity.registry)
    for ror in identity.institution.ids:
        if registry and not registry.get(ror):
            say(f"warning: the ROR registry lacks your institution {ror}; is the id right?")
