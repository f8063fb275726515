"""The user's own additions to the mapping of CKAN packages."""

import re
from collections.abc import Container, Iterator
from typing import Any

from msgspec import Struct
from msgspec.structs import replace

from scholarcat.model.findings import Finding, Remark
from scholarcat.model.resource import File, Resource, Statement
from scholarcat.sources.ckan.rights import LICENCE_FIELDS, map_licence
from scholarcat.sources.fields import Fields
from scholarcat.values.cleaning import BadValueError, Cleaner, stated
from scholarcat.values.dates import clean_date
from scholarcat.values.text.plain import clean_paragraphs
from scholarcat.values.urls import clean_url

OF_FILES = "resources."
MAPPING = "mapping"
"""The source of findings about the rules themselves."""


def _clean_number(raw: object) -> str | None:
    text = stated(raw)
    if text and not re.fullmatch(r"[+-]?[0-9]{1,30}(?:\.[0-9]{1,30})?", text):
        raise BadValueError("is not a number such as 12.5")
    return text or None


_CLEANERS: dict[str, Cleaner[str]] = {
    "text": clean_paragraphs,
    "iri": clean_url,
    "date": clean_date,
    "number": _clean_number,
}


class FieldRule(Struct, frozen=True, forbid_unknown_fields=True):
    property: str
    type: str = "text"

    def __post_init__(self) -> None:
        if self.type not in _CLEANERS:
            raise ValueError(f"`type` must be one of {', '.join(_CLEANERS)}, not {self.type!r}")


def spelling_key(spelling: object) -> str:
    return " ".join(spelling.casefold().split()) if isinstance(spelling, str) else ""


def _place(table: str, key: str) -> str:
    return f"[mapping.{table}] {key}"


class OwnMapping(Struct, frozen=True, kw_only=True):
    fields: dict[str, FieldRule] = {}
    """By the field's name, which for a file's field starts with `resources.`."""
    licences: dict[str, str] = {}
    """IRIs by `spelling_key`, as are the formats."""
    formats: dict[str, str] = {}
    doubts: dict[str, str] = {}
    """By a field's name, why its property is probably mistyped."""

    def __bool__(self) -> bool:
        return bool(self.fields or self.licences or self.formats)

    def rules_met(self, package: dict[str, Any]) -> tuple[str, ...]:
        whole = Fields(package, [])
        parts = [("", whole), *((OF_FILES, one) for one in whole.each("resources"))]
        met = set()
        for level, part in parts:
            met |= {("fields", level + key) for key in part.data if part.has(key)}
            met |= {("licences", spelling_key(part.data.get(key))) for key in LICENCE_FIELDS}
            met |= {("formats", spelling_key(part.data.get("format")))} if level else set()
        return tuple(_place(*rule) for rule in self._rules() if rule in met)

    def findings(self, met: Container[str]) -> Iterator[Finding]:
        """About the rules that no record has met, and the properties that do not exist."""
        for table, key in self._rules():
            problems = [self.doubts[key]] if table == "fields" and key in self.doubts else []
            if _place(table, key) not in met:
                problems.append("The rule matches no public package, so it has no effect.")
            for problem in problems:
                remark = Remark("warning", "unmatched-mapping", table, problem, key)
                yield remark.about(MAPPING, _place(table, key))

    def _rules(self) -> list[tuple[str, str]]:
        tables = ("fields", "licences", "formats")
        return [(table, key) for table in tables for key in getattr(self, table)]

    def prepare(self, package: dict[str, Any]) -> dict[str, Any]:
        """Put IRIs in the place of the portal's spellings, before the package is mapped."""
        prepared = self._with_licence(package)
        if isinstance(files := package.get("resources"), list):
            prepared["resources"] = [
                self._with_format(self._with_licence(one)) if isinstance(one, dict) else one
                for one in files
            ]
        return prepared

    def _with_licence(self, data: dict[str, Any]) -> dict[str, Any]:
        spellings = (spelling_key(data.get(key)) for key in LICENCE_FIELDS)
        iri = next(filter(None, map(self.licences.get, spellings)), None)
        if not iri:
            return dict(data)
        mapped = {key: data[key] for key in data if key not in LICENCE_FIELDS}
        titles = (data.get(key) for key in ("license_title", "license", "license_id"))
        title = {"license_title": next(filter(None, titles), None)}
        # A title that names a well-known licence would overrule the user's IRI.
        return mapped | ({} if map_licence(Fields(title, [])) else title) | {"license_url": iri}

    def _with_format(self, data: dict[str, Any]) -> dict[str, Any]:
        iri = self.formats.get(spelling_key(data.get("format")))
        return {**data, "format": iri} if iri else data

    def complete(self, resource: Resource, package: Fields) -> Resource:
        """Add what the built-in mapping has no place for."""
        own_formats = set(self.formats.values())
        package.remarks[:] = (
            one
            for one in package.remarks
            if not (one.code == "unknown-format" and one.value in own_formats)
        )
        entries = {
            str(entry.data.get("id") or entry.data.get("url")).strip(): entry
            for entry in package.each("resources")
        }

        def completed(file: File) -> File:
            if file.format_label in own_formats:
                file = replace(file, format=file.format_label, format_label=None)
            entry = entries.get(file.key)
            return replace(file, statements=self._statements(entry, OF_FILES)) if entry else file

        files = tuple(map(completed, resource.files))
        return replace(resource, files=files, statements=self._statements(package, ""))

    def _statements(self, fields: Fields, level: str) -> tuple[Statement, ...]:
        return tuple(
            Statement(rule.property, value, rule.type)
            for name, rule in self.fields.items()
            if name.startswith(OF_FILES) == bool(level)
            for value in fields.many(name.removeprefix(level), _CLEANERS[rule.type])
        )
