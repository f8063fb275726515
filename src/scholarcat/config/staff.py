"""Reading the institution's staff list."""

import re
from collections.abc import Iterator
from pathlib import Path
from unicodedata import east_asian_width

from scholarcat.base.errors import InputError
from scholarcat.identity.settings import StaffMember
from scholarcat.inputs.tables import Table, read_table_file
from scholarcat.values.cleaning import BadValueError, Cleaner, stated
from scholarcat.values.dates import DAY_AND_MONTH, clean_date, day_order, is_reversed
from scholarcat.values.identifiers import clean_orcid
from scholarcat.values.references import fold
from scholarcat.values.text.plain import verbatim

# The headings of each column, the likeliest first.
_HEADINGS = {
    "family": "family name, last name, surname, family, nachname, familienname",
    "given": "given name, given names, first name, first names, forename, given, vorname, prenom",
    "name": "name, full name, staff name, employee name, person, researcher, author, nom",
    "orcid": "orcid id, orcid, orcid url, orcid identifier",
    "unit": "unit, research unit, organisational unit, organizational unit, department, dept, "
    "group, research group, division, institute, faculty, einheit, abteilung",
    "from": "from, from date, start, start date, since, joined, valid from, von, eintritt",
    "to": "to, to date, end, end date, until, left, valid to, bis, austritt",
}
_OPEN_ENDS = frozenset("present today now current ongoing open heute – —".split())


def read_staff(path: Path) -> tuple[StaffMember, ...]:
    """The rows in sorted order, so that sorting the file changes no release."""
    wanted = "name or ORCID iD, and perhaps unit, from and to"
    members = read_table_file(path, _score, wanted, _members)
    return tuple(sorted(set(members), key=repr))


def _letters(heading: str) -> str:
    """A heading may end in a hint, as in "From (YYYY-MM)"."""
    return re.sub("[^a-z]", "", fold(heading.partition("(")[0]))


_CHOICES = {column: list(map(_letters, names.split(","))) for column, names in _HEADINGS.items()}


def _columns(header: list[str]) -> dict[str, int]:
    found = list(map(_letters, header))
    return {
        column: found.index(heading)
        for column, choices in _CHOICES.items()
        for heading in reversed(choices)
        if heading in found
    }


def _score(header: list[str]) -> int:
    columns = _columns(header)
    return len(columns) if columns.keys() & {"name", "family", "orcid"} else 0


def _members(table: Table) -> Iterator[StaffMember]:
    columns = _columns(table.header)
    rows = [{column: row.cells[at] for column, at in columns.items()} for row in table.rows]
    order = day_order([cells.get(column, "") for cells in rows for column in ("from", "to")])
    for row, cells in zip(table.rows, rows, strict=True):
        try:
            if table.overflows(row):
                raise InputError("it has more cells than the header; put the name in quotes")
            yield _member(cells, order)
        except InputError as error:
            raise InputError(f"{table.place(row)}: {error}") from None


def _member(cells: dict[str, str], date_order: str | None) -> StaffMember:
    def cleaned(column: str, clean: Cleaner[str] = verbatim) -> str | None:
        try:
            return clean(stated(cells.get(column)))
        except BadValueError as error:
            raise InputError(f"`{column}`: {cells[column]!r} {error}") from None

    def date(text: object) -> str | None:
        if str(text).lower() in _OPEN_ENDS:
            return None
        return clean_date(DAY_AND_MONTH.sub(date_order, str(text)) if date_order else text)

    member = StaffMember(
        name=_full_name(*(cleaned(column) or "" for column in ("name", "family", "given"))),
        orcid=cleaned("orcid", clean_orcid),
        unit=cleaned("unit"),
        start=cleaned("from", date),
        end=cleaned("to", date),
    )
    if not (member.name or member.orcid):
        raise InputError("it needs a name or an ORCID iD")
    if is_reversed(member.start, member.end):
        raise InputError(f"`to` ({member.end}) is before `from` ({member.start})")
    return member


def _full_name(name: str, family: str, given: str) -> str:
    """Beside a column for one part, "Name" may hold the other part, or both."""
    if family and given:
        return f"{family}, {given}"
    part = family or given
    # Chinese, Japanese and Korean put no space between the parts.
    is_run_together = part in name and all(east_asian_width(letter) == "W" for letter in part)
    if not name or is_run_together or set(fold(part).split()[:1]) <= set(fold(name).split()):
        return name or family
    return f"{family or name}, {given or name}"
