"""The annual report as a page of the site, as a file that stands alone, and as a workbook."""

from base64 import b64encode

from markupsafe import Markup

from scholarcat.exports.spreadsheets import xlsx_chunks
from scholarcat.exports.statistics import Statistics, sheets
from scholarcat.release.selection import Selection
from scholarcat.web.pages.visit import Visit


def statistics_page(visit: Visit, selection: Selection) -> bytes:
    return visit.render("statistics.html", report=Statistics(visit.release, selection), frame="")


def statistics_file(visit: Visit, selection: Selection) -> bytes:
    """It holds its styles and logo, so it can be sent by mail."""
    assets = visit.look.assets
    logo = assets.get(visit.look.logo)
    return visit.render(
        "statistics.html",
        report=Statistics(visit.release, selection),
        frame="document.html",
        stylesheet=Markup(assets["site.css"].body.decode()),
        logo=logo and f"data:{logo.media_type};base64,{b64encode(logo.body).decode()}",
    )


def statistics_workbook(visit: Visit, selection: Selection) -> bytes:
    report = Statistics(visit.release, selection, longest=1000)
    return b"".join(xlsx_chunks(sheets(report, visit.links.works)))
