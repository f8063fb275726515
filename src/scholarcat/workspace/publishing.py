"""Making a release current again, or letting it leave the workspace, once it has been checked.

It must hold nothing that was removed, hidden or made private since it was built. It may be older
than a correction, and know the node that this names by another IRI.
"""

import hashlib
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import cached_property
from itertools import chain, product

from pyoxigraph import NamedNode

from scholarcat.base.errors import InputError, ScholarcatError
from scholarcat.config.settings import CONFIG_FILE, OLD_TEMPLATE_COMMENT, CatalogSettings
from scholarcat.ledger.ledger import Held, Ledger
from scholarcat.ledger.published import Published
from scholarcat.ledger.removal import PURGE_NOTE
from scholarcat.merge.corrections.rules import Correction, Corrections, Target
from scholarcat.model.attributes import CORRECTABLE, RELATIONS
from scholarcat.model.findings import Code, Finding, Remark
from scholarcat.model.resource import Resource
from scholarcat.pipeline.options import DEFAULT_BASE_IRI
from scholarcat.rdf.minting import absolute, owner_key, resource_key
from scholarcat.rdf.namespaces import term
from scholarcat.release.contents import Contents
from scholarcat.release.files import is_intact
from scholarcat.release.lookup import main_node, objects, subjects
from scholarcat.release.reader import Release
from scholarcat.sources.mapping import map_record
from scholarcat.sources.source import installed_sources
from scholarcat.values.identifiers import doi_iri
from scholarcat.values.references import digest, fold
from scholarcat.values.urls import is_iri
from scholarcat.workspace import dating, switching
from scholarcat.workspace.folder import Workspace
from scholarcat.workspace.recipe import build_options, inputs_digest, release_options
from scholarcat.workspace.switching import required_release

ROLLBACK_NOTE = "rollback"
"""The release that was rolled back to, and the digest of the inputs at that time."""


def roll_back(workspace: Workspace, name: str | None) -> str:
    """Give the name of the release that is now current."""
    with workspace.writing(), workspace.ledger() as ledger:
        if ledger.note(PURGE_NOTE):
            raise ScholarcatError("a purge is unfinished; run `scholarcat build` to finish it")
        path = workspace.path
        chosen = switching.open_release(path, name or switching.previous_name(path))
        if not is_intact(chosen.path):
            raise ScholarcatError(f"release {chosen.name} is damaged; nothing was changed")
        options = build_options(workspace)
        if withdrawn := withdrawn_from(chosen, ledger, options.corrections):
            raise ScholarcatError(
                f"release {chosen.name} holds what has been withdrawn since it was built: "
                f"{withdrawn}. Nothing was changed. Choose another of `scholarcat releases`, "
                "or mend the records or settings and run `scholarcat build`"
            )
        ledger.set_note(ROLLBACK_NOTE, None)
        if chosen.name != switching.release_names(path)[-1]:
            # With shapes that cannot be read, no build can undo the rollback either.
            with suppress(InputError):
                inputs = inputs_digest(ledger, release_options(workspace))
                ledger.set_note(ROLLBACK_NOTE, [chosen.name, inputs])
        # A damaged release may be the very reason for the rollback.
        intact = None
        with suppress(ScholarcatError):
            if is_intact((current := required_release(path)).path):
                dating.catch_up(ledger, current)
                intact = current.path
        dating.switch(path, ledger, chosen.name, intact)
    return chosen.name


def held_release(workspace: Workspace) -> str | None:
    """The release of a rollback that still holds."""
    with workspace.ledger() as ledger:
        name, inputs = ledger.note(ROLLBACK_NOTE) or (None, None)
        if name not in switching.release_names(workspace.path):
            return None
        with suppress(ScholarcatError):
            options = release_options(workspace)
            release = switching.required_release(workspace.path)
            is_same = (release.name, inputs_digest(ledger, options)) == (name, inputs)
            if is_same and is_intact(release.path):
                return None if withdrawn_from(release, ledger, options.corrections) else name
    return None


def release_to_export(workspace: Workspace, *, needs_address: bool = True) -> Release:
    """The current release, unless it holds what must not be published."""
    release = required_release(workspace.path)
    refuse_withdrawn(workspace, release)
    if needs_address:
        require_chosen_address(release.manifest.base_iri, workspace.config.catalog)
    return release


def refuse_withdrawn(workspace: Workspace, release: Release) -> None:
    corrections = build_options(workspace).corrections
    with workspace.ledger() as ledger:
        if withdrawn := withdrawn_from(release, ledger, corrections):
            raise ScholarcatError(
                f"release {release.name} holds what has been withdrawn since it was built: "
                f"{withdrawn}; run `scholarcat build` first"
            )


