"""The curator's report, on a workspace's current release or on files of records."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import lru_cache
from io import BytesIO
from pathlib import Path
from typing import Any

import msgspec
from msgspec.structs import replace
from pyoxigraph import RdfFormat, Store

from scholarcat.base.errors import InputError, ScholarcatError
from scholarcat.curation.explain.holdings import Holdings, holdings_of
from scholarcat.curation.explain.locating import LOSSES, Located, WorkIndex, locate, needs_locating
from scholarcat.curation.report.namesakes import Namesakes, namesakes_in
from scholarcat.curation.report.rejections import REJECTIONS, Rule
from scholarcat.ledger import intake
from scholarcat.ledger.ledger import Ledger, open_ledger
from scholarcat.merge.corrections import remedies
from scholarcat.model.attributes import CORRECTABLE
from scholarcat.model.findings import Code, Finding, Severity
from scholarcat.model.resource import Record
from scholarcat.pipeline.account import write_report
from scholarcat.pipeline.local.run import start_run
from scholarcat.pipeline.options import Options, Progress, no_progress
from scholarcat.quality import fill_rates
from scholarcat.quality.score import INDICATORS, Indicator
from scholarcat.rdf.formats import TURTLE, write_graph
from scholarcat.release.lookup import select
from scholarcat.release.reader import REPORT
from scholarcat.release.selection import Selection
from scholarcat.sources.reading import Piece, Read, read_pieces, unpack
from scholarcat.sparql.questions import SHIPPED
from scholarcat.values.cleaning import lenient
from scholarcat.workspace.build import place_in_ledger
from scholarcat.workspace.folder import LEDGER_FILE, Workspace
from scholarcat.workspace.switching import required_release

_MISSING = {one.code: one for one in INDICATORS}


class Listed(Located, frozen=True, kw_only=True):
    work: str = ""
    """The IRI that it has, or would have."""
    correction: str = ""
    """The lines of `corrections.toml` that settle it, with the value left to fill in."""


class Cause(msgspec.Struct, frozen=True, kw_only=True):
    severity: Severity
    code: Code
    source: str
    about: str
    """The field without its positions, the property, or what the sources disagree on."""
    count: int
    advice: str
    findings: list[Listed]


class FieldCount(msgspec.Struct, frozen=True):
    source: str
    field: str
    records: int


class FillRate(msgspec.Struct, frozen=True):
    source: str
    field: str
    records: int
    of: int


class MissingPaper(msgspec.Struct, frozen=True):
    paper: str
    datasets: list[str]


class _Totals(msgspec.Struct, kw_only=True):
    read: int
    published: int
    set_aside: int
    resources: int
    quality: dict[str, Any] | None = None
    unknown_fields: list[FieldCount] = []


class _RunReport(_Totals, kw_only=True):
    findings: list[Finding]
    filled: list[FieldCount] = []


class Report(_Totals, kw_only=True):
    release: str | None = None
    is_up_to_date: bool = True
    """False if records, corrections or settings have changed since the release was built."""
    has_registry: bool = False
    causes: list[Cause]
    rejections: list[Cause]
    """The works that aggregators would turn away."""
    fill_rates: list[FillRate]
    missing_papers: list[MissingPaper]
    namesakes: list[Namesakes]


def report_on_workspace(
    workspace: Workspace, examples: int | None = None, only: str = ""
) -> Report:
    """`examples` limits the findings that each cause lists, and `only` the causes to one code."""
    release = required_release(workspace.path)
    with holdings_of(workspace, release) as holdings:
        report = _report(release.report(), holdings, examples, only)
        if only in _MISSING:
            selection = Selection(all_versions=True).narrowed("finding", only)
            report.causes = _lacking(_MISSING[only], release.select(selection).iris(), holdings)
    report.release = release.name
    return report


def report_on_files(
    paths: list[Path],
    options: Options,
    examples: int | None = None,
    progress: Progress = no_progress,
    only: str = "",
) -> Report:
    """The records pass through a temporary ledger, so that findings can be traced to them."""
    with start_run(options, progress) as run, open_ledger(run.folder / LEDGER_FILE) as ledger:
        with ledger.transaction():
            run.add_pieces(_storing(read_pieces(paths, options.portal), ledger))
        outcome = run.finish()
        run.workers.close()
        progress("Loading the store", 0, None)
        dump, findings = run.folder / "dump.ttl", BytesIO()
        with dump.open("wb") as graph:
            write_graph(outcome.graph.turtle(), TURTLE, graph)
        write_report(outcome, findings)
        store = Store(str(run.folder / "store"))
        store.bulk_load(path=dump, format=RdfFormat.TURTLE, lenient=True)
        store.flush()
        holdings = Holdings(ledger, store, options, is_built=True)
        report = _report(findings.getvalue(), holdings, examples, only)
        if only in _MISSING:
            works = (iri for code, iri in outcome.graph.missed_indicators() if code == only)
            report.causes = _lacking(_MISSING[only], works, holdings)
        return report


def _storing(pieces: Iterable[Read], ledger: Ledger) -> Iterator[Read]:
    for piece in pieces:
        for _, found in unpack(piece) if isinstance(piece, Piece) else ():
            if isinstance(found, Record):
                intake.store(ledger, found)
        yield piece


def _report(encoded: bytes, holdings: Holdings, examples: int | None, only: str) -> Report:
    try:
        run = msgspec.json.decode(encoded, type=_RunReport)
    except msgspec.DecodeError as error:
        raise ScholarcatError(
            f"the release's {REPORT} is damaged ({error}); run `scholarcat build --full`"
        ) from None
    if only:
        codes = sorted({one.code for one in run.findings})
        if only not in (*codes, *Code, *_MISSING, *REJECTIONS):
            known = ", ".join([*codes, *_MISSING, *REJECTIONS])
            raise InputError(f"unknown code {only!r}; give one of {known}")
        run.findings = [one for one in run.findings if one.code == only]
    rejections = [
        cause
        for rule in REJECTIONS.values()
        if only in ("", rule.code)
        for cause in _lacking(rule, rule.works(holdings.store), holdings, examples)
    ]
    return Report(
        is_up_to_date=holdings.is_built,
        has_registry=holdings.options.identity.registry is not None,
        read=run.read,
        published=run.published,
        set_aside=run.set_aside,
        resources=run.resources,
        quality=run.quality,
        unknown_fields=sorted(run.unknown_fields, key=lambda one: -one.records),
        causes=_causes(run.findings, holdings, examples) + (rejections if only else []),
        rejections=[] if only else rejections,
        fill_rates=_fill_rates(run.filled),
        missing_papers=[] if only else _missing_papers(holdings.store),
        namesakes=[] if only else namesakes_in(holdings),
    )


def _causes(findings: list[Finding], holdings: Holdings, examples: int | None) -> list[Cause]:
    """The largest first."""
    groups = defaultdict(list)
    for one in findings:
        groups[one.cause()].append(one)
    listed = (one for group in groups.values() for one in group[:examples])
    located = dict(_located(listed, holdings))
    for one in located if examples else ():
        # A summary names the record on the next line, so its place in the ledger adds nothing.
        if one.place == place_in_ledger(one.record):
            located[one] = replace(located[one], message=f"Set aside: {one.reason}.")
    causes = [
        Cause(
            severity=severity,
            code=code,
            source=source,
            about=about,
            count=len(group),
            advice=code.advice,
            findings=[_listed(one, located[one], holdings) for one in group[:examples]],
        )
        for (severity, code, source, about), group in groups.items()
    ]
    return sorted(causes, key=lambda one: (-one.count, one.code, one.source, one.about))


def _listed(finding: Finding, located: Located, holdings: Holdings) -> Listed:
    work = finding.work and holdings.iri(finding.work)
    # A release of format 1 tells neither the work nor the file.
    key, lines = work and remedies.key_for(finding), ""
    if work and finding.code == Code.DANGLING_LINK:
        lines = remedies.drop_lines(work, "link", finding.value)
    elif key:
        clean = CORRECTABLE[key].set_with if key in CORRECTABLE and key != "author" else None
        is_offered = finding.code in LOSSES and not finding.value.endswith("…")
        value = finding.value if is_offered and clean and lenient(clean, finding.value) else ""
        lines = remedies.set_lines(work, key, finding.file, value)
    return Listed(**msgspec.structs.asdict(located), work=work, correction=lines)


def _lacking(
    demand: Indicator | Rule, iris: Iterable[str], holdings: Holdings, examples: int | None = None
) -> list[Cause]:
    """The works that miss a quality indicator or an aggregator's rule, as a cause's findings."""
    works = sorted(iris)
    same: dict[str, Any] = {"severity": "info", "code": Code(demand.code), "source": ""}
    findings = [
        Listed(
            **same,
            record=work,
            field="title",
            value=" ".join(holdings.values(work, "dct:title")[:1]),
            message=demand.fix,
            work=work,
            correction=remedies.lines_for_work(work, demand.key, holdings.values),
        )
        for work in works[:examples]
    ]
    cause = Cause(**same, about="", count=len(works), advice=demand.fix, findings=findings)
    return [cause] if findings else []


def _located(findings: Iterable[Finding], holdings: Holdings) -> Iterator[tuple[Finding, Located]]:
    # Locating maps a record again, so the findings of one record are taken together.
    index = lru_cache(16)(lambda work: WorkIndex(work, holdings))
    for one in sorted(findings, key=lambda one: (one.source, one.record)):
        work = holdings.work_of((one.source, one.record)) if needs_locating(one) else None
        yield one, locate(one, index(work)) if work else Located.of(one)


def _fill_rates(counts: list[FieldCount]) -> list[FillRate]:
    filled = {(one.source, one.field): one.records for one in counts}
    return [
        FillRate(total.source, field, filled.get((total.source, field), 0), total.records)
        for total in counts
        if total.field == fill_rates.ALL
        for field in fill_rates.MEASURES
    ]


def _missing_papers(store: Store) -> list[MissingPaper]:
    datasets = defaultdict(list)
    for row in select(store, (SHIPPED / "missing-papers.rq").read_text(encoding="utf-8")):
        datasets[row["paper"].value].append(row["dataset"].value)
    return sorted(map(MissingPaper, datasets, datasets.values()), key=lambda p: -len(p.datasets))
