"""`orkg link`, `orkg export` and `orkg push`."""

import sys
from collections import Counter
from collections.abc import Container
from contextlib import ExitStack, closing
from functools import partial
from pathlib import Path
from typing import Annotated, NamedTuple

import typer
from msgspec.structs import replace
from pyoxigraph import NamedNode, QuerySolutions

from scholarcat.base.errors import InputError
from scholarcat.base.files import STANDARD_STREAM, open_output
from scholarcat.base.wording import counted
from scholarcat.cli.commands.harvest import open_session, report
from scholarcat.cli.commands.query import read_query
from scholarcat.cli.options import BaseIriOption, PortalOption, WorkspaceOption, given_path
from scholarcat.cli.output.results import write_csv
from scholarcat.cli.output.summaries import print_summary
from scholarcat.cli.output.targets import check_targets
from scholarcat.cli.output.terminal import progress_display, say, show, warn
from scholarcat.config.tables import OrkgSettings, ServerSettings, clean_field, clean_host
from scholarcat.harvest.session import attempt, manners_of
from scholarcat.ledger.intake import Outcome
from scholarcat.orkg.client import Login, OrkgClient
from scholarcat.orkg.export import Paper, csv_rows, misread_cell, write_json, write_turtle
from scholarcat.orkg.links import Links, link_by_api, link_by_dump
from scholarcat.orkg.pushing import Creator, Fate, Push, Result, shares_ids
from scholarcat.orkg.selection import Selector
from scholarcat.pipeline.options import DEFAULT_BASE_IRI, checked_options
from scholarcat.release.reader import Release
from scholarcat.release.write.assembly import temporary_release
from scholarcat.sparql.evaluation import Result as QueryResult
from scholarcat.sparql.local import run_query
from scholarcat.sparql.questions import Question
from scholarcat.values.identifiers import clean_doi
from scholarcat.values.settings import clean_address, clean_option
from scholarcat.workspace.folder import Workspace
from scholarcat.workspace.publishing import release_to_export, require_chosen_address
from scholarcat.workspace.switching import required_release

orkg = typer.Typer(
    name="orkg",
    add_completion=False,
    rich_markup_mode=None,
    help="Link to the Open Research Knowledge Graph, and add papers to it.",
    no_args_is_help=True,
)

_DoiOption = Annotated[
    list[str] | None,
    typer.Option("--doi", metavar="DOI", help="Take this paper. May be repeated."),
]
_SparqlOption = Annotated[
    str | None,
    typer.Option(
        "--sparql",
        metavar="QUERY",
        help="Take the papers in the first column of a SELECT query, given as text or as a file.",
    ),
]
_DefaultFieldOption = Annotated[
    str | None,
    typer.Option(
        "--default-field",
        metavar="ID",
        help="The ORKG research field, such as R132, of papers that have no OpenAlex field.",
    ),
]


@orkg.command()
def link(
    dump: Annotated[
        Path | None,
        typer.Option(
            "--dump", metavar="FILE", help="Look in ORKG's RDF dump; - for standard input."
        ),
    ] = None,
    host: Annotated[
        str | None,
        typer.Option(
            "--host", metavar="URL", help="The ORKG to ask. [default: `host` under [orkg]]"
        ),
    ] = None,
    full: Annotated[bool, typer.Option("--full", help="Repeat every look-up.")] = False,
    workspace: WorkspaceOption = Path(),
) -> None:
    """Find our papers, and the papers behind our datasets, in ORKG."""
    if dump and host:
        raise InputError("give either --dump or --host")
    if not link_and_report(Workspace(workspace), host=host, dump=dump, full=full, advise=True):
        raise typer.Exit(1)


@orkg.command()
def export(
    paths: Annotated[
        list[Path] | None,
        typer.Argument(
            metavar="PATH",
            parser=given_path,
            help="Files or folders of records, in place of a workspace.",
        ),
    ] = None,
    output: Annotated[
        Path,
        typer.Option(
            "--output",
            "-o",
            metavar="FILE",
            show_default=False,
            help="Where to write; gzipped for .gz. [default: standard output]",
        ),
    ] = STANDARD_STREAM,
    format: Annotated[
        str | None,
        typer.Option(
            "--format", "-f", metavar="F", help="csv, json or turtle. [default: by the extension]"
        ),
    ] = None,
    dois: _DoiOption = None,
    sparql: _SparqlOption = None,
    default_field: _DefaultFieldOption = None,
    portal: PortalOption = None,
    base_iri: BaseIriOption = None,
    workspace: WorkspaceOption = Path(),
) -> None:
    """Write papers in a form that ORKG takes: by default, all that are not yet linked."""
    if (portal or base_iri) and not paths:
        raise InputError(f"{'--portal' if portal else '--base-iri'} belongs to files of records")
    choice = read_choice(dois, sparql, default_field)
    export_and_report(paths or [], portal, base_iri, workspace, choice, output, format)


