"""The user's own mapping, applied to a package and its files."""

from typing import Any

from msgspec.structs import replace

from scholarcat.model.findings import Code
from scholarcat.model.resource import File, Resource, Statement
from scholarcat.sources.ckan.rights import LICENCE_FIELDS, map_licence
from scholarcat.sources.fields import Fields
from scholarcat.sources.own_mapping import OwnMapping, Rule, spelling_key
from scholarcat.sources.source import OwnRules

_OF_FILES = "resources."


def _possible_rules(package: dict[str, Any]) -> set[Rule]:
    whole = Fields(package, [])
    rules = set()
    for level, part in [("", whole), *((_OF_FILES, one) for one in whole.each("resources"))]:
        rules |= {("fields", level + key) for key in part.data if part.has(key)}
        rules |= {("licences", spelling_key(part.data.get(key))) for key in LICENCE_FIELDS}
        rules |= {("formats", spelling_key(part.data.get("format")))} if level else set()
    return rules


def _prepare(package: dict[str, Any], own: OwnMapping) -> dict[str, Any]:
    prepared = _with_licence(package, own)
    if isinstance(files := package.get("resources"), list):
        prepared["resources"] = [
            _with_format(_with_licence(one, own), own) if isinstance(one, dict) else one
            for one in files
        ]
    return prepared


def _with_licence(data: dict[str, Any], own: OwnMapping) -> dict[str, Any]:
    spellings = (spelling_key(data.get(key)) for key in LICENCE_FIELDS)
    iri = next(filter(None, map(own.licences.get, spellings)), None)
    if not iri:
        return dict(data)
    mapped = {key: data[key] for key in data if key not in LICENCE_FIELDS}
    titles = (data.get(key) for key in ("license_title", "license", "license_id"))
    title = {"license_title": next(filter(None, titles), None)}
    # A title that names a well-known licence would overrule the user's IRI.
    return mapped | ({} if map_licence(Fields(title, [])) else title) | {"license_url": iri}


def _with_format(data: dict[str, Any], own: OwnMapping) -> dict[str, Any]:
    iri = own.formats.get(spelling_key(data.get("format")))
    return {**data, "format": iri} if iri else data


def _complete(resource: Resource, package: Fields, own: OwnMapping) -> Resource:
    own_formats = set(own.formats.values())
    package.remarks[:] = (
        one
        for one in package.remarks
        if not (one.code == Code.UNKNOWN_FORMAT and one.value in own_formats)
    )
    entries = {
        str(entry.data.get("id") or entry.data.get("url")).strip(): entry
        for entry in package.each("resources")
    }

    def completed(file: File) -> File:
        if file.format_label in own_formats:
            file = replace(file, format=file.format_label, format_label=None)
        entry = entries.get(file.key)
        return replace(file, statements=_statements(entry, _OF_FILES, own)) if entry else file

    files = tuple(map(completed, resource.files))
    return replace(resource, files=files, statements=_statements(package, "", own))


def _statements(fields: Fields, level: str, own: OwnMapping) -> tuple[Statement, ...]:
    return tuple(
        statement
        for name, rule in own.fields.items()
        if name.startswith(_OF_FILES) == bool(level)
        for statement in rule.statements(fields, name.removeprefix(level))
    )


OWN_RULES = OwnRules(_prepare, _complete, _possible_rules)
