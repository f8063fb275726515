"""The annual report: a selection's works counted in tables, each against the year before.

Every number is the count of a selection, and keeps it, so that it can lead to its works.
"""

from collections.abc import Callable, Iterator
from functools import cached_property
from typing import NamedTuple

from scholarcat.exports.spreadsheets import Cell, Link, Row, Share, Sheet
from scholarcat.release.files import UnindexedError
from scholarcat.release.reader import Release
from scholarcat.release.search import Selected
from scholarcat.release.selection import NONE, Selection, year_range

_Filters = dict[str, str | tuple[str, ...]]

_YEARS, _MOST_YEARS = 10, 30
_WHOSE = ("ours", "unit", "organisation", "person", "funder", "publisher", "venue", "node")
_PUBLICATIONS: _Filters = {"genre": "Text"}
_OPEN = _PUBLICATIONS | {"access": "open"}
_ROUTES = {
    "diamond": "Diamond: open journal, no fee",
    "gold": "Gold: open journal",
    "hybrid": "Hybrid: open in a subscription journal",
    "green": "Green: in a repository",
    "bronze": "Bronze: free to read, no licence",
}


class Figure(NamedTuple):
    works: int
    selection: Selection
    of: int = 0
    """The whole that it is a share of, if any."""

    @property
    def share(self) -> float | None:
        return self.works / self.of if self.of else None


class Line(NamedTuple):
    label: str
    now: Figure
    before: Figure | None
    is_rest: bool = False
    """It has what the other lines do not, such as the works of which the records do not tell."""

    @property
    def change(self) -> int | None:
        return self.now.works - self.before.works if self.before else None

    @property
    def points(self) -> int | None:
        """The change of its share, in percentage points."""
        if not self.before or self.now.share is None or self.before.share is None:
            return None
        return round(100 * self.now.share) - round(100 * self.before.share)


class Table(NamedTuple):
    name: str
    heading: str
    method: str
    """How it was counted."""
    lines: list[Line]
    unknown: Line | None = None
    further: int = 0
    """How many values with fewer works are left out."""

    @property
    def rows(self) -> list[Line]:
        return [*self.lines, *filter(None, [self.unknown])]


def ours_by_default(release: Release, selection: Selection) -> Selection:
    """A report is about the institution, unless it is told whose works to count."""
    if any(map(selection.values, _WHOSE)) or not release.note("institution"):
        return selection
    return selection.narrowed("ours", "yes")


def _narrowed(selected: Selected, filters: _Filters) -> Selected:
    for facet, values in filters.items():
        selected = selected.narrowed(facet, *([values] if isinstance(values, str) else values))
    return selected


def _figure(selected: Selected, filters: _Filters, of: _Filters | None = None) -> Figure:
    part = _narrowed(selected, filters)
    return Figure(part.count, part.selection, 0 if of is None else _narrowed(selected, of).count)


def _if_indexed(count: Callable[..., Table]) -> Callable[..., Table | None]:
    """A release of an earlier version lacks some facets, and its report their tables."""

    def counted(*arguments: object) -> Table | None:
        try:
            return count(*arguments)
        except UnindexedError:
            return None

    return counted


