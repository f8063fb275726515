"""Where an OpenAlex work was published, and where its copies are."""

from contextlib import suppress

from msgspec.structs import replace

from scholarcat.model.findings import Code
from scholarcat.model.resource import Agent, File, Licence, Page, Resource, Venue
from scholarcat.sources.fields import Fields, present
from scholarcat.sources.openalex.ids import PLACEHOLDER_IDS, clean_real_id, clean_unencoded_doi
from scholarcat.sources.parts import licence, organisation, untagged, venue_by_name, venue_ids
from scholarcat.values.cleaning import BadValueError
from scholarcat.values.identifiers import DOI, OPENALEX, clean_issn, clean_openalex_id, doi_iri
from scholarcat.values.licences import find_licence
from scholarcat.values.text.plain import clean_name
from scholarcat.values.urls import clean_url

_VENUE_KINDS = {
    "journal": "Journal",
    "book series": "BookSeries",
    "conference": "Series",
    "repository": "Repository",
}
_INDEXES = ("doi", "pmid")
_VERSIONS = {
    "publishedVersion": "Full text",
    "acceptedVersion": "Accepted manuscript",
    "submittedVersion": "Submitted manuscript",
}


def add_locations(resource: Resource, work: Fields) -> None:
    """Read `primary_location` and `locations`, or the host venues that came before them."""
    primary = work.child(work.first_stated("primary_location", "host_venue"))
    source = _source(primary)
    resource.venue, resource.publisher = _venue(source), _publisher(source)
    printed = _printed_source(primary)
    if printed and resource.venue:
        resource.venue = replace(resource.venue, printed_name=printed)
    elif work.data.get("type") in ("dissertation", "report"):
        # These appear in nothing, and OpenAlex puts the name of their institution there.
        resource.institution = organisation(printed)
    elif printed:
        resource.venue = venue_by_name(printed, None, None)
    resource.licence = _licence(primary)
    # The licence of a manuscript does not tell whether the published version is open.
    is_manuscript = primary.data.get("version") in ("acceptedVersion", "submittedVersion")
    resource.may_be_closed = is_manuscript and resource.licence is not None
    resource.landing_pages = present([_landing_page(primary)])
    _add_copies(resource, work, primary)


def _add_copies(resource: Resource, work: Fields, primary: Fields) -> None:
    others = work.each("locations") + work.each("best_oa_location")
    others += work.each("alternate_host_venues")
    files: dict[str, File] = {}
    pages: dict[str, Page] = {}
    for location in (primary, *others):
        if url := location.one("pdf_url", clean_url):
            if url not in files:
                files[url] = _file(location, url, is_primary=location is primary)
        elif (url := _landing_page(location)) and url not in pages:
            pages[url] = Page(url, _repository(location))
    if url := work.child("open_access").one("oa_url", _clean_page):
        pages.setdefault(url, Page(url))
    resource.files = tuple(files.values())
    own = (*resource.landing_pages, resource.doi and doi_iri(resource.doi))
    covered = {*own, *files, *(file.access_url for file in resource.files)}
    resource.pages = tuple(page for url, page in pages.items() if url not in covered)


def _source(location: Fields) -> Fields:
    return location.child("source") if "source" in location.data else location


def _clean_page(raw: object) -> str | None:
    if isinstance(raw, str) and raw.startswith(DOI):
        with suppress(BadValueError):
            return doi_iri(clean_unencoded_doi(raw) or "")
    return clean_url(raw)


def _landing_page(location: Fields) -> str | None:
    return location.first_of(("landing_page_url", "url"), _clean_page)


def _venue(source: Fields) -> Venue | None:
    if "display_name" not in source.data:
        return None
    iri, name = source.one("id", clean_openalex_id), source.one("display_name", clean_name)
    if not name or iri in PLACEHOLDER_IDS:
        return None
    linking = source.one("issn_l", clean_issn)
    issns = present((linking, *source.many("issn", clean_issn)))
    stated_kind = source.one("type", clean_name) or ""
    # In 2021 the type only said whether the host was a publisher or a repository.
    kind = "Journal" if stated_kind == "publisher" and issns else _VENUE_KINDS.get(stated_kind)
    ids = venue_ids(issns) + ((f"/venue/openalex/{iri.removeprefix(OPENALEX)}", iri) if iri else ())
    if not ids:
        return venue_by_name(name, source.one("publisher", clean_name), kind)
    return Venue(ids, name, kind, issns, linking_issn=linking)


def _printed_source(location: Fields) -> str | None:
    """What the work says that it appeared in. Repositories put any citation or address there."""
    source = _source(location)
    origin = str(location.data.get("id")).partition(":")[0]
    if origin == "pmh" or (source.data.get("type") == "repository" and origin not in _INDEXES):
        return None
    name = location.one("raw_source_name", clean_name)
    return None if not name or "://" in name else name


def _repository(location: Fields) -> Venue | None:
    source = _source(location)
    return _venue(source) if source.data.get("type") == "repository" else None


def _publisher(source: Fields) -> Agent | None:
    name = source.first_of(("host_organization_name", "publisher"), clean_name)
    return organisation(name, source.one("host_organization", clean_real_id)) if name else None


def _licence(location: Fields) -> Licence | None:
    slug = location.one("license", clean_name)
    known = find_licence(slug) if slug else None
    if slug and not known:
        message = "The value names no particular licence, so none is published."
        location.remark("info", Code.NO_LICENCE, "license", message, slug)
    return licence(known.iri) if known else None


def _file(location: Fields, url: str, *, is_primary: bool) -> File:
    return File(
        key=url,
        access_url=_landing_page(location) or url,
        download_url=url,
        titles=untagged(_VERSIONS.get(str(location.data.get("version")), "Full text")),
        format="PDF",
        media_type="application/pdf",
        # The work's licence is that of its primary location, and may be known more exactly.
        licence=None if is_primary else _licence(location),
        shares_licence=is_primary,
        repository=_repository(location),
    )
