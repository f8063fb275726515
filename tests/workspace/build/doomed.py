"""Builds that meet a fault: `python -m tests.workspace.build.doomed WORKSPACE`.

Each line of input is a JSON list of a fault and the line of our code at which it strikes: `kill`
sends SIGKILL, and after `full` no file takes another byte. Each build is a fork, which saves the
imports. It is answered with a line of JSON: its exit status, its messages and the lines it ran.
"""

import json
import os
import resource
import signal
import subprocess
import sys
import traceback
from contextlib import contextmanager
from pathlib import Path

import scholarcat.cli.commands.releases
from scholarcat.cli import main
from scholarcat.pipeline.checking import local_validators
from scholarcat.workspace.folder import Workspace
from scholarcat.workspace.recipe import build_options, recipe_digest
from tests.support import ROOT

_MODULES = (
    *("workspace/build", "workspace/switching", "release/files", "release/write/assembly"),
    *("release/write/downloads", "release/write/redirects", "release/write/store"),
)
_WATCHED = {str(Path(scholarcat.__file__).parent / f"{name}.py") for name in _MODULES}
_FAULTS = {
    "kill": lambda: os.kill(os.getpid(), signal.SIGKILL),
    "full": lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (0, 0)),
}


@contextmanager
def doomed_builds(workspace):
    """Give a function of a fault and its place."""
    command = [sys.executable, "-m", __name__, workspace]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen(command, cwd=ROOT, **pipes) as process:

        def build(fault=None, place=None):
            print(json.dumps([fault, place]), file=process.stdin, flush=True)
            return json.loads(process.stdout.readline())

        yield build


def _build(fault, fatal):
    seen = set()

    def on_line(frame, _event, _argument):
        place = f"{Path(frame.f_code.co_filename).stem} {frame.f_code.co_name} {frame.f_lineno}"
        if place not in seen:
            seen.add(place)
            print(f"@{place}", file=sys.stderr)
            if place == fatal:
                _FAULTS[fault]()
        return on_line

    sys.settrace(lambda frame, *_: on_line if frame.f_code.co_filename in _WATCHED else None)
    try:
        main()
    except SystemExit as exit:
        os._exit(exit.code or 0)
    finally:
        traceback.print_exc()
        os._exit(99)


def _fork(fault, place):
    reading, writing = os.pipe()
    if not (child := os.fork()):
        os.dup2(writing, sys.stderr.fileno())
        _build(fault, place)
    os.close(writing)
    with os.fdopen(reading) as pipe:
        lines = pipe.read().splitlines()
    return {
        "status": os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]),
        "messages": "\n".join(line for line in lines if not line.startswith("@")),
        "places": [line[1:] for line in lines if line.startswith("@")],
    }


if __name__ == "__main__":
    sys.dont_write_bytecode = True
    options = build_options(Workspace(Path(sys.argv[1])), jobs=1)
    recipe_digest(options), local_validators(options)
    sys.argv = ["scholarcat", "build", "--jobs", "1", "--workspace", sys.argv[1]]
    for request in sys.stdin:
        print(json.dumps(_fork(*json.loads(request))), flush=True)
