"""`report`: what is wrong or missing, as text or as a table of things to act on."""

from collections.abc import Iterator, Sequence
from itertools import chain
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

from scholarcat.base.errors import InputError
from scholarcat.base.wording import counted, percent
from scholarcat.cli.commands.explain import NOT_BUILT, finding_line
from scholarcat.cli.options import (
    PORTAL,
    RECORDS,
    SHAPES,
    WORKSPACE,
    checked_format,
    option,
    refuse_together,
)
from scholarcat.cli.output.terminal import (
    cut,
    one_line,
    print_json,
    print_table,
    progress_display,
    show,
    write_csv,
)
from scholarcat.curation.report.namesakes import Namesakes
from scholarcat.curation.report.report import (
    Cause,
    FillRate,
    MissingPaper,
    Report,
    report_on_files,
    report_on_workspace,
)
from scholarcat.model.findings import Code
from scholarcat.pipeline.options import checked_options
from scholarcat.workspace.folder import Workspace

_EXAMPLES = 3
_SHOWN = 10
_NO_REGISTRY = (
    "No ROR registry was used. With one, printed affiliations, funders and portals' organisations\n"
    "get ROR ids, so that each body counts once, with its institutes. `scholarcat update` fetches\n"
    "it, or set `registry` under [identity]."
)
_T = TypeVar("_T")


def report(
    paths: list[Path] | None = RECORDS,
    format: str = option("--format -f F", "text; or json or csv, which list all.", "text"),
    only: str = option(
        "--only CODE", "List every work of one finding, with lines for corrections.toml.", ""
    ),
    workspace: Path = WORKSPACE,
    portal: str | None = PORTAL,
    shapes: list[Path] | None = SHAPES,
) -> None:
    """Show what is wrong or missing, and what to do about it.

    With PATH, report on those records. Without, on the workspace's current release.
    """
    format = checked_format(format, "text", "json", "csv")
    examples = _EXAMPLES if format == "text" and not only else None
    refuse_together({"PATH": paths, "--workspace": workspace})
    if paths:
        options = checked_options(portal=portal, shapes=shapes)
        with progress_display() as progress:
            found = report_on_files(paths, options, examples, progress, only)
    elif portal or shapes:
        raise InputError("--portal and --shapes need a PATH; a workspace has its own settings")
    else:
        found = report_on_workspace(Workspace(workspace), examples, only)
    if format == "json":
        print_json(found.causes if only else found)
    elif format == "csv":
        others = () if only else chain(_gaps(found), _measures(found))
        write_csv(map(str, row) for row in chain([_Row._fields], _findings(found), others))
    else:
        (_print_corrections if only else _print_report)(found)


def _print_corrections(report: Report) -> None:
    """All of it is TOML, so that any part can be pasted."""
    if not report.is_up_to_date:
        show(f"# {NOT_BUILT}")
    if not report.causes:
        show("# No work has this finding.")
    for cause in report.causes:
        show(f"# {_named(cause)}\n# To do: {cause.advice}\n")
        for one in cause.findings:
            show(f"# {finding_line(one)}")
            if one.correction and cause.code == Code.DISAGREEMENT:
                # It quotes the value that the lines would replace.
                show(f"# {one_line(one.message)}")
            show(f"{one.correction or '# ' + one_line(f'{one.work} {one.message}')}\n")


def _named(cause: Cause) -> str:
    return one_line(f"{cause.count:,} × {cause.code}: {cause.source} {cause.about}").rstrip(":")


def _print_report(report: Report) -> None:
    show(
        f"{f'Release {report.release}. ' if report.release else ''}"
        f"Read {counted(report.read, 'record')}: {report.published:,} published as "
        f"{counted(report.resources, 'resource')}, {report.set_aside:,} set aside."
    )
    if not report.is_up_to_date:
        show(NOT_BUILT)
    if not report.has_registry:
        show(_NO_REGISTRY)
    sections: dict[str, list[Cause]] = {
        name: [] for name in ("error", "warning", "disagreement", "info")
    }
    for cause in report.causes:
        sections[cause.code if cause.code in sections else cause.severity].append(cause)
    headings = "Records set aside", "Warnings", "Disagreements between sources", "Notes"
    for heading, causes in zip(headings, sections.values(), strict=True):
        _print_causes(heading, causes)
    _print_causes("What aggregators would reject", report.rejections)
    _print_missing_papers(report.missing_papers)
    _print_namesakes(report.namesakes)
    _print_unknown_fields(report)
    _print_fill_rates(report.fill_rates)
    if report.quality:
        _print_quality(report.quality)


def _heading(title: str, count: int) -> None:
    show(f"\n{title}: {f'{count:,}' if count else 'none'}")


def _first(items: Sequence[_T], noun: str) -> Iterator[_T]:
    yield from items[:_SHOWN]
    if len(items) > _SHOWN:
        show(f"  ... and {counted(len(items) - _SHOWN, f'more {noun}')}; --format csv lists all")


