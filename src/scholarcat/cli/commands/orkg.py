from pathlib import Path
from typing import Annotated

import typer

from scholarcat.base.errors import InputError
from scholarcat.base.files import STANDARD_STREAM
from scholarcat.cli.options import BaseIriOption, PortalOption, WorkspaceOption, given_path

orkg = typer.Typer(
    help="Link to the Open Research Knowledge Graph, and add papers to it.", no_args_is_help=True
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
    from scholarcat.cli.orkg_linking import link_and_report
    from scholarcat.workspace.folder import Workspace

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
    from scholarcat.cli.orkg_choosing import read_choice
    from scholarcat.cli.orkg_exporting import export_and_report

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
    from scholarcat.cli.orkg_choosing import read_choice
    from scholarcat.cli.orkg_pushing import push_and_report
    from scholarcat.workspace.folder import Workspace
    from scholarcat.workspace.publishing import release_to_export

    choice = read_choice(dois, sparql, default_field)
    opened = Workspace(workspace)
    release_to_export(opened, needs_address=yes)
    if not push_and_report(opened, choice, host, auth_host, for_real=yes):
        raise typer.Exit(1)
