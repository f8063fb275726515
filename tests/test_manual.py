"""The manual agrees with the product."""

import re
import subprocess
import sys

import pytest
import typer.main

from scholarcat.cli import create_app
from tests.support import ROOT

DOCS = ROOT / "docs"
PAGES = [ROOT / "README.md", *sorted(DOCS.rglob("*.md"))]


def commands(group, path=()):
    for name, command in group.commands.items():
        if hasattr(command, "commands"):
            yield from commands(command, (*path, name))
        else:
            yield " ".join((*path, name)), command


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(), re.M)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def test_every_command_and_option_is_in_the_manual():
    overview = (DOCS / "reference/commands.md").read_text()
    manual = "".join(page.read_text() for page in PAGES)
    missing = []
    for name, command in commands(typer.main.get_command(create_app())):
        missing += [name] if f"`{name}" not in overview else []
        flags = [flag for one in command.params for flag in one.opts if flag.startswith("--")]
        missing += [f"{name} {flag}" for flag in flags if not re.search(rf"{flag}\b", manual)]
    assert missing == []


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_within_the_manual_lead_somewhere(page):
    broken = []
    for target in re.findall(r"\]\((?!\w+:)([^)\s]+)\)", page.read_text()):
        path, _, anchor = target.partition("#")
        linked = page.parent / path if path else page
        if not linked.exists() or (anchor and anchor not in anchors(linked)):
            broken.append(target)
    assert broken == []


def test_the_index_lists_every_page():
    index = DOCS / "README.md"
    pages = [page.relative_to(DOCS) for page in DOCS.rglob("*.md") if page != index]
    assert [page for page in pages if f"({page})" not in index.read_text()] == []


def test_the_python_example_runs():
    manual = (DOCS / "reference/python.md").read_text()
    (code,) = re.findall(r"```python\n(import scholarcat.*?)```", manual, re.S)
    result = subprocess.run(
        [sys.executable, "-c", code], cwd=ROOT, capture_output=True, text=True, check=False
    )
    assert result.stdout.startswith("4 of 4 records gave"), result.stderr
