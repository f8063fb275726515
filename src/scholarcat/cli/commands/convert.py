"""`convert`: records to one graph, on this machine or on a cluster."""

from contextlib import ExitStack
from dataclasses import replace
from importlib.util import find_spec
from pathlib import Path

from scholarcat.base.errors import InputError, ScholarcatError
from scholarcat.base.files import display_name, open_output
from scholarcat.base.wording import counted
from scholarcat.cli.options import (
    BASE_IRI,
    JOBS,
    PORTAL,
    SHAPES,
    VALIDATOR,
    argument,
    flag,
    given_text,
    option,
    path_option,
)
from scholarcat.cli.output.summaries import print_summary, warn_of_unregistered
from scholarcat.cli.output.targets import check_targets
from scholarcat.cli.output.terminal import progress_display, say
from scholarcat.config.settings import identity_from
from scholarcat.pipeline.account import Account, write_report
from scholarcat.pipeline.local.run import run_pipeline
from scholarcat.pipeline.options import Options, checked_options
from scholarcat.rdf.formats import N_TRIPLES, Format, find_format, output_format, write_graph
from scholarcat.sources.reading import read_pieces

_CLUSTER_LIBRARIES = ("dask", "distributed", "fsspec", "pandas", "pyarrow")


def convert(
    paths: list[str] = argument(
        "PATH", "A file or folder of records, or - for standard input.", ..., parser=given_text
    ),
    output: str = option(
        "--output -o FILE",
        "Where to write the graph; gzipped for .gz. [default: standard output]",
        "-",
        parser=given_text,
        show_default=False,
    ),
    format: str | None = option(
        "--format -f F",
        "turtle, ntriples, jsonld or rdfxml. [default: by the extension, else turtle]",
    ),
    base_iri: str | None = BASE_IRI,
    portal: str | None = PORTAL,
    registry: Path | None = path_option(
        "--registry FILE", "ROR's dump, to match organisations with."
    ),
    institution: list[str] | None = option(
        "--institution ID",
        "Your ROR id, which may be repeated, or a scholarcat.toml with [institution].",
    ),
    report: Path | None = path_option("--report FILE", "Write the counts and findings as JSON."),
    shapes: list[Path] | None = SHAPES,
    validator: str | None = VALIDATOR,
    jobs: int | None = JOBS,
    strict: bool = flag("--strict", "Fail, and write no graph, if a record is set aside."),
    scheduler: str | None = option(
        "--scheduler ADDRESS",
        "Run on this Dask cluster. Paths may then be URLs, and -o names a folder.",
    ),
) -> None:
    """Turn records into one validated graph."""
    options = checked_options(
        base_iri=base_iri, portal=portal, shapes=shapes, validator=validator, jobs=jobs
    )
    written = {Path(one).resolve() for one in (output, report) if one}
    for read in map(Path, filter(None, (registry, *(institution or ())))):
        if read.resolve() in written:
            raise InputError(f"{display_name(read)} is read, so it cannot be written")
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
    check_targets(output, report, inputs=[*paths, *options.shapes])
    with ExitStack() as stack:
        with progress_display() as progress:
            pieces = read_pieces(paths, options.portal)
            outcome = stack.enter_context(run_pipeline(pieces, options, progress))
        _save_report(outcome, report)
        if not _failure_of(outcome, strict=strict):
            with open_output(output) as file:
                write_graph(outcome.graph.turtle(), format, file)
        _conclude(outcome, report, "--report FILE lists them.", strict=strict)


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
    if not all(map(find_spec, _CLUSTER_LIBRARIES)):
        raise InputError(
            '--scheduler needs the extra "cluster"; in a clone, run pip install ".[cluster]"'
        )
    if folder == "-":
        raise InputError("--scheduler writes a folder of parts; give -o FOLDER")
    if format and find_format(format) is not N_TRIPLES:
        raise InputError("--scheduler writes N-Triples only; leave out --format")
    if options.jobs:
        raise InputError("with --scheduler the cluster's workers do the work; leave out --jobs")
    check_targets(report, inputs=[*map(Path, addresses), *options.shapes])
    from scholarcat.pipeline.cluster.run import convert_on_cluster

    with progress_display() as progress:
        account, manifest, is_new = convert_on_cluster(
            addresses,
            options,
            scheduler,
            folder,
            is_acceptable=lambda account: not _failure_of(account, strict=strict),
            progress=progress,
        )
    _save_report(account, report)
    _conclude(account, report, "They are in the folder's findings-* files.", strict=strict)
    size = f"{counted(manifest.triples, 'triple')} in {counted(len(manifest.parts), 'part')}"
    say(f"Wrote {size}." if is_new else f"No change: the folder holds the {size} already.")


def _save_report(account: Account, report: Path | None) -> None:
    if report:
        with open_output(report) as file:
            write_report(account, file, in_full=False)


def _conclude(account: Account, report: Path | None, advice: str, *, strict: bool) -> None:
    """`advice` says where the findings are if there is no report."""
    print_summary(account, f"They are in {display_name(report)}." if report else advice)
    if failure := _failure_of(account, strict=strict):
        raise ScholarcatError(f"{failure}, so no graph was written")


def _failure_of(account: Account, *, strict: bool) -> str | None:
    if not account.published:
        return "there is nothing to publish"
    if strict and account.set_aside:
        return f"{counted(account.set_aside, 'record')} set aside under --strict"
    return None
