"""Score the affiliation matcher on labelled strings, beside its peers' published figures.

A third of each set, chosen by a hash of the text, is held out: no rule is tuned on it. Precision
and recall count pairs of a string and a ROR id, with closed organisations followed to their
successors. The peers were measured by others, on their own samples of these sets.
"""

import argparse
import hashlib
import json
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from table import Accuracy

from scholarcat.identity.affiliations.matcher import Matcher
from scholarcat.identity.registry import Registry, index_registry, user_cache

DATA = Path(__file__).parents[2] / "shared/identity"
REGISTRY, LABELS = DATA / "ror.json.gz", DATA / "affiliations.jsonl"
PEERS = {
    "crossref-2024": "ROR .975 / .726; OpenAlex 2026 .848 / .957, best id only .901 / .862",
    "springer-2023": "ROR .985 / .763; OpenAlex 2026 .869 / .957, best id only .950 / .875",
    "publisher-2023": "ROR 2023 .910 / .693; S2AFF .830 / .963; OpenAlex 2023 .807 / .835",
    "ror-logs-2023": "ROR 2023 .956 / .613; S2AFF .741 / .924; OpenAlex 2023 .746 / .830",
    "s2aff": "S2AFF's first answer is right for .957",
}


@dataclass
class Score:
    right: int = 0
    matched: int = 0
    labelled: int = 0

    def add(self, matched: set[str], labelled: set[str]) -> None:
        self.right += len(matched & labelled)
        self.matched += len(matched)
        self.labelled += len(labelled)

    @property
    def figures(self) -> tuple[float, float]:
        return self.right / (self.matched or 1), self.right / (self.labelled or 1)

    def __str__(self) -> str:
        return "{:.3f} / {:.3f}".format(*self.figures)


def is_held_out(text: str) -> bool:
    return hashlib.sha256(text.encode()).digest()[0] % 3 == 0


def score(dump: Path, labels: Path) -> dict[tuple[str, bool], Score]:
    """By set, and by whether the part is held out."""
    registry = Registry(index_registry(dump, user_cache()))
    matcher = Matcher(registry)
    scores: dict[tuple[str, bool], Score] = defaultdict(Score)
    with labels.open(encoding="utf-8") as lines:
        for row in map(json.loads, lines):
            text, labelled = row["affiliation"], set(map(registry.current, row["ror"]))
            scores[row["set"], is_held_out(text)].add(set(matcher.match(text).ids), labelled)
    return scores


def aims() -> Iterator[Accuracy]:
    scores = score(REGISTRY, LABELS)
    for name in "crossref-2024", "springer-2023":
        measure = f"Affiliations of `{name}`, held out"
        yield Accuracy(measure, scores[name, True].figures, PEERS[name], (0.96, 0.82))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--registry", type=Path, default=REGISTRY, help="ROR's dump")
    parser.add_argument("--labels", type=Path, default=LABELS)
    options = parser.parse_args()
    scores = score(options.registry, options.labels)
    print("| Set | Tuned on, precision / recall | Held out | Peers, as published |")
    print("|---|---|---|---|")
    for name in sorted({name for name, _ in scores}):
        print(f"| {name} | {scores[name, False]} | {scores[name, True]} | {PEERS.get(name, '')} |")


if __name__ == "__main__":
    main()