def _print_causes(heading: str, causes: list[Cause]) -> None:
    _heading(heading, sum(cause.count for cause in causes))
    for cause in _first(causes, "cause"):
        show(f"\n  {_named(cause)}")
        message = cause.advice
        for finding in cause.findings:
            if finding.message != message:
                show(f"    {one_line(message := finding.message)}")
            show(f"      {finding_line(finding)}")
        show(f"    To do: {cause.advice}")
        if cause.count > len(cause.findings) or cause.findings[0].correction:
            lines = ", with lines to paste" if cause.findings[0].correction else ""
            show(f"    Every work{lines}: --only {cause.code}")


def _print_missing_papers(papers: list[MissingPaper]) -> None:
    _heading("Papers that datasets point to, but that the catalogue lacks", len(papers))
    for one in _first(papers, "paper"):
        others = f" and {len(one.datasets) - 1:,} more" if len(one.datasets) > 1 else ""
        show(f"  {one.paper}, from {one.datasets[0]}{others}")
    if papers:
        show("  To do: fetch each with `scholarcat add DOI`.")


def _print_namesakes(groups: list[Namesakes]) -> None:
    _heading("Names of people who may be the same", len(groups))
    for group in _first(groups, "name"):
        places = "".join(f", at {cut(one, 60)}" for one in group.shared_affiliations[:1])
        show(f"  {one_line(group.name)}: {len(group.people)} people{places}")
        for person in group.people[:_EXAMPLES]:
            show("      " + one_line(f"{person.iri} ({person.name}) {' '.join(person.works[:1])}"))
    if groups:
        show("  To do: list their IRIs under [[same]] or [[different]] in corrections.toml.")


def _print_unknown_fields(report: Report) -> None:
    _heading("Fields that are neither mapped nor ignored", len(report.unknown_fields))
    for one in _first(report.unknown_fields, "field"):
        show("  " + one_line(f"{one.source} {one.field}, in {counted(one.records, 'record')}"))
    if report.unknown_fields:
        show("  To do: map a portal's field to a property in scholarcat.toml, if it matters.")


def _print_fill_rates(rates: list[FillRate]) -> None:
    if not rates:
        return
    show("\nFill rates: the share of each source's own records that give it")
    rows = {"": ["", *dict.fromkeys(f"{one.source} ({one.of:,})" for one in rates)]}
    for one in rates:
        rows.setdefault(one.field, [one.field]).append(percent(one.records / one.of).rjust(4))
    print_table(list(rows.values()), "  ")


def _print_quality(quality: dict[str, Any]) -> None:
    show(f"\nQuality: {quality['score']} of {quality['maximum']} points on average")
    parts = (f"{d['dimension']} {d['score']}/{d['maximum']}" for d in quality["dimensions"])
    show(f"  {', '.join(parts)}\n")
    rows = [
        (f"+{one['points']}", f"{one['resources']:,}", one["fix"], one.get("code", ""))
        for one in quality["fixes"]
    ]
    if rows:
        print_table([("gain", "resources", "fix", "every work: --only"), *rows[:_SHOWN]], "  ")


class _Row(NamedTuple):
    severity: str = "info"
    code: str = ""
    source: str = ""
    record: str = ""
    field: str = ""
    value: str = ""
    message: str = ""
    advice: str = ""
    property: str = ""
    total: int = 0
    """The size of the group that the row belongs to, or the number of records that it counts."""
    work: str = ""
    correction: str = ""


def _findings(report: Report) -> Iterator[_Row]:
    for cause in *report.causes, *report.rejections:
        for one in cause.findings:
            place = one.severity, one.code, one.source, one.record, one.field
            told = one.value, one.message, cause.advice, one.property
            yield _Row(*place, *told, cause.count, one.work, one.correction)


def _gaps(report: Report) -> Iterator[_Row]:
    for missing in report.missing_papers:
        for dataset in missing.datasets:
            yield _Row(
                code="missing-paper",
                record=dataset,
                value=missing.paper,
                message="The dataset points to this paper, which the catalogue lacks.",
                advice="Fetch it with `scholarcat add DOI`.",
                total=len(missing.datasets),
            )
    for group in report.namesakes:
        for person in group.people:
            yield _Row(
                code="namesake",
                record=person.iri,
                value=person.name,
                message=f"May be the same as the others called {group.name}.",
                advice="List their IRIs under [[same]] or [[different]] in corrections.toml.",
                total=len(group.people),
            )
    for one in report.unknown_fields:
        yield _Row(
            code="unknown-field",
            source=one.source,
            field=one.field,
            message="The field is neither mapped nor ignored.",
            advice="Map a portal's field to a property in scholarcat.toml, if it matters.",
            total=one.records,
        )


def _measures(report: Report) -> Iterator[_Row]:
    for rate in report.fill_rates:
        yield _Row(
            code="fill-rate",
            source=rate.source,
            field=rate.field,
            value=str(rate.records),
            message="So many of the source's records give it.",
            total=rate.of,
        )
    for fix in report.quality["fixes"] if report.quality else ():
        yield _Row(
            code="quality-fix",
            field=fix["indicator"],
            value=str(fix["points"]),
            message="The mean quality score would gain so many points.",
            advice=fix["fix"],
            total=fix["resources"],
        )
