"""What a DataCite record leads to: its terms, its files, related works and other versions."""

import re
from collections.abc import Iterator, Sequence

from scholarcat.model.resource import File, Licence, Link, Record
from scholarcat.sources import parts
from scholarcat.sources.datacite.record import attributes, clean_value, is_copy
from scholarcat.sources.fields import Fields, present
from scholarcat.values.cleaning import BadValueError, Cleaner, stated
from scholarcat.values.formats import clean_size, find_format
from scholarcat.values.identifiers import ARXIV_PREFIX, DOI, clean_isbn, clean_issn, doi_iri
from scholarcat.values.licences import find_licence
from scholarcat.values.references import digest
from scholarcat.values.text.plain import verbatim
from scholarcat.values.urls import clean_url, is_iri, is_url

SERIAL_NUMBERS = ("issn", "eissn", "lissn")

_ACCESS_TERM = re.compile(r"(?:info:eu-repo/semantics|purl\.org/coar/access_right)/(\w+)", re.I)
_OPEN_ACCESS = ("openaccess", "c_abf2")
_NO_LICENCE = re.compile(r"all.?rights.?reserved|rightsstatements\.org", re.IGNORECASE)
_ARXIV_ID = re.compile(r"(?:^|arxiv:|/abs/|/pdf/)(\d{4}\.\d{4,5}|[a-z-]+/\d{7})(?:v\d+)?$")
_RESOLVERS = {
    "ark": "https://n2t.net/",
    "bibcode": "https://ui.adsabs.harvard.edu/abs/",
    "rrid": "https://n2t.net/",
    "swhid": "https://archive.softwareheritage.org/",
}
_TO_A_PAPER = ("described-by", "documented-by", "supplements")
_VERSION_SUFFIX = re.compile(r"\.v[0-9]+$")


# Terms


def map_access(work: Fields) -> str | None:
    """Of several levels, the stricter one."""
    terms = present(entry.one("rightsUri", _access_term) for entry in work.each("rightsList"))
    if not terms:
        return None
    return "PUBLIC" if all(term in _OPEN_ACCESS for term in terms) else "RESTRICTED"


def _access_term(raw: object) -> str | None:
    found = _ACCESS_TERM.search(str(raw))
    return found[1].lower() if found else None


def map_terms(work: Fields) -> tuple[Licence | None, tuple[str, ...]]:
    """The licence, a well-known one if there is one, and the terms that are only words."""
    known, linked, worded = [], [], []
    for entry in work.each("rightsList"):
        if _access_term(entry.data.get("rightsUri")):
            continue
        if iri := entry.first_of(("rightsUri", "rightsIdentifier", "rights"), _well_known):
            known.append(parts.licence(iri))
            continue
        url, words = entry.one("rightsUri", clean_url), entry.one("rights", clean_value)
        if url and not _NO_LICENCE.search(url):
            linked.append(parts.licence(url, words))
        else:
            worded.append(words or url)
    return parts.first_licence(present((*known, *linked)), work, "rightsList"), present(worded)


def _well_known(raw: object) -> str | None:
    known = find_licence(stated(raw))
    return known.iri if known else None


# Files


def map_files(work: Fields, doi: str, restricted: bool, embargoed: bool) -> tuple[File, ...]:
    """Formats and sizes are not tied to files, so they count only where that leaves no doubt."""
    urls = () if restricted or embargoed else work.many("contentUrl", clean_url)
    formats, sizes = work.many("formats", clean_value), work.many("sizes", _clean_bytes)
    label = formats[0] if len(formats) == 1 else None
    size = sizes[0] if len(sizes) == 1 and len(urls or formats) <= 1 else None
    if urls:
        return tuple(_file(url, url, label, size, restricted) for url in urls)
    known = [one for one in formats if find_format(one)]
    labels: Sequence[str | None] = known or ([None] if size else [])
    return present(_file(doi_iri(doi), None, label, size, restricted) for label in labels)


def _file(
    access_url: str, download_url: str | None, label: str | None, size: int | None, restricted: bool
) -> File:
    known = find_format(label or "")
    return File(
        key=download_url or f"{access_url} {known.code if known else ''}",
        access_url=access_url,
        download_url=download_url,
        format=known.code if known else None,
        format_label=None if known else label,
        media_type=known.media_type if known else None,
        size=size,
        restricted=restricted,
        is_summary=not download_url,
    )


def _clean_bytes(raw: object) -> int | None:
    """A size is free text, and as often a number of pages or samples."""
    try:
        return None if stated(raw).isdecimal() else clean_size(raw)
    except BadValueError:
        return None


# Related works


def map_links(work: Fields, *, is_copy: bool = False) -> Iterator[Link]:
    for relation, entry, key in related(work):
        scheme = str(entry.data.get(f"{key}Type")).lower()
        if relation == "part-of" and scheme in SERIAL_NUMBERS:
            continue
        # The list of references that another agency has is imported under this name.
        name = "cites" if is_copy and relation == "references" else relation
        yield from parts.links(name, [entry.one(key, _clean_target(scheme))])


def related(work: Fields) -> Iterator[tuple[str, Fields, str]]:
    """Each relation, with the object and the key that hold its identifier."""
    for entry in work.each("relatedIdentifiers"):
        yield _relation_of(entry), entry, "relatedIdentifier"
    for item in work.each("relatedItems"):
        yield _relation_of(item), item.child("relatedItemIdentifier"), "relatedItemIdentifier"


def _relation_of(entry: Fields) -> str:
    return parts.relation_named(str(entry.data.get("relationType")))


def _clean_target(scheme: str) -> Cleaner[str]:
    usual = parts.clean_relation_target(scheme)
    if scheme == "doi":
        return usual

    def clean(raw: object) -> str | None:
        text = verbatim(stated(raw))
        if not text:
            return None
        if scheme == "arxiv" and (paper := _ARXIV_ID.search(text.lower())):
            return doi_iri(f"{ARXIV_PREFIX}arxiv.{paper[1]}")
        if text.lower().startswith("urn:") and is_iri(text):
            return text
        if scheme == "isbn":
            return f"urn:isbn:{clean_isbn(text)}"
        if scheme in SERIAL_NUMBERS:
            return f"urn:issn:{clean_issn(text)}"
        if scheme in _RESOLVERS and not is_url(text):
            return clean_url(_RESOLVERS[scheme] + text)
        return usual(text)

    return clean


def papers(record: Record) -> set[str]:
    """The DOIs of the papers that a record says it belongs to."""
    found = () if is_copy(record) else map_links(Fields(attributes(record.data), []))
    return parts.dois_among(found, *_TO_A_PAPER)


def shared_work(doi: str, links: tuple[Link, ...]) -> str | None:
    """One reference for a concept DOI and its versions, which each of them can work out alone.

    Under another prefix, a "version" is a publisher's article, which does not know of this record.
    """
    own, prefix = doi_iri(doi), f"{DOI}{doi.partition('/')[0]}/"
    near = [link for link in links if link.target.startswith(prefix) and link.target != own]
    concepts = [link.target for link in near if link.relation == "version-of"]
    # figshare numbers the versions of a DOI, and calls the newest identical to it.
    stem = _VERSION_SUFFIX.sub("", own)
    concepts += (stem for link in near if _VERSION_SUFFIX.sub("", link.target) == stem)
    concepts += (own for link in near if link.relation == "has-version")
    return f"/versions/{digest(concepts[0])}" if concepts else None
