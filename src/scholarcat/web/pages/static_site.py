"""Writing a release as a site of plain files."""

import shutil
from collections.abc import Collection, Iterator
from dataclasses import replace
from itertools import chain
from pathlib import Path

from scholarcat.base.errors import InputError
from scholarcat.base.files import display_name
from scholarcat.exports.citations import CITATIONS
from scholarcat.exports.lists import FORMATS, TABLES_AND_REFERENCES, Listing
from scholarcat.exports.statistics import Statistics, ours_by_default
from scholarcat.pipeline.options import Progress, no_progress
from scholarcat.release.reader import Release
from scholarcat.release.selection import Selection
from scholarcat.release.views import Node
from scholarcat.sparql.formats import GRAPH_OFFERS
from scholarcat.web.linked_data.descriptions import describe
from scholarcat.web.linked_data.terms import graph_answer
from scholarcat.web.pages import overview_pages
from scholarcat.web.pages.links import FILE_NAMES, Exported, StaticLinks, last_page, page_file
from scholarcat.web.pages.look import Look
from scholarcat.web.pages.node_pages import static_pages
from scholarcat.web.pages.overview_pages import (
    browse_page,
    home_page,
    statistics_page,
    statistics_workbook,
)
from scholarcat.web.pages.quality_pages import (
    WORKS_PER_PAGE,
    finding_page,
    listed_findings,
    quality_page,
)
from scholarcat.web.pages.visit import Visit
from scholarcat.workspace.switching import export_draft

MARKER = ".scholarcat-site"
"""Lists what an export wrote at the top of its folder, which the next one may replace."""

_Files = Iterator[tuple[str, bytes]]
_GRAPH_OFFERS = {offer.names[0]: offer for offer in GRAPH_OFFERS if offer.names}


def export_site(
    release: Release, look: Look, folder: Path, progress: Progress = no_progress
) -> int:
    """Give the number of pages. The folder changes only once all of them have been written."""
    earlier = _earlier_export(folder)
    with export_draft(release) as temporary:
        draft = temporary / "site"
        release.export_downloads(draft)
        pages = _write_files(release, look, draft, progress)
        _move_into_place(draft, folder, earlier)
    return pages


def clear_drafts(folder: Path) -> None:
    """A killed export of an earlier scholarcat has left its draft in the folder itself."""
    for draft in folder.glob(f"{MARKER}-*/"):
        shutil.rmtree(draft)


def _earlier_export(folder: Path) -> set[str]:
    if folder.exists() and not folder.is_dir():
        raise InputError(f"{display_name(folder)} is a file; name a folder")
    present = {path.name for path in folder.iterdir()} if folder.exists() else set()
    if MARKER in present:
        return present & set((folder / MARKER).read_text(encoding="utf-8").splitlines())
    if any(not name.startswith(".") for name in present):
        raise InputError(
            f"{display_name(folder)} holds files that are not from an earlier export; "
            "name a new or an empty folder"
        )
    return set()


def _write_files(release: Release, look: Look, draft: Path, progress: Progress) -> int:
    pages = 0
    folders = {ours_by_default(release, Selection()): "statistics/"}
    reports: dict[Selection, Exported] = {}
    links = StaticLinks(release.manifest.base_iri, "", reports)
    for iri in release.our_organisations():
        if selection := release.selection_of(iri):
            folders[selection] = links.folder(iri)
    for selection, folder in folders.items():
        years = [f"{year:04}" for year in Statistics(release, selection).latest_years]
        reports[selection] = Exported(folder, years)
    visit = Visit(release, look, links)
    files = (_report_files(_at(visit, to.folder), one, to.years) for one, to in reports.items())
    for name, content in chain(_files(visit, progress), *files):
        path = draft / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content)
        pages += name.endswith(".html")
    return pages