class Statistics:
    """Each part is counted when it is first asked for. `longest` limits the tables of names."""

    def __init__(self, release: Release, selection: Selection, longest: int | None = 10) -> None:
        self.selection = selection
        self._release = release
        self._longest = longest
        self._this_year = int(release.manifest.built[:4])
        years = selection.values("year")
        first, last = selection.years
        self.period = self.earlier = ""
        """The year or span that is compared with the one before it, if any, and that one."""
        if first and last and len(years) == 1 and 2 * first > last + 1:
            span = f"{2 * first - last - 1:04}-{first - 1:04}"
            self.period, self.earlier = years[0], Selection.of(year=span).values("year")[0]

    @cached_property
    def _now(self) -> Selected:
        return self._release.select(self.selection)

    @cached_property
    def _ever(self) -> Selected:
        return self._now.refiltered(self.selection.without("year"))

    @cached_property
    def _before(self) -> Selected | None:
        return self._ever.narrowed("year", self.earlier) if self.earlier else None

    @property
    def stated(self) -> Selection:
        """The selection, such that no default changes it."""
        is_changed = ours_by_default(self._release, self.selection) != self.selection
        return self.selection.narrowed("ours", "yes", "no") if is_changed else self.selection

    @property
    def title(self) -> str:
        if self.period.isdigit():
            return f"Annual report {self.period}"
        return f"Research output {', '.join(self.selection.values('year'))}".strip()

    @property
    def subject(self) -> str:
        """Whose works they are, in words."""
        ever = self._ever.selection
        rest = self._now.refiltered(ever.without("ours"))
        ours, institution = set(ever.values("ours")), self._release.note("institution").split()
        if ours != {"yes"} or not institution:
            return rest.wording if ours >= {"yes", "no"} else self._ever.wording
        names = (one.label for one in self._release.views.nodes(institution))
        name = " and ".join(filter(None, names)) or "Ours"
        return f"{name} · {rest.wording}" if rest.selection != Selection() else name

    @property
    def is_unfinished(self) -> bool:
        return bool(self.period) and year_range(self.period)[1] >= self._this_year

    @cached_property
    def latest_years(self) -> list[int]:
        """Those with works, in order, whatever years are selected."""
        return self._years(self._ever)[-_YEARS:]

    def _years(self, selected: Selected) -> list[int]:
        """A year that is further ahead than the next is mistyped."""
        years = (int(one.value) for one in selected.counts("year"))
        return sorted(year for year in years if year <= self._this_year + 1)

    @property
    def last_full_year(self) -> int | None:
        """The latest year with works that is over, or else any."""
        years = self.latest_years
        return max([year for year in years if year < self._this_year] or years, default=None)

    def _line(self, label: str, filters: _Filters, of: _Filters | None = None) -> Line:
        before = _figure(self._before, filters, of) if self._before else None
        return Line(label, _figure(self._now, filters, of), before)

    def _rest(self, label: str, filters: _Filters, of: _Filters) -> Line:
        return self._line(label, filters, of)._replace(is_rest=True)

    @cached_property
    def total(self) -> Line:
        return self._line("Works", {})

    @cached_property
    def headlines(self) -> list[Line]:
        lines = [
            self._line("Publications", _PUBLICATIONS),
            self._line("Open access", _OPEN, of=_PUBLICATIONS),
            self._line("Datasets", {"genre": "Dataset"}),
            self._line("Software", {"genre": "Software"}),
        ]
        return [self.total, *(one for one in lines if _has_works(one) or one.now.of)]

    @cached_property
    def by_year(self) -> Table:
        method = "A work counts once, in the year in which its published version came out."
        return self._over_time("years", "Output by year", method, {}, None)

    def _over_time(
        self, name: str, heading: str, method: str, filters: _Filters, of: _Filters | None
    ) -> Table:
        """A year's report shows the years that led up to it."""
        shown = self._ever if self.period else self._now
        known = self._years(shown)
        last = year_range(self.period)[1] if self.period else max(known, default=0)
        span = _YEARS if self.period else _MOST_YEARS
        first = max(min([*(year for year in known if year > last - span), last - 4]), 2)

        def figure(selected: Selected, years: str) -> Figure:
            return _figure(selected, filters | {"year": years}, of and of | {"year": years})

        lines = [
            Line(str(year), figure(shown, f"{year:04}"), figure(self._ever, f"{year - 1:04}"))
            for year in range(first, last + 1)
        ]
        others = {"Earlier": f"-{first - 1:04}", "No date": NONE}
        others |= {} if self.period else {"Later": f"{max(last + 1, first):04}-"}
        rest = {
            label: Line(label, found, None, is_rest=True)
            for label, years in others.items()
            if (found := figure(shown, years)).works
        }
        lines = [*filter(None, [rest.get("Earlier"), *lines, rest.get("Later")])]
        return Table(name, heading, method, lines, rest.get("No date"))

    @cached_property
    def tables(self) -> list[Table]:
        """Those that have anything to tell."""
        tables: list[Table | None] = [
            self.by_year,
            self._by("type", "Output by type", "A work has the type of its published version."),
            self._by(
                "unit",
                "Output by unit",
                "A work counts in full for each unit of its authors, and for the units above them.",
                "No unit known",
            ),
            self._over_time(
                "open-years",
                "Open access by year",
                "Of each year's publications. One whose access is not stated counts as not open.",
                _OPEN,
                _PUBLICATIONS,
            ),
            self._routes(),
            self._data_and_software(),
            self._orcid_coverage(),
            self._by(
                "funder",
                "Funders",
                "A work counts in full for each funder that its records name. Many name none.",
                "No funder stated",
            ),
            self._by(
                "venue",
                "Venues",
                "The journals, books and series of the publications.",
                "No venue stated",
                _PUBLICATIONS,
            ),
            self._by(
                "partner",
                "Partner institutions",
                "A work counts in full for each organisation that took part and is not ours.",
                "No partner, or none stated",
            ),
            self._by(
                "country",
                "Partner countries",
                "A work counts once for each country in which it has a partner.",
                "No partner with a known country",
            ),
        ]
        return [
            table
            for table in filter(None, tables)
            if any(map(_has_works, table.lines if table.name == "unit" else table.rows))
        ]

    @_if_indexed
    def _by(
        self, facet: str, heading: str, method: str, unknown: str = "", of: _Filters | None = None
    ) -> Table:
        of = of or {}
        # What has dropped to nothing is part of the comparison.
        periods = [_narrowed(one, of) for one in (self._now, self._before) if one]
        labels = {one.value: one.label for period in periods for one in period.counts(facet)}
        listed = list(labels)[: None if facet in ("type", "unit") else self._longest]
        lines = [self._line(labels[value], of | {facet: value}, of) for value in listed]
        further = max(len(periods[0].counts(facet)) - len(lines), 0)
        rest = self._rest(unknown, of | {facet: NONE}, of) if unknown else None
        return Table(facet, heading, method, lines, rest, further)

    @_if_indexed
    def _routes(self) -> Table:
        ways = [(label, _OPEN | {"route": route}) for route, label in _ROUTES.items()]
        ways += [
            ("Open, route not stated", _OPEN | {"route": NONE}),
            ("Not open", _PUBLICATIONS | {"access": ("restricted", "closed")}),
        ]
        return Table(
            "route",
            "Open access by route",
            "Of the publications. One that is closed itself is green if another version is open.",
            list(filter(_has_works, (self._line(*way, _PUBLICATIONS) for way in ways))),
            self._rest("Access not stated", _PUBLICATIONS | {"access": "unknown"}, _PUBLICATIONS),
        )

    @_if_indexed
    def _data_and_software(self) -> Table:
        return Table(
            "data",
            "Datasets and software",
            "The first two are shares of all works, and the others of the publications. "
            "A publication has data or software if a record of either links the two.",
            [
                self._line("Datasets", {"genre": "Dataset"}, {}),
                self._line("Software", {"genre": "Software"}, {}),
                *(
                    self._line(
                        f"Publications with {it}", _PUBLICATIONS | {"has": it}, _PUBLICATIONS
                    )
                    for it in ("data", "software")
                ),
            ],
            self._rest("No data or software linked", _PUBLICATIONS | {"has": NONE}, _PUBLICATIONS),
        )

    @_if_indexed
    def _orcid_coverage(self) -> Table:
        labels = {"all": "All authors have an iD", "some": "Some have one", "no": "None has one"}
        return Table(
            "orcid",
            "ORCID coverage",
            "Works, by the persons who wrote them. Where some are ours, only those count.",
            [self._line(label, {"orcid": value}, {}) for value, label in labels.items()],
            self._rest("No person named", {"orcid": NONE}, {}),
        )

    @property
    def notes(self) -> list[str]:
        """What holds for all the tables."""
        sources = [one.label for one in self._now.counts("source")]
        notes = [
            f"Counted on {self._release.manifest.built[:10]}"
            + (f", from the records of {', '.join(sources)}." if sources else "."),
            "Each version of a work counts by itself."
            if self.selection.all_versions
            else "A work counts once: a preprint counts as its article.",
        ]
        if self.selection.values("ours") == ("yes",):
            notes.append(
                "A work is ours if the institution or one of its units is an author's affiliation "
                "or its publisher, or if an author is on the staff list."
            )
        if self.is_unfinished:
            notes.append(f"{self._this_year} is not over, so its figures will grow.")
        return notes


