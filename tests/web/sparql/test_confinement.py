import signal
import subprocess
import sys

import pytest

UNCHECKED_QUERY = """
import sys
from pyoxigraph import Store
from scholarcat.sparql.worker import confine
confine(allow_network=sys.argv[1] == "True")
print(bool(Store().query(f"ASK {{ SERVICE <{sys.argv[2]}> {{ ?s ?p ?o }} }}")))
"""
ENDLESS_QUERY = """
from pyoxigraph import Store
from scholarcat.sparql.worker import confine, die_after
confine(allow_network=False)
die_after(0.2)
digits = " ".join(f"VALUES ?d{n} {{ 0 1 2 3 4 5 6 7 8 9 }}" for n in range(15))
list(Store().query(f"SELECT (COUNT(*) AS ?n) {{ {digits} }}"))
"""


def run_python(*arguments):
    command = [sys.executable, "-c", *map(str, arguments)]
    return subprocess.run(command, capture_output=True, text=True, timeout=60, check=False)


@pytest.mark.skipif(sys.platform != "linux", reason="needs seccomp")
def test_a_query_that_escaped_the_check_still_cannot_connect(remote):
    assert "Permission denied" in run_python(UNCHECKED_QUERY, False, remote.url).stderr
    assert remote.requests == []
    assert run_python(UNCHECKED_QUERY, True, remote.url).stdout == "True\n"


def test_the_alarm_ends_a_query_in_native_code():
    assert run_python(ENDLESS_QUERY).returncode == -signal.SIGALRM
