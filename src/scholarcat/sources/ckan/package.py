"""A CKAN package as a resource.

A date that the package states for the data comes before the portal's own timestamps. If it is
unusable, nothing replaces it.
"""

from collections.abc import Iterator

from scholarcat.model.findings import Code
from scholarcat.model.resource import Identifier, Record, Resource, Text
from scholarcat.sources.ckan import agents, coverage, identity
from scholarcat.sources.ckan.extras import listed, one_text, texts
from scholarcat.sources.ckan.files import map_files
from scholarcat.sources.ckan.relations import addresses, map_links, map_pages, map_text_references
from scholarcat.sources.ckan.rights import has_unknown_access, map_access, map_licence, map_rights
from scholarcat.sources.fields import Fields, present
from scholarcat.sources.portals import dataset_reference
from scholarcat.values.cleaning import BadValueError, clean_flag, stated
from scholarcat.values.dates import clean_date, clean_timestamp
from scholarcat.values.formats import clean_duration, clean_metres
from scholarcat.values.identifiers import doi_iri
from scholarcat.values.languages import clean_language
from scholarcat.values.tables import clean_frequency, dcmi_type, find_work_type
from scholarcat.values.text.plain import clean_name, clean_paragraphs, plain_text, verbatim

_ISSUED = ("issued", "date_published", "date_released", "publication_date", "publication_year")
_MODIFIED = ("modified", "date_modified", "date_updated", "last_modified")

_FREQUENCY = (
    "frequency",
    "accrual_periodicity",
    "accrualPeriodicity",
    "update_frequency",
    "update_freq",
    "frequency-of-update",
)
# The Humanitarian Data Exchange counts days, and has codes for the rest.
_FREQUENCY_CODES = {"-2": "as needed", "-1": "never", "0": "live"}


def map_issued(package: Fields) -> str | None:
    if package.has(key := package.first_stated(*_ISSUED)):
        return package.one(key, clean_date)
    if isinstance(package.data.get("publication"), dict):
        publication = package.child("publication")
        if publication.has("publication_year"):
            return publication.one("publication_year", clean_date)
    return min(_reference_dates(package, "publication"), default=None) or package.one(
        package.first_stated("source_metadata_created", "metadata_created"), clean_date
    )


def map_created(package: Fields) -> str | None:
    dates = package.each("date") if isinstance(package.data.get("date"), list) else []
    created = present(
        one.one("date", clean_date) for one in dates if one.data.get("date_type") == "created"
    )
    return min(created + _reference_dates(package, "creation"), default=None) or package.first_of(
        ("date_created", "production_year"), clean_date
    )


def map_modified(package: Fields) -> str | None:
    if package.has(key := package.first_stated(*_MODIFIED)):
        return package.one(key, clean_date)
    return max(_reference_dates(package, "revision"), default=None) or package.one(
        package.first_stated("source_metadata_modified", "metadata_modified"), clean_timestamp
    )


def _reference_dates(package: Fields, kind: str) -> tuple[str, ...]:
    """The dates of an ISO 19139 record, as ckanext-spatial keeps them."""
    dates = package.each("dataset-reference-date")
    return present(one.one("value", clean_date) for one in dates if one.data.get("type") == kind)


def map_package(package: Fields, record: Record) -> Resource:
    key, portal = identity.package_id(record) or "", identity.portal_of(record)
    ids, lineage = (dataset_reference(key, portal),), identity.lineage(record)
    if withheld := identity.reason_to_withhold(package):
        # These tell which records of other sources must go with it.
        doi = _doi(package)
        titles = texts(package, "title", plain_text) if doi else ()
        return Resource(
            ids=ids, lineage=lineage, withheld=withheld, doi=doi, doi_is_claim=True, titles=titles
        )
    doi = _doi(package)
    page = identity.package_page(record)
    landing_pages = present((page, *addresses(package, "landing_page", "landingPage", "url")))
    publisher, owner = agents.map_publisher(package)
    licence = map_licence(package)
    home = next(iter(landing_pages), None) or (doi and doi_iri(doi))
    files = map_files(package, page, home)
    return Resource(
        ids=ids,
        doi=doi,
        doi_is_claim=True,
        lineage=lineage,
        kind=_kind(package),
        titles=_with_english(package, "title", texts(package, "title", plain_text)),
        descriptions=_with_english(package, "notes", _descriptions(package)),
        issued=map_issued(package),
        created=map_created(package),
        modified=map_modified(package),
        version=package.one("version", clean_name),
        version_notes=one_text(
            package, package.first_stated("version_notes", "version_note"), clean_paragraphs
        ),
        identifiers=present(_identifiers(package, key, doi)),
        languages=listed(package, "language", clean_language),
        contributions=agents.map_contributions(package, owner),
        publisher=publisher,
        organisations=present([owner if owner != publisher else None]),
        contacts=agents.map_contacts(package),
        funding=agents.map_funding(package),
        keywords=coverage.map_keywords(package),
        subjects=coverage.map_subjects(package),
        themes=coverage.map_themes(package),
        places=coverage.map_places(package),
        periods=coverage.map_periods(package),
        frequency=package.first_of(_FREQUENCY, clean_frequency)
        or package.one("data_update_frequency", _clean_days),
        spatial_resolution=package.first_of(
            ("spatial_resolution_in_meters", "spatial_resolution"), clean_metres
        ),
        temporal_resolution=package.one("temporal_resolution", clean_duration),
        standards=addresses(package, "conforms_to", "conformsTo"),
        provenance=one_text(
            package,
            package.first_stated("provenance", "lineage", "dataset_source", "source"),
            clean_paragraphs,
        ),
        licence=licence,
        rights=map_rights(package, has_licence=licence is not None),
        access=map_access(package, files, licence),
        may_be_closed=has_unknown_access(package),
        landing_pages=landing_pages,
        pages=map_pages(package),
        files=files,
        links=map_links(package, portal),
        text_references=map_text_references(package),
    )


def _doi(package: Fields) -> str | None:
    doi = identity.stated_doi(package)
    if doi and package.one("doi_status", clean_flag) is False:
        message = "The DOI is reserved but not yet registered, so it is left out."
        package.remark("info", Code.UNREGISTERED_DOI, "doi", message, doi)
        return None
    return doi


def _kind(package: Fields) -> str:
    names = (
        package.one(key, verbatim) for key in ("resource_type_general", "resource_type", "type")
    )
    types = {dcmi_type(find_work_type(name)) for name in names if name}
    return "ComputerProgram" if "Software" in types else "DataFile"


def _descriptions(package: Fields) -> tuple[Text, ...]:
    return texts(package, "notes", clean_paragraphs) or texts(
        package, "description", clean_paragraphs
    )


def _with_english(package: Fields, key: str, found: tuple[Text, ...]) -> tuple[Text, ...]:
    english = package.one(f"{key}_en", plain_text if key == "title" else clean_paragraphs)
    return present((*found, Text(english, "en") if english else None))


def _identifiers(package: Fields, key: str, doi: str | None) -> Iterator[Identifier]:
    if doi:
        yield Identifier("doi", doi)
    yield Identifier("local", key)
    for field in ("identifier", "alternate_identifier", "guid"):
        for value in package.many(field, verbatim):
            if not doi or doi not in value.lower():
                yield Identifier("local", value)


def _clean_days(raw: object) -> str | None:
    days = stated(raw)
    try:
        return clean_frequency(_FREQUENCY_CODES.get(days) or (days and f"P{days}D"))
    except BadValueError:
        return clean_frequency(days)
