"""ORKG's names for things, and what follows from the address of an installation."""

import ipaddress
from typing import Annotated
from urllib.parse import urlsplit

from msgspec import Meta

from scholarcat.rdf.namespaces import PREFIXES

RESOURCE = "http://orkg.org/orkg/resource/"
PREDICATE = PREFIXES["orkgp"]
CLASS = PREFIXES["orkgc"]

ID_PATTERN = r"[A-Za-z0-9:_-]+"
ThingId = Annotated[str, Meta(pattern=rf"\A{ID_PATTERN}\Z")]

HAS_DOI = "P26"
HAS_FIELD = "P30"
HAS_CONTRIBUTION = "P31"
HAS_PROBLEM = "P32"
HAS_OPENALEX_ID = "P151073"
HAS_MONTH = "P28"
HAS_YEAR = "P29"
HAS_DATA = "DATA"
HAS_URL = "url"

CONTRIBUTION_LABEL = "Contribution 1"


_PUBLIC_LOGIN = "https://accounts.orkg.org"
_TRIAL_SITES = frozenset({"sandbox.orkg.org", "incubating.orkg.org"})
_PUBLIC_SITES = _TRIAL_SITES | {"orkg.org", "www.orkg.org"}


def _name(address: str) -> str:
    return (urlsplit(address).hostname or "").rstrip(".")


def is_trial(host: str) -> bool:
    """Whether it is one of ORKG's playgrounds, whose ids mean other things in the real graph."""
    return _name(host) in _TRIAL_SITES


def usual_auth_host(host: str) -> str | None:
    """Only ORKG's own sites get a token from ORKG's own accounts without being told to."""
    return _PUBLIC_LOGIN if _name(host) in _PUBLIC_SITES else None


def is_local(address: str) -> bool:
    name = _name(address)
    try:
        return ipaddress.ip_address(name).is_loopback
    except ValueError:
        return name == "localhost"
