"""Getting a token from ORKG's Keycloak, and a new one in time."""

import os
import re
from time import monotonic
from urllib.parse import urlencode

from scholarcat.base.errors import InputError
from scholarcat.net.client import HttpClient, Manners, Reply, ServiceClosedError, TransientError
from scholarcat.net.pacing import Pacer, pause
from scholarcat.orkg.vocabulary import is_local, usual_auth_host

_TOKEN_PATH = "/realms/orkg/protocol/openid-connect/token"
_FORM = {"Content-Type": "application/x-www-form-urlencoded"}
# A token is renewed a little early, so that it does not run out on its way.
_USABLE_SHARE = 0.8


class Login(HttpClient):
    def __init__(self, host: str, auth_host: str | None, manners: Manners) -> None:
        auth_host = checked_auth_host(host, auth_host)
        self._account = {"username": _variable("ORKG_EMAIL").strip()}
        self._account["password"] = _variable("ORKG_PASSWORD")
        super().__init__("ORKG's login service", auth_host, manners, {}, "")
        self._retries = manners.retries
        self._pacer = Pacer(1)
        self._token = self._refresh_token = ""
        self._good_until = 0.0

    def explain(self, reply: Reply) -> str:
        """Only OAuth's short code, since a description could repeat what was sent."""
        code = str(reply.field("error"))
        is_code = re.fullmatch(r"(invalid|unauthorized|unsupported)_[a-z_]{1,20}", code)
        return code if is_code else ""

    def token(self) -> str:
        if not self._token or monotonic() >= self._good_until:
            self._renew()
        return self._token

    def forget_token(self) -> None:
        self._token = ""

    def _renew(self) -> None:
        started = monotonic()
        reply = None
        if self._refresh_token:
            reply = self._ask(grant_type="refresh_token", refresh_token=self._refresh_token)
        if not reply or reply.status != 200:
            reply = self._ask(grant_type="password", **self._account)
        if reply.field("error") == "invalid_grant":
            raise ServiceClosedError(f"{self.describe(reply)}; check ORKG_EMAIL and ORKG_PASSWORD")
        token, lifetime = reply.field("access_token"), reply.field("expires_in")
        if not (isinstance(token, str) and re.fullmatch(r"[!-~]+", token)):
            raise ServiceClosedError(f"{self.describe(reply)}; check --auth-host, {self.url}")
        self._token, self._refresh_token = token, str(reply.field("refresh_token") or "")
        self._good_until = started + _USABLE_SHARE * (lifetime if isinstance(lifetime, int) else 0)

    def _ask(self, **form: str) -> Reply:
        """Asking for a token twice does no harm, unlike creating a paper."""
        content = urlencode({"client_id": "orkg-client", **form}, errors="surrogateescape").encode()
        for attempt in range(self._retries + 1):
            try:
                return self.post(_TOKEN_PATH, content, _FORM, self._pacer)
            except TransientError as error:
                failure = f"{error}; try again later"
                if attempt < self._retries:
                    pause(error.wait or min(2**attempt, 60))
        raise ServiceClosedError(failure)


def checked_auth_host(host: str, auth_host: str | None) -> str:
    auth_host = auth_host or usual_auth_host(host)
    if not auth_host:
        raise InputError(f"name the login service of {host} with --auth-host")
    for address in (host, auth_host):
        if not address.startswith("https://") and not is_local(address):
            raise InputError(f"{address} would get your login unencrypted; give its https address")
    return auth_host


def _variable(name: str) -> str:
    # A file of variables that was saved on Windows leaves a carriage return behind.
    if value := os.environ.get(name, "").rstrip("\r\n"):
        return value
    raise InputError(f"set {name}: creating papers needs the e-mail and password of an account")
