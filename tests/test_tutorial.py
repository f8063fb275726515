"""The README and the tutorial, done as a reader would: every command, and the output shown.

A `console` block has commands after `$`, each with its output unless that is of no interest; `...`
stands for any text. An `sh` block has only commands. A `toml` block is added to the file last named
in the text, and a `diff` block is applied to it. The services are stand-ins, and a server takes a
free port in place of 8000.
"""

import os
import re
import runpy
import shlex
import shutil
import signal
import subprocess
import sys
from contextlib import ExitStack
from pathlib import Path

import httpx
import pytest

from tests.standins.records import openalex_work
from tests.standins.zenodo import ZenodoStandIn, ror_record, ror_zip
from tests.support import EXAMPLES, ROOT
from tests.web.servers import wait_for

pytest_plugins = ["tests.standins.fixtures"]

# .ci/check-installs names the folder of a command that is installed elsewhere.
BIN = os.environ.get("INSTALLED_BIN") or str(Path(sys.executable).parent)
RUN_BY_CI = {"make test": ".ci/run", "pip install .": ".ci/check-installs"}
SHOWN_ADDRESS = "http://127.0.0.1:8000/"
PROMPT = re.compile(r"^(.*\? \[.*\] )(.+)$", re.M)


def steps(page):
    """Each command with its output, or else the kind of an edit with its file and text."""
    text = page.read_text("utf-8")
    for block in re.finditer(r"^```(\w*)\n(.*?)^```", text, re.M | re.S):
        kind, body = block.groups()
        if kind == "sh":
            yield from (("run", line.partition("  #")[0].strip(), "") for line in body.splitlines())
        elif kind == "console":
            # A command goes on to the next line inside quotation marks.
            found = re.findall(r"^\$ ((?:[^'\n]|'[^']*')+)\n(.*?)(?=^\$ |\Z)", body, re.M | re.S)
            assert "".join(f"$ {command}\n{shown}" for command, shown in found) == body
            yield from (("run", *step) for step in found)
        else:
            yield kind, re.findall(r"`(\w+\.toml)`", text[: block.start()])[-1], body


def is_shown(shown, output):
    """Alone on a line, `...` stands for any number of lines, and else for a part of one."""
    lines = (
        r"(?:.*\n)*" if line == "..." else ".*".join(map(re.escape, line.split("..."))) + r" *\n"
        for line in shown.splitlines()
    )
    return re.fullmatch("".join(lines), output) is not None


class Reader:
    def __init__(self, home, services, servers):
        self.folder = self.home = home
        self.services = services
        self.servers = servers
        self.address = None
        self.home_pages = []

    def follow(self, page):
        actions = {"run": self.run, "toml": self.append, "diff": self.edit}
        for kind, *details in steps(page):
            actions[kind](*details)

    def append(self, name, text):
        with (self.folder / name).open("a", encoding="utf-8") as file:
            file.write(text)

    def edit(self, name, diff):
        old, new = ("".join(re.findall(rf"^\{sign}(.*\n)", diff, re.M)) for sign in "-+")
        text = (self.folder / name).read_text("utf-8")
        assert old in text
        (self.folder / name).write_text(text.replace(old, new), "utf-8")

    def run(self, command, shown):
        if command in RUN_BY_CI:
            assert command in (ROOT / RUN_BY_CI[command]).read_text()
        elif command.startswith("cd "):
            self.folder = (self.folder / command[3:]).resolve(strict=True)
        elif command == "make demo":
            self.serve(f"make -C {shlex.quote(str(ROOT))} --old-file=install demo PORT=0")
        elif command.startswith("scholarcat serve"):
            assert not shown
            self.serve(f"{command} --port 0")
        else:
            self.type(command, shown)
            if "--ror" in command:
                settings = f"{shlex.split(command)[2]}/scholarcat.toml"
                self.edit(settings, f"-[harvest]\n+[harvest]\n{self.services}")

    def type(self, command, shown):
        if SHOWN_ADDRESS in command:
            command = command.replace(SHOWN_ADDRESS, self.address)
        prompts = PROMPT.findall(shown)
        done = subprocess.run(
            command,
            shell=True,
            cwd=self.folder,
            input="".join(f"{answer}\n" for _, answer in prompts),
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            encoding="utf-8",
            timeout=300,
            check=False,
        )
        output = done.stdout
        for prompt, answer in prompts:
            output = output.replace(prompt, f"{prompt}{answer}\n", 1)
        assert done.returncode == 0, f"$ {command}\n{output}"
        assert not shown or is_shown(shown, output), f"$ {command}\n{output}\nshown as:\n{shown}"

    def serve(self, command):
        self.servers.close()
        log = self.home / "server.log"
        with log.open("w") as file:
            server = subprocess.Popen(
                shlex.split(command), cwd=self.folder, stderr=file, start_new_session=True
            )
        self.servers.callback(server.wait, 60)

        def address():
            assert server.poll() is None, log.read_text()
            return re.search(r"Serving .*?at (http://\S+/)\s", log.read_text())

        self.servers.callback(lambda: server.poll() or os.killpg(server.pid, signal.SIGTERM))
        self.address = wait_for(address, 300)[1]
        self.home_pages.append(self.get(""))

    def get(self, path):
        headers = {"Accept": "text/html, */*"}
        answer = httpx.get(self.address + path, headers=headers, timeout=120)
        return answer.raise_for_status().text


