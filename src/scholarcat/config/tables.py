"""The tables `[mapping]`, `[server]`, `[site]` and `[orkg]` of `scholarcat.toml`."""

import re
from pathlib import PurePath
from typing import Annotated

from msgspec import Meta, Struct, ValidationError, convert, field, structs
from msgspec.structs import force_setattr, replace

from scholarcat.base.errors import InputError
from scholarcat.base.secrets import shown_address
from scholarcat.rdf.namespaces import PREFIXES
from scholarcat.rdf.spelling import doubt_about
from scholarcat.sources.own_mapping import FieldRule, OwnMapping, spelling_key
from scholarcat.values.cleaning import BadValueError
from scholarcat.values.settings import clean_address, clean_setting
from scholarcat.values.text.plain import verbatim
from scholarcat.values.urls import clean_url, is_url

# RDF/XML can only write a property whose IRI ends in a name.
_ENDS_IN_A_NAME = re.compile(r".*[/#][A-Za-z_][\w-]*", re.ASCII)


class Table(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    pass


class MappingSettings(Table, frozen=True, kw_only=True):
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


Endpoint = Annotated[str, Meta(pattern=r"^https?://[^\s<>\"{}|\\^`/]+[^\s<>\"{}|\\^`]*\Z")]


class ServerSettings(Table, frozen=True, kw_only=True):
    workers: Annotated[int, Meta(ge=1, le=256)] = 4
    """How many queries run at once, each in a process of its own."""
    queue: Annotated[int, Meta(ge=0, le=100_000)] = 64
    """How many more may wait for a worker."""
    query_timeout: Annotated[float, Meta(gt=0, le=86_400)] = 30.0
    """The seconds that one query may run."""
    query_memory_mb: Annotated[int, Meta(ge=128, le=1_000_000)] = 1024
    """The memory that one worker may use, besides its copy of the graph."""
    max_query_kb: Annotated[int, Meta(ge=1, le=16_384)] = 128
    """The size of the longest query."""
    max_result_mb: Annotated[int, Meta(ge=1, le=100_000)] = 64
    """The size of the largest answer."""
    cache_mb: Annotated[int, Meta(ge=0, le=1_000_000)] = 64
    """The memory for answers to repeated queries; 0 turns the cache off."""
    memory_copy_mb: Annotated[int, Meta(ge=0, le=1_000_000)] = 512
    """The memory for each worker's copy of the graph; 0 makes every query read the disk."""
    federation: tuple[Endpoint, ...] = ()
    """The endpoints that `SERVICE` may name."""


def with_options(settings: ServerSettings, **options: object) -> ServerSettings:
    """Let the options that were given on the command line override the settings."""
    for name, value in options.items():
        if value is None:
            continue
        try:
            settings = convert(structs.asdict(settings) | {name: value}, ServerSettings)
        except ValidationError as error:
            limit = str(error).partition(" - at ")[0].rpartition("` ")[2]
            rule = "an http(s) address" if name == "federation" else limit
            raise InputError(f"--{name.replace('_', '-')} must be {rule}") from None
    return settings


LOGO_TYPES = {
    ".svg": "image/svg+xml",
    ".png": "image/png",
    ".jpg": "image/jpeg",
    ".jpeg": "image/jpeg",
    ".webp": "image/webp",
}
# The address goes into a Content-Security-Policy, where other characters have a meaning.
_FOLDER_ADDRESS = re.compile(r"(?i)https?://[a-z0-9.-]+(:[0-9]+)?(/[\w.~@%+/-]*)?", re.ASCII)


class SiteSettings(Table, frozen=True, kw_only=True):
    title: str | None = None
    """Without it, the catalogue's."""
    logo: str | None = None
    """A path, relative to the workspace."""
    accent: str = "#1d5c8f"
    quality: bool = True
    yasgui: str | None = None
    """A folder, relative to the workspace, or its address."""

    def __post_init__(self) -> None:
        clean_setting(self, "title", verbatim)
        clean_setting(self, "logo", _clean_logo)
        clean_setting(self, "accent", _clean_colour)
        clean_setting(self, "yasgui", _clean_folder)


def _clean_logo(text: str) -> str:
    if "://" in text:
        raise ValueError("pages load nothing from another host; save the image in the workspace")
    if PurePath(text.strip()).suffix.lower() not in LOGO_TYPES:
        raise ValueError(f"{text!r} does not end in one of {', '.join(LOGO_TYPES)}")
    return text.strip()


def _clean_colour(text: str) -> str:
    digits = text.strip().removeprefix("#").lower()
    if not re.fullmatch(r"([0-9a-f]{3}){1,2}", digits):
        raise ValueError(f"{text!r} is not a colour such as #1d5c8f")
    return "#" + (digits if len(digits) == 6 else "".join(2 * digit for digit in digits))


def _clean_folder(text: str) -> str:
    folder = re.sub(r"(?<=/)yasgui\.min\.(js|css)$", "", text.strip())
    if "://" not in folder:
        return folder
    if not _FOLDER_ADDRESS.fullmatch(folder):
        raise ValueError(f"{shown_address(text)!r} is not the plain http(s) address of a folder")
    return folder.rstrip("/") + "/"


_FIELD = re.compile(r"(?i)(?:https?://\S+/|orkg:)?(R[0-9]+)(?:/\S*)?")
_OPENALEX_FIELDS = frozenset(map(str, range(11, 37)))


class OrkgSettings(Table, frozen=True, kw_only=True):
    host: str = "https://orkg.org"
    """Where papers are looked up. `orkg push` never takes its host from here."""
    link_on_update: bool = False
    default_field: str | None = None
    """The research field of a paper that has no field of its own."""
    research_fields: dict[str, str] = field(default_factory=dict)
    """ORKG's field by the OpenAlex id of a field, where the built-in choice does not fit."""

    def __post_init__(self) -> None:
        clean_setting(self, "host", clean_host)
        clean_setting(self, "default_field", clean_field)
        for number in self.research_fields.keys() - _OPENALEX_FIELDS:
            raise ValueError(f"`research_fields`: {number!r} is no field's OpenAlex id, 11 to 36")
        cleaned = {number: clean_field(text) for number, text in self.research_fields.items()}
        force_setattr(self, "research_fields", cleaned)


def clean_host(text: str) -> str:
    """People also paste the address of the API."""
    site = re.sub(r"(?<!/)/api(/papers)?$", "", clean_address(text))
    return re.sub(r"^[^/]*//[^/]*", lambda authority: authority[0].lower(), site)


def clean_field(text: str) -> str:
    """The id of a research field, also from the address of its page."""
    if not (match := _FIELD.fullmatch(text.strip())):
        raise ValueError(f"{text!r} is not the id of an ORKG research field, such as R132")
    return match[1].upper()
