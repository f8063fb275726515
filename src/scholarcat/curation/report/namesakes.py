"""People who may be the same. Names are sorted into buckets, never compared pair by pair."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable
from functools import partial
from typing import NamedTuple

from msgspec import Struct
from pyoxigraph import NamedNode, Store

from scholarcat.curation.explain.holdings import Holdings
from scholarcat.release.lookup import objects, select, subjects
from scholarcat.values.identifiers import ORCID
from scholarcat.values.references import fold


class Name(NamedTuple):
    iri: str
    name: str


class Person(Struct, frozen=True, kw_only=True):
    iri: str
    name: str
    works: tuple[str, ...]
    affiliations: tuple[str, ...]


class Namesakes(Struct, frozen=True, kw_only=True):
    name: str
    shared_affiliations: tuple[str, ...]
    """Those that at least two of the people have."""
    people: tuple[Person, ...]


def namesakes_in(holdings: Holdings) -> list[Namesakes]:
    rows = select(holdings.store, "SELECT ?iri ?name { ?iri a foaf:Person ; foaf:name ?name }")
    names = (Name(row["iri"].value, row["name"].value) for row in rows)
    corrections = holdings.options.corrections
    kept_apart = [
        {
            holdings.iri(one)
            for target in different.targets
            for one in corrections.references(target)
        }
        for different in corrections.of("different")
    ]
    return find_namesakes(names, partial(_person, holdings.store), kept_apart)


def _person(store: Store, name: Name) -> Person:
    roles = subjects(store, "pro:isHeldBy", NamedNode(name.iri))
    works = (one for role in roles for one in subjects(store, "pro:isDocumentContextFor", role))
    places = {iri for role in roles for iri in objects(store, role, "pro:relatesToOrganization")}
    labels = {label for iri in places for label in objects(store, NamedNode(iri), "foaf:name")}
    return Person(
        iri=name.iri,
        name=name.name,
        works=tuple(sorted({work.value for work in works})),
        affiliations=tuple(sorted(labels)),
    )


def find_namesakes(
    names: Iterable[Name], describe: Callable[[Name], Person], kept_apart: list[set[str]]
) -> list[Namesakes]:
    """The likeliest first. `kept_apart` has the sets of IRIs that were declared different."""
    apart = defaultdict(list)
    for iris in kept_apart:
        for iri in iris:
            apart[iri].append(iris)
    groups = []
    for bucket in _buckets(names):
        iris = {one.iri for one in bucket}
        is_decided = any(iris <= declared for declared in apart.get(bucket[0].iri, ()))
        # Different ORCID iDs are different people.
        if len(iris) > 1 and not is_decided and not all(one.startswith(ORCID) for one in iris):
            people = tuple(map(describe, sorted(bucket)))
            # So are the authors of one work.
            if not set.intersection(*(set(one.works) for one in people)):
                groups.append(_namesakes(people))
    return sorted(groups, key=lambda one: (not one.shared_affiliations, -len(one.people), one.name))


def _namesakes(people: tuple[Person, ...]) -> Namesakes:
    places = Counter(place for one in people for place in one.affiliations)
    return Namesakes(
        name=max((one.name for one in people), key=len),
        shared_affiliations=tuple(sorted(place for place, n in places.items() if n > 1)),
        people=people,
    )


def _words(name: str) -> list[str]:
    """The given names first, also for `Lund, Ada`."""
    family, _, given = name.partition(",")
    return fold(f"{given} {family}").split()


def _buckets(names: Iterable[Name]) -> Iterable[list[Name]]:
    """`Ada Lund` and `Ada M. Lund` share a bucket. `A. Lund` joins it if no other name fits."""
    buckets: dict[tuple[str, ...], list[Name]] = defaultdict(list)
    spelt_out: dict[tuple[str, ...], set[tuple[str, ...]]] = defaultdict(set)
    for one in names:
        words = _words(one.name)
        key = tuple(words[:1] + words[1:][-1:])
        buckets[key].append(one)
        if len(key) == 2 and len(key[0]) > 1:
            spelt_out[key[0][0], key[1]].add(key)
    for initial, keys in spelt_out.items():
        if len(keys) == 1 and initial in buckets:
            buckets[keys.pop()] += buckets.pop(initial)
    return buckets.values()
