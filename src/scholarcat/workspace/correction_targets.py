"""Following what a correction names, while names, ids and the base IRI change.

Most of that can be read from the ledger at any time. What cannot, such as which package had a
name when the correction was written, is kept in one of its notes while the correction stands.
"""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import suppress
from datetime import UTC, datetime
from functools import cached_property
from itertools import product
from urllib.parse import unquote

import msgspec
from msgspec.structs import replace

from scholarcat.base.errors import InputError, ScholarcatError
from scholarcat.config.corrections import (
    CORRECTIONS_FILE,
    load_corrections,
    parse_corrections,
    reference_of,
)
from scholarcat.ledger.ledger import Ledger
from scholarcat.ledger.names import DatasetNames, could_be_a_name
from scholarcat.ledger.published import Published
from scholarcat.ledger.removal import note_ties
from scholarcat.ledger.schema import timestamp
from scholarcat.merge.contributors import MINTED_PERSON, people_of
from scholarcat.merge.corrections.minted import is_from_a_name, split_person, without_name
from scholarcat.merge.corrections.rules import Correction, Corrections, Target, record_id
from scholarcat.rdf.minting import absolute
from scholarcat.release.contents import Contents
from scholarcat.release.reader import Release
from scholarcat.sources.portals import dataset_reference, is_uuid
from scholarcat.sources.record_ids import parse_record_id, reference_of_record
from scholarcat.sources.source import portal_sources
from scholarcat.values.identifiers import DOI, OPENALEX, ORCID, doi_iri
from scholarcat.values.references import digest
from scholarcat.workspace.folder import Workspace
from scholarcat.workspace.switching import RELEASES, release_names

_TOPIC = "correction targets"
_MOST_RECORDS = 50
_PACKAGE = re.compile(r"/dataset/([^/]+)")


class _Note(msgspec.Struct, omit_defaults=True):
    """Its keys are digests, since what was typed may be personal."""

    bases: list[str] = []
    """Every base IRI that the workspace has had."""
    packages: dict[str, list[tuple[str, str]]] = {}
    """For a name, a digest of each table that uses it, and the id of the package that it meant."""
    records: dict[str, list[str]] = {}
    """For a hidden DOI or a reference that was minted from a name, the works that had it."""
    known_as: dict[str, list[str]] = {}
    """The other references that builds have found for a node."""
    joined: dict[str, list[str]] = {}
    """For a minted person, the authorships that were joined to theirs."""


def corrections_of(workspace: Workspace, text: str | None = None) -> Corrections:
    """Those of the file or of a text, with their targets as the ledger knows them today."""
    if text is None:
        typed = load_corrections(workspace.path, workspace.base_iri)
    else:
        typed = parse_corrections(text, workspace.base_iri)
    if not typed:
        return typed
    with workspace.ledger() as ledger:
        return _Follower(workspace, ledger, typed).follow()


def settle_targets(workspace: Workspace, built: Corrections | None = None) -> None:
    """Note what the corrections name: before new records arrive, and around a build."""
    # A fault in the file must not hold up a harvest. The build names it.
    with workspace.ledger() as ledger, suppress(InputError):
        typed = load_corrections(workspace.path, workspace.base_iri)
        follower = _Follower(workspace, ledger, typed)
        followed = follower.follow()
        with ledger.transaction():
            note_ties(ledger, followed)
            follower.save(built)


