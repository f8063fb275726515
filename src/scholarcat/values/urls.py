"""URLs and e-mail addresses as IRIs that every RDF library accepts."""

import re
from urllib.parse import quote, unquote

from pyoxigraph import NamedNode

from scholarcat.base.secrets import holds_secret
from scholarcat.values.cleaning import BadValueError, stated

_PARTS = re.compile(r"([A-Za-z][A-Za-z0-9+.-]*)://([^/?#]*)([^#]*)(?:#(.*))?", re.DOTALL)
_PLAIN_URL = re.compile(r"https?://[a-z0-9.-]+(?:/[\w./?=~-]*)?", re.ASCII)
# Some forms put `http://` before an address that has a scheme already.
_DOUBLED_SCHEME = re.compile(r"^(?:https?://)+(?=[a-z][a-z0-9]{1,9}://)", re.IGNORECASE)
_SECOND_URL = re.compile(r"\s\S{0,3}(?:https?|ftp)://|\swww\.", re.IGNORECASE)
# Printable letters beyond ASCII may stand in an IRI; `percent_encode` leaves them alone.
_UNSAFE = re.compile(r"[^\w\-.~:/?@!$&'()*+,;=%]|%(?![0-9A-Fa-f]{2})", re.ASCII)
_ADDRESS = re.compile(r"(?<![\w.+'%&=-])[\w.+'%&=-]{1,64}@[\w-]{1,63}(?:\.[\w-]{1,63}){1,8}")
_ESCAPED_AMPERSAND = re.compile(r"&(?:amp;)+")
# These run code or point into the reader's own computer.
_REFUSED_SCHEMES = frozenset({"javascript", "vbscript", "data", "file", "blob"})


def percent_encode(match: re.Match[str]) -> str:
    """Encode the character of a match, unless it is a letter or digit beyond ASCII."""
    character = match[0]
    if "\xa0" < character < "\ud800" and character.isalnum():
        return character
    return quote(character, safe="", errors="replace")


def clean_url(raw: object) -> str | None:
    if isinstance(raw, str) and _PLAIN_URL.fullmatch(raw):
        return raw
    text = stated(raw)
    if not text:
        return None
    text = _DOUBLED_SCHEME.sub("", text)
    # An address copied from a page's source keeps its escapes.
    parts = _PARTS.fullmatch(_ESCAPED_AMPERSAND.sub("&", text) if "&amp;" in text else text)
    if not parts:
        raise BadValueError("is not a full web address, such as https://…")
    if _SECOND_URL.search(text):
        raise BadValueError("holds more than one web address")
    scheme, authority, path, fragment = parts.groups()
    if scheme.lower() in _REFUSED_SCHEMES:
        raise BadValueError("is not an address that others can safely open")
    url = f"{scheme.lower()}://{authority}{_UNSAFE.sub(percent_encode, path)}"
    if fragment:
        url += f"#{_UNSAFE.sub(percent_encode, fragment)}"
    if not (authority and authority.isprintable() and is_iri(url)):
        raise BadValueError("has no usable host name")
    return url


def is_iri(text: str) -> bool:
    try:
        NamedNode(text)
    except ValueError:
        return False
    return True


def is_url(raw: object) -> bool:
    return isinstance(raw, str) and raw.lstrip()[:8].lower().startswith(("http://", "https://"))


def clean_portal(raw: object) -> str:
    """The address of a site, without a final slash."""
    url = clean_url(raw)
    if not url or not is_url(url) or "?" in url or "#" in str(raw):
        raise BadValueError("is not an http(s) address without `?` or `#`")
    return url.rstrip("/")


def clean_base_iri(raw: object) -> str:
    """The address under which IRIs are minted, with a final slash."""
    if holds_secret(str(raw)):
        # A plain ValueError, whose callers do not repeat the value.
        raise ValueError("give the address without a password or `?`: it becomes part of the IRIs")
    return f"{clean_portal(raw)}/"


def find_emails(raw: object) -> tuple[str, ...]:
    """Every address in a text or a list of texts."""
    text = " ".join(map(stated, raw if isinstance(raw, list) else [raw])).strip()
    addresses = _ADDRESS.findall(unquote(text) if text.startswith("mailto:") else text)
    if text and not addresses:
        raise BadValueError("is not an e-mail address")
    return tuple(f"mailto:{quote(address, safe='@+')}" for address in addresses)
