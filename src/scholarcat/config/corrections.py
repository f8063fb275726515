"""Reading `corrections.toml`."""

import difflib
import re
from collections.abc import Callable, Collection, Iterator
from contextlib import suppress
from datetime import date
from functools import partial
from itertools import product
from pathlib import Path
from typing import Any
from urllib.parse import unquote

from scholarcat.base.errors import InputError
from scholarcat.config.toml import parse_toml, read_with
from scholarcat.merge.corrections.rules import OF_PEOPLE, OF_WORKS, Correction, Corrections, Target
from scholarcat.model.attributes import CORRECTABLE, FILE_KEYS
from scholarcat.rdf.minting import relative
from scholarcat.sources.record_ids import dataset_reference_of, parse_record_id, reference_of_record
from scholarcat.sources.source import portal_sources
from scholarcat.values.cleaning import BadValueError, Cleaner
from scholarcat.values.identifiers import DOI, REGISTRIES, clean_ror, identifier_iri
from scholarcat.values.text.plain import verbatim
from scholarcat.values.urls import is_url

CORRECTIONS_FILE = "corrections.toml"

_BY_ID = ("author", "funder", "publisher", "subject", "venue")
_SETTABLE = [key for key, row in CORRECTABLE.items() if row.set_with]
# The spellings that people will also try.
_SYNONYMS = {"license": "licence", "date": "issued"} | {
    f"{key}s": key for key, row in CORRECTABLE.items() if row.is_list
}


# These tell a node under any base IRI.
_MINTED = re.compile(
    r"(?:/person/[0-9a-f]{20}/[a-z0-9.-]+|(?:/venue/issn/|/venue/isbn/|/venue/openalex/)[\w-]+"
    r"|/(?:organization|venue|concept|grant)/(?:[a-z0-9-]*[0-9a-f]{20}|[0-9a-f-]{36})"
    r"|/work/[0-9a-f]{20}(?:-[0-9a-f]{8})?)$"
)
_PAGE = re.compile(f"/(?:{'|'.join(REGISTRIES)})/(.+)")


def load_corrections(folder: Path, base_iri: str) -> Corrections:
    parse = partial(parse_corrections, base_iri=base_iri)
    return read_with(parse, folder / CORRECTIONS_FILE) or Corrections()


def reference_of(typed: str, base_iri: str) -> str:
    """What is no other kind of id is taken for a package's."""
    if typed.startswith(base_iri):
        reference = relative(typed, base_iri)
        page = _PAGE.fullmatch(reference)
        return (page and identifier_iri(unquote(page[1]))) or reference
    if iri := identifier_iri(typed):
        return iri
    if is_url(typed) and (minted := _MINTED.search(typed)):
        return minted[0]
    named = parse_record_id(typed)
    if named and named.scheme not in portal_sources():
        return reference_of_record(named.scheme, named.id)
    key = named.id if named else typed
    return typed if is_url(key) else dataset_reference_of(key)


def parse_corrections(text: str, base_iri: str) -> Corrections:
    listed: list[Correction] = []
    for typed, entries in parse_toml(text).items():
        action = _known(typed, _READERS, "table")
        for number, entry in enumerate(entries if isinstance(entries, list) else [entries], 1):
            place = f"[[{action}]] number {number}"
            try:
                listed += _READERS[action](_Entry(entry, place, base_iri))
            except InputError as error:
                raise InputError(f"in {place}, {error}") from None
    return Corrections(listed)


def _known(typed: str, choices: Collection[str], what: str) -> str:
    name = typed.strip().lower().replace("-", "_")
    name = _SYNONYMS.get(name, name)
    if name in choices:
        return name
    near = difflib.get_close_matches(name, choices, 1)
    advice = f"did you mean `{near[0]}`?" if near else f"choose from {', '.join(choices)}"
    raise InputError(f"unknown {what} `{typed}`; {advice}")


class _Entry:
    """One table of the file."""

    def __init__(self, table: object, place: str, base_iri: str) -> None:
        if not isinstance(table, dict):
            raise InputError("there must be keys and values")
        self.table: dict[str, Any] = table
        self._place = place
        self._base_iri = base_iri

    def allow(self, *keys: str) -> None:
        """Spell the table's keys as these. One that has several spellings gets all their values."""
        given, self.table = self.table, {}
        for typed, value in given.items():
            values = self.table.setdefault(_known(typed, (*keys, "reason"), "key"), [])
            values += value if isinstance(value, list) else [value]

    def texts(self, key: str, clean: Cleaner[str] = verbatim) -> tuple[str, ...]:
        values = []
        for value in self.table.get(key, []):
            try:
                if isinstance(value, bool) or not isinstance(value, str | int | date):
                    raise BadValueError("must be text, in quotes")
                if not (cleaned := clean(str(value))):
                    raise BadValueError("is empty; fill it in, or remove a value with [[drop]]")
            except BadValueError as error:
                raise InputError(f"`{key}`: {value!r} {error}") from None
            values.append(cleaned)
        return tuple(values)

    def one(self, key: str, clean: Cleaner[Any] = verbatim) -> Any:
        if len(values := self.texts(key, clean)) != 1:
            raise InputError(f"`{key}` needs one value")
        return values[0]

    def required(self, key: str, least: int = 1) -> tuple[str, ...]:
        if len(values := self.texts(key)) < least:
            raise InputError(f"there must be `{key}`{' with two or more' if least > 1 else ''}")
        return values

    def target(self, typed: str) -> Target:
        return Target(typed, reference_of(typed, self._base_iri))

    def correction(self, action: Any, ids: tuple[str, ...], **details: Any) -> Correction:
        return Correction(
            place=self._place,
            action=action,
            targets=tuple(map(self.target, ids)),
            reason=" ".join(self.texts("reason")),
            **details,
        )