def _has_works(line: Line) -> bool:
    return bool(line.now.works or (line.before and line.before.works))


def sheets(statistics: Statistics, address: Callable[[Selection], str]) -> Iterator[Sheet]:
    """A sheet for each table. `address` gives the page that lists a selection."""

    def cells(figure: Figure | None) -> list[Cell]:
        if not figure:
            return [None, None]
        share = None if figure.share is None else Share(figure.share)
        return [Link(figure.works, address(figure.selection)), share]

    def rows(heading: str, lines: list[Line], now: str, before: str) -> Iterator[Row]:
        width = 6 if before else 3
        yield [heading, now or "Works", "Share", before, f"Share, {before}", "Change"][:width]
        for line in lines:
            yield [line.label, *cells(line.now), *cells(line.before), line.change][:width]

    periods, widths = (statistics.period, statistics.earlier), (60, 12, 12, 12, 18, 12)
    heading = f"{statistics.title}: {statistics.subject}"
    yield Sheet("Summary", rows(heading, statistics.headlines, *periods), widths)
    for table in statistics.tables:
        columns = ("", "Year before") if table.name.endswith("years") else periods
        yield Sheet(table.heading, rows(table.heading, table.rows, *columns), widths)
    methods = [("All", note) for note in statistics.notes]
    methods += ((table.heading, table.method) for table in statistics.tables)
    yield Sheet("How it was counted", [("Sheet", "How it was counted"), *methods], (26, 130))
