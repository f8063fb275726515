"""The stages wired together. A stage's files are named by all that it depends on."""

from collections import Counter, defaultdict
from collections.abc import Callable, Mapping
from functools import partial
from itertools import count
from typing import Any

from msgspec.structs import replace

from scholarcat.base.errors import InputError
from scholarcat.model.findings import Finding
from scholarcat.pipeline.account import Account
from scholarcat.pipeline.checking import whole_graph_validator
from scholarcat.pipeline.cluster import aliases, describing, lookup, output, records
from scholarcat.pipeline.cluster.inputs import Listed, list_inputs
from scholarcat.pipeline.cluster.stages import Stages, connected, program_digest
from scholarcat.pipeline.cluster.storage import Location
from scholarcat.pipeline.cluster.task import Job, Receipt, Task, perform
from scholarcat.pipeline.manifest import Manifest, Summary
from scholarcat.pipeline.options import Options, Progress, no_progress
from scholarcat.quality.score import Quality
from scholarcat.values.references import digest

# Bytes of mapped records in a partition. Small inputs get small ones, to keep many workers busy.
_LARGEST_PARTITION = 24 * 2**20
_SMALLEST_PARTITION = 6 * 2**20
_ENOUGH_PARTITIONS = 64


def convert_on_cluster(
    addresses: list[str],
    options: Options,
    scheduler: str,
    folder: str,
    *,
    is_acceptable: Callable[[Account], bool],
    progress: Progress = no_progress,
) -> tuple[Account, Manifest, bool]:
    """The flag is false if the folder held the result already."""
    if whole_graph_validator(options):
        raise InputError("shapes that need the whole graph cannot be applied on a cluster")
    target = Location.parse(folder)
    earlier = output.earlier_manifest(target)
    files, notices = list_inputs(addresses, target)
    tasks = _name_files(files, options)
    job = _job(tasks, notices, options, target)
    if earlier and earlier.run == job.run and output.is_whole(target, earlier):
        output.publish(job, earlier)
        return _account(target, earlier), earlier, False
    with connected(scheduler) as client:
        job.marker.write(b"")
        if registry := options.identity.registry:
            (job.work / registry.name).write(registry.read_bytes())
        run = _Run(Stages(client, job, progress))
        manifest = run.validate(tasks, notices)
        if is_acceptable(_account(target, manifest)):
            manifest = run.write(manifest)
            output.publish(job, manifest)
    return _account(target, manifest), manifest, True


def _name_files(files: list[Listed], options: Options) -> dict[str, Listed]:
    """A file keeps its name among other files, so that it is mapped once."""
    seen: Counter[Listed] = Counter()
    tasks = {}
    for one in files:
        seen[one] += 1
        key = digest(program_digest(), repr((one.file, one.stamp, seen[one], options.portal)))
        tasks[f"mapping/{key}"] = one
    return tasks


def _job(
    tasks: dict[str, Listed], notices: list[Finding], options: Options, target: Location
) -> Job:
    shapes = tuple((path.name, path.read_bytes()) for path in options.shapes)
    settings = options.base_iri, options.validator, shapes, options.identity.recipe
    run = digest(*sorted(tasks), repr((notices, *settings)))
    return Job(run, program_digest(), options, shapes, target)