class _Follower:
    def __init__(self, workspace: Workspace, ledger: Ledger, typed: Corrections) -> None:
        self._path = workspace.path
        self._ledger = ledger
        self._typed = typed
        self._apart = typed.taken_off_dois()
        self._published = Published(ledger)
        self._packages = DatasetNames(ledger)
        noted = ledger.note(_TOPIC)
        self._is_first = noted is None
        self._old = msgspec.convert(noted or {}, _Note)
        bases = {workspace.base_iri, *(self._old.bases or self._bases_of_releases())}
        self._new = _Note(bases=sorted(bases, key=lambda one: (-len(one), one)))
        self._meant: dict[tuple[str, str], str | None] = {}

    def follow(self) -> Corrections:
        listed = []
        for correction in self._typed.listed:
            try:
                listed.append(self._followed(correction))
            except InputError as error:
                raise InputError(f"{CORRECTIONS_FILE}: in {correction.place}, {error}") from None
        found = Corrections(listed)
        known_as, stood_on = {}, {}
        for target in found.node_targets("rename", "hide", "same", "different"):
            reference, key = target.reference, _key_of(target, found)
            self._new.known_as[key] = self._old.known_as.get(key, [])
            known_as[reference] = [*self._new.known_as[key], *self._successors(reference)]
            if is_from_a_name(reference):
                stood_on[reference] = list(map(record_id, self._works_with(reference)))
        people = [*known_as, *(one.values[0] for one in found.of("disown"))]
        heirs = {
            one: self._joined_with(one, known_as.get(one, []))
            for one in people
            if one.startswith(MINTED_PERSON)
        }
        return Corrections(listed, known_as, stood_on, heirs)

    def save(self, built: Corrections | None) -> None:
        if built:
            for target in built.node_targets("rename", "hide", "same", "different"):
                others = built.known_as.get(target.reference, [])
                self._new.known_as[_key_of(target, built)] = others
        if self._is_first or self._new != self._old:
            self._ledger.set_note(_TOPIC, msgspec.to_builtins(self._new))

    def _followed(self, correction: Correction) -> Correction:
        targets = tuple(self._target(one, correction) for one in correction.targets)
        values = correction.values
        if correction.action == "drop" and values and correction.field == "link":
            link = self._target(Target(values[0], values[-1]), correction)
            values = (values[0], *link.aliases, link.reference)
        elif correction.action in ("drop", "disown") and values:
            values = (*values, *self._ledger.merged_with(values[-1]))
        return replace(correction, targets=targets, values=values)

    def _target(self, typed: Target, correction: Correction) -> Target:
        base = next((one for one in self._new.bases if typed.typed.startswith(one)), None)
        reference = reference_of(typed.typed, base) if base else typed.reference
        if id := self._package_meant(typed.typed, reference, correction):
            reference = dataset_reference(id)
        aliases = self._ledger.merged_with(reference)
        if reference.startswith("/dataset/"):
            for source in portal_sources():
                copies = self._ledger.copies_of(source, record_id(reference))
                aliases += map(dataset_reference, copies)
                if correction.action == "hide":
                    aliases += self._twins(source, copies)
        elif correction.action != "different":
            aliases += self._heirs(reference, is_hidden=correction.action == "hide")
        return Target(typed.typed, reference, tuple(sorted(set(aliases) - {reference})))

    # Packages

    def _package_meant(self, typed: str, reference: str, correction: Correction) -> str | None:
        """A name keeps meaning the package that had it when the table was first read."""
        if page := _PACKAGE.fullmatch(reference):
            name = unquote(page[1])
        elif reference.startswith("/dataset/"):
            site, _, key = map(unquote, reference.removeprefix("/dataset/").partition("/"))
            return f"{site.replace('~', '/')}/dataset/{key}"
        elif could_be_a_name(typed) and not reference.startswith(ORCID):
            name = typed
        else:
            return None
        if is_uuid(name):
            return None
        if (typed, correction.place) not in self._meant:
            id = self._noted_package(typed, correction.place) or self._package_called(name, typed)
            self._meant[typed, correction.place] = id
            if id:
                table = self._tables[correction.place]
                self._new.packages.setdefault(digest(typed), []).append((table, id))
        return self._meant[typed, correction.place]

    def _package_called(self, name: str, typed: str) -> str | None:
        named = parse_record_id(typed)
        record = self._packages.find(name, named.portal if named else "", as_of=self._written)
        return record[1] if record else None

    def _twins(self, source: str, copies: list[str]) -> Iterator[str]:
        """A dataset's own DOI, once no package is left to hide that DOI's records in a merge."""
        ledger = self._ledger
        for id in set(copies) - self._apart:
            if doi := ledger.owned_doi(source, id):
                carriers = ledger.with_doi(doi, current=True)
                if carriers and all(other != source for other, _id in carriers):
                    yield doi_iri(doi)

    def _noted_package(self, typed: str, place: str) -> str | None:
        """What was noted for this very table or, if it has been edited, for one that is gone."""
        noted = self._old.packages.get(digest(typed), [])
        uses = self._new.packages.get(digest(typed), [])
        own = [id for table, id in noted if table == self._tables[place]]
        if own:
            twins = sum(table == self._tables[place] for table, _ in uses)
            return next(iter(own[twins:]), None)
        taken = {id for _, id in uses}
        left = [id for table, id in noted if table not in self._tables.values()]
        return next((id for id in left if id not in taken), next(iter(left), None))

    @cached_property
    def _tables(self) -> dict[str, str]:
        """By its place, a digest of each table that does not depend on the place."""
        parts: dict[str, list[str]] = defaultdict(list)
        for one in self._typed.listed:
            ids = (target.typed for target in one.targets)
            parts[one.place] += [one.action, one.field, *one.values[:1], *ids, one.reason]
        return {place: digest(*texts) for place, texts in parts.items()}

    @cached_property
    def _written(self) -> str:
        """Before there was a note, a package may have been renamed since the file was saved."""
        saved = (self._path / CORRECTIONS_FILE).stat().st_mtime
        return timestamp(datetime.fromtimestamp(saved, UTC)) if self._is_first else ""

    # Works

    def _heirs(self, reference: str, *, is_hidden: bool) -> list[str]:
        """What stands for a work when no record has its id any more."""
        id = record_id(reference)
        if reference.startswith(f"{OPENALEX}W") and id not in self._apart:
            return list(map(doi_iri, self._ledger.former_dois(id)))
        if not reference.startswith(DOI):
            return []
        carriers = _references(self._ledger.with_doi(id, current=True))
        heirs = [] if carriers else self._leaders(reference)
        if is_hidden:
            # A package that is given a new DOI stays hidden even if another record keeps the old.
            noted = self._old.records.get(digest(reference), [])
            kept = [one for one in noted if not carriers or one.startswith("/dataset/")]
            self._new.records[digest(reference)] = sorted({*carriers, *kept})
            heirs += set(kept) - set(carriers)
        heirs = [one for one in heirs if record_id(one) not in self._apart]
        return [*heirs, *(alias for one in heirs for alias in self._ledger.merged_with(one))]

    def _leaders(self, iri: str) -> list[str]:
        record = self._published.leading_record(iri)
        return _references([record] if record else [])

    # People and shared nodes

    def _successors(self, reference: str) -> Iterator[str]:
        """What a minted reference has become, by the IRIs that were published."""
        for base in self._new.bases if is_from_a_name(reference) else ():
            if successor := self._published.successor(absolute(reference, base)):
                yield self._relative(successor)
        if reference.startswith(MINTED_PERSON):
            people, name = split_person(reference)
            for work in self._published_works.get(people, ()):
                for one in (work, *self._ledger.merged_with(work)):
                    yield from (people_of(one) + name, without_name(people_of(one) + name))

    def _joined_with(self, person: str, known_as: list[str]) -> list[str]:
        """Those whom the last release with a person tied directly to them, else their redirect."""
        references, key = {person, *known_as}, digest(person)
        joined = set(self._old.joined.get(key, ()))
        iris = (absolute(one, base) for one in references for base in self._new.bases)
        nodes = {node for iri in iris for node in self._lineage(iri)}
        with suppress(ScholarcatError):
            for release, base in product(self._newest, self._new.bases):
                links = (one for n in nodes for one in release.inferences_to(absolute(n, base)))
                pairs = ({*map(self._relative, (one.own, one.compared_with))} for one in links)
                found = {one for pair in pairs if pair & references for one in pair}
                if found or release.describes(absolute(person, base)):
                    joined = found - references
        self._new.joined[key] = sorted(joined)
        return sorted(joined or nodes - references)

    @cached_property
    def _newest(self) -> list[Contents]:
        return [Contents(self._path / RELEASES / name) for name in release_names(self._path)[-1:]]

    @cached_property
    def _published_works(self) -> dict[str, set[str]]:
        """For the works whose people corrections name, every reference that each has had."""
        wanted = {
            split_person(self._relative(target.reference))[0]
            for correction in self._typed.listed
            for target in correction.targets
        }
        found: dict[str, set[str]] = defaultdict(set)
        for iri in self._published.resource_iris():
            if (people := people_of(self._relative(iri))) in wanted:
                found[people].update(self._lineage(iri))
        return found

    def _lineage(self, iri: str) -> Iterator[str]:
        iris = [iri]
        for one in iris:
            moves = (self._published.successor(one), *self._published.predecessors(one))
            iris += set(filter(None, moves)) - set(iris)
            yield self._relative(one)
            yield from self._leaders(one)

    def _relative(self, iri: str) -> str:
        base = next((one for one in self._new.bases if iri.startswith(one)), None)
        if base:
            return f"/{iri.removeprefix(base)}"
        # Under a base IRI that is forgotten, a dataset's path still tells it.
        _, path, rest = iri.rpartition("/dataset/")
        return path + rest if path and not iri.startswith(DOI) else iri

    def _works_with(self, reference: str) -> list[str]:
        """Some records that mention a minted node, by the releases that were kept."""
        key = digest(reference)
        works = self._old.records.get(key) or self._search_releases(reference)
        self._new.records[key] = works
        return [*works, *(alias for one in works for alias in self._ledger.merged_with(one))]

    def _search_releases(self, reference: str) -> list[str]:
        for name in reversed(release_names(self._path)):
            with suppress(ScholarcatError):
                contents = Contents(self._path / RELEASES / name)
                if records := contents.records_mentioning(reference, _MOST_RECORDS):
                    return _references(records)
        return []

    def _bases_of_releases(self) -> Iterator[str]:
        for name in release_names(self._path):
            with suppress(ScholarcatError):
                yield Release(self._path / RELEASES / name).manifest.base_iri


def _references(records: Iterable[tuple[str, str]]) -> list[str]:
    return [reference_of_record(source, id) for source, id in records]


def _key_of(target: Target, corrections: Corrections) -> str:
    """What was found under other ties than the curator makes today is not to be trusted."""
    ties = corrections.naming(target.references, "same", "different")
    return digest(target.reference, *(one for tie in ties for one in (tie.action, *tie.references)))
