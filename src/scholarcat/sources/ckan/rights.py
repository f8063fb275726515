"""Who may have a package's files and on what terms. Restricted addresses stay out of sight."""

import re
from collections.abc import Iterator
from typing import Any
from urllib.parse import unquote

from scholarcat.model.findings import Code
from scholarcat.model.resource import File, Licence
from scholarcat.sources.ckan.extras import one_text
from scholarcat.sources.fields import Fields, present
from scholarcat.sources.parts import licence
from scholarcat.values.cleaning import BadValueError, clean_flag, stated
from scholarcat.values.dates import clean_date, clean_timestamp
from scholarcat.values.formats import find_format
from scholarcat.values.licences import find_licence, is_open_licence
from scholarcat.values.tables import Entry, clean_access
from scholarcat.values.text.plain import clean_name, clean_paragraphs
from scholarcat.values.urls import clean_url, is_url

LICENCE_FIELDS = ("license_url", "license_id", "license_title", "license", "license_link")
_TERMS_FIELDS = ("rights", "license_other", "terms_of_usage", "access_constraints", "licence")
_IN_BRACKETS = re.compile(r"\(([^()]+)\)$")
_SAYS_NOTHING = re.compile(r"not ?specified|^other$|^other licen[sc]e specified$", re.IGNORECASE)

_ACCESS_FIELDS = ("access_rights", "accessLevel", "restrictions")
_FILE_ACCESS_FIELDS = ("access_rights", "ILRIResourceAccess", "resource_access")
_EMBARGO_FIELDS = (
    "embargo",
    "embargo_date",
    "embargo_until",
    "embargoed_until",
    "embargo_end_date",
)
_UNRESTRICTED = ("public", "open", "false", "no", "0", "none")
# In CKAN's own list, these stand for open terms that have no address.
_OPEN_TERMS = ("other-open", "other-pd", "other-at")
_DOWNLOAD_FIELDS = (
    *("url", "download_url", "downloadURL", "alt_url", "cache_url", "webstore_url"),
    *("perma_link", "original_url", "resource_url", "hdx_rel_url"),
)
_ADDRESS = re.compile(r"(?:\b[a-z][a-z0-9]{1,9}://|\bwww\.|/dataset/)[^\s<>\"\[\]]+", re.IGNORECASE)
_START = re.compile(r"^(?:[a-z0-9]+://)*(?:www\.)?")
_PUNCTUATION = ".,;:!?)'*_"
_UPLOAD = re.compile(r"(.*?/resource/([^/?#]+))/download\b", re.IGNORECASE)
_DATA_STORE = re.compile(r"(?:/datastore/dump/|/datastore_search\?\S*?\b(?:resource_)?id=)([\w-]+)")


def map_licence(fields: Fields) -> Licence | None:
    """A well-known licence, the most exact that any field names; else a linked document."""
    spellings = [one_text(fields, key, clean_name) for key in LICENCE_FIELDS if key in fields.data]
    if known := present(_well_known(spelling) for spelling in spellings if spelling):
        return licence(min(known, key=lambda entry: "version not stated" in entry.label).iri)
    linked = [key for key in LICENCE_FIELDS if key == "license_url" or is_url(fields.data.get(key))]
    url = fields.first_of(linked, clean_url)
    title = _title(fields)
    return licence(url, None if is_url(title) else title) if url else None


def _well_known(spelling: str) -> Entry | None:
    abbreviation = _IN_BRACKETS.search(spelling)
    return find_licence(spelling) or (find_licence(abbreviation[1]) if abbreviation else None)


def _title(fields: Fields) -> str | None:
    title = one_text(
        fields, fields.first_stated("license_title", "license", "license_id"), clean_name
    )
    return None if not title or _SAYS_NOTHING.search(title) else title


def map_rights(package: Fields, *, has_licence: bool) -> tuple[str, ...]:
    """Terms in words, among them a licence that has a name and no address."""
    terms = [
        one_text(package, key, clean_paragraphs) for key in _TERMS_FIELDS if key in package.data
    ]
    worded = one_text(package, "license", clean_paragraphs)
    if worded and not (is_url(worded) or _well_known(worded) or _SAYS_NOTHING.search(worded)):
        terms.append(worded)
    if has_licence:
        return present(terms)
    message = "The package names no licence that can be linked to."
    package.remark(
        "info", Code.NO_LICENCE, "license_id", message, package.data.get("license_id") or ""
    )
    return present((_title(package), *terms))


def map_access(package: Fields, files: tuple[File, ...], licence: Licence | None) -> str | None:
    """What the portal says. What follows from a well-known licence is settled after merging."""
    access = _stated_access(package)
    if access == "PUBLIC" and files and all(file.restricted for file in files):
        return "RESTRICTED"
    if access or has_unknown_access(package) or any(file.restricted for file in files):
        return access
    is_open = package.one("isopen", clean_flag) or package.data.get("license_id") in _OPEN_TERMS
    return "PUBLIC" if is_open and not (licence and is_open_licence(licence.ids[0])) else None


def _stated_access(package: Fields) -> str | None:
    access = package.first_of(_ACCESS_FIELDS, clean_access)
    is_held_back = (
        package.one("is_requestdata_type", clean_flag)
        or _restriction(package)
        or _is_embargoed(package, package)
    )
    return "RESTRICTED" if is_held_back and access in (None, "PUBLIC") else access


