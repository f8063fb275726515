from pathlib import Path
from typing import Annotated

import typer

from scholarcat.base.errors import InputError
from scholarcat.cli.options import (
    BaseIriOption,
    JobsOption,
    PortalOption,
    ShapesOption,
    ValidatorOption,
    given_address,
)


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
    from scholarcat.cli.cluster_converting import convert_with_scheduler
    from scholarcat.cli.converting import convert_and_report
    from scholarcat.cli.settings import pipeline_options
    from scholarcat.rdf.formats import output_format

    options = pipeline_options(
        base_iri=base_iri, portal=portal, shapes=shapes, validator=validator, jobs=jobs
    )
    if scheduler is not None:
        convert_with_scheduler(paths, options, scheduler, output, format, report, strict=strict)
        return
    if any("://" in one for one in (*paths, output)):
        raise InputError("convert takes a URL only with --scheduler; download the records first")
    files, target = list(map(Path, paths)), Path(output)
    convert_and_report(files, options, target, output_format(format, target), report, strict=strict)
