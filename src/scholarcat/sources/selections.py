"""What to harvest: the `[[sources]]` tables of `scholarcat.toml`."""

import re
from typing import ClassVar, TypeAlias

from msgspec import Struct

from scholarcat.values.identifiers import clean_doi, clean_issn, clean_orcid, clean_ror
from scholarcat.values.settings import Values, clean_address, clean_setting, listed
from scholarcat.values.text.plain import verbatim


def portal_root(text: str) -> str:
    """People also paste the address of a portal's API, or of its list of datasets."""
    return re.sub(r"(?<!/)/(api(/3)?(/action(/\w+)?)?|dataset)$", "", clean_address(text))


def _clean_name(text: str) -> str:
    if not re.fullmatch(r"[\w.-]+", text.strip()):
        raise ValueError(f"{text!r} is not a name as it appears in the portal's addresses")
    return text.strip()


def _clean_variable(text: str) -> str:
    if not re.fullmatch(r"[A-Z_][A-Z0-9_]*", text):
        raise ValueError("give the name of an environment variable, in capitals, not the token")
    return text


def _clean_filter(text: str) -> str:
    if re.search(r"(?i)api[_-]?key\s*(=|:|%3D)", text):
        raise ValueError("give only the filter itself; keys come from the environment")
    if not re.match(r"\s*[\w.-]+:(?!//)", text):
        raise ValueError("give only the filter itself, in the form name:value,name:value")
    return text.strip().rstrip(",")


class _Selection(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True, tag_field="kind"):
    kind: ClassVar[str]

    def _criteria(self, *keys: str) -> list[str]:
        """Spell the criteria that are set, with ROR and ORCID ids in their short form."""
        values = {key: sorted(listed(getattr(self, key))) for key in keys}
        spelt = [f"{key}={_abridged(values[key])}" for key in keys if values[key]]
        return [re.sub(r"https://(ror|orcid)\.org/", "", criterion) for criterion in spelt]


def _abridged(values: list[str]) -> str:
    return "|".join(values) if len(values) <= 3 else f"{values[0]}|..."


class WorksSelection(_Selection, frozen=True, kw_only=True):
    """Works that meet all of the criteria, and any one value of each."""

    url: str | None = None
    dois: Values = None
    ror: Values = None
    orcid: Values = None
    issn: Values = None
    filter: str | None = None

    def __post_init__(self) -> None:
        clean_setting(self, "url", clean_address)
        clean_setting(self, "dois", clean_doi)
        clean_setting(self, "ror", clean_ror)
        clean_setting(self, "orcid", clean_orcid)
        clean_setting(self, "issn", clean_issn)
        clean_setting(self, "filter", _clean_filter)
        filtered = self.ror or self.orcid or self.issn or self.filter
        if self.dois and filtered:
            raise ValueError("`dois` needs a [[sources]] table of its own")
        if not self.dois and not filtered:
            raise ValueError("select works with `dois`, `ror`, `orcid`, `issn` or `filter`")

    @property
    def name(self) -> str:
        criteria = self._criteria("ror", "orcid", "issn", "filter") or ["dois"]
        return " ".join([self.kind, *criteria])


class CrossrefSelection(WorksSelection, frozen=True, tag="crossref"):
    kind = "crossref"


class OpenAlexSelection(WorksSelection, frozen=True, tag="openalex"):
    kind = "openalex"


class CkanSelection(_Selection, frozen=True, kw_only=True, tag="ckan"):
    kind = "ckan"

    url: str
    organization: Values = None
    query: str | None = None
    types: Values = "dataset"
    token_env: str | None = None

    def __post_init__(self) -> None:
        clean_setting(self, "url", portal_root)
        clean_setting(self, "organization", lambda name: _clean_name(name).lower())
        clean_setting(self, "query", verbatim)
        clean_setting(self, "types", _clean_name)
        clean_setting(self, "token_env", _clean_variable)

    @property
    def name(self) -> str:
        return " ".join([self.kind, self.url, *self._criteria("organization", "query")])


Selection: TypeAlias = CrossrefSelection | OpenAlexSelection | CkanSelection
