"""The user's own additions to the mapping. A source's `own_rules` applies them."""

from collections.abc import Container, Iterator
from typing import TypeAlias

from msgspec import Struct

from scholarcat.model.findings import Code, Finding, Remark
from scholarcat.model.resource import Statement
from scholarcat.sources.fields import Fields, matching
from scholarcat.values.cleaning import Cleaner
from scholarcat.values.dates import clean_date
from scholarcat.values.text.plain import clean_paragraphs
from scholarcat.values.urls import clean_url

Rule: TypeAlias = tuple[str, str]
"""A table of `[mapping]`, and a key in it."""
MAPPING = "mapping"
"""The source of findings about the rules themselves."""


_CLEANERS: dict[str, Cleaner[str]] = {
    "text": clean_paragraphs,
    "iri": clean_url,
    "date": clean_date,
    "number": matching(r"[+-]?[0-9]{1,30}(?:\.[0-9]{1,30})?", "a number such as 12.5"),
}


class FieldRule(Struct, frozen=True, forbid_unknown_fields=True):
    property: str
    type: str = "text"

    def __post_init__(self) -> None:
        if self.type not in _CLEANERS:
            raise ValueError(f"`type` must be one of {', '.join(_CLEANERS)}, not {self.type!r}")

    def statements(self, fields: Fields, key: str) -> list[Statement]:
        values = fields.many(key, _CLEANERS[self.type])
        return [Statement(self.property, value, self.type) for value in values]


def spelling_key(spelling: object) -> str:
    return " ".join(spelling.casefold().split()) if isinstance(spelling, str) else ""


def _place(table: str, key: str) -> str:
    return f"[mapping.{table}] {key}"


class OwnMapping(Struct, frozen=True, kw_only=True):
    fields: dict[str, FieldRule] = {}
    """By the field's path."""
    licences: dict[str, str] = {}
    """IRIs by `spelling_key`, as are the formats."""
    formats: dict[str, str] = {}
    doubts: dict[str, str] = {}
    """By a field's name, why its property is probably mistyped."""

    def __bool__(self) -> bool:
        return bool(self.fields or self.licences or self.formats)

    def rules_among(self, possible: Container[Rule]) -> tuple[str, ...]:
        return tuple(_place(*rule) for rule in self._rules() if rule in possible)

    def findings(self, met: Container[str]) -> Iterator[Finding]:
        """About the rules that no record has met, and the properties that do not exist."""
        for table, key in self._rules():
            problems = [self.doubts[key]] if table == "fields" and key in self.doubts else []
            if _place(table, key) not in met:
                problems.append("The rule matches no public package, so it has no effect.")
            for problem in problems:
                remark = Remark("warning", Code.UNMATCHED_MAPPING, table, problem, key)
                yield remark.about(MAPPING, _place(table, key))

    def _rules(self) -> list[Rule]:
        tables = ("fields", "licences", "formats")
        return [(table, key) for table in tables for key in getattr(self, table)]
