"""A password in an address is neither printed nor published, wherever the address is given."""

import socket
import sys

import pytest

from scholarcat.cli import main
from tests.curation.workspaces import crossref, workspace
from tests.support import EXAMPLES

LOGINS = [
    "ann:hunter2",
    "hunter2",
    "ann:hunter2/hunter3",
    "ann:hunter2#a@hunter3",
    "ann:hunter2 ?b",
]


@pytest.fixture(params=LOGINS)
def place(request):
    """A login, and a loopback port that is held so that nothing listens on it."""
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        yield f"{request.param}@127.0.0.1:{closed.getsockname()[1]}"


@pytest.fixture
def refused(monkeypatch, capsys, tmp_path):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("signal.signal", lambda *_: None)

    def run(*arguments):
        monkeypatch.setattr(sys, "argv", ["scholarcat", *map(str, arguments)])
        with pytest.raises(SystemExit) as exit:
            main()
        printed = "".join(capsys.readouterr())
        assert exit.value.code, printed
        assert "hunter" not in printed
        return printed

    return run


def test_in_an_option(refused, place):
    for address in (f"http://{place}/", f"ftp://{place}/", place):
        assert "password" in refused("convert", EXAMPLES, "--base-iri", address)
        refused("load", address)
        refused("load", f"http://{place.rpartition('@')[2]}/", "--graph-store", address)
    refused("convert", EXAMPLES, "--scheduler", f"tcp://{place}", "-o", "parts")


@pytest.mark.parametrize("scheme", ["http", "ftp", "unknown"])
def test_in_a_remote_folder(refused, place, scheme):
    nowhere = place.rpartition("@")[2]
    for folder in (f"{scheme}://{place}/in", f"{scheme}://{nowhere}/in?signature=hunter4"):
        refused("load", f"http://{nowhere}/", folder)
        refused("convert", folder, "--scheduler", f"tcp://{nowhere}", "-o", "parts")
        refused("convert", EXAMPLES, "--scheduler", f"tcp://{nowhere}", "-o", folder)


@pytest.mark.parametrize(
    "setting",
    [
        "catalog.base_iri",
        "harvest.crossref_url",
        "harvest.openalex_url",
        "orkg.host",
        "site.yasgui",
    ],
)
def test_in_a_setting(refused, place, setting, tmp_path):
    (tmp_path / "scholarcat.toml").write_text(f'{setting} = "http://{place}/"')
    assert setting.partition(".")[2] in refused("status")


@pytest.mark.parametrize(
    "command",
    ["", "status", "status -w", "validate", "convert x --shapes", "convert x --validator"],
)
def test_where_no_address_belongs(refused, command):
    refused(*command.split(), "http://ann:hunter2@127.0.0.1/file")


def test_in_the_list_of_endpoints_that_visitors_are_shown(refused, tmp_path):
    settings = 'server.federation = ["http://ann:hunter2@127.0.0.1/sparql?key=hunter3"]'
    workspace(tmp_path, [crossref("tides")], settings=settings)
    assert "127.0.0.1/sparql" in refused("query", "ASK { SERVICE <urn:other> {} }")
