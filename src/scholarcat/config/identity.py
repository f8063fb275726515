"""The tables `[identity]` and `[institution]`, and what they tell the identity stage."""

from pathlib import Path

from scholarcat.config.staff import read_staff
from scholarcat.config.tables import Table
from scholarcat.identity.settings import Institution
from scholarcat.values.identifiers import clean_ror
from scholarcat.values.settings import Values, clean_setting, clean_value, listed
from scholarcat.values.text.plain import verbatim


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
