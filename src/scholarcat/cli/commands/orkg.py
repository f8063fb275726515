"""`orkg link`, `orkg export` and `orkg push`."""

import sys
from collections import Counter
from collections.abc import Container, Iterable
from contextlib import ExitStack, closing
from functools import partial
from pathlib import Path

import typer
from msgspec.structs import replace
from pyoxigraph import NamedNode, QuerySolutions

from scholarcat.base.errors import InputError
from scholarcat.base.files import STANDARD_STREAM, open_output
from scholarcat.base.wording import counted
from scholarcat.cli.commands.query import read_query
from scholarcat.cli.commands.records import open_session, print_tally
from scholarcat.cli.options import (
    BASE_IRI,
    PORTAL,
    WORKSPACE,
    flag,
    option,
    path_argument,
    path_option,
    refuse_together,
)
from scholarcat.cli.output.summaries import print_summary
from scholarcat.cli.output.targets import check_targets
from scholarcat.cli.output.terminal import progress_display, say, show, warn, write_csv
from scholarcat.config.settings import Config
from scholarcat.config.tables import clean_field, clean_host
from scholarcat.harvest.session import Tally, attempt, manners_of
from scholarcat.ledger.intake import Outcome
from scholarcat.orkg.client import Login, OrkgClient
from scholarcat.orkg.export import Paper, csv_rows, write_json, write_turtle
from scholarcat.orkg.links import Links, link_by_api, link_by_dump
from scholarcat.orkg.pushing import Creator, Fate, Push, Result, shares_ids
from scholarcat.orkg.selection import Selector
from scholarcat.pipeline.options import DEFAULT_BASE_IRI, checked_options
from scholarcat.release.reader import Release
from scholarcat.release.write.assembly import temporary_release
from scholarcat.sparql.evaluation import Result as QueryResult
from scholarcat.sparql.local import run_query
from scholarcat.values.identifiers import clean_doi
from scholarcat.values.settings import clean_address, clean_option
from scholarcat.workspace.folder import Workspace
from scholarcat.workspace.publishing import release_to_export, require_chosen_address

orkg = typer.Typer(
    name="orkg",
    add_completion=False,
    rich_markup_mode=None,
    help="Link to the Open Research Knowledge Graph, and add papers to it.",
    no_args_is_help=True,
)

_DOIS = option("--doi DOI", "Take this paper. May be repeated.")
_SPARQL = option(
    "--sparql QUERY",
    "Take the papers in the first column of a SELECT query, given as text or as a file.",
)
_DEFAULT_FIELD = option(
    "--default-field ID",
    "The ORKG research field, such as R132, of papers that have no OpenAlex field.",
)
_BUILD_ADVICE = "Run `scholarcat build` to publish the links."
_FORMATS = {"csv": "csv", "json": "json", "turtle": "turtle", "ttl": "turtle"}
_WORDS = {
    Fate.MISSING: "to create",
    Fate.CREATED: "created",
    Fate.PRESENT: "already there",
    Fate.CLASHING: "in conflict",
    Fate.REFUSED: "refused",
    Fate.FAILED: "failed",
}


@orkg.command()
def link(
    dump: Path | None = path_option(
        "--dump FILE", "Look in ORKG's RDF dump; - for standard input."
    ),
    host: str | None = option("--host URL", "The ORKG to ask. [default: `host` under [orkg]]"),
    full: bool = flag("--full", "Repeat every look-up."),
    workspace: Path = WORKSPACE,
) -> None:
    """Find our papers, and the papers behind our datasets, in ORKG."""
    refuse_together({"--dump": dump, "--host": host})
    tally = link_and_report(Workspace(workspace), host=host, dump=dump, full=full)
    if tally.is_blank:
        say("No DOI is due to be looked up in ORKG.")
    if tally.outcomes[Outcome.NEW] or tally.outcomes[Outcome.CHANGED] or tally.withdrawn:
        say(_BUILD_ADVICE)
    if tally.failure:
        raise typer.Exit(1)


def link_and_report(
    workspace: Workspace, *, full: bool, host: str | None = None, dump: Path | None = None
) -> Tally:
    host = workspace.config.orkg.host if host is None else clean_option("--host", host, clean_host)
    step = partial(link_by_dump, path=dump) if dump else partial(link_by_api, host=host)
    with open_session(workspace, full=full) as session:
        tally = attempt(session, "links to ORKG", step)
        session.harvests.save_failures({**session.harvests.failures(), tally.name: tally.failure})
    print_tally(tally)
    return tally


class _Choice:
    """The papers that the options of `export` and `push` ask for."""

    def __init__(self, dois: list[str] | None, sparql: str | None, field: str | None) -> None:
        refuse_together({"--doi": dois, "--sparql": sparql})
        self._field = None if field is None else clean_option("--default-field", field, clean_field)
        self._dois = [clean_option("--doi", doi, clean_doi) for doi in dois or ()]
        self._query = None if sparql is None else read_query(sparql, None)

    def select(
        self, release: Release, config: Config, linked: Container[str]
    ) -> tuple[Selector, Iterable[str]]:
        field = self._field or config.orkg.default_field
        selector = Selector(release, replace(config.orkg, default_field=field))
        if self._query:
            found = run_query(release, self._query, {}, config.server, _first_column)
            return selector, selector.among(found)
        return selector, list(map(selector.with_doi, self._dois)) or selector.unlinked(linked)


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


