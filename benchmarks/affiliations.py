"""Score the affiliation matcher on labelled strings, beside its peers' published figures.

A third of each set, chosen by a hash of the text, is held out: no rule is tuned on it. Precision
and recall count pairs of a string and a ROR id, with closed organisations followed to their
successors. The peers were measured by others, on their own samples of these sets.
"""

import argparse
import hashlib
import json
import tempfile
import time
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path

from scholarcat.identity.affiliations import Matcher
from scholarcat.identity.registry import Registry, index_registry

DATA = Path(__file__).parents[2] / "shared/identity"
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

    def __str__(self) -> str:
        if not self.matched or not self.labelled:
            return "-"
        return f"{self.right / self.matched:.3f} / {self.right / self.labelled:.3f}"


def is_held_out(text: str) -> bool:
    return hashlib.sha256(text.encode()).digest()[0] % 3 == 0


def print_scores(registry: Registry, labels: Path) -> None:
    with labels.open(encoding="utf-8") as lines:
        rows = [json.loads(line) for line in lines]
    matcher = Matcher(registry)
    scores: dict[tuple[str, bool], Score] = defaultdict(Score)
    started = time.process_time()
    for row in rows:
        text, labelled = row["affiliation"], set(map(registry.current, row["ror"]))
        scores[row["set"], is_held_out(text)].add(set(matcher.match(text).ids), labelled)
    seconds = time.process_time() - started
    print("| Set | Tuned on, precision / recall | Held out | Peers, as published |")
    print("|---|---|---|---|")
    for name in sorted({name for name, _ in scores}):
        print(f"| {name} | {scores[name, False]} | {scores[name, True]} | {PEERS.get(name, '')} |")
    print(f"\n{len(rows):,} strings in {seconds:.1f} s of CPU time.")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--registry", type=Path, default=DATA / "ror.json.gz", help="ROR's dump")
    parser.add_argument("--labels", type=Path, default=DATA / "affiliations.jsonl")
    parser.add_argument("--cache", type=Path, help="a folder that keeps the registry's index")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        index = index_registry(options.registry, options.cache or Path(folder))
        print_scores(Registry(index), options.labels)


if __name__ == "__main__":
    main()
