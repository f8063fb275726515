"""Run scholarcat beside its peers, and print the figures for docs/performance.md row by row.

The peers are installed under .peers/ when a row needs them. `scale`, `endpoint` and `namesakes`
take most of the time. The first two share a build, which needs about 15 GB of temporary files.
"""

import argparse
import compileall
import tempfile
import textwrap
from pathlib import Path

from comparisons import Comparisons
from inflate import CORPUS
from table import HEADER, hardware

import scholarcat

ROWS = "plain", "ckanext", "commonmeta", "datacite", "jobs", "build", "scale", "help", "matching"
ROWS += "identity", "namesakes", "citations", "endpoint"


def print_table(comparisons: Comparisons, rows: list[str], rounds: int) -> None:
    introduction = (
        f"Measured on {hardware()}. Both sides read the same file of JSON Lines, from a corpus of "
        f"{comparisons.corpus.size:,} records. Times are those of whole processes, start-up "
        f"included on both sides, and the median of {rounds} runs taken in turn."
    )
    print(textwrap.fill(introduction, 100), HEADER, sep="\n\n", flush=True)
    for name in rows:
        for row in getattr(comparisons, name)():
            print(row, flush=True)
    print()
    for note in comparisons.notes:
        print(textwrap.fill(note, 100, initial_indent="- ", subsequent_indent="  "))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("rows", nargs="*", metavar="ROW", help=f"{', '.join(ROWS)}; default: all")
    parser.add_argument("--records", type=Path, default=CORPUS, help="another corpus")
    parser.add_argument("--rounds", type=int, default=3, help="runs of each side; default: 3")
    arguments = parser.parse_args()
    if unknown := set(arguments.rows).difference(ROWS):
        parser.error(f"no such row: {', '.join(sorted(unknown))}; choose from {', '.join(ROWS)}")
    if arguments.rounds < 1:
        parser.error("--rounds must be at least 1")
    if not arguments.records.exists():
        parser.error(f"{arguments.records} is missing; name your records with --records")
    # pip compiles what it installs, such as the peers, but not a checkout.
    compileall.compile_dir(Path(scholarcat.__file__).parent, quiet=1)
    rows = [name for name in ROWS if name in arguments.rows or not arguments.rows]
    with tempfile.TemporaryDirectory(prefix="scholarcat-benchmark-") as folder:
        comparisons = Comparisons(Path(folder), arguments.records, arguments.rounds)
        print_table(comparisons, rows, arguments.rounds)


if __name__ == "__main__":
    main()
