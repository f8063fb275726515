import re
import shlex

from tests.curation.workspaces import output
from tests.support import EXAMPLES, ROOT


def lines_of(text):
    return [" ".join(line.split()) for line in text.splitlines()]


def test_the_guide_leads_from_a_finding_to_its_correction(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "examples").symlink_to(EXAMPLES)
    guide = (ROOT / "docs/guides/curation.md").read_text(encoding="utf-8").split("## Every work")[0]
    blocks = re.findall(r"(?s)```(\w+)\n(.*?)```", guide)
    assert blocks[-1][0] == "text"
    for kind, block in blocks:
        if kind == "sh":
            *_, printed = (output(*shlex.split(line)[1:]) for line in block.splitlines())
        elif kind == "toml":
            (tmp_path / "corrections.toml").write_text(block)
        else:
            assert set(lines_of(block)) <= set(lines_of(printed))
