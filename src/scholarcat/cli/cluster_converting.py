"""Running `convert --scheduler`."""

from importlib.util import find_spec
from pathlib import Path

from scholarcat.base.errors import InputError
from scholarcat.cli.converting import (
    conclude,
    failure_of,
    save_report,
    where_findings_are,
)
from scholarcat.cli.output.terminal import counted, progress_display, say
from scholarcat.cli.targets import check_targets
from scholarcat.pipeline.options import Options
from scholarcat.rdf.formats import N_TRIPLES, find_format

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