@orkg.command()
def push(
    host: Annotated[
        str,
        typer.Option(
            "--host", metavar="URL", help="The ORKG to write to, such as https://sandbox.orkg.org."
        ),
    ],
    auth_host: Annotated[
        str | None,
        typer.Option(
            "--auth-host", metavar="URL", help="Its login service, unless it is ORKG's own site."
        ),
    ] = None,
    yes: Annotated[
        bool, typer.Option("--yes", help="Create the papers. This cannot easily be undone.")
    ] = False,
    dois: _DoiOption = None,
    sparql: _SparqlOption = None,
    default_field: _DefaultFieldOption = None,
    workspace: WorkspaceOption = Path(),
) -> None:
    """Create the papers that ORKG lacks. Without --yes, only show the plan.

    The account is read from ORKG_EMAIL and ORKG_PASSWORD.
    """
    choice = read_choice(dois, sparql, default_field)
    opened = Workspace(workspace)
    release_to_export(opened, needs_address=yes)
    if not push_and_report(opened, choice, host, auth_host, for_real=yes):
        raise typer.Exit(1)


class Choice(NamedTuple):
    dois: list[str]
    query: Question | None
    default_field: str | None

    def selector(self, release: Release, settings: OrkgSettings) -> Selector:
        default = self.default_field or settings.default_field
        return Selector(release, replace(settings, default_field=default))

    def iris(self, selector: Selector, linked: Container[str], server: ServerSettings) -> list[str]:
        if self.query:
            found = run_query(selector.release, self.query, {}, server, _first_column)
            return list(selector.among(found))
        return [selector.with_doi(doi) for doi in self.dois] or selector.unlinked(linked)


def read_choice(dois: list[str] | None, sparql: str | None, default_field: str | None) -> Choice:
    if dois and sparql is not None:
        raise InputError("give either --doi or --sparql")
    if default_field is not None:
        default_field = clean_option("--default-field", default_field, clean_field)
    return Choice(
        [clean_option("--doi", doi, clean_doi) for doi in dois or ()],
        None if sparql is None else read_query(sparql, None),
        default_field,
    )


def _first_column(rows: QueryResult) -> list[str]:
    iris: dict[str, None] = {}
    if not isinstance(rows, QuerySolutions) or not rows.variables:
        raise InputError("--sparql takes a SELECT query whose first column holds papers")
    column = rows.variables[0]
    for term in filter(None, (row[column] for row in rows)):
        if not isinstance(term, NamedNode):
            raise InputError(f"the first column, {column}, must hold papers, not {term}")
        iris[term.value] = None
    return list(iris)


BUILD_ADVICE = "Run `scholarcat build` to publish the links."


def link_and_report(
    workspace: Workspace,
    *,
    full: bool,
    host: str | None = None,
    dump: Path | None = None,
    advise: bool = False,
) -> bool:
    """Tell whether every look-up succeeded."""
    host = workspace.config.orkg.host if host is None else clean_option("--host", host, clean_host)
    step = partial(link_by_dump, path=dump) if dump else partial(link_by_api, host=host)
    with progress_display() as progress, open_session(workspace, progress, full=full) as session:
        tally = attempt(session, "links to ORKG", step)
        session.harvests.save_failures({**session.harvests.failures(), tally.name: tally.failure})
    report(tally)
    if advise and tally.is_blank:
        say("No DOI is due to be looked up in ORKG.")
    if advise and (
        tally.outcomes[Outcome.NEW] or tally.outcomes[Outcome.CHANGED] or tally.withdrawn
    ):
        say(BUILD_ADVICE)
    return tally.failure is None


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
            release, settings = _read_files(paths, portal, base_iri, stack), OrkgSettings()
        else:
            opened = Workspace(workspace)
            release = release_to_export(opened, needs_address=False)
            ledger = stack.enter_context(opened.ledger())
            settings, server = opened.config.orkg, opened.config.server
            linked = Links(ledger).linked()
        selector = choice.selector(release, settings)
        papers = list(selector.papers(choice.iris(selector, linked, server)))
    if format == "turtle" and _has_preview_iris(papers):
        if not paths:
            require_chosen_address(release.manifest.base_iri, opened.config.catalog)
        elif not base_iri:
            raise InputError(
                f"some IRIs would start with {DEFAULT_BASE_IRI}; give the catalogue's public "
                "address with --base-iri"
            )
    if format == "csv":
        papers = [paper for paper in papers if _fits_csv(paper, selector)]
    with open_output(output) as file:
        if format == "csv":
            write_csv(csv_rows(papers), file)
        else:
            (write_json if format == "json" else write_turtle)(papers, file)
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
) -> Release:
    options = checked_options(base_iri=base_iri, portal=portal)
    with progress_display() as progress:
        release, outcome = stack.enter_context(temporary_release(paths, options, progress))
    print_summary(outcome, "`convert --report FILE` lists them.")
    return release


