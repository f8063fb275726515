import pytest

from scholarcat.config.settings import load_config, parse_config
from tests.standins import datacite
from tests.standins.records import ROR, openalex_work, package, uuid
from tests.support import run

pytest_plugins = ["tests.standins.fixtures"]


def test_the_file_works_unedited_and_so_do_its_examples(tmp_path):
    assert run("init", cwd=tmp_path).returncode == 0
    assert load_config(tmp_path).sources == ()
    text = (tmp_path / "scholarcat.toml").read_text()
    for start in "[[sources]]", "kind =", "ror =", "url =":
        text = text.replace(f"# {start}", start)
    assert [source.kind for source in parse_config(text).sources] == [
        "datacite",
        "openalex",
        "ckan",
    ]


def test_the_options_fill_in_the_sources(site):
    path = site.path / "scholarcat.toml"
    path.unlink()
    site.run("init", "--ror", ROR.upper(), "--ckan", f"{site.portal.url}/")
    services = "crossref", "datacite", "openalex"
    addresses = "\n".join(f'{name}_url = "{getattr(site, name).url}"' for name in services)
    path.write_text(path.read_text().replace("[harvest]", f"[harvest]\n{addresses}"))
    site.openalex.hold(openalex_work(1))
    site.portal.hold(package(1))
    author = {"name": "Lund, Ada", "affiliation": [{"name": "TIB", "affiliationIdentifier": ROR}]}
    site.datacite.hold(datacite.resource(1, creators=[author]), datacite.resource(2))
    site.run("harvest")
    assert site.held() == {"W1", uuid(1), datacite.doi(1)}


def test_an_existing_file_is_not_replaced(site):
    before = (site.path / "scholarcat.toml").read_text()
    assert "exists already" in site.run("init", status=2).err
    assert (site.path / "scholarcat.toml").read_text() == before


@pytest.mark.parametrize(("option", "value"), [("--ror", "TIB"), ("--ckan", "data.example")])
def test_a_bad_option_writes_nothing(tmp_path, option, value):
    result = run("init", tmp_path / "new", option, value)
    assert (result.returncode, list(tmp_path.iterdir())) == (2, [])
    assert f"{option}: {value!r} is not" in result.stderr
