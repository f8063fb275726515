"""What the user tells the identity stage: the registry, and who "we" are."""

from pathlib import Path

from msgspec import Struct


class StaffMember(Struct, frozen=True, kw_only=True):
    """One row of the staff list. A person who has changed units has several."""

    name: str = ""
    orcid: str | None = None
    """As an IRI."""
    unit: str | None = None
    start: str | None = None
    end: str | None = None
    """Both are inclusive, and written as `2024`, `2024-03` or `2024-03-31`."""


class Institution(Struct, frozen=True, kw_only=True):
    ids: tuple[str, ...] = ()
    """ROR ids as IRIs. Units lie below the first."""
    spellings: tuple[tuple[str, str], ...] = ()
    """A ROR id, and a further name by which affiliations call it."""
    staff: tuple[StaffMember, ...] = ()


class Identity(Struct, frozen=True, kw_only=True):
    registry: Path | None = None
    """An index that `index_registry` has made. Its name tells its content."""
    institution: Institution = Institution()
    infer: bool = True
    """Whether people and versions are joined on evidence."""

    @property
    def recipe(self) -> str:
        """Equal for settings that give the same graph, wherever the registry is kept."""
        return repr((self.registry and self.registry.name, self.institution, self.infer))
