"""The corrections that concern shared nodes, applied once the aliases are known."""

import sqlite3
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from typing import TypeAlias

from msgspec import msgpack
from msgspec.structs import replace

from scholarcat.merge.contributors import MINTED_PERSON
from scholarcat.merge.corrections.edits import with_name
from scholarcat.merge.corrections.minted import is_from_a_name, without_name
from scholarcat.merge.corrections.rules import Correction, Corrections, Target
from scholarcat.merge.settling import best_first
from scholarcat.model.findings import Finding
from scholarcat.model.resource import Agent, Entity, Venue
from scholarcat.values.identifiers import ORCID, ROR

_ENTITY: msgpack.Decoder[Entity] = msgpack.Decoder(Entity)
_Pairs: TypeAlias = Iterable[tuple[str, str]]
_IDENTIFIERS = {"person": ORCID, "organisation": ROR}


def needs_survey(corrections: Corrections) -> bool:
    """Whether a correction must be applied to works that know its node by another reference."""
    tied = (one.reference for one in corrections.node_targets("same", "different"))
    return bool(corrections.node_targets("rename", "hide")) or any(
        one.startswith(MINTED_PERSON) or is_from_a_name(one) for one in tied
    )


def with_sightings(corrections: Corrections, sightings: _Pairs) -> Corrections:
    known_as = {}
    found = _by_target(corrections, sightings, "rename", "hide", "same", "different")
    for reference, seen_as in {**corrections.heirs, **found}.items():
        earlier = corrections.known_as.get(reference, [])
        if reference.startswith("/") and reference in found:
            # What its works say today overrules an identifier that they once gave it.
            earlier = [one for one in earlier if one.startswith(("/", "mailto:"))]
        known_as[reference] = [*earlier, *seen_as]
    return corrections.knowing(known_as)


def with_addresses(corrections: Corrections, addresses: _Pairs) -> Corrections:
    found = _by_target(corrections, addresses, "hide")
    return corrections.knowing(
        {one: [*corrections.known_as.get(one, []), *emails] for one, emails in found.items()}
    )


def _by_target(corrections: Corrections, pairs: _Pairs, *actions: str) -> dict[str, list[str]]:
    found = defaultdict(list)
    for seen, other in pairs:
        for correction in corrections.naming([seen], *actions):
            for target in correction.targets:
                if seen in corrections.references(target):
                    found[target.reference].append(other)
    return found


def with_aliases(corrections: Corrections, db: sqlite3.Connection) -> Corrections:
    """Add every reference that a finished directory has for the renamed and the hidden."""
    main, known_as = partial(_main, db), {}
    targets = corrections.node_targets("rename", "hide")
    aliases: dict[str, list[str]] = {
        main(one): [] for target in targets for one in corrections.references(target)
    }
    for alias, reference in db.execute("SELECT alias, main FROM aliases"):
        if reference in aliases:
            aliases[reference].append(alias)
    for target in targets:
        own = main(target.reference)
        kept = [one for one in corrections.references(target) if not _contradict(main(one), own)]
        mains = set(map(main, kept))
        known_as[target.reference] = [*mains, *(alias for one in mains for alias in aliases[one])]
    return corrections.knowing(known_as)


def _contradict(one: str, other: str) -> bool:
    """An id that an earlier build found may since have been given to somebody else."""
    return one != other and all(each.startswith((ORCID, ROR)) for each in (one, other))


