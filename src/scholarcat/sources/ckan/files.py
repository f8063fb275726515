"""A package's files, which CKAN calls resources."""

from functools import partial

from msgspec.structs import replace

from scholarcat.model.findings import Code
from scholarcat.model.resource import Checksum, File
from scholarcat.sources.ckan.extras import one_text, texts
from scholarcat.sources.ckan.relations import addresses
from scholarcat.sources.ckan.rights import is_restricted, map_licence
from scholarcat.sources.fields import Fields, present
from scholarcat.sources.portals import path_segment
from scholarcat.values.cleaning import BadValueError, stated
from scholarcat.values.dates import clean_date, clean_timestamp
from scholarcat.values.formats import (
    clean_checksum,
    clean_media_type,
    clean_size,
    find_format,
    find_wrapped_format,
    find_wrappings,
)
from scholarcat.values.languages import clean_language
from scholarcat.values.text.plain import clean_name, clean_paragraphs, verbatim
from scholarcat.values.urls import clean_url, is_url

# An address of one of these types leads to a page or a service, not to the data itself.
_NOT_DOWNLOADS = frozenset(
    {"HTML", "XHTML", "RDFA", "REST", "SPARQLQ", "WCS_SRVC", "WFS_SRVC", "WMS_SRVC", "WMTS_SRVC"}
)


def map_files(package: Fields, page: str | None, home: str | None) -> tuple[File, ...]:
    """`page` is the package's page on its portal; `home` any address that leads to the dataset."""
    files, remarks = [], package.remarks
    for number, entry in enumerate(package.each("resources"), 1):
        known = len(remarks)
        if file := _file(entry, number, page, home, restricted=is_restricted(entry, package)):
            files.append(file)
            remarks[known:] = [replace(one, file=file.key) for one in remarks[known:]]
    return present(files)


def _file(
    entry: Fields, number: int, page: str | None, home: str | None, *, restricted: bool
) -> File | None:
    state = entry.one("state", verbatim) or "active"
    if state.lower() != "active":
        entry.remark(
            "info", Code.NOT_PUBLIC, "state", "The file is not active, and is left out.", state
        )
        return None
    key, url = entry.one("id", verbatim), entry.one("url", clean_url)
    download_url = entry.one("download_url", clean_url)
    own_page = f"{page}/resource/{path_segment(key)}" if page and key else None
    direct = url or download_url
    access_url = entry.one("access_url", clean_url)
    if restricted:
        # By now its `url` is a page, or gone.
        access_url = access_url or own_page or url or home or ""
        key = key or f"restricted {number}"
        message = "The file is restricted or under embargo, so its download address is left out."
        entry.remark("info", Code.RESTRICTED, "url", message)
    elif not (access_url := access_url or direct or own_page or home):
        message = "The file has no usable address, and is left out. Name its portal with --portal."
        entry.remark("warning", Code.NO_ADDRESS, "url", message, key or "")
        return None
    code, label, media_type = _format(entry)
    wrapping = _wrapping(entry, code, url)
    if not download_url and url and _is_download(entry, url, code, media_type):
        download_url = url
    return File(
        key=key or direct or access_url,
        access_url=access_url,
        download_url=None if restricted else download_url,
        titles=texts(entry, "name", clean_name) or texts(entry, "title", clean_name),
        descriptions=texts(entry, "description", clean_paragraphs),
        format=code,
        format_label=label,
        media_type=media_type,
        compression=wrapping.get("GZIP"),
        packaging=wrapping.get("ZIP"),
        size=entry.first_of(("size", "byte_size", "resource_size"), _clean_size),
        checksum=entry.one("hash", partial(_clean_checksum, entry.data.get("hash_algorithm"))),
        licence=map_licence(entry),
        rights=_rights(entry),
        restricted=restricted,
        issued=entry.one(entry.first_stated("issued", "date_published", "created"), clean_date),
        modified=entry.one("modified", clean_date)
        if entry.has("modified")
        else entry.one("last_modified", clean_timestamp),
        languages=entry.many("language", clean_language),
        pages=addresses(entry, "documentation", "describedBy"),
        standards=addresses(entry, "conforms_to"),
    )


def _format(entry: Fields) -> tuple[str | None, str | None, str | None]:
    """The EU file type, the portal's word where there is none, and the media type."""
    label = entry.one("format", clean_name)
    media_type = entry.first_of(("mimetype", "media_type", "media"), clean_media_type)
    # A media type that IANA does not register can still tell the file type.
    known = find_format(label or media_type or str(entry.data.get("mimetype")))
    if not known and label and (known := find_wrapped_format(label)):
        # Only a wrapping that IANA registers has a property of its own.
        is_said = all(wrapping.match for wrapping in find_wrappings(label))
        return known.code, None if is_said else label, media_type or known.media_type
    if not known:
        if label:
            message = "The format is not in the EU list of file types, and is published as text."
            entry.remark("info", Code.UNKNOWN_FORMAT, "format", message, label)
        return None, label, media_type
    return known.code, None, media_type or known.media_type


def _wrapping(entry: Fields, code: str | None, url: str | None) -> dict[str, str]:
    """The media types of what the format comes in, as its name or its address tells, by code."""
    if not code or find_wrappings(code):
        return {}
    extension = (url or "").partition("?")[0].rpartition(".")[2][:10]
    found = find_wrappings(f"{entry.data.get('format')} {extension}")
    return {one.code: one.media_type for one in found if one.media_type}


def _is_download(entry: Fields, url: str, code: str | None, media_type: str | None) -> bool:
    if entry.data.get("url_type") == "upload" or entry.data.get("resource_type") == "file.upload":
        return True
    if media_type == "text/html" or entry.data.get("resource_type") == "api":
        return False
    by_extension = find_format(url.partition("?")[0].rpartition(".")[2][:10])
    code = code or (by_extension.code if by_extension else None)
    return code is not None and code not in _NOT_DOWNLOADS


def _clean_size(raw: object) -> int | None:
    """EnviDat keeps the size of a linked file as a number and a unit."""
    if isinstance(raw, dict) and "size_value" in raw:
        number = stated(raw["size_value"])
        raw = number and f"{number} {stated(raw.get('size_units'))}"
    return clean_size(raw)


def _clean_checksum(algorithm: object, raw: object) -> Checksum | None:
    if isinstance(raw, dict):
        if "content" not in raw:
            raise BadValueError("is not a checksum")
        raw, algorithm = raw["content"], raw.get("algorithm") or algorithm
    found = clean_checksum(raw, stated(algorithm))
    return Checksum(*found) if found else None


def _rights(entry: Fields) -> str | None:
    rights = entry.data.get("rights")
    if not rights or (is_url(rights) and rights == entry.data.get("license")):
        return None
    return one_text(entry, "rights", clean_paragraphs)
