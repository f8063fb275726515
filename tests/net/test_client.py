import gzip
import json
from datetime import UTC, datetime, timedelta
from email.utils import format_datetime
from urllib.parse import quote

import pytest

from scholarcat.net import client
from tests.standins.ckan import TOKEN, CkanStandIn, failure
from tests.standins.openalex import KEY
from tests.standins.records import CROSSREF, OPENALEX, crossref_work, openalex_work, package
from tests.standins.server import Response, web_page

pytest_plugins = ["tests.standins.fixtures"]

BODY = {"padding": "x" * 2000}
FAULTS = {
    "429 Too Many Requests": Response(429, b"Slow down"),
    "500 Internal Server Error": Response(500, {"message": "exception"}),
    "502 Bad Gateway: a web page": web_page(502),
    "200 OK: a web page": web_page(200),
    "200 OK: not readable as JSON": Response(200, b'{"result": {"res'),
    "complete message body": Response(200, BODY, delivery="cut"),
    "disconnected": Response(200, delivery="hang up"),
    "decompressing": Response(200, b"not gzip", {"Content-Encoding": "gzip"}),
}


@pytest.fixture(params=["crossref", "openalex", "ckan"])
def service(site, request):
    """Each service in turn, with one record, as the only source."""
    standin, source, record = {
        "crossref": (site.crossref, CROSSREF, crossref_work(1)),
        "openalex": (site.openalex, OPENALEX, openalex_work(1)),
        "ckan": (site.portal, site.ckan, package(1)),
    }[request.param]
    standin.hold(record)
    site.configure(source, retries=2)
    return standin


@pytest.fixture
def portal(site):
    site.portal.hold(package(1))
    site.configure(site.ckan)
    return site.portal


@pytest.mark.parametrize("words", FAULTS)
def test_a_fault_is_retried_a_few_times_and_then_explained(site, service, words):
    service.intercept(FAULTS[words], times=5)
    assert words in site.run("harvest", status=1).err
    assert len(service.requests) == 3
    site.run("harvest")
    assert len(site.held()) == 1


@pytest.mark.parametrize("body", [{}, [], "text", {"message": 1, "result": [], "results": {}}])
def test_json_of_another_shape_is_no_empty_list(site, service, body):
    site.run("harvest")
    service.intercept(Response(200, body), times=1000)
    site.run("harvest", "--full", status=1)
    assert len(site.held()) == 1


@pytest.mark.parametrize(("delivery", "words"), [("stall", "within 0.05 s"), ("trickle", "slowly")])
def test_a_stalled_answer_is_given_up(site, portal, delivery, words):
    site.configure(site.ckan, timeout=0.05, retries=0)
    portal.intercept(Response(200, BODY, delivery=delivery), times=9)
    message = site.run("harvest", status=1).err
    assert words in message or "within 0.05 s" in message


def test_a_service_that_is_down(site, portal):
    portal.stop()
    assert "the connection to the portal failed" in site.run("harvest", status=1).err


def test_waits_double(site, portal):
    portal.intercept(web_page(503), times=4)
    site.run("harvest")
    assert [int(wait) for wait in site.clock.waits[:4]] == [1, 2, 4, 8]


def test_retry_after_in_seconds(site, service):
    service.intercept(Response(429, b"", {"Retry-After": "120"}))
    site.run("harvest")
    assert site.clock.waits[0] == 120


def test_retry_after_as_a_date(site, portal):
    moment = format_datetime(datetime.now(UTC) + timedelta(seconds=500), usegmt=True)
    portal.intercept(Response(503, b"", {"Retry-After": moment}))
    site.run("harvest")
    assert 100 < site.clock.waits[0] <= 500


@pytest.mark.parametrize("header", ["soon", "-5", "nan", "1e999", "Wed, 99 Foo 99999 00:00:00 GMT"])
def test_a_useless_retry_after_is_passed_over(site, portal, header):
    portal.intercept(Response(429, b"", {"Retry-After": header}))
    site.run("harvest")
    assert site.clock.waits[0] < 2


@pytest.mark.parametrize("header", ["7200", "99999999999999"])
def test_a_very_long_wait_is_left_to_the_next_run(site, portal, header):
    site.configure(site.ckan, site.ckan | {"query": "rain"})
    portal.intercept(Response(503, b"", {"Retry-After": header}))
    assert "minutes, as it asks" in site.run("harvest", status=1).err
    assert len(portal.requests) == 1


