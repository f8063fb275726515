"""The curator's corrections, and how to find those that concern a resource or an agent."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from typing import Literal, TypeAlias
from urllib.parse import unquote

from msgspec import Struct

from scholarcat.merge.contributors import MINTED_PERSON, people_of
from scholarcat.merge.corrections.minted import is_from_a_name, split_person, without_name
from scholarcat.model.attributes import CORRECTABLE
from scholarcat.model.citation import CITED
from scholarcat.model.findings import Code, Finding, Remark
from scholarcat.model.resource import Resource
from scholarcat.values.identifiers import DOI, OPENALEX, ORCID

CORRECTIONS = "corrections"
"""The source of the findings that are about a correction, not about a record."""

Action: TypeAlias = Literal[
    "set",
    "drop",
    "rename",
    "same",
    "different",
    "disown",
    "versions",
    "affiliation",
    "hide",
    "hide-contact",
]

_WANTED = {
    "set": "no work or dataset (anything else has only a `name`)",
    "rename": "no person, organisation, venue or concept (`id` takes an identifier, not a name, "
    "and a work has a `title`)",
    "disown": "no work that has this person",
    "same": "no two things that are apart",
    "versions": "no two works",
    "affiliation": "no printed affiliation, nor the name of a funder or publisher",
}


OF_PEOPLE = (ORCID, f"{OPENALEX}A", MINTED_PERSON)
OF_WORKS = (f"{OPENALEX}W", "/dataset/", CITED)


def _may_be_a_person(reference: str) -> bool:
    """Where a source gives only a name, it is a guess that an author is an organisation."""
    is_guess = reference.startswith("/organization/") and is_from_a_name(reference)
    return is_guess or reference.startswith((*OF_PEOPLE, "mailto:"))


def record_id(reference: str) -> str:
    """What a source's record of the work with this reference would be called."""
    for prefix in (DOI, OPENALEX, "/dataset/", CITED):
        if reference.startswith(prefix):
            return unquote(reference.removeprefix(prefix))
    return reference


class Target(Struct, frozen=True):
    """Something that a correction names."""

    typed: str
    reference: str
    aliases: tuple[str, ...] = ()
    """What else the ledger knows it by, such as an id that its source has merged it with."""

    @property
    def references(self) -> tuple[str, ...]:
        return self.reference, *self.aliases

    @property
    def record_id(self) -> str:
        return record_id(self.reference)

    @property
    def record_ids(self) -> list[str]:
        return list(map(record_id, self.references))

    def names(self, resource: Resource) -> bool:
        return any(one in resource.ids for one in self.references) or any(
            origin.id in self.record_ids for origin in resource.origins
        )


class Correction(Struct, frozen=True, kw_only=True):
    place: str
    """Where it stands in the file, such as `[[set]] number 2`."""
    action: Action
    targets: tuple[Target, ...] = ()
    field: str = ""
    values: tuple[str, ...] = ()
    reason: str = ""

    @property
    def references(self) -> list[str]:
        return [target.reference for target in self.targets]

    def position(self, reference: str) -> int | None:
        """Which of its targets a reference names."""
        return next((at for at, t in enumerate(self.targets) if reference in t.references), None)

    @property
    def attribute(self) -> str:
        return CORRECTABLE[self.field].name if self.field in CORRECTABLE else ""

    def _applied(self, what: str, value: str) -> Remark:
        reason = f" Reason: {self.reason}" if self.reason else ""
        return Remark("info", Code.CORRECTED, self.field, f"{what} by {self.place}.{reason}", value)

    def applied_to(self, resource: Resource, what: str, before: str) -> Finding:
        return resource.finding(self._applied(what, before), attribute=self.attribute)

    def applied_to_nodes(self, what: str, references: Sequence[str]) -> Finding:
        remark = self._applied(what, ", ".join(references))
        return remark.about(CORRECTIONS, self.place, references=tuple(references))

    def failed(self, message: str, ids: Sequence[str]) -> Finding:
        remark = Remark("warning", Code.UNMATCHED_CORRECTION, self.field, message, ", ".join(ids))
        return remark.about(
            CORRECTIONS, self.place, attribute=self.attribute, references=tuple(ids)
        )

    def unmatched(self) -> Finding:
        # What is set may be a purged work's title.
        value = () if self.action == "set" else self.values[:1]
        named = [*(target.typed for target in self.targets), *value]
        if self.action == "hide-contact" or (
            self.action in ("hide", "rename") and _may_be_a_person(self.references[0])
        ):
            # The report must not tell who asked for it.
            named = []
        wanted = _WANTED.get(self.action, "nothing")
        return self.failed(f"The correction matches {wanted}, so it has no effect.", named)


