import httpx
import pytest

from scholarcat.base.errors import InputError
from scholarcat.stores.client import PASSWORD, USER, login_from_environment


def sent_to(challenges, monkeypatch):
    """The scheme of each request's login, for two writes and a query that needs none."""
    monkeypatch.setenv(USER, "ada")
    monkeypatch.setenv(PASSWORD, "secret")
    schemes = []

    def store(request):
        schemes.append(request.headers.get("authorization", "").partition(" ")[0])
        if schemes[-1] or request.url.path == "/query":
            return httpx.Response(200)
        return httpx.Response(401, headers=[("WWW-Authenticate", one) for one in challenges])

    with httpx.Client(transport=httpx.MockTransport(store), auth=login_from_environment()) as http:
        for path in ("store", "store", "query"):
            assert http.post(f"http://localhost/{path}").status_code == 200
    return schemes


def test_the_login_goes_only_where_it_is_asked_for(monkeypatch):
    assert sent_to(['Basic realm="a"'], monkeypatch) == ["", "Basic", "Basic", ""]


def test_the_password_stays_here_if_the_store_can_do_digest(monkeypatch):
    schemes = sent_to(['Basic realm="a"', 'Digest realm="a", nonce="1", qop="auth"'], monkeypatch)
    assert list(filter(None, schemes)) == ["Digest", "Digest"]


def test_half_a_login_is_refused(monkeypatch):
    monkeypatch.setenv(USER, "ada")
    monkeypatch.delenv(PASSWORD, raising=False)
    with pytest.raises(InputError, match="both"):
        login_from_environment()
