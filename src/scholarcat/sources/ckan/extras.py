"""One flat view of a package, wherever its portal keeps a field and in whatever language."""

import html
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from scholarcat.inputs.parsing import parse_json
from scholarcat.model.findings import Code
from scholarcat.model.resource import Record, Text
from scholarcat.sources.declarations import known_fields
from scholarcat.sources.fields import EMPTY, Fields, present
from scholarcat.values.cleaning import BadValueError, Cleaner
from scholarcat.values.languages import clean_language_tag

DECLARATIONS = Path(__file__).with_name("fields.toml")

_STRUCTURE_OPENINGS = ('{"', "[{", '["', "{ ", "[ ", "{\n", "[\n", "{\r", "[\r", "{&", "[]", "{}")
# What people type here stays text, even if it happens to be JSON.
_PROSE = frozenset({"id", "name", "title", "notes", "description", "url"})
# These decide what a package is and whether it is public, so an extra never stands in for them.
_CORE = frozenset({"id", "name", "state", "private", "type", "resources", "organization"})

_COMMA = re.compile("[,;]")


def flatten(package: dict[str, Any]) -> dict[str, Any]:
    """Lift the extras beside the other fields, and decode the JSON inside strings."""
    flat = _decoded(package)
    for key, value in _extras(flat.pop("extras", None)):
        if key in _CORE or (flat.get(key) not in EMPTY and flat[key] != value):
            flat[f"extras.{key}"] = value
        else:
            flat[key] = value
    if isinstance(resources := flat.get("resources"), list):
        flat["resources"] = [_flat_file(one) if isinstance(one, dict) else one for one in resources]
    return flat


def spell_field(record: Record, key: str) -> str:
    is_lifted = record.data.get("extras") and record.data.get(key) in EMPTY
    return f"extras.{key}" if is_lifted and not key.startswith("extras.") else key


def _extras(extras: Any) -> Iterator[tuple[str, Any]]:
    if isinstance(extras, dict):
        extras = [{"key": key, "value": value} for key, value in extras.items()]
    for extra in extras if isinstance(extras, list) else ():
        if not isinstance(extra, dict) or extra.get("state") == "deleted":
            continue
        if isinstance(key := extra.get("key"), str):
            name = _field_name(key)
            yield name, decode(name, _unquoted(extra.get("value")))


def _field_name(key: str) -> str:
    """People type `DOI` or `Contact Email`, and a DCAT harvest can add a prefix."""
    name = key.strip().removeprefix("dcat_")
    usual = name.lower().replace(" ", "_")
    return usual if usual in known_fields(DECLARATIONS) else name


def _unquoted(value: Any) -> Any:
    """Before version 2, CKAN stored every extra as JSON, and some still come in its quotes."""
    if isinstance(value, str) and value[:1] == value[-1:] == '"' and value.count('"') == 2:
        return value[1:-1]
    return value


def _flat_file(file: dict[str, Any]) -> dict[str, Any]:
    """Some portals pack a file's further fields, its access level among them, into its text."""
    flat = _decoded(file)
    packed = decode("", flat.get("description"))
    if isinstance(packed, dict) and "resource_description" in packed:
        return {**packed, **flat, "description": packed["resource_description"]}
    return flat


def _decoded(fields: dict[str, Any]) -> dict[str, Any]:
    return {
        key: decode(key, value)
        if isinstance(value, str) and ("{" in value or "[" in value)
        else value
        for key, value in fields.items()
    }


def decode(key: str, value: Any) -> Any:
    """The list or object that a string holds, or else the value as it is."""
    if not isinstance(value, str) or not value.lstrip().startswith(_STRUCTURE_OPENINGS):
        return value
    try:
        decoded = parse_json((value if '"' in value else html.unescape(value)).encode())
    except BadValueError:
        return value
    return value if key in _PROSE and not is_by_language(decoded) else decoded


def is_by_language(value: Any) -> bool:
    return isinstance(value, dict) and all(
        len(key.replace("_", "-").partition("-")[0]) == 2 and key != "id" and isinstance(text, str)
        for key, text in value.items()
    )


def texts(fields: Fields, key: str, cleaner: Cleaner[str]) -> tuple[Text, ...]:
    """Read a field that is text, or an object by language, or has a twin `…_translated`."""
    twin = f"{key}_translated"
    found = _variants(fields, key, cleaner) if fields.data.get(key) else []
    if twin in fields.data:
        found += _variants(fields, twin, cleaner)
    if len(found) < 2:
        return tuple(found)
    tagged = {text.value for text in found if text.language}
    return present(text for text in found if text.language or text.value not in tagged)


def one_text(fields: Fields, key: str, cleaner: Cleaner[str]) -> str | None:
    """One value of such a field: the English one, else the one without a language, else any."""
    found = texts(fields, key, cleaner)
    if len(found) > 1:
        return min(found, key=_english_first).value
    return found[0].value if found else None


def _english_first(text: Text) -> tuple[bool, str]:
    return text.language != "en", text.language


def listed(fields: Fields, key: str, cleaner: Cleaner[str]) -> tuple[str, ...]:
    """Read a list, which in a field for text is typed with commas or semicolons."""
    raw = fields.data.get(key)
    if isinstance(raw, str) and len(items := _COMMA.split(raw)) > 1:
        return Fields({key: items}, fields.remarks).many(key, cleaner)
    return fields.many(key, cleaner)


def _variants(fields: Fields, key: str, cleaner: Cleaner[str]) -> list[Text]:
    raw = fields.data.get(key)
    if isinstance(raw, str) and "{" not in raw:
        return [Text(value)] if raw and (value := fields.one(key, cleaner)) else []
    # The titles of groups and organisations can be JSON in a string too.
    raw = decode("title", raw)
    if not isinstance(raw, dict):
        return list(map(Text, fields.many(key, cleaner)))
    by_language, found = fields.nested(key, raw), []
    for locale in sorted(by_language.data):
        if values := by_language.many(locale, cleaner):
            tag = _tag(by_language, locale)
            found += [Text(value, tag) for value in values]
    return found


def _tag(by_language: Fields, locale: str) -> str:
    try:
        return clean_language_tag(locale) or ""
    except BadValueError:
        message = "The key is not a language code, so the text is published without a language."
        by_language.remark("warning", Code.BAD_VALUE, locale, message, locale)
        return ""
