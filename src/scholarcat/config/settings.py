"""Reading `scholarcat.toml`."""

import difflib
import re
from collections import Counter
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal, TypeVar, get_args

import msgspec
from msgspec import Meta, Struct

from scholarcat.base.errors import InputError
from scholarcat.base.files import display_name
from scholarcat.config.staff import read_staff
from scholarcat.config.tables import (
    MappingSettings,
    OrkgSettings,
    ServerSettings,
    SiteSettings,
    Table,
)
from scholarcat.config.toml import parse_toml, read_with
from scholarcat.identity.registry import cached_index
from scholarcat.identity.settings import Identity, Institution
from scholarcat.pipeline.options import DEFAULT_BASE_IRI
from scholarcat.sources.source import harvested_sources, portal_sources
from scholarcat.values.identifiers import ROR, clean_ror, identifier_iri
from scholarcat.values.settings import Values, clean_address, clean_setting, clean_value, listed
from scholarcat.values.tables import find_theme
from scholarcat.values.text.plain import verbatim
from scholarcat.values.urls import clean_base_iri

if TYPE_CHECKING:
    # Harvesters are slow to import, and a workspace may need none.
    from scholarcat.sources.harvester import Selection

CONFIG_FILE = "scholarcat.toml"
OLD_TEMPLATE_COMMENT = (
    "# Where the catalogue will be served. Set it before others link to you: IRIs are made from it."
)
"""Under this, an earlier `init` wrote the preview's address, which was nobody's choice."""

_S = TypeVar("_S", bound=Struct)
_EMAIL = re.compile(r"[\w.!#$%&'*+/=?^`{|}~-]+@[A-Za-z0-9-]+(\.[A-Za-z0-9-]+)+", re.ASCII)
_SECRET_KEY = re.compile(r"(?i)(.*[_-]|api)?(key|token|password|secret)")


class CatalogSettings(Table, frozen=True, kw_only=True):
    title: str = "Research catalogue"
    description: str = "Papers and datasets."
    publisher: str = "Unnamed publisher"
    contact: str = ""
    """An e-mail address without `mailto:`, or empty."""
    theme: str | None = None
    """The EU data theme of the datasets that have none."""
    base_iri: str | None = None
    """None until the user chooses one: the catalogue is then only a local preview."""

    def __post_init__(self) -> None:
        for key in ("title", "description", "publisher"):
            clean_setting(self, key, verbatim)
        clean_setting(self, "base_iri", clean_base_iri)
        clean_setting(self, "theme", _clean_theme)
        if self.contact:
            clean_setting(self, "contact", _clean_contact)


def _clean_theme(text: str) -> str:
    if theme := find_theme(text):
        return theme
    raise ValueError(f"{text!r} is not an EU data theme, such as ENVI or TECH")


def _clean_contact(text: str) -> str:
    address = text.strip().removeprefix("mailto:")
    if not _EMAIL.fullmatch(address):
        raise ValueError(f"{text!r} is not an e-mail address such as library@example.org")
    return address


class HarvestSettings(Table, frozen=True, kw_only=True):
    follow_links: bool = True
    recheck_days: Annotated[int, Meta(ge=0, le=3650)] = 7
    """How long a full listing, a looked-up record and a miss count as current."""
    timeout: Annotated[float, Meta(gt=0, le=3600)] = 60.0
    retries: Annotated[int, Meta(ge=0, le=20)] = 5
    registry_url: str = "https://zenodo.org"
    """Zenodo, the record of ROR's dump there, or the dump itself."""

    def __post_init__(self) -> None:
        for key in self.__struct_fields__:
            if key.endswith("_url"):
                clean_setting(self, key, clean_address)

    def url_of(self, source: str) -> str | None:
        """The setting `NAME_url`, which `_tables` adds for each source that has one service."""
        return getattr(self, f"{source}_url", None)


class IdentitySettings(Table, frozen=True, kw_only=True):
    registry: str | bool = True
    """ROR's dump, relative to the workspace; true for the one that `update` fetches."""
    infer: bool = True
    """Whether people and versions are joined on evidence."""

    def __post_init__(self) -> None:
        if isinstance(self.registry, str) and self.registry.lower() in ("", "false", "true"):
            raise ValueError("`registry` must name a file, or be false, without quotes")
        if "://" in str(self.registry):
            raise ValueError("`registry` names a file; an address is `registry_url` in [harvest]")


