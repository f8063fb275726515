"""Precision and recall in identifying people and versions, on a tuned and a held-out part."""

import argparse
import json
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from pathlib import Path
from zlib import crc32

from inflate import CORPUS
from msgspec.structs import replace
from table import Accuracy

from scholarcat.identity.joining import Decisions
from scholarcat.identity.people import find_people
from scholarcat.identity.rows import Authorship, Work, rows_of
from scholarcat.identity.versions import find_versions, version_blocks, version_matches
from scholarcat.merge.grouping import group_key
from scholarcat.merge.records import merge_records
from scholarcat.model.resource import Agent, Contribution, Record, Resource, Text
from scholarcat.sources.mapping import Mapped, map_record
from scholarcat.sources.reading import read_records
from scholarcat.values.identifiers import ORCID

PREPRINTS = CORPUS.parents[1] / "identity" / "preprints.jsonl"
PARTS = ("tuned", "held out")
PEERS = {
    "people": "S2AND .942 to 1 / .892 to .985",
    "versions": "Crossref .99 / .95; COMET .946 to .961 / .917 to .933",
}
Scores = dict[tuple[str, str], tuple[float, float]]
"""Precision and recall, by part and method."""


def part_of(key: str) -> str:
    return PARTS[crc32(key.encode()) % 2]


def merged(records: Path) -> list[Resource]:
    groups = defaultdict(dict)
    for record in read_records([records]):
        if isinstance(record, Record) and isinstance(mapped := map_record(record), Mapped):
            resource = mapped.resource
            if not resource.withheld:
                groups[group_key(resource)][resource.origins[0]] = resource
    return [one for group in groups.values() for one in merge_records([*group.values()], [])]


def leaders(decisions: Decisions) -> dict[str, str]:
    return {member: group.members[0] for group in decisions.groups for member in group.members}


def anonymous(contribution: Contribution) -> Contribution:
    """Without identifiers, and without the name from a profile, which would stand in for one."""
    agent, printed = contribution.agent, contribution.printed_name
    agent = Agent((), printed, agent.is_person) if printed else replace(agent, ids=())
    return replace(contribution, agent=agent)


def hidden_rows(resources: Iterable[Resource]) -> tuple[dict, list[Authorship], dict[str, str]]:
    """Works, authorships, and the ORCID iD that was taken from each authorship."""
    works, authorships, truth = {}, [], {}
    for resource in resources:
        minted = [f"{resource.ids[0]}#{place}" for place in range(len(resource.contributions))]
        hidden = replace(resource, contributions=tuple(map(anonymous, resource.contributions)))
        work, rows = rows_of(hidden, minted)
        works[work.reference] = work
        authorships += rows
        for reference, contribution in zip(minted, resource.contributions, strict=True):
            if (ids := contribution.agent.ids) and ids[0].startswith(ORCID):
                truth[reference] = ids[0]
    return works, authorships, truth


def baseline(authorships: list[Authorship], works: dict[str, Work]) -> dict[str, str]:
    """Family name and initial, with a shared co-author or affiliation."""
    parent = {}

    def root(node):
        while parent.setdefault(node, node) != node:
            node = parent[node]
        return node

    for row in authorships:
        for trait in {*works[row.work].authors, *row.organisations} - {row.name.key}:
            parent[root((row.name.key, trait))] = root(row.person)
    return {row.person: root(row.person) for row in authorships}


def b_cubed(found: dict[str, str], truth: dict[str, str], scored: list[str]) -> tuple[float, float]:
    """Precision over all that are scored, and recall over those of people with several works."""
    pair = {one: (found.get(one, one), person) for one, person in truth.items()}
    both = Counter(pair.values())
    groups, people = Counter(group for group, _person in pair.values()), Counter(truth.values())
    precision = [both[pair[one]] / groups[pair[one][0]] for one in scored]
    recall = [both[pair[one]] / people[truth[one]] for one in scored if people[truth[one]] > 1]
    return sum(precision) / len(precision), sum(recall) / len(recall)


def score_people(resources: list[Resource]) -> Scores:
    works, authorships, truth = hidden_rows(resources)
    blocks = defaultdict(list)
    for row in authorships:
        blocks[row.block].append(row)
    found = {}
    for rows in blocks.values():
        found |= leaders(find_people(rows, works))
    methods = {"scholarcat": found, "baseline": baseline(authorships, works)}
    scores = {}
    for part in PARTS:
        scored = [
            row.person
            for row in authorships
            if row.person in truth and part_of(row.name.key) == part
        ]
        for method, groups in methods.items():
            scores[part, method] = b_cubed(groups, truth, scored)
    return scores


def versions_among(works: Iterable[Work]) -> Decisions:
    by_reference = {work.reference: work for work in works}
    blocks = defaultdict(list)
    for work in by_reference.values():
        for block in version_blocks(work):
            blocks[block].append(work)
    matches = (match for block in blocks.items() for match in version_matches(*block))
    return find_versions(matches, by_reference)


def labelled_work(side: dict, kind: str) -> Work:
    names = ((one.get("given"), one.get("family")) for one in side["authors"])
    people = (Agent((), " ".join(filter(None, name)), True, *name) for name in names)
    resource = Resource(
        ids=(side["doi"],),
        doi=side["doi"],
        kind=kind,
        titles=(Text(side["title"]),),
        other_titles=tuple(side.get("other_titles", ())),
        issued=side.get("date") or str(side["year"]),
        contributions=tuple(map(Contribution, people)),
    )
    return rows_of(resource)[0]


def score_versions(labels: Path) -> Scores:
    rows = map(json.loads, labels.read_text(encoding="utf-8").splitlines())
    pairs = {
        (
            labelled_work(row["preprint"], "Preprint"),
            labelled_work(row["article"], "JournalArticle"),
        ): row["match"]
        for row in rows
    }
    pooled = leaders(versions_among(work for pair in pairs for work in pair))
    methods = {
        "all at once": lambda one, other: (
            pooled.get(one.reference, 0) == pooled.get(other.reference)
        ),
        "pair by pair": lambda one, other: bool(versions_among((one, other)).groups),
        "same title": lambda one, other: one.titles[0] == other.titles[0],
    }
    scores = {}
    for part in PARTS:
        scored = [pair for pair in pairs if part_of(pair[1].reference) == part]
        true = sum(pairs[pair] for pair in scored)
        for method, joins in methods.items():
            joined = [pairs[pair] for pair in scored if joins(*pair)]
            scores[part, method] = sum(joined) / len(joined), sum(joined) / true
    return scores


def aims(records: Path) -> Iterator[Accuracy]:
    people = score_people(merged(records))
    against = "initials {:.3f} / {:.3f}; ".format(*people["held out", "baseline"]) + PEERS["people"]
    ours = people["held out", "scholarcat"]
    yield Accuracy("People, B-cubed, held out", ours, against, (0.99, 0.88))
    ours = score_versions(PREPRINTS)["held out", "all at once"]
    yield Accuracy("Preprints and articles, held out", ours, PEERS["versions"], (0.99, 0.9))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--records", type=Path, default=CORPUS, help="another corpus")
    parser.add_argument("--preprints", type=Path, default=PREPRINTS, help="other labelled pairs")
    arguments = parser.parse_args()
    people = score_people(merged(arguments.records))
    for name, scores in ("people", people), ("versions", score_versions(arguments.preprints)):
        print(f"Precision / recall for {name}. Published, on other sets: {PEERS[name]}")
        for (part, method), (precision, recall) in scores.items():
            print(f"  {part:9}{method:13}{precision:.3f} / {recall:.3f}")


if __name__ == "__main__":
    main()