def _read_set(entry: _Entry) -> Iterator[Correction]:
    entry.allow("id", "name", *_SETTABLE, "file", *FILE_KEYS)
    if not entry.table.keys().isdisjoint(("file", *FILE_KEYS)):
        yield from _read_file(entry)
        return
    names = [key for key in entry.table if key not in ("id", "reason")]
    if not names:
        raise InputError('there must be something to set, such as title = "…"')
    for name in names:
        row = CORRECTABLE.get(name)
        values = entry.texts(name, (row and row.set_with) or verbatim)
        if len(values) != 1 and not (values and row and row.is_list):
            raise InputError(f"`{name}` needs one value")
        for id in entry.required("id"):
            yield entry.correction("set" if row else "rename", (id,), field=name, values=values)


def _read_file(entry: _Entry) -> Iterator[Correction]:
    """Each correction has the file's name, a key and its value. Without a name, it adds a file."""
    keys = [key for key in FILE_KEYS if key in entry.table]
    if not keys or entry.table.keys() - {"id", "reason", "file", *keys}:
        raise InputError(f"a file needs a [[set]] of its own, with any of {', '.join(FILE_KEYS)}")
    if "file" not in entry.table and "download_url" not in keys:
        raise InputError("there must be `file`, or `download_url` to add one")
    name = entry.one("file") if "file" in entry.table else ""
    for key in keys:
        cleaned = entry.one(key, FILE_KEYS[key])
        values = name, key, ":".join(cleaned) if key == "checksum" else str(cleaned)
        for id in entry.required("id"):
            yield entry.correction("set", (id,), field="file", values=values)
        name = name or cleaned


def _read_drop(entry: _Entry) -> Iterator[Correction]:
    entry.allow("id", "field", "value")
    for typed in entry.required("field"):
        name = _known(typed, CORRECTABLE, "field")
        spellings = [_spellings(entry, name, value) for value in entry.texts("value")]
        for id, values in product(entry.required("id"), spellings or [()]):
            yield entry.correction("drop", (id,), field=name, values=values)


def _spellings(entry: _Entry, field: str, value: str) -> tuple[str, ...]:
    """A value as it was typed and, last, as the graph has it."""
    cleaned = None
    if clean := CORRECTABLE[field].set_with:
        with suppress(BadValueError):
            cleaned = clean(value)
    if field == "link":
        cleaned = entry.target(value).reference
    elif field in _BY_ID:
        minted = _MINTED.search(value) if is_url(value) else None
        cleaned = identifier_iri(value) or (minted[0] if minted else cleaned)
    return tuple(dict.fromkeys((value, cleaned or value)))


def _read_joining(action: str, entry: _Entry) -> Iterator[Correction]:
    entry.allow("ids")
    yield entry.correction(action, entry.required("ids", least=2))


def _read_affiliation(entry: _Entry) -> Iterator[Correction]:
    entry.allow("text", "ror")
    if "ror" not in entry.table:
        raise InputError("there must be `ror`; write `ror = []` for a text that means none")
    for text in entry.required("text"):
        yield entry.correction("affiliation", entry.texts("ror", clean_ror), values=(text,))


def _read_different(entry: _Entry) -> Iterator[Correction]:
    entry.allow("ids")
    ids = entry.required("ids", least=2)
    references = {id: entry.target(id).reference for id in ids}
    works = [id for id in ids if references[id].startswith((DOI, *OF_WORKS))]
    people = [one for one in references.values() if one.startswith(OF_PEOPLE)]
    if not (works and people):
        yield entry.correction("different", ids)
    for work, person in product(works, people):
        yield entry.correction("disown", (work,), field="author", values=(person,))


def _read_hide(entry: _Entry) -> Iterator[Correction]:
    entry.allow("id", "contact")
    if ("id" in entry.table) == ("contact" in entry.table):
        raise InputError("there must be either `id` or `contact`")
    yield from (entry.correction("hide", (id,)) for id in entry.texts("id"))
    for contact in entry.texts("contact"):
        yield entry.correction("hide-contact", (), field="contact", values=(contact,))


_READERS: dict[str, Callable[[_Entry], Iterator[Correction]]] = {
    "set": _read_set,
    "drop": _read_drop,
    "same": partial(_read_joining, "same"),
    "versions": partial(_read_joining, "versions"),
    "affiliation": _read_affiliation,
    "different": _read_different,
    "hide": _read_hide,
}
