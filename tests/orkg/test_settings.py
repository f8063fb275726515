"""Public addresses appear here as values only: nothing in this file opens a connection."""

import re

import pytest

from scholarcat.base.errors import InputError
from scholarcat.config.settings import parse_config
from scholarcat.orkg.client import checked_auth_host
from scholarcat.orkg.selection import RESEARCH_FIELDS
from scholarcat.orkg.vocabulary import is_trial
from tests.support import ROOT, shared


def test_by_default_update_does_not_link_and_no_field_is_guessed():
    settings = parse_config("").orkg
    assert settings.host == "https://orkg.org"
    assert (settings.link_on_update, settings.default_field) == (False, None)


def test_values_are_taken_as_people_paste_them():
    settings = parse_config(
        '[orkg]\nhost = "HTTPS://ORKG.org/api/"\nresearch_fields = { 17 = "r1" }\n'
        'default_field = "https://orkg.org/fields/R132/Computer_Sciences"'
    ).orkg
    assert (settings.host, settings.default_field) == ("https://orkg.org", "R132")
    assert settings.research_fields == {"17": "R1"}


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ('default_field = "Physics"', "such as R132"),
        ('research_fields = { 170 = "R1" }', "11 to 36"),
        ('research_fields = { 17 = "Physics" }', "such as R132"),
        ('host = "https://me:hunter2@orkg.example"', "without a password"),
        ('password = "hunter2"', "ORKG_PASSWORD"),
    ],
)
def test_a_bad_setting_is_explained(line, cause):
    with pytest.raises(InputError, match=cause) as refusal:
        parse_config(f"[orkg]\n{line}")
    assert "hunter2" not in str(refusal.value)


def test_only_orkgs_own_sites_get_its_accounts_unasked():
    for host in ("https://orkg.org", "https://sandbox.orkg.org"):
        assert checked_auth_host(host, None) == "https://accounts.orkg.org"
    for host in ("https://orkg.org.example", "https://myorkg.org", "http://127.0.0.1:8080"):
        with pytest.raises(InputError, match="--auth-host"):
            checked_auth_host(host, None)
    assert is_trial("https://incubating.orkg.org")
    assert not is_trial("https://orkg.org")


@pytest.mark.parametrize(
    "hosts", [("http://orkg.org", None), ("https://orkg.example", "http://login.example")]
)
def test_a_login_never_travels_unencrypted(hosts):
    with pytest.raises(InputError, match="unencrypted"):
        checked_auth_host(*hosts)


@pytest.mark.parametrize(
    "page", [lambda: shared("services/orkg.md"), lambda: ROOT / "docs/guides/orkg.md"]
)
def test_the_research_fields_are_those_of_the_contract_and_the_manual(page):
    listed = re.findall(r"\| (\d\d) [^|]+\| ~?(R\d+) ", page().read_text(encoding="utf-8"))
    assert dict(listed) == RESEARCH_FIELDS