def _move_into_place(draft: Path, folder: Path, earlier: set[str]) -> None:
    """Whatever else the operator keeps in the folder, such as `.git` or `CNAME`, stays."""
    names = {path.name for path in draft.iterdir()}
    for name in sorted(names - earlier):
        if (folder / name).exists():
            raise InputError(f"{display_name(folder / name)} is in the export's way; move it")
    folder.mkdir(parents=True, exist_ok=True)
    (folder / MARKER).write_text("\n".join(sorted(names | earlier)), encoding="utf-8")
    for name in earlier:
        _delete_stale(folder / name, draft / name)
    for name in sorted(names):
        _move(draft / name, folder / name)
    (folder / MARKER).write_text("\n".join(sorted(names)), encoding="utf-8")


def _delete_stale(old: Path, new: Path) -> None:
    if old.is_symlink() or not old.is_dir():
        if old.is_symlink() or not new.is_file():
            old.unlink(missing_ok=True)
    elif not new.is_dir():
        shutil.rmtree(old)
    else:
        for path in old.iterdir():
            _delete_stale(path, new / path.name)


def _move(new: Path, old: Path) -> None:
    """File by file, so that no page is ever missing, even where the move is a copy."""
    if old.is_dir():
        for path in new.iterdir():
            _move(path, old / path.name)
    else:
        shutil.move(new, old, copy_function=shutil.copyfile)


def _files(visit: Visit, progress: Progress) -> _Files:
    yield "index.html", home_page(visit)
    if visit.look.settings.quality:
        yield "quality.html", quality_page(visit)
        for name, found in listed_findings(visit).items():
            folder = f"findings/{name}/"
            for page in range(1, last_page(found.works, WORKS_PER_PAGE) + 1):
                yield folder + page_file(page), finding_page(_at(visit, folder), name, page)
    for name in filter(None, ("site.css", "icon.svg", visit.look.logo)):
        yield f"assets/{name}", visit.look.assets[name].body
    yield "sitemap.xml", overview_pages.sitemap_index(visit)
    for part in range(1, overview_pages.count_parts(visit) + 1):
        yield f"sitemap-{part}.xml", overview_pages.sitemap_part(visit, part)
    yield from _list_pages(_at(visit, "works/"), Selection())
    nodes = visit.release.count_subjects()
    for done, iri in enumerate(visit.release.subject_iris()):
        progress("Writing pages", done, nodes)
        if visit.links.has_page(node := visit.views.node(iri)):
            yield from _node_files(visit, node)


def _at(visit: Visit, folder: str) -> Visit:
    links = visit.links
    assert isinstance(links, StaticLinks)
    return replace(visit, links=StaticLinks(links.base_iri, folder, links.reports))


def _list_pages(visit: Visit, selection: Selection) -> _Files:
    for page in range(1, last_page(visit.release.select(selection).count) + 1):
        path = visit.links.works(selection, page).removeprefix(visit.links.root)
        yield path, browse_page(visit, selection, page)


def _report_files(visit: Visit, whole: Selection, years: Collection[str]) -> _Files:
    """The report and the list of all years, and of each of the latest."""
    links, release = visit.links, visit.release
    for selection in whole, *(whole.narrowed("year", year) for year in years):
        if selection != Selection():
            yield from _list_pages(visit, selection)
        for extension, write in ("html", statistics_page), ("xlsx", statistics_workbook):
            path = links.statistics(selection, extension).removeprefix(links.root)
            yield path, write(visit, selection)
        listing = Listing(release, release.select(selection))
        for format in TABLES_AND_REFERENCES if selection == whole else [FORMATS["xlsx"]]:
            path = links.list_file(selection, format.extension).removeprefix(links.root)
            yield path, b"".join(format.chunks(listing))


def _node_files(visit: Visit, node: Node) -> _Files:
    folder = visit.links.address(node.iri).removesuffix(page_file(1))
    visit = _at(visit, folder)
    yield from ((folder + name, page) for name, page in static_pages(visit, node))
    quads = describe(visit.release, node.iri, 1).quads
    for format in ("turtle", "jsonld") if node.is_work else ("turtle",):
        yield folder + FILE_NAMES[format], graph_answer(quads, _GRAPH_OFFERS[format]).body
    if node.is_work:
        work = visit.views.work(node.iri)
        for format, cite in CITATIONS.items():
            yield folder + FILE_NAMES[format], cite(work).encode()