def require_chosen_address(base_iri: str, catalog: CatalogSettings) -> None:
    """IRIs under the preview's address lead nowhere on any other machine."""
    if base_iri != DEFAULT_BASE_IRI or catalog.base_iri == DEFAULT_BASE_IRI:
        return
    if catalog.base_iri:
        raise ScholarcatError(
            f"the current release was built under {base_iri}, before `base_iri` was set; "
            "run `scholarcat build` first"
        )
    raise InputError(
        f"the catalogue has no public address, so its IRIs start with {base_iri}; set `base_iri` "
        f"under [catalog] in {CONFIG_FILE}, and run `scholarcat build`. You may set it to that "
        f"very address; then delete any comment above it that starts {OLD_TEMPLATE_COMMENT[:36]!r}"
    )


_OBEYED = "obeyed"
# What a value may be called, if it is a node.
_LABELS = (
    *("foaf:name", "schema:name", "dct:title", "rdfs:label", "skos:prefLabel", "skos:altLabel"),
    *("owl:sameAs", "vcard:fn", "vcard:hasEmail", "vcard:hasURL"),
    *("dcat:accessURL", "dcat:downloadURL"),
)
# To set one of these can withhold what it was before.
_REPLACED = ("author", "contact", "access", "abstract", "description")


def note_obeyed(contents: Contents, corrections: Corrections, warnings: Iterable[Finding]) -> None:
    """A release need not be searched for what a correction has already taken out of it."""
    idle = {one.record for one in warnings if one.code == Code.UNMATCHED_CORRECTION}
    obeyed = [_digest(one) for one in _withholding(corrections) if one.place not in idle]
    # A value that no record states, such as a composed description, is none to drop.
    tried = [_digest(one, as_followed=True) for one in corrections.of("drop")]
    contents.set_note(_OBEYED, " ".join(obeyed + tried))


def _broken_corrections(
    release: Release, ledger: Ledger, corrections: Corrections
) -> Iterator[Correction]:
    """Those that withhold something which the release publishes."""
    obeyed = set(release.note(_OBEYED).split())
    search = _Search(release, ledger, corrections)
    for correction in _withholding(corrections):
        digests = _digest(correction), _digest(correction, as_followed=True)
        if obeyed.isdisjoint(digests) and search.finds(correction):
            yield correction


def _withholding(corrections: Corrections) -> list[Correction]:
    return [
        *corrections.of("hide", "hide-contact", "rename", "drop"),
        *(one for one in corrections.of("set") if one.field in _REPLACED),
    ]


def _digest(correction: Correction, *, as_followed: bool = False) -> str:
    ids = [target if as_followed else target.typed for target in correction.targets]
    said = correction.action, correction.field, correction.values, ids
    return hashlib.sha256(repr(said).encode()).hexdigest()


def _words(name: str) -> tuple[str, ...]:
    """Equal for `Ada Lund` and `Lund, Ada`."""
    return tuple(sorted(fold(name.removeprefix("mailto:")).split()))