def correct_entities(
    db: sqlite3.Connection, corrections: Corrections, matched: set[Correction]
) -> list[Finding]:
    def nodes(target: Target, action: str) -> list[str]:
        """Those that it names today or, failing that, its own reference."""
        # What else a node is known as may be the very thing that it is declared different from.
        is_tied = action != "different" or target.reference.startswith("/")
        references = corrections.references(target) if is_tied else target.references
        mains = list(dict.fromkeys(_main(db, one) for one in references))
        held = [one for one in mains if _kinds(db, one)]
        if action == "same" and mains[0].startswith((ORCID, ROR)):
            # The curator may bring an identifier that no record has.
            return list(dict.fromkeys([mains[0], *held]))
        return (held[:1] if action == "different" else held) or mains[:1]

    findings: list[Finding] = []
    for action, apply in (("same", _unite), ("rename", _rename), ("different", _check_apart)):
        for correction in corrections.of(action):
            mains = [one for target in correction.targets for one in nodes(target, action)]
            if any(_kinds(db, one) for one in mains):
                matched.add(correction)
                findings += apply(db, correction, mains)
    # An organisation's IRI loses the old name, and what was published must still lead to it.
    for target in corrections.node_targets("rename"):
        for old in filter(is_from_a_name, corrections.references(target)):
            if not _kinds(db, old) and _kinds(db, new := _main(db, without_name(old))):
                db.execute("INSERT OR IGNORE INTO aliases VALUES (?, ?)", (old, new))
    return findings


def _main(db: sqlite3.Connection, reference: str) -> str:
    row = db.execute("SELECT main FROM aliases WHERE alias = ?", (reference,)).fetchone()
    return str(row[0]) if row else reference


def _kinds(db: sqlite3.Connection, reference: str) -> set[str]:
    """What the records take a shared node for. Empty if none mentions it."""
    rows = db.execute("SELECT entity FROM mentions WHERE reference = ?", (reference,))
    return {_kind(_ENTITY.decode(packed)) for (packed,) in rows}


def _kind(entity: Entity) -> str:
    if isinstance(entity, Agent):
        return "person" if entity.is_person else "organisation"
    return type(entity).__name__.lower()


def _is_new_identifier(reference: str, kinds: set[str]) -> bool:
    """A curator may know an ORCID iD or a ROR id that no record has."""
    return any(reference.startswith(_IDENTIFIERS[kind]) for kind in kinds & _IDENTIFIERS.keys())


def _change_mentions(
    db: sqlite3.Connection, reference: str, change: Callable[[Entity], Entity]
) -> None:
    rows = db.execute("SELECT entity, rowid FROM mentions WHERE reference = ?", (reference,))
    changed = [(msgpack.encode(change(_ENTITY.decode(packed))), row) for packed, row in rows]
    db.executemany("UPDATE mentions SET entity = ? WHERE rowid = ?", changed)


def _unite(db: sqlite3.Connection, correction: Correction, mains: list[str]) -> Iterator[Finding]:
    known = {one: kinds for one in mains if (kinds := _kinds(db, one))}
    common = set.intersection(*known.values())
    unknown = [one for one in mains if one not in known and not _is_new_identifier(one, common)]
    if unknown or not common:
        kinds = set().union(*known.values())
        problem = (
            "No such node has this id"
            if common
            else f"These differ in kind ({', '.join(sorted(kinds))})"
        )
        yield correction.failed(f"{problem}, so the correction has no effect.", unknown or mains)
        return
    best = best_first(mains)[0]
    # Among minted references, which are equally good, the curator's first wins.
    best = mains[0] if best.startswith("/") else best
    for other in set(mains) - {best}:
        db.execute("UPDATE aliases SET main = ? WHERE main = ?", (best, other))
        db.execute("INSERT INTO aliases VALUES (?, ?)", (other, best))
        db.execute("UPDATE mentions SET reference = ? WHERE reference = ?", (best, other))
    yield correction.applied_to_nodes("These are declared the same", list(dict.fromkeys(mains)))


def _rename(db: sqlite3.Connection, correction: Correction, mains: list[str]) -> Iterator[Finding]:
    def renamed(entity: Entity) -> Entity:
        if isinstance(entity, Agent | Venue):
            return with_name(entity, correction.values[0])
        return replace(entity, name=correction.values[0])

    for reference in mains:
        _change_mentions(db, reference, renamed)
        yield correction.applied_to_nodes("The name of this node is set", [reference])


def _check_apart(
    db: sqlite3.Connection, correction: Correction, mains: list[str]
) -> Iterator[Finding]:
    if unknown := [
        one for one in mains if not _kinds(db, one) and not one.startswith((ORCID, ROR))
    ]:
        yield correction.failed("No node has this id.", unknown)
    if len(set(mains)) < len(mains):
        yield correction.failed(
            "Another id or correction still ties these together; list it too.", mains
        )
