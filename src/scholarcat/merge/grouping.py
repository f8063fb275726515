"""Which records describe one resource, what it is called, and which record leads."""

from collections.abc import Collection, Iterable

from msgspec.structs import replace

from scholarcat.model.attributes import ATTRIBUTES
from scholarcat.model.citation import CITED, could_be_one, is_only_cited, plainly_is
from scholarcat.model.findings import Code, Finding, Remark, excerpt
from scholarcat.model.resource import Link, Resource
from scholarcat.values.dates import chronological
from scholarcat.values.identifiers import ARXIV_PREFIX, doi_iri
from scholarcat.values.references import digest, fold
from scholarcat.values.tables import dcmi_type


def group_key(resource: Resource) -> str:
    """Equal for all the records that may describe one resource."""
    return doi_iri(resource.doi) if resource.doi else resource.ids[0]


def partition(records: list[Resource], findings: list[Finding]) -> list[list[Resource]]:
    """Split records into those of each resource, the leading record first."""
    identified = [(group_key(one), one) for one in records if not is_only_cited(one)]
    groups: dict[str, list[Resource]] = {}
    for record in records:
        joined = only_work(record, identified) if is_only_cited(record) else None
        groups.setdefault(joined or group_key(record), []).append(record)
    return [same for key in sorted(groups) for same in _split(groups[key], findings)]


def _split(group: list[Resource], findings: list[Finding]) -> list[list[Resource]]:
    """Anyone can type a DOI into a portal. It names the package if nothing speaks against that."""
    ranked = leading_first(group)
    if all(map(is_only_cited, ranked)):
        return _told_apart(ranked)
    packages = [one for one in ranked if one.doi and one.doi_is_claim]
    if not packages:
        return [ranked]
    works = [one for one in ranked if not one.doi_is_claim]
    apart = [_apart(one, "described-by", findings) for one in packages if _names_a_text(one, works)]
    packages = [one for one in packages if not _names_a_text(one, works)]
    titles = set(map(_title, packages)) - {""}
    # A package without a title costs no other its DOI, but is not merged with it either.
    apart += [_apart(one, "part-of", findings) for one in packages if titles - {_title(one)}]
    packages = [one for one in packages if not titles - {_title(one)}]
    named = [replace(one, ids=(group_key(one), *one.ids)) for one in packages]
    return [records for records in (leading_first(named + works), *apart) if records]


def only_work(cited: Resource, candidates: Iterable[tuple[str, Resource]]) -> str | None:
    """The key of the work that a record plainly is. Of two such works, it is neither."""
    keys = {key for key, work in candidates if plainly_is(cited, work)}
    return keys.pop() if len(keys) == 1 else None


def _told_apart(records: list[Resource]) -> list[list[Resource]]:
    """Split the records of one citation into works. If there are several, none gets its IRI."""
    works: list[list[Resource]] = []
    for record in records:
        same = (work for work in works if all(could_be_one(record, one) for one in work))
        if work := next(same, None):
            work.append(record)
        else:
            works.append([record])
    if len(works) == 1:
        return works
    return [
        [replace(one, ids=(CITED + one.origins[0].id, *one.ids[1:])) for one in work]
        for work in works
    ]


def _title(resource: Resource) -> str:
    return fold(resource.titles[0].value) if resource.titles else ""


def _names_a_text(package: Resource, works: list[Resource]) -> bool:
    if kind := specific_kind(*works):
        return dcmi_type(kind) == "Text"
    if works:
        return _title(package) not in map(_title, works)
    is_its_paper = Link("described-by", group_key(package)) in package.links
    return is_its_paper or (package.doi or "").startswith(ARXIV_PREFIX)


def title_mark(title: str) -> str:
    return digest(fold(title))


def _mark(resource: Resource) -> str:
    return title_mark(_title(resource))


def owners_of_doi(titles: set[str], works: list[Resource]) -> set[str]:
    """Of the packages that carry the DOI of some works, those that the works describe.

    Packages are given by the marks of their titles. Several may be the parts of a collection.
    """
    kind = specific_kind(*works)
    if kind and dcmi_type(kind) == "Text":
        return set()
    return titles.intersection(map(_mark, works)) or (titles if kind else set())


def withhold_twins(records: list[Resource], apart: Collection[str]) -> None:
    """What a portal calls private is not published from other records with its DOI either."""
    for private in [one for one in records if one.withheld and one.doi and one.doi_is_claim]:
        same = [one for one in records if one.doi == private.doi and one.origins[0].id not in apart]
        packages = [one for one in same if one.doi_is_claim]
        works = leading_first(one for one in same if not (one.doi_is_claim or one.orkg))
        owners = owners_of_doi(set(map(_mark, packages)), works)
        if owners and all(one.withheld for one in packages if _mark(one) in owners):
            for work in works:
                work.withheld = private.withheld


_REASONS = {
    "described-by": (Code.DOI_OF_TEXT, "The DOI is that of a text"),
    "part-of": (Code.SHARED_DOI, "Packages with different titles have this DOI"),
}


def _apart(package: Resource, relation: str, findings: list[Finding]) -> list[Resource]:
    code, reason = _REASONS[relation]
    message = f"{reason}, so the package keeps an IRI of its own and is linked to the DOI."
    findings.append(package.finding(Remark("warning", code, "doi", message, package.doi or "")))
    links = (*package.links, Link(relation, group_key(package)))
    return [replace(without_doi(package), links=links)]


def without_doi(record: Resource) -> Resource:
    ids = tuple(one for one in record.ids if one != group_key(record))
    identifiers = tuple(one for one in record.identifiers if one.scheme != "doi")
    return replace(record, ids=ids, doi=None, identifiers=identifiers)


def leading_first(records: Iterable[Resource]) -> list[Resource]:
    """By the rank of their sources; within one source, the newest first."""
    ranked = sorted(records, key=lambda record: (record.origins[0].id, record.ids))
    ranked.sort(key=lambda record: chronological(record.origins[0].modified), reverse=True)
    return sorted(ranked, key=lambda record: (record.origins[0].rank, is_only_cited(record)))


def specific_kind(*records: Resource) -> str | None:
    return next((one.kind for one in records if one.kind not in (None, "Expression")), None)


def disagreement(
    loser: Resource, winner: Resource, attribute: str, lost: str, won: str, field: str = ""
) -> Finding:
    label, won = winner.origins[0].label, excerpt(won)
    message = f'{label} says "{won}", and that is published.'
    field = field or ATTRIBUTES[attribute].key
    remark = Remark("info", Code.DISAGREEMENT, field, message, excerpt(lost))
    return loser.finding(remark, attribute=attribute, winner=label, winning_value=won)
