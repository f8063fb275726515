import re

import pytest
from msgspec.structs import fields

from scholarcat.base.errors import InputError
from scholarcat.config import settings as config
from scholarcat.config.settings import load_config, parse_config
from scholarcat.sources.ckan.harvest import CkanSelection
from scholarcat.sources.works_harvester import WorksSelection
from tests.support import ROOT

CKAN = '[[sources]]\nkind = "ckan"\n'
OPENALEX = '[[sources]]\nkind = "openalex"\n'
MANUAL = ROOT / "docs/reference/configuration.md"


def test_defaults():
    settings = parse_config("")
    assert (settings.build.keep_releases, settings.build.validator) == (3, "auto")
    assert settings.harvest.follow_links
    assert settings.sources == ()


def test_values_are_put_in_canonical_form():
    settings = parse_config(
        '[catalog]\nbase_iri = "https://a.example/graph"\ncontact = "mailto:desk@a.example"\n'
        f'{OPENALEX}ror = "04AJ4C181"\n{CKAN}url = "https://b.example/data/api/3/action/"\n'
    )
    assert settings.catalog.base_iri == "https://a.example/graph/"
    assert parse_config('[catalog]\ntitle = "A\xa0b\\u0000"').catalog.title == "A b"
    assert settings.catalog.contact == "desk@a.example"
    assert list(settings.named_sources()) == [
        "openalex ror=04aj4c181",
        "ckan https://b.example/data",
    ]


def test_sources_with_one_name_stay_apart():
    settings = parse_config(f'{OPENALEX}dois = "10.5555/a"\n{OPENALEX}dois = "10.5555/b"')
    assert list(settings.named_sources()) == ["openalex dois", "openalex dois (2)"]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('[catalog]\ntitel = "x"', "unknown key `titel` in [catalog]; did you mean `title`?"),
        ("[Catalogue]", "did you mean `catalog`?"),
        ('title = "x"', "it belongs under [catalog]"),
        ("[server]\nworker = 2", "did you mean `workers`?"),
        ('[catalog]\ntitle = " "', "`title` needs a value"),
        ('[catalog]\ncontact = "The desk"', "`contact`: 'The desk' is not an e-mail address"),
        ('[catalog]\ncontact = "a@b.example\\nX: y"', "not an e-mail address"),
        ('[catalog]\nbase_iri = "example.org"', "`base_iri`: 'example.org' is not a full web"),
        ("[[catalog]]", "single brackets"),
        ("[build]\nkeep_releases = 0", "`keep_releases` is wrong"),
        ('[build]\nvalidator = "fast"', "`validator` must be one of auto, pyshacl"),
        ('[harvest]\nfollow_links = "no"', "`follow_links` is wrong: expected `bool`"),
        ("[harvest]\ntimeout = nan", "`timeout` is wrong"),
        ('[sources]\nkind = "ckan"', "double brackets"),
        ('[[sources]]\nkind = "zenodo"', "found 'zenodo'"),
        ('[[sources]]\nKind = "ckan"', "found `Kind`"),
        (CKAN, "number 1, there must be a `url`"),
        (f'{CKAN}url = "https://a.example"\norganisation = "x"', "did you mean `organization`?"),
        (f'{CKAN}url = "https://a.example"\norganization = "A B"', "not a name as it appears"),
        (OPENALEX, "select works with"),
        (f"{OPENALEX}ror = []", "`ror` is an empty list"),
        (f'{OPENALEX}orcid = "0000-0002-1825-0098"', "check digit"),
        (f'{OPENALEX}dois = ["10.5555/a", "b"]', "`dois`: 'b' is not a DOI"),
        (f'{OPENALEX}dois = "10.5555/a, 10.5555/b"', "is not a DOI"),
        (f'{OPENALEX}dois = "10.5555/a"\nissn = "0028-0836"', "a [[sources]] table of its own"),
        (f'{OPENALEX}filter = "https://api.example/works?filter=type:book"', "only the filter"),
        ("[catalog]\ntitle = “x”", "line 2, column 9); write quotation marks straight"),
        ('[catalog]\ntitle =\xa0"x"', "no-break space"),
    ],
)
def test_a_mistake_is_named(text, message):
    with pytest.raises(InputError, match=re.escape(message)):
        parse_config(text)


@pytest.mark.parametrize(
    "text",
    [
        f'{OPENALEX}ror = "04aj4c181"\napi_key = "s3cret"',
        f'{OPENALEX}ror = "04aj4c181"\nurl = "https://a.example?api_key=s3cret"',
        f'{OPENALEX}filter = "type:book&api_key=s3cret"',
        f'{CKAN}url = "https://me:s3cret@a.example"',
        f'{CKAN}url = "https://a.example"\ntoken_env = "s3cret"',
    ],
)
def test_a_secret_in_the_file_is_refused_unshown(text):
    with pytest.raises(InputError, match="environment") as refusal:
        parse_config(text)
    assert "s3cret" not in str(refusal.value)


def test_files_as_editors_save_them(tmp_path):
    with pytest.raises(InputError, match="scholarcat init"):
        load_config(tmp_path)
    text = '[catalog]\r\ntitle = "Bücher"\r\n'
    (tmp_path / "scholarcat.toml").write_bytes(text.encode("utf-8-sig"))
    assert load_config(tmp_path).catalog.title == "Bücher"
    (tmp_path / "scholarcat.toml").write_bytes(text.encode("cp1252"))
    with pytest.raises(InputError, match="save it as UTF-8"):
        load_config(tmp_path)


def test_the_manual_has_every_key_and_its_examples_are_valid():
    manual = MANUAL.read_text(encoding="utf-8")
    tables = config.CatalogSettings, type(parse_config("").harvest), config.BuildSettings
    for table in (*tables, config.ServerSettings, WorksSelection, CkanSelection):
        assert [each.name for each in fields(table) if f"`{each.name}`" not in manual] == []
    examples = re.findall(r"```toml\n(.*?)```", manual, re.DOTALL)
    assert sum(len(parse_config(example).sources) for example in examples) > 0
