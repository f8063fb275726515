"""The quality page, and the works of each finding with the lines that would correct them."""

from functools import partial
from typing import NamedTuple

from scholarcat.base.errors import not_found
from scholarcat.merge.corrections.remedies import lines_for_work
from scholarcat.model.findings import Code
from scholarcat.quality.score import INDICATORS
from scholarcat.release.public_report import read_dashboard
from scholarcat.release.selection import Selection
from scholarcat.release.views import Card
from scholarcat.web.pages.links import pager
from scholarcat.web.pages.visit import Visit
from scholarcat.web.pages.wording import shortened

WORKS_PER_PAGE = 100


class Listed(NamedTuple):
    """A finding, or a missing field, whose works a page lists."""

    heading: str
    code: str
    about: str
    advice: str
    key: str
    works: int


def quality_page(visit: Visit) -> bytes:
    dashboard = read_dashboard(visit.release)
    sources = visit.release.select(Selection(all_versions=True)).counts("source")
    return visit.render(
        "quality.html",
        quality=dashboard.quality,
        causes=[(cause, Code(cause.code).advice) for cause in dashboard.causes],
        fill_rates=dashboard.fill_rates,
        sources={one.value: one.label for one in sources},
    )


def listed_findings(visit: Visit) -> dict[str, Listed]:
    """By their values of the facet `finding`, which a release of format 1 does not have."""
    counts = visit.release.select(Selection(all_versions=True)).counts("finding")
    works = {one.value: one.works for one in counts}
    told = {one.code: (one.fix.rstrip("."), one.code, "", "", one.key) for one in INDICATORS}
    for one in read_dashboard(visit.release).causes:
        about = f"{one.source} {one.about}".strip()
        told[one.name] = one.heading, one.code, about, Code(one.code).advice, one.key
    return {name: Listed(*told[name], works[name]) for name in told if name in works}


def finding_page(visit: Visit, name: str, page: int) -> bytes:
    """It has only what the graph says, since a finding may quote what is not published."""
    if not (found := listed_findings(visit).get(name)):
        raise not_found("No work has this finding.")
    selected = visit.release.select(Selection(all_versions=True).narrowed("finding", name))
    paging = pager(page, found.works, partial(visit.links.finding, name), WORKS_PER_PAGE)
    cards = selected.cards(paging.offset, WORKS_PER_PAGE)

    def values(iri: str, property: str) -> list[str]:
        return visit.views.node(iri).values(property)

    def lines(card: Card) -> str:
        title = "".join(filter(str.isprintable, shortened(card.title, 60)))
        return f"# {title}\n{lines_for_work(card.iri, found.key, values)}"

    return visit.render(
        "finding.html",
        **found._asdict(),
        selection=selected.selection,
        cards=cards,
        corrections=list(map(lines, cards)) if found.key else [],
        pager=paging,
    )
