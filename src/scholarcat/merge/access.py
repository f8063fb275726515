"""Whether a work is open, from what its records, its files and its licence say together."""

from msgspec.structs import replace

from scholarcat.model.findings import Code, Finding, Remark
from scholarcat.model.resource import Licence, Resource
from scholarcat.values.licences import is_open_licence

_CLOSED = "closed"
_OVERRULED = Remark(
    "info",
    Code.OPEN_BY_LICENCE,
    "access",
    "OpenAlex found no open copy, but an open licence is in force, so the work counts as open.",
    _CLOSED,
)


def settle_access(resource: Resource, records: list[Resource], findings: list[Finding]) -> Resource:
    """Give a merged and corrected resource the access level that follows from the rest.

    What a portal or a correction states is kept. The route `closed` is no such statement: it
    only says that no open copy was found.
    """
    if resource.withheld or resource.is_grant:
        return resource
    route = resource.open_access_route
    access = resource.access or _implied(resource)
    is_only_unfound = route == _CLOSED and not _is_said_to_be_restricted(resource, records)
    if is_only_unfound and access != "PUBLIC" and _implied(resource) == "PUBLIC":
        findings.append(resource.finding(_OVERRULED))
        access = "PUBLIC"
    if route and not access:
        access = "RESTRICTED" if route == _CLOSED else "PUBLIC"
    if route and (route == _CLOSED) == (access == "PUBLIC"):
        route = None
    if (access, route) == (resource.access, resource.open_access_route):
        return resource
    return replace(resource, access=access, open_access_route=route)


def _is_said_to_be_restricted(resource: Resource, records: list[Resource]) -> bool:
    return any(
        record.access not in (None, "PUBLIC") and not record.open_access_route
        for record in records
        if record.origins[0] in resource.origins
    )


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
