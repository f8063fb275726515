"""From the mapped records of one group to their resources, with access and credits settled."""

from collections.abc import Iterator, Sequence
from typing import Any

from msgspec.structs import replace

from scholarcat.merge.combine import combine
from scholarcat.merge.corrections.withholding import Phrases, without_identifiers
from scholarcat.merge.corrections.works import Corrector
from scholarcat.merge.grouping import partition
from scholarcat.model.findings import Code, Finding, Remark
from scholarcat.model.resource import Licence, Resource
from scholarcat.values.licences import is_open_licence

_CLOSED = "closed"


def merge_records(
    records: list[Resource], findings: list[Finding], corrector: Corrector | None = None
) -> list[Resource]:
    """A resource that a correction hides comes back with `withheld` set."""
    if corrector:
        records = list(map(corrector.before_merging, records))
    resources = [combine(_heeding_portal(same), findings) for same in partition(records, findings)]
    if corrector:
        resources = [corrector.after_merging(one, records) for one in corrector.join(resources)]
    return [settle_access(one, records, findings) for one in resources]


def _heeding_portal(same: list[Resource]) -> list[Resource]:
    """Where a dataset's portal restricts a file, another source may still have its address."""
    files = [file for one in same if one.doi_is_claim for file in one.files]
    if len(same) == 1 or not any(file.restricted for file in files):
        return same
    offered = {address for file in files for address in (file.access_url, file.download_url)}
    downloads = {file.download_url for one in same for file in one.files} - offered
    secrets = Phrases(filter(None, downloads))
    closed: dict[str, Any] = {"files": (), "access": None, "open_access_route": None}
    return [
        one if one.doi_is_claim else without_identifiers(replace(one, **closed), secrets)
        for one in same
    ]


def settle_access(resource: Resource, records: list[Resource], findings: list[Finding]) -> Resource:
    """Give a merged and corrected resource the access level that follows from the rest.

    What a portal or a correction states is kept. The route `closed` is no such statement: it
    only says that no open copy was found.
    """
    if resource.withheld or resource.is_grant:
        return resource
    route = resource.open_access_route
    access = resource.access or _implied(resource)
    own = [record for record in records if record.origins[0] in resource.origins]
    is_only_unfound = route == _CLOSED and not any(map(_says_restricted, own))
    if is_only_unfound and access != "PUBLIC" and _implied(resource) == "PUBLIC":
        findings.append(resource.finding(_overruled(own)))
        access = "PUBLIC"
    if route and not access:
        access = "RESTRICTED" if route == _CLOSED else "PUBLIC"
    if route and (route == _CLOSED) == (access == "PUBLIC"):
        route = None
    if (access, route) == (resource.access, resource.open_access_route):
        return resource
    return replace(resource, access=access, open_access_route=route)


def _says_restricted(record: Resource) -> bool:
    return record.access not in (None, "PUBLIC") and not record.open_access_route


def _overruled(records: list[Resource]) -> Remark:
    label = next(one.origins[0].label for one in records if one.open_access_route == _CLOSED)
    message = (
        f"{label} found no open copy, but an open licence is in force, so the work counts as open."
    )
    return Remark("info", Code.OPEN_BY_LICENCE, "access", message, _CLOSED)


def _implied(resource: Resource) -> str | None:
    if any(file.restricted for file in resource.files):
        return "RESTRICTED"
    if resource.may_be_closed:
        return None
    # A manuscript, or a copy elsewhere, says nothing about the published version.
    of_files = [file.licence for file in resource.files if file.shares_licence]
    is_open = _is_open(resource.licence) or (of_files and all(map(_is_open, of_files)))
    return "PUBLIC" if is_open else None


def _is_open(licence: Licence | None) -> bool:
    return licence is not None and is_open_licence(licence.ids[0])


# Which records gave each part, at a cost that every build can afford

_GIVEN_BY_ALL = frozenset({"contributions", "files", "funding"})
"""The merge completes their items from every record."""


def credits(resource: Resource, records: Sequence[Resource]) -> Iterator[tuple[str, str, str]]:
    """(attribute, source, record id). Nothing for one record, which gave everything."""
    if len(resource.origins) < 2:
        return
    by_origin = {record.origins[0]: record for record in records}
    merged = [by_origin[origin] for origin in resource.origins]
    for attribute in Resource.__struct_fields__:
        if getattr(resource, attribute):
            for record in _givers(attribute, getattr(resource, attribute), merged):
                yield attribute, record.origins[0].source, record.origins[0].id


def _givers(attribute: str, value: object, records: list[Resource]) -> list[Resource]:
    offering = [record for record in records if getattr(record, attribute)]
    if attribute in _GIVEN_BY_ALL:
        return offering
    if isinstance(value, tuple):
        items = set(value)
        return [one for one in offering if items.intersection(getattr(one, attribute))] or offering
    return [one for one in offering if getattr(one, attribute) == value] or offering