def _fits_csv(paper: Paper, selector: Selector) -> bool:
    if cell := misread_cell(paper):
        selector.leave_out(paper.name, f"ORKG's CSV import would misread {cell[:80]!r}; use JSON")
    return not cell


_WORDS = {
    Fate.MISSING: "to create",
    Fate.CREATED: "created",
    Fate.PRESENT: "already there",
    Fate.CLASHING: "in conflict",
    Fate.REFUSED: "refused",
    Fate.FAILED: "failed",
}


def push_and_report(
    workspace: Workspace, choice: Choice, host: str, auth_host: str | None, *, for_real: bool
) -> bool:
    """Tell whether no paper was refused or failed."""
    host = clean_option("--host", host, clean_host)
    auth_host = auth_host and clean_option("--auth-host", auth_host, clean_address)
    manners = manners_of(workspace.config)
    fates: Counter[Fate] = Counter()
    with ExitStack() as stack:
        client = stack.enter_context(closing(OrkgClient(host, manners)))
        creator = None
        if for_real:
            login = stack.enter_context(closing(Login(host, auth_host, manners)))
            creator = Creator(client, login, manners.retries)
            stack.enter_context(workspace.writing())
        links = Links(stack.enter_context(workspace.ledger()))
        papers = _chosen(workspace, choice, links, host)
        try:
            for paper, result in Push(client, creator, links).run(papers):
                fates[result.fate] += 1
                _report(paper, result)
        finally:
            _summarise(fates, host, keeps_links=for_real and shares_ids(links, host))
    return not (fates[Fate.REFUSED] or fates[Fate.FAILED])


def _chosen(workspace: Workspace, choice: Choice, links: Links, host: str) -> list[Paper]:
    linked = links.linked() if shares_ids(links, host) else {}
    if not shares_ids(links, host):
        say(f"The ids of {host} are not those of this workspace's links, so none will be kept.")
    selector = choice.selector(required_release(workspace.path), workspace.config.orkg)
    iris = choice.iris(selector, linked, workspace.config.server)
    papers = list(selector.papers(selector.having_doi(iris)))
    warn(selector.warnings)
    return papers


def _report(paper: Paper, result: Result) -> None:
    if result.reason:
        severity = "warning" if result.fate is Fate.CLASHING else "error"
        say(f"{severity}: {paper.name}: {result.reason}")
        return
    ids = ", ".join(found.id for found in result.found)
    details = f"field {paper.field}, {counted(len(paper.authors), 'author')}"
    details += f", {counted(len(paper.datasets), 'dataset')}"
    show(f"{_WORDS[result.fate]}: {paper.name} ({ids or details}) {paper.title}")
    # A push takes a while, and what it has done should be on record if it is killed.
    sys.stdout.buffer.flush()


def _summarise(fates: Counter[Fate], host: str, *, keeps_links: bool) -> None:
    counts = ", ".join(f"{fates[fate]:,} {words}" for fate, words in _WORDS.items() if fates[fate])
    say(f"{host}: {counts or 'no paper was pushed'}.")
    if fates[Fate.MISSING]:
        say("This was only the plan. Add --yes to create the papers; that cannot easily be undone.")
    if fates[Fate.FAILED]:
        say("Push again to resume: nothing is created twice.")
    if keeps_links and (fates[Fate.CREATED] or fates[Fate.PRESENT]):
        say(BUILD_ADVICE)
