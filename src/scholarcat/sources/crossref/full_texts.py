"""The licence and the full-text links of a Crossref work."""

from datetime import date, timedelta

from scholarcat.model import File, Licence
from scholarcat.sources.fields import Fields
from scholarcat.sources.parts import licence, untagged
from scholarcat.values.dates import clean_date_parts, clean_timestamp
from scholarcat.values.formats import clean_count, clean_media_type, find_format
from scholarcat.values.licences import clean_licence_url, find_licence
from scholarcat.values.urls import clean_url

_PUBLISHED_VERSION = ("vor", "unspecified", None)
_ACCEPTED_MANUSCRIPT = ("am",)


def map_licence(work: Fields, as_of: str | None) -> Licence | None:
    """The licence of the published work. Terms for text mining or sharing networks are not that."""
    offers = _offers(work, _PUBLISHED_VERSION, as_of)
    chosen = next(iter(offers), None)
    for other in offers[1:]:
        message = f"Only one licence can be published, and {chosen} comes first."
        work.remark("info", "further-licence", "license", message, other)
    return licence(chosen) if chosen else None


def _offers(work: Fields, versions: tuple[str | None, ...], as_of: str | None) -> list[str]:
    """The licences in force when the record was made: well-known ones first, then the newest."""
    ranked = []
    for entry in work.each("license"):
        version = entry.data.get("content-version")
        if version in versions and (iri := entry.one("URL", clean_licence_url)):
            start = _start(entry, work)
            if as_of and not _is_in_force(entry, work, as_of):
                when = f"on {start}, after the record was made" if start else "after an embargo"
                message = f"The licence only starts {when}."
                entry.remark("info", "future-licence", "URL", message, iri)
            else:
                ranked.append((bool(find_licence(iri)), version == "vor", start, iri))
    return list(dict.fromkeys(iri for *_, iri in sorted(ranked, reverse=True)))


def may_be_embargoed(work: Fields, as_of: str | None) -> bool:
    """Whether the published version has well-known licences, and none is known to be in force."""
    work = Fields(work.data, [])
    in_force = [
        _is_in_force(entry, work, as_of)
        for entry in work.each("license")
        if entry.data.get("content-version") in _PUBLISHED_VERSION
        and find_licence(str(entry.data.get("URL")))
    ]
    return bool(in_force) and not any(in_force)


def _is_in_force(entry: Fields, work: Fields, as_of: str | None) -> bool:
    """Judged by the record's own dates and never by the clock, so that every run agrees."""
    start, issued = _start(entry, work), _issued(work)
    if start and as_of and start <= as_of:
        return True
    if _delay(entry):
        return False
    # An issue can be dated after the day on which its papers came out.
    return start[: len(issued)] <= issued if issued else not (start and as_of)


def _start(entry: Fields, work: Fields) -> str:
    stated = entry.child("start")
    start = stated.one("date-parts", clean_date_parts) or stated.one("date-time", clean_timestamp)
    if start or not (_delay(entry) and (issued := _issued(work))):
        return (start or "")[:10]
    first_day = date.fromisoformat(f"{issued}-01-01"[:10])
    return str(first_day + min(timedelta(_delay(entry)), date.max - first_day))


def _delay(entry: Fields) -> int:
    return min(Fields(entry.data, []).one("delay-in-days", clean_count) or 0, timedelta.max.days)


def _issued(work: Fields) -> str:
    issued = Fields(work.data, []).child(work.first_stated("issued", "published"))
    return issued.one("date-parts", clean_date_parts) or ""


def map_files(work: Fields, as_of: str | None) -> tuple[File, ...]:
    files: dict[str, File] = {}
    links = work.each("link")
    has_manuscript = any(link.data.get("content-version") == "am" for link in links)
    offers = _offers(work, _ACCEPTED_MANUSCRIPT, as_of) if has_manuscript else []
    for link in links:
        # These addresses are for plagiarism checkers, and often closed to everyone else.
        if link.data.get("intended-application") == "similarity-checking":
            continue
        url = link.one("URL", clean_url)
        if url and (url not in files or not files[url].media_type):
            files[url] = _file(link, url, licence(offers[0]) if offers else None)
    return tuple(files.values())


def _file(link: Fields, url: str, manuscript_licence: Licence | None) -> File:
    is_typed = link.data.get("content-type") != "unspecified"
    media_type = link.one("content-type", clean_media_type) if is_typed else None
    file_type = find_format(media_type or "")
    is_manuscript = link.data.get("content-version") == "am"
    return File(
        key=url,
        access_url=url,
        download_url=url if media_type not in (None, "text/html") else None,
        titles=untagged("Accepted manuscript" if is_manuscript else "Full text"),
        format=file_type.code if file_type else None,
        media_type=media_type,
        licence=manuscript_licence if is_manuscript else None,
        shares_licence=not is_manuscript,
    )
