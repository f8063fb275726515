"""Workspaces made with the commands, from records that contact no service."""

import io
import json
from contextlib import chdir, redirect_stderr
from subprocess import CompletedProcess
from unittest.mock import patch

import pytest

from scholarcat.cli import main


def run_here(*arguments, cwd="."):
    """Run a command in this process, which spares it a second of imports."""
    words, messages = ["scholarcat", *map(str, arguments)], io.StringIO()
    with (
        chdir(cwd),
        patch("sys.argv", words),
        redirect_stderr(messages),
        pytest.raises(SystemExit) as exit,
    ):
        main()
    return CompletedProcess(words, exit.value.code or 0, stderr=messages.getvalue())


def new_workspace(folder, settings=""):
    folder.mkdir(exist_ok=True)
    (folder / "scholarcat.toml").write_text(f"[harvest]\nfollow_links = false\n{settings}")
    return folder


def crossref_work(doi):
    return {"DOI": doi, "type": "journal-article", "title": [f"On {doi}"]}


def add_and_build(workspace, *records):
    file = workspace / "records.jsonl"
    file.write_text("".join(f"{json.dumps(record)}\n" for record in records))
    for arguments in (("add", file), ("build", "--jobs", 1)):
        result = run_here(*arguments, cwd=workspace)
        assert result.returncode == 0, result.stderr
