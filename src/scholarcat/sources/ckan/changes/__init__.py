"""Read CKAN's "Changes" page, which shows two versions of a package side by side.

The page is a `difflib` table of two JSON documents whose lines were wrapped into *pieces* of
70 characters. Of a longer run without spaces, the wrapping keeps only the last 70.
"""

import re
from typing import Any

from msgspec.structs import replace

from scholarcat.base.errors import InputError
from scholarcat.model.findings import Code, Remark
from scholarcat.model.resource import Record
from scholarcat.sources.ckan.changes.document import join_pieces, read_document, was_trimmed
from scholarcat.sources.ckan.changes.table import (
    has_html_table,
    has_pasted_table,
    read_html_table,
    read_pasted_table,
    split_sides,
)
from scholarcat.sources.ckan.extras import flatten
from scholarcat.sources.ckan.rights import is_restricted
from scholarcat.sources.fields import Fields
from scholarcat.sources.source import Document

_SITE = re.compile(r"https?://[^\s/?#][^\s?#]*", re.IGNORECASE)
_ID = re.compile(r"[\w-]{1,100}")
_TAIL = re.compile(r"(?P<overlap>\S+)/download/(?P<file>[^\s/]+)")
_LONGEST_SITE = 2000
_LEAST_OVERLAP = 8
"""How much of the resource's id must survive, so that it cannot match by chance."""
_REBUILT = (
    "The Changes page shows only the end of this address. It fits CKAN's pattern for uploaded "
    "files, so the start was rebuilt from the site's address and the ids."
)
_TRIMMED = Remark(
    "info",
    Code.TRIMMED_PASTE,
    "",
    "The spaces at the ends of lines were trimmed from this Changes page, so one space is "
    "assumed wherever a text was wrapped.",
)


def is_changes_page(text: str) -> bool:
    """Whether the text holds the table of a Changes page, whole or not."""
    return has_html_table(text) or has_pasted_table(text)


def read_changes_page(text: str, portal: str | None = None) -> Record:
    """Read the newer side as the record, and the older as the version that it revises.

    Raises `InputError` if the page is damaged.
    """
    rows = read_html_table(text) if has_html_table(text) else read_pasted_table(text)
    older, newer = split_sides(rows)
    data, remarks = _read_side(newer, portal)
    if not data:
        raise InputError("the newer side of the Changes page is empty")
    previous = None if _are_alike(older, newer) else _read_side(older, portal)[0]
    return Record(
        source="ckan", data=data, portal=portal, previous=previous or None, remarks=tuple(remarks)
    )


def _read_file(content: bytes, portal: str | None) -> list[Record]:
    try:
        return [read_changes_page(content.decode(), portal)]
    except UnicodeDecodeError:
        raise InputError("the page is not UTF-8 text; save it as UTF-8") from None


CHANGES_PAGE = Document(
    "a CKAN Changes page", lambda head: is_changes_page(head.decode(errors="replace")), _read_file
)


def _read_side(pieces: list[str], portal: str | None) -> tuple[dict[str, Any], list[Remark]]:
    package, remarks = read_document(join_pieces(pieces))
    remarks = _keep_restrictions(package, _rebuild_upload_urls(package, remarks, portal))
    return package, [*remarks, _TRIMMED] if was_trimmed(pieces) else remarks


def _are_alike(older: list[str], newer: list[str]) -> bool:
    # Trimming the lines of a tab-separated paste touches only its right side.
    return [piece.rstrip(" ") for piece in older] == [piece.rstrip(" ") for piece in newer]


def _rebuild_upload_urls(
    package: dict[str, Any], remarks: list[Remark], portal: str | None
) -> list[Remark]:
    """Put back each cut URL that its tail confirms, and give the remarks that then apply."""
    site = _site(package.get("domain")) or _site(portal)
    if not site:
        return remarks
    uploads = {
        f"{path}.url": file
        for path, file in _files(package).items()
        if file.get("url_type") == "upload" and "url" not in file
    }
    revised = []
    for remark in remarks:
        upload = uploads.get(remark.field) if remark.code == Code.CUT_VALUE else None
        if upload and (url := _confirmed_url(site, package.get("id"), upload, remark.value)):
            upload["url"] = url
            revised.append(Remark("warning", Code.REBUILT_URL, remark.field, _REBUILT, url))
        else:
            revised.append(remark)
    return revised


def _keep_restrictions(package: dict[str, Any], remarks: list[Remark]) -> list[Remark]:
    """A restriction that the page cut still holds, and no remark quotes what it protects."""
    cut = {remark.field for remark in remarks if remark.code == Code.CUT_VALUE}
    for path, file in _files(package).items():
        if f"{path}.restricted" in cut:
            file["restricted"] = True
    flat = Fields(flatten(package), [])
    if not any(is_restricted(file, flat) for file in flat.each("resources")):
        return remarks
    # The end of an address can be quoted from any field, and does not tell whose it is.
    return [replace(remark, value="") for remark in remarks]


def _site(address: object) -> str | None:
    if isinstance(address, str) and len(address) <= _LONGEST_SITE and _SITE.fullmatch(address):
        return address.rstrip("/")
    return None


def _files(package: dict[str, Any]) -> dict[str, dict[str, Any]]:
    """By their paths."""
    files = package.get("resources")
    numbered = enumerate(files if isinstance(files, list) else ())
    return {f"resources[{index}]": file for index, file in numbered if isinstance(file, dict)}


def _confirmed_url(site: str, package_id: object, upload: dict[str, Any], tail: str) -> str | None:
    ids = (package_id, upload.get("id"))
    if not all(isinstance(id_, str) and _ID.fullmatch(id_) for id_ in ids):
        return None
    page = f"{site}/dataset/{package_id}/resource/{upload['id']}"
    match = _TAIL.fullmatch(tail)
    if match and len(match["overlap"]) >= _LEAST_OVERLAP and page.endswith(match["overlap"]):
        return f"{page}/download/{match['file']}"
    return None
