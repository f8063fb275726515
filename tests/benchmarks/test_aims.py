import re
import sys
from importlib import import_module

import pytest

from benchmarks.measuring import Cost, in_turn, measure
from benchmarks.table import Accuracy, Aim, Row
from tests.support import ROOT


@pytest.mark.parametrize(
    ("ratio", "aim", "ending"),
    [
        (3, Aim("at least", 3, "as fast"), "| 3.00 | at least 3 times as fast | yes |"),
        (0.999, Aim("at least", 1, "as fast"), "| 1.00 | at least as fast | no |"),
        (3.1, Aim("at most", 3, "as long"), "| 3.10 | at most 3 times as long | no |"),
        (1, Aim("under", 1, "the limit"), "| 1.00 | under the limit | no |"),
    ],
)
def test_a_row_says_whether_its_aim_is_met(ratio, aim, ending):
    assert str(Row("What", "1 s", "2 s", ratio, aim)) == f"| What | 1 s | 2 s {ending}"


def test_a_matcher_must_reach_both_precision_and_recall():
    rows = (Accuracy("What", ours, "peer", (0.96, 0.8)) for ours in [(0.96, 0.8), (0.9599, 1)])
    assert [str(row).split()[-2] for row in rows] == ["yes", "no"]


def test_a_command_that_fails_gives_no_figure():
    assert measure(sys.executable, "-Sc", "print(7)").output == "7\n"
    with pytest.raises(SystemExit, match="failed:\nbroken"):
        measure(sys.executable, "-Sc", "raise SystemExit('broken')")


def test_runs_take_turns_and_give_the_median_time_and_the_highest_peak():
    costs = (Cost(n, n, n, n, "") for n in (1, 10, 9, 30, 2, 20))
    typical = [Cost(2, 2, 9, 9, ""), Cost(20, 20, 30, 30, "")]
    assert in_turn(3, costs.__next__, costs.__next__) == typical


def test_ci_and_the_benchmarks_put_the_same_versions_into_the_peers_folders(monkeypatch):
    monkeypatch.syspath_prepend(ROOT / "benchmarks")
    pins = [pin for some in import_module("peers").REQUIREMENTS.values() for pin in some]
    scripts = "".join(path.read_text() for path in (ROOT / ".ci").glob("install-*"))
    versions = dict(re.findall(r"^(\w+)=([0-9.]+)$", scripts, re.MULTILINE))
    installed = {
        f"{name}=={versions[key]}" for name, key in re.findall(r'"(\S+)==\$(\w+)', scripts)
    }
    shared = {
        pin for pin in installed if pin.split("==")[0] in {one.split("==")[0] for one in pins}
    }
    assert len(shared) == 3
    assert shared <= set(pins)
