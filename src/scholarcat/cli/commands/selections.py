"""`list` and `statistics`, and the words and filters by which both select their works."""

import inspect
import re
from collections.abc import Callable
from functools import wraps
from pathlib import Path
from typing import Any

import typer

from scholarcat.base.errors import InputError
from scholarcat.base.files import STANDARD_STREAM, display_name, open_output, replacing
from scholarcat.base.wording import counted, percent, signed
from scholarcat.cli.options import WORKSPACE, argument, flag, given_text, option, path_option
from scholarcat.cli.output.targets import check_targets
from scholarcat.cli.output.terminal import print_table, say, show
from scholarcat.exports.lists import FORMATS, checked_listing, list_format
from scholarcat.exports.statistics import Line, Statistics, ours_by_default
from scholarcat.release.selection import FACETS, Selection
from scholarcat.workspace.folder import Workspace
from scholarcat.workspace.publishing import release_to_export

_METAVARS = {"year": "YEARS", "type": "NAME", "route": "NAME", "source": "NAME"}
_METAVARS |= {"country": "CODE", "finding": "CODE"}
_ANSWER = re.compile(r"(?i)yes|no|true|false")
_YEARS = re.compile(r"(?=.*[0-9])((1[5-9]|20)[0-9]{2}|to|[-–, ])+")


def _filter(name: str) -> tuple[object, object]:
    facet = FACETS[name]
    metavar = "|".join(facet.labels) or _METAVARS.get(name, "ID|NAME")
    return list[str] | None, typer.Option(None, f"--{name}", metavar=metavar, help=f"{facet.help}.")


_OURS = "Only the institution's works, or only the others."
_OPTIONS = {
    "words": (list[str] | None, argument("[WORDS]", "Words that must all occur.")),
    **{name: _filter(name) for name in FACETS},
    "ours": (bool | None, typer.Option(None, "--ours/--not-ours", help=_OURS)),
    "alone": (bool, flag("--no-suborganisations", "An organisation stands for itself alone.")),
    "all_versions": (bool, flag("--all-versions", "Take each version of a work by itself.")),
}
"""The type and the declaration of each parameter that a selection is made of."""


def _refuse_stray_value(words: str) -> None:
    """Searched for as words, it would give a list that looks right and is not."""
    if _ANSWER.fullmatch(words):
        advice = "a switch such as --ours or --not-ours takes no value"
    elif _YEARS.fullmatch(words):
        advice = "choose years as in --year 2019 or --year 2019-2021"
    else:
        return
    raise InputError(f"{words!r} belongs to no option; {advice}. To search for it: '\"{words}\"'")


def _with_selection(command: Callable[..., None]) -> Callable[..., None]:
    """Show the command's parameter `selection` to the user as words and filters."""

    @wraps(command)
    def run(**arguments: Any) -> None:
        given = {name: arguments.pop(name, None) for name in _OPTIONS}
        words = " ".join(given.pop("words") or ())
        _refuse_stray_value(words)
        given["suborganisations"] = not given.pop("alone")
        given["versions"] = "all" if given.pop("all_versions") else None
        for name in FACETS:
            # An unset shell variable must not select everything.
            if isinstance(given[name], list) and not all(map(str.strip, given[name])):
                raise typer.BadParameter("it is empty", param_hint=f"--{name}")
        command(selection=Selection.of(words, **given), **arguments)

    keyword = inspect.Parameter.KEYWORD_ONLY
    own = inspect.signature(command).parameters.values()
    parameters = [
        *(one.replace(kind=keyword) for one in own if one.name != "selection"),
        *(inspect.Parameter(n, keyword, default=d, annotation=t) for n, (t, d) in _OPTIONS.items()),
    ]
    vars(run)["__signature__"] = inspect.Signature(parameters)
    run.__annotations__ = {one.name: one.annotation for one in parameters}
    return run


@_with_selection
def list_works(
    selection: Selection,
    output: Path = path_option(
        "--output -o FILE",
        "Instead of standard output. The extension chooses the format.",
        STANDARD_STREAM,
    ),
    format: str | None = option("--format -f F", f"{', '.join(FORMATS)}. [default: text]"),
    style: str | None = option(
        "--style NAME|FILE",
        "For text, docx and html: a CSL style such as ieee, or a .csl file. [default: apa]",
        parser=given_text,
    ),
    workspace: Path = WORKSPACE,
) -> None:
    """List works: as a bibliography, a spreadsheet, for a reference manager, or as RDF.

    A work must pass every filter. To allow several values of one, repeat it.
    """
    chosen = list_format(format, output)
    check_targets(output)
    release = release_to_export(Workspace(workspace), needs_address=False)
    listing = checked_listing(release, release.select(selection), chosen, style)
    with open_output(output) as file:
        if chosen.name in ("xlsx", "docx") and file.isatty():
            raise InputError(f"a terminal cannot show {chosen.label}; give -o FILE")
        file.writelines(chosen.chunks(listing))
    place = "" if output == STANDARD_STREAM else f" in {display_name(output)}"
    say(f"Listed {counted(listing.selected.count, 'work')}{place}: {listing.selected.wording}.")
    if mended := listing.selected.suggestion():
        say(f"Did you mean “{mended}”?")


@_with_selection
def statistics(
    selection: Selection,
    output: Path | None = path_option("--output -o FILE", "A .html or an .xlsx file."),
    whole_catalogue: bool = flag("--whole-catalogue", "Count the works that are not ours too."),
    workspace: Path = WORKSPACE,
) -> None:
    """Write the annual report: `--year 2024 -o report.html`, or `-o report.xlsx`.

    It is about the institution's works, unless an option says whose to count. Without a file,
    the tables are printed.
    """
    if output and output.suffix.lower() not in (".html", ".htm", ".xlsx"):
        raise InputError(f"{display_name(output)} must end in .html or .xlsx")
    check_targets(output)
    opened = Workspace(workspace)
    release = release_to_export(opened, needs_address=False)
    selection = selection if whole_catalogue else ours_by_default(release, selection)
    release.select(selection).check()
    report = Statistics(release, selection)
    if not output:
        _print_statistics(report)
        return
    # Loading the pages is slow, and only a file of statistics needs them.
    from scholarcat.web.pages.links import AbsoluteLinks
    from scholarcat.web.pages.look import Look
    from scholarcat.web.pages.overview_pages import statistics_file, statistics_workbook
    from scholarcat.web.pages.visit import Visit

    links = AbsoluteLinks(release.manifest.base_iri, release.address)
    visit = Visit(release, Look(opened.config.site, workspace), links)
    write = statistics_workbook if output.suffix.lower() == ".xlsx" else statistics_file
    content = write(visit, selection)
    with replacing(output) as file:
        file.write(content)
    works = counted(report.total.now.works, "work")
    say(f"Wrote {display_name(output)}. {report.title}, {report.subject}: {works}.")


def _print_statistics(report: Statistics) -> None:
    def row(line: Line) -> list[str]:
        change = [f"{line.before.works:,}", signed(line.change)] if line.before else ["", ""]
        return [line.label, f"{line.now.works:,}", percent(line.now.share), *change]

    show(f"{report.title}: {report.subject}")
    tables = [("Summary", report.headlines), *((one.heading, one.rows) for one in report.tables)]
    for heading, lines in tables:
        show("")
        compared = ["before", "change"] if any(line.before for line in lines) else ["", ""]
        print_table([[heading, "works", "share", *compared], *map(row, lines)])
    show("\n" + "\n".join(report.notes))
