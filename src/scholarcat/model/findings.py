"""What a curator should know about a record."""

from typing import Literal, TypeAlias

from msgspec import Struct

Severity: TypeAlias = Literal["error", "warning", "info"]


class Finding(Struct, frozen=True, order=True, kw_only=True, gc=False):
    """Something that a curator should know about a record."""

    severity: Severity
    """`error`: a record was set aside. `warning`: something was left out. `info`: a remark."""
    source: str
    """`crossref`, `openalex` or `ckan`; empty where the source is not known."""
    record: str
    """The record's id at its source or, without one, its file and position."""
    field: str
    """The source field, or the property for a SHACL result; empty for the whole record."""
    message: str
    code: str
    """The cause, as a short name to group by."""
    value: str = ""
    """The value in question."""


class Remark(Struct, frozen=True, gc=False):
    """A finding that does not yet know its record."""

    severity: Severity
    code: str
    field: str
    message: str
    value: str = ""

    def about(self, source: str, record: str) -> Finding:
        return Finding(
            severity=self.severity,
            source=source,
            record=record,
            field=self.field,
            message=self.message,
            code=self.code,
            value=self.value,
        )
