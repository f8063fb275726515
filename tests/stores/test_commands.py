"""What `load` and `serve --endpoint` refuse before they ask a store anything."""

import pytest

from scholarcat.base.errors import InputError, ScholarcatError
from scholarcat.web.routes import external
from tests.curation.workspaces import output
from tests.stores.programs import free_ports
from tests.stores.samples import BASE, numbered, write_parts


@pytest.fixture
def nowhere(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_parts(tmp_path / "parts", numbered(2))
    return f"http://127.0.0.1:{free_ports()[0]}/"


@pytest.mark.parametrize(
    ("command", "complaint"),
    [
        ("load URL", "scholarcat.toml"),
        ("load URL parts -w other", "not both"),
        ("load URL parts --catalogue a>b", "small letters"),
        ("serve --endpoint URL parts", "not both"),
        ("serve --catalogue a parts", "needs --endpoint"),
        ("serve --port 0 --endpoint URL --federation URL", "without federation"),
    ],
)
def test_options_that_do_not_fit(nowhere, command, complaint):
    with pytest.raises(InputError, match=complaint):
        output(*command.replace("URL", nowhere).split())


def test_a_wrong_address_fails_at_once(nowhere):
    load = "load", nowhere, "parts", "--base-iri", BASE
    for command in (load, ("serve", "--port", 0, "--endpoint", nowhere)):
        with pytest.raises(ScholarcatError, match=r"cannot be reached \(Connection refused\)"):
            output(*command)


def test_the_search_is_among_what_a_store_says_it_does_not_offer():
    assert {"/search", "/statistics", "/oai"} <= {route.path for route in external.router.routes}
