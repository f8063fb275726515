"""Giving each partition of resources the part of the directory that describing them will read."""

from collections.abc import Container, Iterable, Iterator
from itertools import groupby
from operator import itemgetter
from typing import get_args

from msgspec import Struct, msgpack

from scholarcat.identity.ours import open_ours
from scholarcat.merge.settling import Settled
from scholarcat.model.resource import Agent, Award, Concept, Entity, OrkgPaper, Resource
from scholarcat.pipeline.cluster.task import Tables, Task, grouped
from scholarcat.pipeline.directory import BatchDirectory, DiskDirectory
from scholarcat.pipeline.merging import MERGED

_KINDS: dict[str, type[Entity]] = {kind.__name__: kind for kind in get_args(Entity)}


class _Dossier(Struct, array_like=True, omit_defaults=True, gc=False):
    """All that the directory knows under one reference."""

    reference: str
    main: str
    is_resource: bool = False
    nodes: tuple[Settled, ...] = ()
    orkg: tuple[OrkgPaper, ...] = ()

    def leads(self) -> Iterator[str]:
        """The references that whoever reads this one will look up next."""
        if self.main != self.reference:
            yield self.main
        for entity, _ in self.nodes:
            if isinstance(entity, Award):
                yield entity.funder
            elif isinstance(entity, Concept) and entity.broader:
                yield entity.broader.ids[0]
            elif isinstance(entity, Agent):
                yield from (*entity.parents, *entity.successors)


_DOSSIER = msgpack.Decoder(_Dossier)
_QUESTION = msgpack.Decoder(tuple[str, tuple[str, ...]])
"""Where the answer goes, and the references that led to the question."""


def emit_dossiers(task: Task, directory: DiskDirectory) -> None:
    for reference, rows in groupby(directory.references(), itemgetter(0)):
        dossier = _Dossier(
            reference,
            directory.main(reference),
            directory.is_resource(reference),
            tuple(directory.entity(_KINDS[kind], reference) for _, kind in rows if kind),
            directory.orkg_papers(reference),
        )
        task.emit("dossiers", reference, dossier)


def file_dossiers(task: Task, tables: Tables) -> None:
    """Keep each dossier in the partition that the questions about it come to."""
    for reference, dossier in tables["dossiers"]:
        task.emit("dossiers", reference, dossier)


def ask(task: Task, resources: Iterable[tuple[str, bytes]], address: str) -> None:
    needed = {one for _, packed in resources for one in _needed(MERGED.decode(packed).resource)}
    ours = open_ours(task.job.identity())
    needed.update(ours.ids, ours.units)
    question = msgpack.encode((address, ()))
    for reference in sorted(needed):
        task.emit("questions", reference, question)


def _needed(resource: Resource) -> Iterator[str]:
    yield from resource.ids
    yield from (link.target for link in resource.links)
    yield from (entity.ids[0] for entity in resource.entities())
    # A page can be another resource.
    yield from resource.landing_pages
    yield from (page.url for page in resource.pages)
    yield from (url for file in resource.files for url in file.pages)


def answer(task: Task, tables: Tables) -> None:
    """A reference without a dossier gets no answer: it leads to itself, and is not held."""
    dossiers = dict(task.earlier("filing", "dossiers")) if tables["questions"] else {}
    for reference, questions in grouped(tables["questions"]):
        if not (dossier := dossiers.get(reference)):
            continue
        leads = list(_DOSSIER.decode(dossier).leads())
        for address, via in dict(map(_QUESTION.decode, questions)).items():
            task.emit("answers", address, dossier)
            for lead in leads:
                if lead not in via:
                    task.emit("questions", lead, (address, (*via, reference)))


class Excerpt(BatchDirectory):
    def __init__(self, answers: Iterable[bytes], refused: Container[str]) -> None:
        super().__init__(refused)
        self._dossiers = {one.reference: one for one in map(_DOSSIER.decode, set(answers))}

    def _dossier(self, reference: str) -> _Dossier:
        return self._dossiers.get(reference) or _Dossier(reference, reference)

    def main(self, reference: str) -> str:
        return self._dossier(reference).main

    def is_resource(self, reference: str) -> bool:
        return self._dossier(reference).is_resource

    def is_shared(self, reference: str) -> bool:
        return bool(self._dossier(reference).nodes)

    def orkg_papers(self, reference: str) -> tuple[OrkgPaper, ...]:
        return self._dossier(reference).orkg

    def entity(self, kind: type[Entity], reference: str) -> Settled:
        return {type(one.entity): one for one in self._dossiers[reference].nodes}[kind]