@orkg.command()
def export(
    paths: list[Path] | None = path_argument(
        "PATH", "Files or folders of records, in place of a workspace."
    ),
    output: Path = path_option(
        "--output -o FILE",
        "Where to write; gzipped for .gz. [default: standard output]",
        STANDARD_STREAM,
    ),
    format: str | None = option(
        "--format -f F", "csv, json or turtle. [default: by the extension]"
    ),
    dois: list[str] | None = _DOIS,
    sparql: str | None = _SPARQL,
    default_field: str | None = _DEFAULT_FIELD,
    portal: str | None = PORTAL,
    base_iri: str | None = BASE_IRI,
    workspace: Path = WORKSPACE,
) -> None:
    """Write papers in a form that ORKG takes: by default, all that are not yet linked."""
    if (portal or base_iri) and not paths:
        raise InputError(f"{'--portal' if portal else '--base-iri'} belongs to files of records")
    choice, format = _Choice(dois, sparql, default_field), _format(format, output)
    check_targets(output, inputs=paths or ())
    with ExitStack() as stack:
        if paths:
            options = checked_options(base_iri=base_iri, portal=portal)
            with progress_display() as progress:
                release, outcome = stack.enter_context(temporary_release(paths, options, progress))
            print_summary(outcome, "`convert --report FILE` lists them.")
            selector, iris = choice.select(release, Config(), ())
        else:
            opened = Workspace(workspace)
            release = release_to_export(opened, needs_address=False)
            linked = Links(stack.enter_context(opened.ledger())).linked()
            selector, iris = choice.select(release, opened.config, linked)
        papers = list(selector.papers(iris))
    if format == "turtle" and _has_preview_iris(papers):
        if not paths:
            require_chosen_address(release.manifest.base_iri, opened.config.catalog)
        elif not base_iri:
            raise InputError(
                f"some IRIs would start with {DEFAULT_BASE_IRI}; give the catalogue's public "
                "address with --base-iri"
            )
    with open_output(output) as file:
        if format == "csv":
            papers = list(selector.fit_for_csv(papers))
            write_csv(csv_rows(papers), file)
        else:
            (write_json if format == "json" else write_turtle)(papers, file)
    warn(selector.warnings)
    say(f"Exported {counted(len(papers), 'paper')}, {len(selector.warnings):,} left out.")


def _format(name: str | None, output: Path) -> str:
    extension = output.name.lower().removesuffix(".gz").rpartition(".")[2]
    if format := _FORMATS.get(extension if name is None else name.lower()):
        return format
    raise InputError(f"give --format csv, json or turtle{f', not {name!r}' if name else ''}")


def _has_preview_iris(papers: list[Paper]) -> bool:
    """Only Turtle has our IRIs. The other formats leave out addresses on this machine."""
    iris = (one for paper in papers for one in (paper.iri, *(data.iri for data in paper.datasets)))
    return any(iri.startswith(DEFAULT_BASE_IRI) for iri in iris)


@orkg.command()
def push(
    host: str = option(
        "--host URL", "The ORKG to write to, such as https://sandbox.orkg.org.", ...
    ),
    auth_host: str | None = option(
        "--auth-host URL", "Its login service, unless it is ORKG's own site."
    ),
    yes: bool = flag("--yes", "Create the papers. This cannot easily be undone."),
    dois: list[str] | None = _DOIS,
    sparql: str | None = _SPARQL,
    default_field: str | None = _DEFAULT_FIELD,
    workspace: Path = WORKSPACE,
) -> None:
    """Create the papers that ORKG lacks. Without --yes, only show the plan.

    The account is read from ORKG_EMAIL and ORKG_PASSWORD.
    """
    choice = _Choice(dois, sparql, default_field)
    opened = Workspace(workspace)
    release = release_to_export(opened, needs_address=yes)
    host = clean_option("--host", host, clean_host)
    auth_host = auth_host and clean_option("--auth-host", auth_host, clean_address)
    manners = manners_of(opened.config)
    fates: Counter[Fate] = Counter()
    with ExitStack() as stack:
        client = stack.enter_context(closing(OrkgClient(host, manners)))
        creator = None
        if yes:
            login = stack.enter_context(closing(Login(host, auth_host, manners)))
            creator = Creator(client, login, manners.retries)
            stack.enter_context(opened.writing())
        links = Links(stack.enter_context(opened.ledger()))
        if not (has_our_ids := shares_ids(links, host)):
            say(f"The ids of {host} are not those of this workspace's links, so none will be kept.")
        selector, iris = choice.select(
            release, opened.config, links.linked() if has_our_ids else ()
        )
        papers = list(selector.papers(selector.having_doi(iris)))
        warn(selector.warnings)
        try:
            for paper, result in Push(client, creator, links).run(papers):
                fates[result.fate] += 1
                _report(paper, result)
        finally:
            _summarise(fates, host, keeps_links=yes and has_our_ids)
    if fates[Fate.REFUSED] or fates[Fate.FAILED]:
        raise typer.Exit(1)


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
        say(_BUILD_ADVICE)
