"""What a run has to tell, wherever it ran, and its JSON report."""

from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import BinaryIO

from msgspec.json import encode

from scholarcat.model.findings import SEVERITIES, Finding, Severity
from scholarcat.quality.score import Quality


class FindingsReader(ABC):
    """Each error is one record that was set aside; any other finding is there once."""

    @abstractmethod
    def by_code(self) -> Counter[tuple[Severity, str]]: ...

    @abstractmethod
    def of_severity(self, severity: Severity) -> Iterator[Finding]: ...

    def counts(self) -> Counter[Severity]:
        counts: Counter[Severity] = Counter()
        for (severity, _code), count in self.by_code().items():
            counts[severity] += count
        return counts

    def __iter__(self) -> Iterator[Finding]:
        """The gravest first."""
        for severity in SEVERITIES:
            yield from self.of_severity(severity)


@dataclass(kw_only=True)
class Account:
    findings: FindingsReader
    read: int
    published: int
    resources: int = 0
    unknown_fields: Counter[tuple[str, str]]
    """How many records have each field that is neither mapped nor ignored, by source and name."""
    filled: Counter[tuple[str, str]]
    """How many records have a value, by source and kind of value."""
    quality: Quality = field(default_factory=Quality)

    @property
    def set_aside(self) -> int:
        return self.findings.counts()["error"]


def write_report(account: Account, file: BinaryIO, *, in_full: bool = True) -> None:
    """One finding a line, so that it can be written, and searched, without holding it all.

    In full, findings have the fields that `explain` needs, besides the documented ones.
    """
    findings = account.findings if in_full else map(Finding.reported, account.findings)
    file.write(
        b'{\n"read": %d,\n"published": %d,\n"set_aside": %d,\n"resources": %d,\n'
        % (account.read, account.published, account.set_aside, account.resources)
    )
    file.write(b'"quality": %s,\n' % encode(account.quality.summary()))
    for name, items, end in (
        (b"findings", findings, b",\n"),
        (b"filled", _by_field(account.filled), b",\n"),
        (b"unknown_fields", _by_field(account.unknown_fields), b"\n}\n"),
    ):
        file.write(b'"%s": [' % name)
        for index, item in enumerate(items):
            file.write((b",\n  " if index else b"\n  ") + encode(item))
        file.write(b"\n]" + end)


def _by_field(counts: Counter[tuple[str, str]]) -> list[dict[str, object]]:
    return [
        {"source": source, "field": field, "records": records}
        for (source, field), records in sorted(counts.items())
    ]
