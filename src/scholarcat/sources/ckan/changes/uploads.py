"""The addresses of files: rebuilding those of uploads, and withholding restricted ones."""

import re
from typing import Any

from msgspec.structs import replace

from scholarcat.model import Remark
from scholarcat.sources.ckan.changes.cuts import CUT_VALUE
from scholarcat.sources.ckan.extras import flatten
from scholarcat.sources.ckan.restrictions import is_restricted
from scholarcat.sources.fields import Fields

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


def rebuild_upload_urls(
    package: dict[str, Any], remarks: list[Remark], portal: str | None
) -> list[Remark]:
    """Put back each cut URL that its tail confirms, and give the remarks that then apply."""
    site = _site(package.get("domain")) or _site(portal)
    if not site:
        return remarks
    uploads = _uploads_without_url(package)
    revised = []
    for remark in remarks:
        upload = uploads.get(remark.field) if remark.code == CUT_VALUE else None
        if upload and (url := _confirmed_url(site, package.get("id"), upload, remark.value)):
            upload["url"] = url
            revised.append(Remark("warning", "rebuilt-url", remark.field, _REBUILT, url))
        else:
            revised.append(remark)
    return revised


def keep_restrictions(package: dict[str, Any], remarks: list[Remark]) -> list[Remark]:
    """A restriction that the page cut still holds, and no remark quotes what it protects."""
    resources = package.get("resources")
    cut = {remark.field for remark in remarks if remark.code == CUT_VALUE}
    for index, file in enumerate(resources if isinstance(resources, list) else ()):
        if f"resources[{index}].restricted" in cut and isinstance(file, dict):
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


def _uploads_without_url(package: dict[str, Any]) -> dict[str, dict[str, Any]]:
    resources = package.get("resources")
    return {
        f"resources[{index}].url": resource
        for index, resource in enumerate(resources if isinstance(resources, list) else ())
        if isinstance(resource, dict)
        and resource.get("url_type") == "upload"
        and "url" not in resource
    }


def _confirmed_url(site: str, package_id: object, upload: dict[str, Any], tail: str) -> str | None:
    ids = (package_id, upload.get("id"))
    if not all(isinstance(id_, str) and _ID.fullmatch(id_) for id_ in ids):
        return None
    page = f"{site}/dataset/{package_id}/resource/{upload['id']}"
    match = _TAIL.fullmatch(tail)
    if match and len(match["overlap"]) >= _LEAST_OVERLAP and page.endswith(match["overlap"]):
        return f"{page}/download/{match['file']}"
    return None