@pytest.fixture
def reader(site, tmp_path, monkeypatch):
    """With `site`, a request for any other host than a stand-in's fails the test."""
    monkeypatch.setenv("PATH", BIN, prepend=os.pathsep)
    monkeypatch.setenv("PYTHONUNBUFFERED", "1")
    registry = site.start(ZenodoStandIn)
    registry.releases.append(ror_zip(ror_record("04aj4c181", "Lake Institute")))
    site.openalex.hold(openalex_work(1))
    hosts = {name: getattr(site, name) for name in ("crossref", "datacite", "openalex")}
    hosts["registry"] = registry
    for host in hosts.values():
        host.clock = None  # Another process does not wait by the test's clock.
    services = "".join(f'+{name}_url = "{host.url}"\n' for name, host in hosts.items())
    with ExitStack() as servers:
        yield Reader(tmp_path, services, servers)


def test_the_tutorial(reader):
    reader.follow(ROOT / "docs" / "tutorial.md")
    assert "Counting plankton images" in reader.get("search?q=plankton")
    assert "<repositoryName>Tarnwick" in reader.get("oai?verb=Identify")
    assert "tarnwick.a50" in reader.get("dump.ttl")
    assert "invented" in (reader.home / "tarnwick/public/index.html").read_text("utf-8")


def test_the_readme(reader):
    shutil.copytree(EXAMPLES, reader.home / "examples")
    reader.follow(ROOT / "README.md")
    assert "an invented demo" in reader.home_pages[0]


@pytest.mark.parametrize(
    ("shown", "output", "agrees"),
    [
        ("a ... c\n...\nz\n", "a b c\n1\n2\nz\n", True),
        ("26 works\n", "25 works\n", False),
        ("a\n", "a\nwarning\n", False),
        ("a ...\n", "a b\nwarning\n", False),
    ],
)
def test_only_the_dots_stand_for_other_text(shown, output, agrees):
    assert is_shown(shown, output) is agrees


def test_the_demos_records_are_those_that_the_script_writes():
    files = runpy.run_path(ROOT / "scripts" / "demo_records.py")["files"]()
    assert {name: (ROOT / "demo" / name).read_text("utf-8") for name in files} == files


def test_the_demo_replaces_nothing_and_takes_no_other_settings(site):
    before = (site.path / "scholarcat.toml").read_text()
    assert "no empty folder" in site.run("init", "--demo", status=2).err
    assert "own settings" in site.run("init", "--demo", "--ror", "04aj4c181", status=2).err
    assert [path.read_text() for path in site.path.iterdir()] == [before]
