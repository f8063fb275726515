"""Packages from CKAN portals, with the fields that common extensions add."""

from collections.abc import Mapping
from typing import Any

from scholarcat.model.resource import Record
from scholarcat.sources.ckan.changes import CHANGES_PAGE
from scholarcat.sources.ckan.extras import DECLARATIONS, flatten, spell_field
from scholarcat.sources.ckan.identity import PORTALS, identify, is_public, package_page, stated_doi
from scholarcat.sources.ckan.own_rules import OWN_RULES
from scholarcat.sources.ckan.package import map_package
from scholarcat.sources.ckan.relations import map_links
from scholarcat.sources.ckan.rights import without_restricted_addresses
from scholarcat.sources.fields import Fields
from scholarcat.sources.parts import dois_among
from scholarcat.sources.portals import dataset_reference
from scholarcat.sources.source import Envelope, Source, Unusable, service_error

_MARKS = frozenset(
    {"resources", "metadata_modified", "metadata_created", "num_resources", "license_id"}
    | {"owner_org", "notes", "extras", "title_translated"}
)
# `fl=` can reduce a package to a few of its plain fields.
_PLAIN_FIELDS = frozenset(
    {"id", "name", "title", "state", "private", "type", "tags", "groups", "organization", "url"}
    | {"author", "author_email", "maintainer", "maintainer_email", "version", "doi"}
)
# Files, organisations and groups share some fields with packages.
_OTHER_OBJECTS = frozenset({"package_id", "is_organization", "activity_type", "resource_group_id"})


def _recognise(data: Mapping[str, Any]) -> bool:
    if not ("id" in data or "name" in data):
        return False
    if "resources" in data and ("title" in data or "metadata_modified" in data):
        return True
    if not _OTHER_OBJECTS.isdisjoint(data) or "DOI" in data:
        return False
    if not _MARKS.isdisjoint(data):
        return True
    identifier = data.get("id")
    is_plain = isinstance(identifier, str) and "openalex.org/" not in identifier
    return is_plain and "title" in data and _PLAIN_FIELDS.issuperset(data)


def _prepare(package: dict[str, Any]) -> dict[str, Any]:
    return without_restricted_addresses(flatten(package))


def _without_files(record: Record) -> Fields:
    """The package as the mapper sees it, but for its files, which take most of the time."""
    return Fields(flatten(record.data | {"resources": None}), [])


def _problem(answer: dict[str, Any]) -> Unusable | None:
    error = answer.get("error")
    kind = error.get("__type") if isinstance(error, dict) else None
    has_failed = kind or answer.get("success") is False
    return service_error(kind, error, answer.get("message")) if has_failed else None


def _package_of_activity(activity: dict[str, Any]) -> Any:
    if "activity_type" not in activity or not isinstance(data := activity.get("data"), dict):
        return None
    package = data.get("package")
    # The copy in a deletion's activity can predate the deletion.
    if activity["activity_type"] == "deleted package" and isinstance(package, dict):
        return {**package, "state": "deleted"}
    return package


SOURCE = Source(
    name="ckan",
    label="CKAN",
    rank=0,
    recognise=_recognise,
    identify=identify,
    map=map_package,
    declarations=DECLARATIONS,
    address=package_page,
    prepare=_prepare,
    spell_field=spell_field,
    noun="a CKAN package",
    envelope=Envelope(("result", "results", "activities"), _problem, _package_of_activity),
    documents=(CHANGES_PAGE,),
    own_rules=OWN_RULES,
    reference=dataset_reference,
    doi=lambda record: stated_doi(_without_files(record)),
    papers=lambda record: dois_among(map_links(_without_files(record), None), "described-by"),
    is_public=is_public,
    portals=PORTALS,
    harvester=f"{__name__}.harvest:Ckan",
)