class _Search:
    def __init__(self, release: Release, ledger: Ledger, corrections: Corrections) -> None:
        self._release = release
        self._base_iri = release.manifest.base_iri
        self._ledger = ledger
        self._corrections = corrections
        self._apart = corrections.taken_off_dois()
        self._last_renames = {one.targets: one for one in corrections.of("rename")}

    def finds(self, correction: Correction) -> bool:
        named = set(map(_words, correction.values))
        if correction.action == "hide-contact":
            return not named.isdisjoint(self._contacts)
        nodes = {node for target in correction.targets for node in self._nodes(target)}
        if correction.action == "hide":
            return bool(nodes) or any(map(self._has_carrier, correction.targets))
        if correction.action == "rename":
            names = self._values(filter(self._may_be_person, nodes), "foaf:name", "skos:altLabel")
            is_last = self._last_renames[correction.targets] == correction
            return is_last and not named.issuperset(map(_words, names))
        if (correction.action, correction.field) == ("set", "author"):
            return not named.issuperset(map(_words, self._authors(nodes)))
        properties = CORRECTABLE[correction.field].properties or chain(*RELATIONS.values())
        values = self._values(nodes, *properties)
        named.update(_words(absolute(one, self._base_iri)) for one in correction.values)
        is_named = [not named.isdisjoint(self._spellings(one)) for one in values]
        if correction.action == "drop":
            return any(is_named) if named else bool(values)
        if correction.field != "access":
            return not all(is_named)
        files = self._values(nodes, "dcat:distribution")
        is_offered = not all(self._values([one], "dct:accessRights") for one in files)
        return (
            bool(nodes) and "PUBLIC" not in correction.values and (is_offered or not any(is_named))
        )

    def _spellings(self, value: str) -> set[tuple[str, ...]]:
        """A theme, a language and the like are named by the code at the end of their IRI."""
        if not is_iri(value):
            return {_words(value)}
        return set(map(_words, (value, value.rpartition("/")[2], *self._values([value], *_LABELS))))

    def _values(self, iris: Iterable[str], *properties: str) -> list[str]:
        nodes = map(NamedNode, iris)
        return [
            one
            for node in nodes
            for p in properties
            for one in objects(self._release.store, node, p)
        ]

    def _authors(self, works: set[str]) -> list[str]:
        """As the works print them. Earlier releases have only the names of the people's nodes."""
        roles, author = self._values(works, "pro:isDocumentContextFor"), term("pro:author").value
        authorships = [one for one in roles if author in self._values([one], "pro:withRole")]
        printed = self._values(authorships, "schema:name")
        return printed or self._values(self._values(works, "dct:creator"), "foaf:name")

    def _may_be_person(self, iri: str) -> bool:
        """Without an identifier, it is only a guess that an author is an organisation."""
        roles = subjects(self._release.store, "pro:isHeldBy", NamedNode(iri))
        is_guess = iri.startswith(self._base_iri) and bool(roles)
        return is_guess or term("foaf:Person").value in self._values([iri], "rdf:type")

    @cached_property
    def _contacts(self) -> set[tuple[str, ...]]:
        """Those of the works. The catalogue's own is a setting."""
        links = self._release.store.quads_for_pattern(None, term("dcat:contactPoint"), None)
        iris = (link.object.value for link in links if isinstance(link.object, NamedNode))
        owned = (iri for iri in iris if owner_key(iri, self._base_iri))
        return set(map(_words, self._values(owned, "vcard:fn", "vcard:hasEmail")))

    def _has_carrier(self, target: Target) -> bool:
        """A DOI hides every record that carries it, and a work's record hides its DOI."""
        carriers = self._ledger.carriers(target.record_id)
        return target.record_id not in self._apart and any(
            self._release.resource_from(source, id)
            for source, id in carriers
            if id not in self._apart
        )

    def _nodes(self, target: Target) -> set[str]:
        """The IRIs under which the release describes what a correction names."""
        references = self._corrections.references(target)
        iris = {kin for one in references for kin in self._kin(absolute(one, self._base_iri))}
        records = list(product(installed_sources(), target.record_ids))
        # The release may have a dataset only from another source, under its DOI.
        dois = (self._ledger.owned_doi(*one) for one in records if one[1] not in self._apart)
        iris.update(map(doi_iri, filter(None, dois)))
        iris.update(filter(None, (self._release.resource_from(*one) for one in records)))
        return set(filter(None, map(self._described, iris)))

    def _described(self, iri: str) -> str | None:
        try:
            main = main_node(self._release.store, NamedNode(iri)).value
        except ValueError:
            return None
        # A paper that is merely cited has neither.
        return main if self._values([main], "foaf:name", "dct:title") else None

    def _kin(self, iri: str) -> set[str]:
        """An IRI, with all that were redirected to it or that it was redirected to."""
        found, pending = set(), {iri}
        while pending:
            found |= pending
            pending = {other for one in pending for other in self._moves.get(one, ())} - found
        return found

    @cached_property
    def _moves(self) -> dict[str, set[str]]:
        moves = defaultdict(set)
        for iri, successor in Published(self._ledger).moves():
            moves[iri].add(successor)
            moves[successor].add(iri)
        return moves


_NAMED = 3


def withdrawn_from(release: Release, ledger: Ledger, corrections: Corrections) -> str:
    """In words, and empty if the release may be published."""
    found = {
        id: f"{id} (removed or made private)"
        for source, id, _iri in release.published()
        if ledger.is_suppressed(source, id)
    }
    for held in _closed(release, ledger):
        found.setdefault(held.id, f"{held.id} (its source has withdrawn it, or a file of it)")
    for one in _broken_corrections(release, ledger, corrections):
        found[one.place] = f"what {one.place} of corrections.toml withholds"
    more = f" and {len(found) - _NAMED:,} more" if len(found) > _NAMED else ""
    return ", ".join([*found.values()][:_NAMED]) + more


def remaining_records(release: Release, ledger: Ledger) -> list[Held]:
    """Those of a release that may stay, in the versions that it has unless these show too much."""
    closed = {held[:2]: held for held in _closed(release, ledger)}
    current = {held[:2] for held in ledger.current()}
    published = {record[:2] for record in release.published()}
    return [
        closed.get(held[:2], held)
        for held in map(Held._make, release.inputs())
        # A match in ORKG adds to a work, and is not listed as one of its records.
        if (held[:2] in published or held.source == "orkg")
        and held[:2] in current
        and not ledger.is_suppressed(held.source, held.id)
    ]


def _closed(release: Release, ledger: Ledger) -> Iterator[Held]:
    """The newer versions that withhold their record, or restrict a file that the release offers."""
    base_iri = release.manifest.base_iri
    for held in ledger.current():
        if release.input_digest(held.source, held.id) in (None, held.digest):
            continue
        iri = release.resource_from(held.source, held.id)
        if not (iri and (resource := _mapped(ledger, held))):
            continue
        folder = f"{base_iri}distribution/{resource_key(iri, base_iri)}/"
        files = (release.views.node(folder + digest(f.key)) for f in resource.files if f.restricted)
        if resource.withheld or any(one and not one.value("dct:accessRights") for one in files):
            yield held


def _mapped(ledger: Ledger, held: Held) -> Resource | None:
    record = ledger.record(held)
    try:
        mapped = map_record(record)
    except Exception:
        # The build reports a record that trips a fault. It says nothing of a withdrawal.
        return None
    return None if isinstance(mapped, Remark) else mapped.resource
