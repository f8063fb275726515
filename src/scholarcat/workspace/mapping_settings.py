"""The `[mapping]` table of `scholarcat.toml`."""

import re

from msgspec import Struct
from msgspec.structs import replace

from scholarcat.rdf.namespaces import PREFIXES
from scholarcat.rdf.spelling import doubt_about
from scholarcat.sources.own_mapping import FieldRule, OwnMapping, spelling_key
from scholarcat.values.cleaning import BadValueError
from scholarcat.values.urls import clean_url, is_url

# RDF/XML can only write a property whose IRI ends in a name.
_ENDS_IN_A_NAME = re.compile(r".*[/#][A-Za-z_][\w-]*", re.ASCII)


class MappingSettings(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    fields: dict[str, str | FieldRule] = {}
    licences: dict[str, str] = {}
    formats: dict[str, str] = {}

    def __post_init__(self) -> None:
        self._checked()

    def own_mapping(self) -> OwnMapping:
        own = self._checked()
        doubts = {name: doubt_about(rule.property) for name, rule in own.fields.items()}
        return replace(own, doubts={name: doubt for name, doubt in doubts.items() if doubt})

    def _checked(self) -> OwnMapping:
        return OwnMapping(
            fields={
                name.removeprefix("extras."): _rule(name, rule)
                for name, rule in self.fields.items()
            },
            licences=_by_spelling(self.licences),
            formats=_by_spelling(self.formats),
        )


def _by_spelling(table: dict[str, str]) -> dict[str, str]:
    if "" in map(spelling_key, table):
        raise ValueError("a spelling cannot be empty")
    return {spelling_key(spelling): _iri(spelling, iri) for spelling, iri in table.items()}


def _rule(name: str, given: str | FieldRule) -> FieldRule:
    rule = FieldRule(given) if isinstance(given, str) else given
    prefix, _, term = rule.property.strip().partition(":")
    if prefix not in PREFIXES and term and not is_url(rule.property):
        raise ValueError(f"`{name}`: the prefix `{prefix}` is not one of {', '.join(PREFIXES)}")
    iri = _iri(name, PREFIXES[prefix] + term if prefix in PREFIXES else rule.property)
    if not _ENDS_IN_A_NAME.fullmatch(iri):
        raise ValueError(f"`{name}`: a property's IRI must end in a name, after `/` or `#`")
    if iri.startswith(PREFIXES["rdf"]) and iri != f"{PREFIXES['rdf']}value":
        raise ValueError(f"`{name}`: {rule.property} is part of RDF's syntax; choose another")
    return FieldRule(iri, rule.type)


def _iri(key: str, text: str) -> str:
    try:
        if is_url(text) and (iri := clean_url(text)):
            return iri
    except BadValueError:
        pass
    raise ValueError(f"`{key}`: {text!r} is not a full IRI, such as https://example.org/terms/one")