class InstitutionSettings(Table, frozen=True, kw_only=True):
    ror: Values = None
    spellings: str | tuple[str, ...] | dict[str, str | tuple[str, ...]] = ()
    """Further names of the first ROR id, or names by ROR id."""
    staff: str | None = None
    """A path, relative to the file of settings."""

    def __post_init__(self) -> None:
        clean_setting(self, "ror", clean_ror)
        if (self.spellings or self.staff) and not self.ror:
            raise ValueError("there must be `ror`, the institution's ROR id")
        self._spellings()

    def _spellings(self) -> tuple[tuple[str, str], ...]:
        given = self.spellings
        by_id = given if isinstance(given, dict) else dict.fromkeys(listed(self.ror)[:1], given)
        return tuple(
            (clean_value("`spellings`", ror, clean_ror), clean_value("`spellings`", name, verbatim))
            for ror, names in by_id.items()
            for name in listed(names)
        )

    def load(self, folder: Path) -> Institution:
        staff = read_staff(folder / self.staff) if self.staff else ()
        return Institution(ids=listed(self.ror), spellings=self._spellings(), staff=staff)


class BuildSettings(Table, frozen=True, kw_only=True):
    keep_releases: Annotated[int, Meta(ge=1)] = 3
    shapes: tuple[str, ...] = ()
    triples: tuple[str, ...] = ()
    """Like `shapes`, paths that are relative to the workspace."""
    validator: Literal["auto", "pyshacl"] = "auto"


class Config(Table, frozen=True, kw_only=True):
    catalog: CatalogSettings = msgspec.field(default_factory=CatalogSettings)
    sources: tuple["Selection", ...] = ()
    harvest: HarvestSettings = msgspec.field(default_factory=HarvestSettings)
    identity: IdentitySettings = msgspec.field(default_factory=IdentitySettings)
    institution: InstitutionSettings = msgspec.field(default_factory=InstitutionSettings)
    mapping: MappingSettings = msgspec.field(default_factory=MappingSettings)
    build: BuildSettings = msgspec.field(default_factory=BuildSettings)
    server: ServerSettings = msgspec.field(default_factory=ServerSettings)
    site: SiteSettings = msgspec.field(default_factory=SiteSettings)
    orkg: OrkgSettings = msgspec.field(default_factory=OrkgSettings)

    def named_sources(self) -> dict[str, "Selection"]:
        """The sources by the names that the ledger and the messages know them by."""
        seen: Counter[str] = Counter()
        named = {}
        for source in self.sources:
            seen[source.name] += 1
            suffix = f" ({seen[source.name]})" if seen[source.name] > 1 else ""
            named[source.name + suffix] = source
        return named

    def portals(self) -> list[tuple[str, str]]:
        """The source and the address of each table that names a portal."""
        return [(t.kind, t.url) for t in self.sources if t.url and t.kind in portal_sources()]


def _tables() -> dict[str, type[Struct]]:
    tables = {name: shape for name, shape in Config.__annotations__.items() if name != "sources"}
    services = (source.name for source in harvested_sources() if not source.portals)
    urls: list[Any] = [(f"{name}_url", str | None, None) for name in services]
    harvest = msgspec.defstruct("HarvestSettings", urls, bases=(HarvestSettings,), kw_only=True)
    return tables | {"harvest": harvest}


def load_config(folder: Path) -> Config:
    if config := read_with(parse_config, folder / CONFIG_FILE):
        return config
    raise InputError(
        f"{display_name(folder.absolute())} is not a workspace: it has no {CONFIG_FILE}; "
        "run `scholarcat init` there, or name a workspace with --workspace"
    )