def test_the_size_limit_counts_unpacked_bytes(site, portal):
    site.monkeypatch.setattr(client, "MAX_RESPONSE_BYTES", 2**20)
    portal.intercept(
        Response(200, gzip.compress(b" " * 2**21), {"Content-Encoding": "gzip"}), times=9
    )
    assert "more than 1 MB" in site.run("harvest", status=1).err


def test_a_redirect_to_another_site_is_not_followed(site, service):
    elsewhere = site.start(CkanStandIn)
    service.intercept(Response(302, headers={"Location": f"{elsewhere.url}/x"}))
    assert "redirects to another site" in site.run("harvest", status=1).err
    assert elsewhere.requests == []


@pytest.mark.parametrize("location", ["/round", "http://[broken", "mailto:x"])
def test_a_redirect_that_leads_nowhere(site, portal, location):
    portal.intercept(Response(302, headers={"Location": location}), times=1000)
    assert "error: ckan" in site.run("harvest", status=1).err
    assert len(portal.requests) < 10


def test_a_services_words_cannot_drive_the_terminal(site, portal):
    portal.intercept(Response(401, "\x1b[2Jcleared"))
    assert "\\x1b[2Jcleared" in site.run("harvest", status=1).err


def test_each_secret_goes_to_its_own_service_and_nowhere_else(site):
    plus = "plus-token-77aa01"
    site.monkeypatch.setenv("CROSSREF_PLUS_TOKEN", plus)
    site.monkeypatch.setenv("PORTAL_TOKEN", TOKEN)
    other = site.start(CkanStandIn)
    site.crossref.hold(crossref_work(1))
    site.openalex.hold(openalex_work(1, content_url=f"https://content.example/W1?api_key={KEY}"))
    site.portal.intercept(failure(401, f"Unknown token {TOKEN}"))
    sources = [site.ckan | {"token_env": "PORTAL_TOKEN"}, {"kind": "ckan", "url": other.url}]
    site.configure(CROSSREF, OPENALEX, *sources)
    shown = site.run("harvest", status=1).err
    owners = {site.crossref: [plus], site.openalex: [KEY], site.portal: [TOKEN], other: []}
    for standin, own in owners.items():
        for request in standin.requests:
            assert [each for each in (plus, KEY, TOKEN) if each in str(request.headers)] == own
            shown += request.target
    with site.ledger() as ledger:
        shown += "".join(
            [*ledger.connection.iterdump(), *map(str, map(ledger.record, ledger.current()))]
        )
    assert not [secret for secret in (plus, KEY, TOKEN) if secret in shown]


@pytest.mark.parametrize("key", ["zq9x", 'zq9x/Ab+"c\\d=='])
def test_a_key_is_not_repeated_however_a_service_spells_it(site, key):
    site.configure(OPENALEX)
    site.monkeypatch.setenv("OPENALEX_API_KEY", key)
    echo = json.dumps({"error": f"Bad key {key}", "message": f"?api_key={quote(key, safe='')}"})
    site.openalex.intercept(Response(401, echo.replace("/", r"\/").encode()))
    shown = site.run("harvest", status=1).err + site.run("status").out
    assert "Bad key REDACTED" in shown
    assert "zq9x" not in shown


@pytest.mark.parametrize("rest", ["&api_key=zq9x", ",api_key:zq9x", "&API-KEY=zq9x"])
def test_a_key_in_a_filter_is_refused_unshown(site, rest):
    site.configure({"kind": "openalex", "filter": f"type:article{rest}"})
    message = site.run("harvest", status=2).err
    assert "keys come from the environment" in message
    assert "zq9x" not in message


def test_a_key_that_no_header_can_carry_is_not_shown(site):
    site.configure(OPENALEX)
    site.monkeypatch.setenv("OPENALEX_API_KEY", "first-half\nsecond-half")
    message = site.run("harvest", status=1).err
    assert "OPENALEX_API_KEY holds" in message
    assert "half" not in message


def test_a_token_that_is_not_set(site):
    site.configure(site.ckan | {"token_env": "UNSET_PORTAL_TOKEN"})
    assert "set UNSET_PORTAL_TOKEN" in site.run("harvest", status=1).err
