"""What a Crossref work leads to: its licence, full texts, references and related works."""

from collections.abc import Iterable, Iterator
from datetime import date, timedelta

from scholarcat.model.findings import Code
from scholarcat.model.resource import File, Licence, Link
from scholarcat.sources import parts
from scholarcat.sources.fields import Fields, present
from scholarcat.values.dates import clean_date_parts, clean_timestamp, first_day
from scholarcat.values.formats import clean_count, clean_media_type, find_format
from scholarcat.values.identifiers import clean_cited_doi_iri, clean_doi, clean_doi_iri, clean_issn
from scholarcat.values.licences import clean_licence_url, find_licence
from scholarcat.values.text.plain import plain_text
from scholarcat.values.urls import clean_url

_PUBLISHED_VERSION = ("vor", "unspecified", None)
_ACCEPTED_MANUSCRIPT = ("am",)

_RETRACTIONS = ("retraction", "withdrawal", "removal")
_CORRECTIONS = ("correction", "corrigendum", "erratum")
_REFERENCE_PARTS = (
    "author",
    "year",
    "article-title",
    "volume-title",
    "series-title",
    "journal-title",
    "volume",
    "issue",
    "first-page",
)


def map_licence(work: Fields, as_of: str | None) -> Licence | None:
    """The licence of the published work. Terms for text mining or sharing networks are not that."""
    return parts.first_licence(_offers(work, _PUBLISHED_VERSION, as_of), work, "license")


def _offers(
    work: Fields, versions: tuple[str | None, ...], as_of: str | None
) -> tuple[Licence, ...]:
    """The licences in force when the record was made: well-known ones first, then the newest."""
    ranked = []
    for entry in work.each("license"):
        version = entry.data.get("content-version")
        if version in versions and (iri := entry.one("URL", clean_licence_url)):
            start = _start(entry, work)
            if as_of and not _is_in_force(entry, work, as_of):
                when = f"on {start}, after the record was made" if start else "after an embargo"
                message = f"The licence only starts {when}."
                entry.remark("info", Code.FUTURE_LICENCE, "URL", message, iri)
            else:
                ranked.append((bool(find_licence(iri)), version == "vor", start, iri))
    return present(parts.licence(iri) for *_, iri in sorted(ranked, reverse=True))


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
    day = date.fromisoformat(first_day(issued))
    return str(day + min(timedelta(_delay(entry)), date.max - day))


def _delay(entry: Fields) -> int:
    return min(Fields(entry.data, []).one("delay-in-days", clean_count) or 0, timedelta.max.days)


def _issued(work: Fields) -> str:
    issued = Fields(work.data, []).child(work.first_stated("issued", "published"))
    return issued.one("date-parts", clean_date_parts) or ""


def map_files(work: Fields, as_of: str | None) -> tuple[File, ...]:
    files: dict[str, File] = {}
    links = work.each("link")
    has_manuscript = any(link.data.get("content-version") == "am" for link in links)
    offers = _offers(work, _ACCEPTED_MANUSCRIPT, as_of) if has_manuscript else ()
    for link in links:
        # These addresses are for plagiarism checkers, and often closed to everyone else.
        if link.data.get("intended-application") == "similarity-checking":
            continue
        url = link.one("URL", clean_url)
        if url and (url not in files or not files[url].media_type):
            files[url] = _file(link, url, next(iter(offers), None))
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
        titles=parts.untagged("Accepted manuscript" if is_manuscript else "Full text"),
        format=file_type.code if file_type else None,
        media_type=media_type,
        licence=manuscript_licence if is_manuscript else None,
        shares_licence=not is_manuscript,
    )


def map_links(work: Fields, cited: Iterable[str]) -> tuple[Link, ...]:
    return present(
        (
            *parts.links("cites", cited),
            *_relations(work.child("relation")),
            *_updates(work, "update-to", ("retracts", "corrects", "updates")),
            *_updates(work, "updated-by", ("retracted-by", "corrected-by", "updated-by")),
        )
    )


def _relations(relations: Fields) -> Iterator[Link]:
    for name in relations.data:
        for entry in relations.each(name):
            scheme = str(entry.data.get("id-type"))
            if scheme == "issn":
                issn = entry.one("id", clean_issn)
                target = issn and parts.issn_reference(issn)
            else:
                target = entry.one("id", parts.clean_relation_target(scheme))
            yield from parts.links(parts.relation_named(name), [target])


def _updates(work: Fields, key: str, relations: tuple[str, str, str]) -> Iterator[Link]:
    retraction, correction, other = relations
    for update in work.each(key):
        kind = str(update.data.get("type")).lower()
        relation = (
            retraction if kind in _RETRACTIONS else correction if kind in _CORRECTIONS else other
        )
        yield from parts.links(relation, [update.one("DOI", clean_doi_iri)])


def is_retracted(work: Fields, doi: str) -> bool:
    """A notice names the work, or the work's own page was turned into the notice."""
    own = [update for update in work.each("update-to") if update.one("DOI", clean_doi) == doi]
    updates = own + work.each("updated-by")
    return any(str(update.data.get("type")).lower() in _RETRACTIONS for update in updates)


def map_references(work: Fields) -> tuple[tuple[str, ...], tuple[str, ...]]:
    """The IRIs of the references with a usable DOI, and the others as text."""
    cited, printed = [], []
    for reference in work.each("reference"):
        if iri := reference.one("DOI", clean_cited_doi_iri):
            cited.append(iri)
        else:
            printed.append(reference.one("unstructured", plain_text) or _composed(reference))
    return present(cited), present(printed)


def _composed(reference: Fields) -> str:
    texts = [reference.one(key, plain_text) for key in _REFERENCE_PARTS if key in reference.data]
    return ", ".join(filter(None, texts))
