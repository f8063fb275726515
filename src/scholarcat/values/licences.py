"""One IRI for each licence, however a source spells it. No version is ever assumed."""

import re
from functools import lru_cache

from scholarcat.values.cleaning import stated
from scholarcat.values.tables import EU, Entry, table
from scholarcat.values.urls import clean_url

_TERMS = r"(by(?:-nc)?(?:-nd|-sa)?)"
_CC_URL = re.compile(
    rf"https?://(?:www\.)?creativecommons\.org/licen[sc]es/{_TERMS}/([1-4]\.[05])"
    r"(?:/([a-z]{2,3}))?(?:/(?:legalcode|deed)[\w.-]*)?[/.]*(?:[?#].*)?"
)
_CC_NAME = re.compile(rf"cc-{_TERMS}-([1-4])(?:[.-]([05]))?(?:-([a-z]{{2,3}}))?")
_REGISTER = re.compile(
    r"https?://(?:(?:www\.)?spdx\.org/licenses|dcat-ap\.de/def/licenses"
    r"|publications\.europa\.eu/resource/authority/licence)/(.+?)(?:\.html)?"
)
_CC_WORDS = (
    (re.compile(r"[\s_/–-]+"), "-"),
    (re.compile(r"creative-?commons"), "cc"),
    (re.compile(r"attribution|namensnennung"), "by"),
    (re.compile(r"non-?commercial"), "nc"),
    (re.compile(r"share-?alike"), "sa"),
    (re.compile(r"no-?deriv(?:ative)?s"), "nd"),
    (re.compile(r"-(?:international|unported|generic|public|licen[sc]e)\b"), ""),
    (re.compile(r"(?:(?<=by)|(?<=nc))(?=nc|nd|sa)"), "-"),
)
_LEGAL_CODE = re.compile(r"/(?:legalcode|deed)[\w.-]*$")
# Where the stewards of open licences keep them, for those that the table does not list.
_OPEN_LICENCE_SITE = re.compile(
    r"https?://(?:www\.)?(?:creativecommons\.org/(?:licen[sc]es|publicdomain)/"
    r"|(?:opensource|opendatacommons|opendefinition|gnu|apache)\.org/licenses?/"
    r"|usa\.gov/(?:government-works|publicdomain/)|etalab\.gouv\.fr/.*licence.ouverte)",
    re.IGNORECASE,
)


def is_open_licence(iri: str) -> bool:
    """Whether anyone may have the work without asking, as with every well-known licence."""
    return bool(find_licence(iri) or _OPEN_LICENCE_SITE.match(iri))


@lru_cache(maxsize=4096)
def find_licence(spelling: str) -> Entry | None:
    """Recognise a well-known licence by its address, id or name."""
    text = spelling.lower()
    if match := _CC_URL.fullmatch(text):
        return _creative_commons(*match.groups())
    if known := table("licences").find(_LEGAL_CODE.sub("", text)):
        return known
    if registered := _REGISTER.fullmatch(text):
        return find_licence(registered[1]) if "://" not in registered[1] else None
    for words, code in _CC_WORDS:
        text = words.sub(code, text)
    if match := _CC_NAME.fullmatch(text):
        terms, major, minor, port = match.groups()
        return _creative_commons(terms, f"{major}.{minor or 0}", port)
    return None


def _creative_commons(terms: str, version: str, port: str | None) -> Entry:
    # There are no national ports of version 4, only translations.
    port = None if version.startswith("4") else port
    code = f"CC_{terms.replace('-', '').upper()}_{version.replace('.', '_')}"
    return Entry(
        iri=f"https://creativecommons.org/licenses/{terms}/{version}/{f'{port}/' if port else ''}",
        label=f"CC {terms} {version} {port or ''}".upper().strip(),
        match=None if port else f"{EU}licence/{code}",
        broader=None,
    )


def clean_licence_url(raw: object) -> str | None:
    """The IRI of a well-known licence, or else the address as given."""
    known = find_licence(stated(raw))
    return known.iri if known else clean_url(raw)