def parse_config(text: str) -> Config:
    unchosen = f'{OLD_TEMPLATE_COMMENT}\nbase_iri = "{DEFAULT_BASE_IRI}"'
    document = parse_toml(text.replace(unchosen, "\n"))
    _check_keys(document, Config, "at the top level")
    tables: dict[str, Any] = {
        name: _read_table(document.get(name, {}), shape, f"[{name}]")
        for name, shape in _tables().items()
    }
    sources = document.get("sources", [])
    if not isinstance(sources, list):
        raise InputError("write each source under [[sources]], with double brackets")
    selections = (_read_source(one, f"[[sources]] number {n}") for n, one in enumerate(sources, 1))
    return Config(sources=tuple(selections), **tables)


def identity_from(
    registry: Path | None, institution: Sequence[str] | Mapping[str, Any]
) -> Identity:
    """For a run without a workspace. `institution` is that table, its file, or ROR ids."""
    folder = Path()
    match institution:
        case [typed] if not (identifier_iri(typed) or "").startswith(ROR):
            config, folder = read_with(parse_config, Path(typed)), Path(typed).parent
            if not (config and config.institution.ror):
                raise InputError(f"{typed!r} is neither a ROR id nor a file with [institution]")
            settings = config.institution
        case _:
            table = (
                institution if isinstance(institution, Mapping) else {"ror": institution or None}
            )
            settings = _read_table(dict(table), InstitutionSettings, "[institution]")
    ours = settings.load(folder)
    return Identity(registry=registry and cached_index(registry), institution=ours)


def _read_source(table: Any, place: str) -> "Selection":
    if not isinstance(table, dict):
        raise InputError(f"{place} must be a table of keys and values")
    kinds = {source.name: source for source in harvested_sources()}
    kind = table.get("kind")
    if not isinstance(kind, str) or kind not in kinds:
        raise InputError(
            f"{place} needs `kind`, in lower case, set to one of {', '.join(kinds)}"
            + _found_for_kind(table)
        )
    keys = {key: value for key, value in table.items() if key != "kind"}
    return _read_table(keys, kinds[kind].load_harvester().selection, place)


def _found_for_kind(source: dict[str, Any]) -> str:
    if "kind" in source:
        return f"; found {source['kind']!r}"
    spellings = {key.lower(): key for key in source}
    near = difflib.get_close_matches("kind", spellings, 1)
    return f"; found `{spellings[near[0]]}`" if near else ""


def _read_table(table: Any, shape: type[_S], place: str) -> _S:
    if not isinstance(table, dict):
        raise InputError(f"{place} must be one table, with single brackets")
    _check_keys(table, shape, f"in {place}")
    try:
        return msgspec.convert(table, shape)
    except msgspec.ValidationError as error:
        raise InputError(f"in {place}, {_in_plain_words(error, shape)}") from None


def _in_plain_words(error: msgspec.ValidationError, shape: type[Struct]) -> str:
    problem, located, path = str(error).partition(" - at `$.")
    if not located:
        return problem.replace("Object missing required field", "there must be a")
    key = re.split(r"\W", path)[0]
    if key == "fields" and "unknown field" in problem:
        return f'`fields` is wrong: {problem.lower()}; quote a name with a dot: "resources.size"'
    if problem.startswith("Invalid enum"):
        choices = next(get_args(f.type) for f in msgspec.structs.fields(shape) if f.name == key)
        return f"`{key}` must be one of {', '.join(choices)}"
    return f"`{key}` is wrong: {problem[0].lower()}{problem[1:].replace(' | null', '')}"


def _check_keys(table: dict[str, Any], shape: type[Struct], place: str) -> None:
    for key in table:
        if key not in shape.__struct_fields__:
            raise InputError(f"unknown key `{key}` {place}; {_advice(key, shape)}")


def _advice(key: str, shape: type[Struct]) -> str:
    known = shape.__struct_fields__
    if _SECRET_KEY.fullmatch(key):
        variables = (source.load_harvester().key_variable for source in harvested_sources())
        return (
            f"keys and tokens come from the environment: {', '.join(filter(None, variables))}, "
            "ORKG_PASSWORD, or the variable that a portal's table names in `token_env`"
        )
    for name, table in _tables().items():
        if key in table.__struct_fields__:
            return f"it belongs under [{name}]"
    if near := difflib.get_close_matches(key.lower(), known, 1):
        return f"did you mean `{near[0]}`?"
    return f"the keys are {', '.join(known)}"
