"""`convert`: records to one graph, on this machine or on a cluster."""

from contextlib import ExitStack
from dataclasses import replace
from importlib.util import find_spec
from pathlib import Path
from typing import Annotated

import typer

from scholarcat.base.errors import InputError, ScholarcatError
from scholarcat.base.files import display_name, open_output
from scholarcat.base.wording import counted
from scholarcat.cli.options import (
    BaseIriOption,
    JobsOption,
    PortalOption,
    ShapesOption,
    ValidatorOption,
    given_address,
    given_path,
)
from scholarcat.cli.output.summaries import print_summary, warn_of_unregistered
from scholarcat.cli.output.targets import check_targets
from scholarcat.cli.output.terminal import progress_display, say
from scholarcat.config.settings import identity_from
from scholarcat.pipeline.account import Account, write_report
from scholarcat.pipeline.local.run import run_pipeline
from scholarcat.pipeline.options import Options, checked_options
from scholarcat.rdf.formats import N_TRIPLES, Format, find_format, output_format
from scholarcat.rdf.writing import write_graph
from scholarcat.sources.reading import read_pieces


def convert(
    paths: Annotated[
        list[str],
        typer.Argument(
            metavar="PATH",
            parser=given_address,
            help="A file or folder of records, or - for standard input.",
        ),
    ],
    output: Annotated[
        str,
        typer.Option(
            "--output",
            "-o",
            metavar="FILE",
            parser=given_address,
            show_default=False,
            help="Where to write the graph; gzipped for .gz. [default: standard output]",
        ),
    ] = "-",
    format: Annotated[
        str | None,
        typer.Option(
            "--format",
            "-f",
            metavar="F",
            help="turtle, ntriples, jsonld or rdfxml. [default: by the extension, else turtle]",
        ),
    ] = None,
    base_iri: BaseIriOption = None,
    portal: PortalOption = None,
    registry: Annotated[
        Path | None,
        typer.Option(
            metavar="FILE", parser=given_path, help="ROR's dump, to match organisations with."
        ),
    ] = None,
    institution: Annotated[
        list[str] | None,
        typer.Option(
            metavar="ID",
            help="Your ROR id, which may be repeated, or a scholarcat.toml with [institution].",
        ),
    ] = None,
    report: Annotated[
        Path | None,
        typer.Option("--report", metavar="FILE", help="Write the counts and findings as JSON."),
    ] = None,
    shapes: ShapesOption = None,
    validator: ValidatorOption = None,
    jobs: JobsOption = None,
    strict: Annotated[
        bool, typer.Option("--strict", help="Fail, and write no graph, if a record is set aside.")
    ] = False,
    scheduler: Annotated[
        str | None,
        typer.Option(
            "--scheduler",
            metavar="ADDRESS",
            help="Run on this Dask cluster. Paths may then be URLs, and -o names a folder.",
        ),
    ] = None,
) -> None:
    """Turn records into one validated graph."""
    options = checked_options(
        base_iri=base_iri, portal=portal, shapes=shapes, validator=validator, jobs=jobs
    )
    if registry and registry.resolve() in (Path(one).resolve() for one in (output, report or "-")):
        raise InputError(f"{display_name(registry)} is the registry, so it cannot be written")
    options = replace(options, identity=identity_from(registry, institution or ()))
    warn_of_unregistered(options.identity)
    if scheduler is not None:
        convert_with_scheduler(paths, options, scheduler, output, format, report, strict=strict)
        return
    if any("://" in one for one in (*paths, output)):
        raise InputError("convert takes a URL only with --scheduler; download the records first")
    files, target = list(map(Path, paths)), Path(output)
    convert_and_report(files, options, target, output_format(format, target), report, strict=strict)


def convert_and_report(
    paths: list[Path],
    options: Options,
    output: Path,
    format: Format,
    report: Path | None,
    *,
    strict: bool,
) -> None:
    check_targets([output, *([report] if report else [])], [*paths, *options.shapes])
    with ExitStack() as stack:
        with progress_display() as progress:
            pieces = read_pieces(paths, options.portal)
            outcome = stack.enter_context(run_pipeline(pieces, options, progress))
        save_report(outcome, report)
        if not failure_of(outcome, strict=strict):
            with open_output(output) as file:
                write_graph(outcome.graph.turtle(), format, file)
        conclude(outcome, *where_findings_are(report), strict=strict)


def save_report(account: Account, report: Path | None) -> None:
    if report:
        with open_output(report) as file:
            write_report(account, file, in_full=False)


def where_findings_are(report: Path | None) -> list[str]:
    return [f"They are in {display_name(report)}."] if report else []


def conclude(account: Account, *advice: str, strict: bool) -> None:
    print_summary(account, *advice)
    if failure := failure_of(account, strict=strict):
        raise ScholarcatError(f"{failure}, so no graph was written")


def failure_of(account: Account, *, strict: bool) -> str | None:
    if not account.published:
        return "there is nothing to publish"
    if strict and account.set_aside:
        return f"{counted(account.set_aside, 'record')} set aside under --strict"
    return None


_NEEDED = ("dask", "distributed", "fsspec", "pandas", "pyarrow")


def convert_with_scheduler(
    addresses: list[str],
    options: Options,
    scheduler: str,
    folder: str,
    format: str | None,
    report: Path | None,
    *,
    strict: bool,
) -> None:
    _check(options, folder, format)
    check_targets([report] if report else [], [*map(Path, addresses), *options.shapes])
    from scholarcat.pipeline.cluster.run import convert_on_cluster

    with progress_display() as progress:
        account, manifest, is_new = convert_on_cluster(
            addresses,
            options,
            scheduler,
            folder,
            is_acceptable=lambda account: not failure_of(account, strict=strict),
            progress=progress,
        )
    save_report(account, report)
    advice = where_findings_are(report) or ["They are in the folder's findings-* files."]
    conclude(account, *advice, strict=strict)
    size = f"{counted(manifest.triples, 'triple')} in {counted(len(manifest.parts), 'part')}"
    say(f"Wrote {size}." if is_new else f"No change: the folder holds the {size} already.")


def _check(options: Options, folder: str, format: str | None) -> None:
    if not all(map(find_spec, _NEEDED)):
        raise InputError(
            '--scheduler needs the extra "cluster"; in a clone, run pip install ".[cluster]"'
        )
    if folder == "-":
        raise InputError("--scheduler writes a folder of parts; give -o FOLDER")
    if format and find_format(format) is not N_TRIPLES:
        raise InputError("--scheduler writes N-Triples only; leave out --format")
    if options.jobs:
        raise InputError("with --scheduler the cluster's workers do the work; leave out --jobs")