def has_unknown_access(package: Fields) -> bool:
    """Whether it words its access level in a way that we cannot read."""
    quiet = Fields(package.data, [])
    return not quiet.first_of(_ACCESS_FIELDS, clean_access) and bool(quiet.remarks)


def is_restricted(file: Fields, package: Fields) -> bool:
    """A restriction that cannot be read counts. It is never quoted: it can hold a secret."""
    if _restriction(file) or file.one("in_quarantine", clean_flag) or _is_embargoed(file, package):
        return True
    try:
        access = clean_access(file.data.get(file.first_stated(*_FILE_ACCESS_FIELDS)))
    except BadValueError:
        return True
    # A portal can mark every new file as public, and that does not lift the package's embargo.
    if _is_embargoed(package, package):
        return True
    if not access and _restriction(file) is None:
        access = _stated_access(Fields(package.data, []))
    return access not in (None, "PUBLIC")


def _restriction(fields: Fields) -> bool | None:
    """What ckanext-restricted says, if anything."""
    restriction = fields.data.get("restricted")
    level = restriction.get("level") if isinstance(restriction, dict) else restriction
    return str(level).strip().lower() not in _UNRESTRICTED if level else None


def _is_embargoed(fields: Fields, package: Fields) -> bool:
    """Judged by the package's last change and never by the clock, so that every run agrees."""
    raw = fields.data.get(fields.first_stated(*_EMBARGO_FIELDS))
    try:
        return bool(raw and clean_flag(raw))
    except BadValueError:
        end = Fields({"end": raw}, []).one("end", clean_date)
        as_of = Fields(package.data, []).one("metadata_modified", clean_timestamp)
        return not (end and as_of and end <= as_of)


def without_restricted_addresses(data: dict[str, Any]) -> dict[str, Any]:
    """A flat package in which no field holds an address that downloads a restricted file.

    They go before anything is mapped, so no description, finding or rule of the user's can
    repeat one. The address of an upload is cut back to the file's page.
    """
    package = Fields(data, [])
    files = [file for file in package.each("resources") if is_restricted(file, package)]
    return dict(_Downloads(files, package).removed_from(data)) if files else data


class _Downloads:
    """The addresses that download some files, however they are spelt."""

    def __init__(self, files: list[Fields], package: Fields) -> None:
        self._ids = {str(file.data.get("id")).lower() for file in files}
        addresses = {_comparable(one) for file in files for one in _addresses_of(file)}
        # Some portals give a site's home page, or the package's, in place of a restricted file.
        own_pages = tuple(f"/dataset/{package.data.get(key)}".lower() for key in ("id", "name"))
        self._addresses = {
            address
            for address in addresses - _home_pages(package)
            if re.search("[/?]", address) and not address.endswith(own_pages)
        }
        # A space ends an address in running text, so these are looked for as they are.
        self._with_spaces = [
            one.split("://")[-1] for file in files for one in _addresses_of(file) if " " in one
        ]

    def removed_from(self, value: Any) -> Any:
        if isinstance(value, dict):
            return {key: self.removed_from(one) for key, one in value.items()}
        if isinstance(value, list):
            return list(map(self.removed_from, value))
        if not isinstance(value, str) or "/" not in value:
            return value
        for address in self._with_spaces if " " in value else ():
            value = value.replace(address, address.replace(" ", "%20"))
        if " " not in value.strip() and _comparable(value) in self._addresses:
            return self._page_of(value.strip())
        return _ADDRESS.sub(self._replacement, value)

    def _replacement(self, found: re.Match[str]) -> str:
        address = found[0].rstrip(_PUNCTUATION)
        return self._page_of(address) + found[0][len(address) :] if address in self else found[0]

    def __contains__(self, address: str) -> bool:
        plain = _comparable(address)
        upload, stored = _UPLOAD.match(plain), _DATA_STORE.search(plain)
        return (
            not self._addresses.isdisjoint((plain, re.split("[?&]", plain)[0]))
            or bool(upload and upload[2] in self._ids)
            or bool(stored and stored[1] in self._ids)
        )

    @staticmethod
    def _page_of(address: str) -> str:
        upload = _UPLOAD.match(address)
        return upload[1] if upload else ""


def _addresses_of(file: Fields) -> Iterator[str]:
    for key in (*_DOWNLOAD_FIELDS, "access_url"):
        for address in file.many(key, stated):
            if "/" in address and (key != "access_url" or _names_a_file(address)):
                yield address


def _home_pages(package: Fields) -> set[str]:
    """The folders that the package itself, or a public file, gives as its address."""
    public = (file for file in package.each("resources") if not is_restricted(file, package))
    urls = (str(one.data.get("url")).strip() for one in (package, *public))
    return {_comparable(url) for url in urls if url.endswith("/")}


def _names_a_file(address: str) -> bool:
    path = address.partition("?")[0]
    known = find_format(path.rpartition(".")[2][:10])
    return "/download" in path or bool(known and "HTML" not in known.code)


def _comparable(address: str) -> str:
    plain = unquote(address.strip().partition("#")[0].replace("&amp;", "&")).lower()
    return _START.sub("", plain).rstrip(f"/{_PUNCTUATION}")
