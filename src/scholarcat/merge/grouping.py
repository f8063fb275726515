"""Which records describe one resource, and what that resource is called."""

from msgspec.structs import replace

from scholarcat.merge.precedence import leading_first, specific_kind
from scholarcat.model.findings import Code, Finding, Remark
from scholarcat.model.resource import Link, Resource
from scholarcat.values.identifiers import ARXIV_PREFIX, doi_iri
from scholarcat.values.references import fold
from scholarcat.values.tables import dcmi_type


def group_key(resource: Resource) -> str:
    """Equal for all the records that may describe one resource."""
    return doi_iri(resource.doi) if resource.doi else resource.ids[0]


def partition(records: list[Resource], findings: list[Finding]) -> list[list[Resource]]:
    """Split records into those of each resource, the leading record first."""
    groups: dict[str, list[Resource]] = {}
    for record in records:
        groups.setdefault(group_key(record), []).append(record)
    return [same for key in sorted(groups) for same in _split(groups[key], findings)]


def _split(group: list[Resource], findings: list[Finding]) -> list[list[Resource]]:
    """Anyone can type a DOI into a portal. It names the package if nothing speaks against that."""
    ranked = leading_first(group)
    claims = [one for one in ranked if one.doi and one.doi_is_claim]
    if not claims:
        return [ranked]
    works = [one for one in ranked if not one.doi_is_claim]
    apart = [
        _apart(claim, "described-by", findings) for claim in claims if _names_a_text(claim, works)
    ]
    claims = [claim for claim in claims if not _names_a_text(claim, works)]
    titles = set(map(_title, claims)) - {""}
    # A package without a title costs no other its DOI, but is not merged with it either.
    shared = [claim for claim in claims if titles - {_title(claim)}]
    apart += [_apart(claim, "part-of", findings) for claim in shared]
    claims = [claim for claim in claims if not titles - {_title(claim)}]
    named = [replace(claim, ids=(group_key(claim), *claim.ids)) for claim in claims]
    return [records for records in (leading_first(named + works), *apart) if records]


def _title(resource: Resource) -> str:
    return fold(resource.titles[0].value) if resource.titles else ""


def _names_a_text(claim: Resource, works: list[Resource]) -> bool:
    if kind := specific_kind(*works):
        return dcmi_type(kind) == "Text"
    if works:
        return _title(claim) not in map(_title, works)
    is_its_paper = Link("described-by", group_key(claim)) in claim.links
    return is_its_paper or (claim.doi or "").startswith(ARXIV_PREFIX)


_REASONS = {
    "described-by": (Code.DOI_OF_TEXT, "The DOI is that of a text"),
    "part-of": (Code.SHARED_DOI, "Packages with different titles have this DOI"),
}


def _apart(claim: Resource, relation: str, findings: list[Finding]) -> list[Resource]:
    code, reason = _REASONS[relation]
    message = f"{reason}, so the package keeps an IRI of its own and is linked to the DOI."
    findings.append(claim.finding(Remark("warning", code, "doi", message, claim.doi or "")))
    identifiers = tuple(one for one in claim.identifiers if one.scheme != "doi")
    links = (*claim.links, Link(relation, group_key(claim)))
    return [replace(claim, doi=None, identifiers=identifiers, links=links)]