class Corrections:
    def __init__(
        self,
        listed: Iterable[Correction] = (),
        known_as: Mapping[str, Iterable[str]] | None = None,
        stood_on: Mapping[str, Iterable[str]] | None = None,
        heirs: Mapping[str, Iterable[str]] | None = None,
    ) -> None:
        self.listed = tuple(listed)
        self.known_as = {one: sorted(set(others)) for one, others in (known_as or {}).items()}
        """For the reference of a shared node or a person, the others that builds have found."""
        self.stood_on = stood_on or {}
        """For a reference that was minted from a name, the ids of records that had it."""
        self.heirs = heirs or {}
        """For a minted person, what stands for them if the work that named them has gone."""
        self._by_id: dict[str, list[int]] = defaultdict(list)
        self._by_work: dict[str, set[str]] = defaultdict(set)
        for number, correction in enumerate(self.listed):
            for target in correction.targets:
                for reference in self.references(target):
                    self._by_id[reference].append(number)
                    if reference.startswith(MINTED_PERSON):
                        self._by_work[split_person(reference)[0]].add(reference)
                for id in target.record_ids:
                    self._by_id[id].append(number)
        for reference, ids in self.stood_on.items():
            for id in ids:
                self._by_work[id].add(reference)

    def __bool__(self) -> bool:
        return bool(self.listed)

    def knowing(self, known_as: Mapping[str, Iterable[str]]) -> "Corrections":
        """The same corrections, with these references for some of their nodes."""
        return Corrections(self.listed, {**self.known_as, **known_as}, self.stood_on, self.heirs)

    def of(self, *actions: str) -> list[Correction]:
        return [correction for correction in self.listed if correction.action in actions]

    def references(self, target: Target) -> tuple[str, ...]:
        """All that the node has or had, beginning with the one that was typed."""
        known = (*target.references, *self.known_as.get(target.reference, ()))
        return tuple(dict.fromkeys((*known, *map(without_name, filter(is_from_a_name, known)))))

    def node_targets(self, *actions: str) -> list[Target]:
        """Those that may be something else than a work. A DOI may be a funder's."""
        return [
            target
            for correction in self.of(*actions)
            for target in correction.targets
            if not target.reference.startswith(OF_WORKS)
            and (correction.action != "hide" or _may_be_a_person(target.reference))
        ]

    def hidden_identifiers(self) -> list[str]:
        """Those of hidden people, and hidden e-mail addresses, as short as a text may give them."""
        people = (one for target in self.node_targets("hide") for one in self.references(target))
        contacts = (one.values[0] for one in self.of("hide-contact") if "@" in one.values[0])
        return [
            one.removeprefix(ORCID).removeprefix("https://").removeprefix("mailto:")
            for one in (*people, *contacts)
        ]

    def minted_on(self, resource: Resource) -> list[str]:
        """The minted references that corrections name, of nodes that this work has or had."""
        if not self._by_work:
            return []
        keys = (*map(people_of, resource.ids), *(one.id for one in resource.origins))
        return sorted({one for key in keys for one in self._by_work.get(key, ())})

    def naming(self, ids: Iterable[str], *actions: str) -> list[Correction]:
        """In the order of the file."""
        numbers = sorted({number for id in ids for number in self._by_id.get(id, ())})
        return [self.listed[number] for number in numbers if self.listed[number].action in actions]

    def taken_off_dois(self) -> set[str]:
        """A DOI stays with itself if it is listed, and else with the first record that is."""
        apart: set[str] = set()
        for correction in self.of("different"):
            records = [one for one in correction.targets if not one.reference.startswith(DOI)]
            has_doi = len(records) < len(correction.targets)
            apart.update(*(one.record_ids for one in records[0 if has_doi else 1 :]))
        return apart

    def concerning(self, resource: Resource, *actions: str) -> list[Correction]:
        return self.naming((*resource.ids, *(one.id for one in resource.origins)), *actions)
