"""The output folder: parts of triples and of findings, and the manifest that names them."""

import gzip
import io
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from hashlib import sha256
from pathlib import Path

import msgspec
from msgspec import msgpack

from scholarcat.base.errors import InputError
from scholarcat.model.findings import SEVERITIES, Finding, Severity
from scholarcat.pipeline.account import FindingsReader
from scholarcat.pipeline.cluster.storage import Location, MissingError
from scholarcat.pipeline.cluster.task import Job, Tables, Task, grouped
from scholarcat.pipeline.manifest import MANIFEST, Manifest, Part, parse_manifest
from scholarcat.rdf.formats import N_TRIPLES, document_parts, parts_of

_FINDING = msgpack.Decoder(Finding)
_OURS = re.compile(
    r"(part|findings-[a-z]+)-[0-9]+-[0-9a-f]{8}\.(nt|jsonl)\.gz|\.[0-9a-f]{16}\.part"
)


def write_triples(task: Task, tables: Tables) -> None:
    """Takes Turtle by subject, so a statement that two blocks make is written once."""
    subjects = (b"".join(dict.fromkeys(blocks)) for _, blocks in grouped(tables["turtle"]))
    runs = (document_parts(run, [N_TRIPLES], is_first=False)[0] for run in parts_of(subjects))
    _write_part(task, "part", "nt", (list(dict.fromkeys(run.splitlines(True))) for run in runs))


def write_findings(task: Task, tables: Tables) -> None:
    """Takes findings by record. Each error is one record; any other finding is kept once."""
    findings = sorted(_FINDING.decode(packed) for _, packed in tables["findings"])
    for severity in SEVERITIES:
        chosen = [one for one in findings if one.severity == severity]
        kept = chosen if severity == "error" else list(dict.fromkeys(chosen))
        task.counts.update(("findings", severity, one.code) for one in kept)
        lines = [msgspec.json.encode(one.reported()) + b"\n" for one in kept]
        _write_part(task, f"findings-{severity}", "jsonl", [lines])


def _write_part(task: Task, kind: str, extension: str, runs: Iterable[list[bytes]]) -> None:
    buffer, count = io.BytesIO(), 0
    with gzip.GzipFile("", "wb", compresslevel=4, fileobj=buffer, mtime=0) as file:
        for lines in runs:
            file.write(b"".join(lines))
            count += len(lines)
    if count:
        name = f"{kind}-{task.partition}-{task.job.run[:8]}.{extension}.gz"
        content = buffer.getvalue()
        (task.job.output / name).write(content)
        task.parts.append(Part(name, count, len(content), sha256(content).hexdigest()))


def earlier_manifest(folder: Location) -> Manifest | None:
    if folder.is_local and Path(folder.path).is_file():
        raise InputError(f"{folder} is a file; with --scheduler, -o names a folder")
    # fsspec would take the name for a pattern when it removes files.
    if not folder.is_local and re.search(r"[*?\[]", folder.path):
        raise InputError(f"{folder} has one of * ? [ in its name; choose another folder")
    file = folder / MANIFEST
    try:
        return parse_manifest(file.read(), str(file))
    except MissingError:
        return None


def is_whole(folder: Location, manifest: Manifest) -> bool:
    sizes = {name: details["size"] for name, details in folder.files().items()}
    return all(sizes.get(part.name) == part.bytes for part in manifest.parts + manifest.findings)


def publish(job: Job, manifest: Manifest) -> None:
    """Switch the folder to this run's parts, and then remove those of other runs."""
    (job.output / MANIFEST).write(msgspec.json.format(msgspec.json.encode(manifest)) + b"\n")
    if job.work.is_folder():
        job.work.remove()
    current = {part.name for part in manifest.parts + manifest.findings}
    for name in job.output.files():
        if _OURS.fullmatch(name) and name not in current:
            (job.output / name).remove()


class StoredFindings(FindingsReader):
    """The findings of a run, read a part at a time."""

    def __init__(self, folder: Location, manifest: Manifest) -> None:
        self._folder = folder
        self._manifest = manifest

    def by_code(self) -> Counter[tuple[Severity, str]]:
        found = self._manifest.summary.findings
        return Counter({(one, code): n for one in found for code, n in found[one].items()})

    def of_severity(self, severity: Severity) -> Iterator[Finding]:
        decoder = msgspec.json.Decoder(Finding)
        for part in self._manifest.findings:
            if part.name.startswith(f"findings-{severity}-"):
                yield from decoder.decode_lines(gzip.decompress((self._folder / part.name).read()))