def _partitions(size: int) -> int:
    return max(min(size // _SMALLEST_PARTITION, _ENOUGH_PARTITIONS), size // _LARGEST_PARTITION) + 1


class _Run:
    def __init__(self, stages: Stages) -> None:
        self._stages = stages
        self._job = stages.job
        self._shuffle = stages.shuffle

    def validate(self, files: dict[str, Listed], notices: list[Finding]) -> Manifest:
        """Do all but write the triples."""
        made = self._stages.each("Reading files", records.map_file, files)
        made.add(self._on_client("notices", Task.report, notices))
        self._stages.partitions = _partitions(made.count("bytes"))
        label = "Merging records"
        made.add(
            self._shuffle("versions", label, records.choose_versions, (made, "entries retired"))
        )
        made.add(self._shuffle("merging", label, records.merge_records, (made, "current")))
        resolved = self._resolve(made)
        self._checked = self._check(self._look_up(made, resolved))
        sources = [(stage, "findings") for stage in (made, resolved, self._checked)]
        found = self._shuffle("findings", "Writing findings", output.write_findings, *sources)
        return Manifest(
            format="scholarcat-parts",
            version=1,
            run=self._job.run,
            base_iri=self._job.options.base_iri,
            triples=0,
            parts=[],
            findings=sorted(found.parts, key=lambda part: part.name),
            summary=_summary(made, self._checked, found),
        )

    def write(self, manifest: Manifest) -> Manifest:
        catalog = self._on_client("catalog", describing.emit_catalog, self._checked)
        sources = (self._checked, "turtle"), (catalog, "turtle")
        written = self._shuffle("writing", "Writing triples", output.write_triples, *sources)
        parts = sorted(written.parts, key=lambda part: part.name)
        return replace(manifest, parts=parts, triples=sum(part.lines for part in parts))

    def _on_client(self, name: str, step: Callable[[Task, Any], None], given: Any) -> Receipt:
        return perform(self._job, f"{self._job.run}/{name}", step, given)

    def _resolve(self, made: Receipt) -> Receipt:
        label, joined = "Resolving aliases", made
        for number in count(1):
            stage = f"components{number}"
            joined = self._shuffle(stage, label, aliases.join_components, (joined, "pairs"))
            if not joined.count("moved"):
                break
        sources = (made, aliases.FACTS), (joined, "roots")
        keyed = self._shuffle("keying", label, aliases.key_by_component, *sources)
        return self._shuffle("resolving", label, aliases.resolve_components, (keyed, aliases.FACTS))

    def _look_up(self, made: Receipt, resolved: Receipt) -> Receipt:
        label, asked, answers = "Following links", made, Receipt()
        self._shuffle("filing", label, lookup.file_dossiers, (resolved, "dossiers"))
        for number in count(1):
            if "questions" not in asked.files:
                break
            asked = self._shuffle(f"answering{number}", label, lookup.answer, (asked, "questions"))
            answers.add(asked)
        return answers

    def _check(self, answers: Receipt) -> Receipt:
        label, refused = "Validating resources", frozenset[str]()
        while True:
            step = partial(describing.check_partition, refused)
            checked = self._shuffle(f"checking{len(refused)}", label, step, (answers, "answers"))
            if "refused" not in checked.files:
                return checked
            stage, source = f"dangling{len(refused)}", (checked, "linked refused")
            found = self._shuffle(stage, label, describing.find_dangling, source)
            if not (dangling := found.counted("dangling")):
                return checked
            refused |= {reference for (reference,) in dangling}


def _summary(made: Receipt, checked: Receipt, found: Receipt) -> Summary:
    quality = describing.quality_of(checked)
    return Summary(
        read=made.count("read"),
        published=made.count("published") + checked.count("published"),
        resources=checked.count("resources"),
        scored=quality.resources,
        missed=dict(quality.missed),
        findings=_nested(found.counted("findings")),
        filled=_nested(made.counted("filled")),
        unknown_fields=_nested(made.counted("unknown")),
    )


def _nested(counts: Mapping[tuple[str, ...], int]) -> dict[Any, dict[str, int]]:
    nested: dict[str, dict[str, int]] = defaultdict(dict)
    for (outer, inner), number in counts.items():
        nested[outer][inner] = number
    return dict(nested)


def _flat(nested: dict[str, dict[str, int]]) -> Counter[tuple[str, str]]:
    return Counter({(outer, inner): n for outer in nested for inner, n in nested[outer].items()})


def _account(folder: Location, manifest: Manifest) -> Account:
    summary = manifest.summary
    return Account(
        findings=output.StoredFindings(folder, manifest),
        read=summary.read,
        published=summary.published,
        resources=summary.resources,
        quality=Quality(summary.scored, Counter(summary.missed)),
        filled=_flat(summary.filled),
        unknown_fields=_flat(summary.unknown_fields),
    )
