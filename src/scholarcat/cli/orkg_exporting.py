"""Running `orkg export`."""

import csv
import io
from collections.abc import Container
from contextlib import ExitStack
from pathlib import Path
from typing import BinaryIO

from scholarcat.base.errors import InputError
from scholarcat.base.files import open_output
from scholarcat.cli.orkg_choosing import Choice
from scholarcat.cli.output.summaries import print_summary, warn
from scholarcat.cli.output.terminal import counted, printable, progress_display, say
from scholarcat.cli.settings import pipeline_options
from scholarcat.cli.targets import check_targets
from scholarcat.config.tables import OrkgSettings, ServerSettings
from scholarcat.exports.spreadsheets import inert
from scholarcat.orkg.export import Paper, csv_rows, misread_cell, write_json, write_turtle
from scholarcat.orkg.holdings import Holdings, holdings_of_files, holdings_of_workspace
from scholarcat.orkg.links import Links
from scholarcat.orkg.selection import Selector
from scholarcat.pipeline.options import DEFAULT_BASE_IRI
from scholarcat.workspace.folder import Workspace
from scholarcat.workspace.publishing import release_to_export, require_chosen_address

_FORMATS = {"csv": "csv", "json": "json", "turtle": "turtle", "ttl": "turtle"}


def export_and_report(
    paths: list[Path],
    portal: str | None,
    base_iri: str | None,
    workspace: Path,
    choice: Choice,
    output: Path,
    format: str | None,
) -> None:
    format = _format(format, output)
    check_targets([output], paths)
    linked: Container[str] = ()
    server = ServerSettings()
    with ExitStack() as stack:
        if paths:
            holdings, settings = _read_files(paths, portal, base_iri, stack), OrkgSettings()
        else:
            opened = Workspace(workspace)
            release_to_export(opened, needs_address=False)
            ledger = stack.enter_context(opened.ledger())
            holdings = stack.enter_context(holdings_of_workspace(opened, ledger))
            settings, server = opened.config.orkg, opened.config.server
            linked = Links(ledger).linked()
        selector = choice.selector(holdings, settings)
        papers = list(selector.papers(choice.iris(selector, linked, server)))
    if format == "turtle" and _has_preview_iris(papers):
        if not paths:
            require_chosen_address(holdings.base_iri, opened.config.catalog)
        elif not base_iri:
            raise InputError(
                f"some IRIs would start with {DEFAULT_BASE_IRI}; give the catalogue's public "
                "address with --base-iri"
            )
    if format == "csv":
        papers = [paper for paper in papers if _fits_csv(paper, selector)]
    with open_output(output) as file:
        {"csv": _write_csv, "json": write_json, "turtle": write_turtle}[format](papers, file)
    warn(selector.warnings)
    say(f"Exported {counted(len(papers), 'paper')}, {selector.left_out:,} left out.")


def _format(name: str | None, output: Path) -> str:
    extension = output.name.lower().removesuffix(".gz").rpartition(".")[2]
    if format := _FORMATS.get(extension if name is None else name.lower()):
        return format
    raise InputError(f"give --format csv, json or turtle{f', not {name!r}' if name else ''}")


def _has_preview_iris(papers: list[Paper]) -> bool:
    """Only Turtle has our IRIs. The other formats leave out addresses on this machine."""
    iris = (one for paper in papers for one in (paper.iri, *(data.iri for data in paper.datasets)))
    return any(iri.startswith(DEFAULT_BASE_IRI) for iri in iris)


def _read_files(
    paths: list[Path], portal: str | None, base_iri: str | None, stack: ExitStack
) -> Holdings:
    options = pipeline_options(
        base_iri=base_iri, portal=portal, shapes=None, validator=None, jobs=None
    )
    with progress_display() as progress:
        holdings, outcome = stack.enter_context(holdings_of_files(paths, options, progress))
    print_summary(outcome, "`convert --report FILE` lists them.")
    return holdings


def _fits_csv(paper: Paper, selector: Selector) -> bool:
    if cell := misread_cell(paper):
        selector.leave_out(paper.name, f"ORKG's CSV import would misread {cell[:80]!r}; use JSON")
    return not cell


def _write_csv(papers: list[Paper], file: BinaryIO) -> None:
    text = io.StringIO()
    csv.writer(text).writerows(map(inert, map(printable, row)) for row in csv_rows(papers))
    file.write(text.getvalue().encode())
