"""Only `release/` knows a release's files. All others ask `Release`."""

import re

from tests.support import ROOT

SOURCE = ROOT / "src/scholarcat"
OPENING = re.compile(
    r"""(release|contents)\.(path|folder)\ /  # a path into a release
    | (release|contents)\.(db|rows|column|value)\b  # its SQL
    | \.store_path\b | Store\.read_only
    | (index|search|contents|nodes|retired)\.sqlite
    | import\ .*\b(INDEX|SEARCH_INDEX|DOWNLOADS|STORE)\b""",
    re.VERBOSE,
)


def openings(paths):
    lines = ((path, line) for path in paths for line in path.read_text().splitlines())
    return [f"{path.name}: {line.strip()}" for path, line in lines if OPENING.search(line)]


def test_only_release_opens_the_files_of_a_release():
    own = set((SOURCE / "release").rglob("*.py"))
    assert len(openings(own)) > 10
    assert openings(set(SOURCE.rglob("*.py")) - own) == []
