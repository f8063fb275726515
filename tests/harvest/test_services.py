from contextlib import closing

import pytest

from scholarcat.config.settings import parse_config
from scholarcat.harvest.session import Harvesters

SOURCE = '[[sources]]\nkind = "crossref"\ndois = "10.5555/a"\nurl = "https://source.example"'
SETTING = '[harvest]\ncrossref_url = "https://setting.example/v1/"'


@pytest.mark.parametrize(
    ("text", "crossref"),
    [
        ("", "https://api.crossref.org"),
        (SOURCE, "https://source.example"),
        (f"{SETTING}\n{SOURCE}", "https://setting.example/v1"),
    ],
)
def test_where_look_ups_would_go(text, crossref):
    with closing(Harvesters(parse_config(text))) as harvesters:
        assert harvesters.of("crossref").client.url == crossref
        assert harvesters.of("openalex").client.url == "https://api.openalex.org"
