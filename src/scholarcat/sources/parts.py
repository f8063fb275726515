"""Building the parts that every source has in common, the same way for each."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from urllib.parse import unquote

from msgspec.structs import replace

from scholarcat.model.findings import Code
from scholarcat.model.resource import (
    Agent,
    Concept,
    Contribution,
    Licence,
    Link,
    Period,
    Text,
    Venue,
)
from scholarcat.sources.fields import Fields, present
from scholarcat.values.cleaning import BadValueError, Cleaner, stated
from scholarcat.values.dates import clean_range, is_reversed
from scholarcat.values.identifiers import DOI, clean_doi_iri, clean_pubmed_number
from scholarcat.values.licences import find_licence
from scholarcat.values.references import fold, named_reference
from scholarcat.values.text.plain import clean_affiliation
from scholarcat.values.urls import clean_url, is_url

BOOK_OF = {
    "BookChapter": "Book",
    "ConferencePaper": "ConferenceProceedings",
    "ReferenceEntry": "ReferenceBook",
}
"""The kind of book that each kind of part appears in."""

_NAMES = {
    "cites": "cites",
    "references": "references",
    "referenced-by": "isreferencedby iscitedby",
    "described-by": "isdescribedby",
    "describes": "describes",
    "documents": "documents",
    "documented-by": "isdocumentedby",
    "part-of": "ispartof iscomponentof ispublishedin",
    "has-part": "haspart hascomponent",
    "has-version": "hasversion ispreprintof ismanuscriptof ispreviousversionof",
    "previous-version": "haspreprint hasmanuscript isnewversionof",
    "version-of": "isversionof",
    "identical": "isidenticalto issameas",
    "reviews": "isreviewof reviews",
    "reviewed-by": "hasreview isreviewedby",
    "discusses": "iscommenton",
    "discussed-by": "hascomment",
    "replies-to": "isreplyto",
    "has-reply": "hasreply",
    "supplements": "issupplementto",
    "supplemented-by": "issupplementedby",
    "derived-from": "isderivedfrom isbasedon",
    "uses-data": "basedondata",
    "replaces": "replaces obsoletes",
    "replaced-by": "isreplacedby isobsoletedby",
    "requires": "requires",
    "translation-of": "istranslationof",
    "has-translation": "hastranslation",
    "funded-by": "isfinancedby isfundedby",
}
_RELATIONS = {name: relation for relation, names in _NAMES.items() for name in names.split()}
_RESOLVERS = {"arxiv": "https://arxiv.org/abs/", "handle": "https://hdl.handle.net/"}
_PAGE = r"[^-–—,;/\s]+"
_PAGE_RANGE = re.compile(rf"({_PAGE})(?: ?(?:--?|[–—]) ?({_PAGE}))?")
_PAGES_BY_SECTION = re.compile(r"((\w+)-\w+)-(\2-\w+)")
_MANUSCRIPT_NUMBER = re.compile(r"[A-Za-z]{3,}\.")
_ELISIONS = ("'", "’", "-")


def relation_named(name: str) -> str:
    """Our relation for `is-part-of` or `IsPartOf`. One that we have no term for is `related`."""
    return _RELATIONS.get("".join(filter(str.isalpha, name.lower())), "related")


def clean_work_address(raw: object) -> str | None:
    """The IRI of a DOI in any spelling, or else a URL."""
    try:
        return clean_doi_iri(raw)
    except BadValueError:
        return clean_url(raw)


def clean_relation_target(scheme: str) -> Cleaner[str]:
    """A cleaner that turns an identifier of the given scheme into an IRI."""
    scheme = scheme.lower()

    def clean(raw: object) -> str | None:
        text = stated(raw)
        if scheme == "doi":
            return clean_doi_iri(text)
        if text and scheme == "pmid":
            return f"https://pubmed.ncbi.nlm.nih.gov/{clean_pubmed_number(text)}"
        if text and scheme in _RESOLVERS and not is_url(text):
            return clean_url(_RESOLVERS[scheme] + text.rpartition(":")[2])
        return clean_work_address(text)

    return clean


def without_email(name: str | None) -> str | None:
    """Addresses get typed into fields for names, by people who do not mean to publish them."""
    return clean_affiliation(name) if name and "@" in name else name


def organisation(name: str | None, *ids: str | None, country: str | None = None) -> Agent | None:
    """An organisation with its identifiers, the best first. Without any, its name identifies it."""
    known, name = present(ids), without_email(name)
    if not known and not name:
        return None
    return Agent(
        known or (named_reference("organization", name or ""),), name or "", country=country
    )


def person(
    given: str | None, family: str | None, *ids: str | None, suffix: str | None = None
) -> Agent | None:
    given, family, suffix = map(without_email, (given, family, suffix))
    if not given and not family:
        return None
    name = " ".join(filter(None, (given, family, suffix)))
    return Agent(present(ids), name, is_person=True, given=given, family=family, suffix=suffix)


def with_particle(first: str | None, second: str | None) -> str | None:
    """Two parts of a name. No space follows a particle such as `d'` or `al-`."""
    if first and second:
        return f"{first}{'' if first.endswith(_ELISIONS) else ' '}{second}"
    return first or second


def named_person(name: str | None, *ids: str | None) -> Agent | None:
    """A person whose name the source does not give in parts."""
    name = without_email(name)
    return Agent(present(ids), name, is_person=True) if name else None


def remark_on_kind(fields: Fields, key: str, name: str, *, is_person: bool = False) -> None:
    message = f"The name is taken for that of {'a person' if is_person else 'an organisation'}."
    fields.remark("info", Code.KIND_FROM_NAME, key, message, name)


def without_contested_ids(
    contributions: Iterable[Contribution | None], fields: Fields, key: str
) -> tuple[Contribution, ...]:
    """An id that two differently named people of one list claim identifies neither of them."""
    listed = [contribution for contribution in contributions if contribution]
    names: dict[str, list[str]] = defaultdict(list)
    for contribution in listed:
        if contribution.agent.is_person:
            for reference in contribution.agent.ids:
                names[reference].append(contribution.agent.name)
    contested = {
        reference
        for reference, claimants in names.items()
        if len(claimants) > 1 and len(set(map(fold, claimants))) > 1
    }
    if not contested:
        return tuple(listed)
    for reference in sorted(contested):
        message = (
            f"{' and '.join(names[reference][:5])} have the same id, so it is used for neither."
        )
        fields.remark("warning", Code.CONTESTED_ID, key, message, reference)
    return tuple(
        one
        if contested.isdisjoint(one.agent.ids)
        else replace(one, agent=replace(one.agent, ids=()))
        for one in listed
    )


def first_and_last_page(pages: str) -> tuple[str | None, str | None]:
    """Read `12-19`, `e41` and `3-1-3-22`. A number such as `ENEURO.0197-18.2018` is no range."""
    if by_section := _PAGES_BY_SECTION.fullmatch(pages):
        return by_section[1], by_section[3]
    plain = None if _MANUSCRIPT_NUMBER.match(pages) else _PAGE_RANGE.fullmatch(pages)
    return (plain[1], plain[2]) if plain else (None, None)


def issn_reference(issn: str) -> str:
    return f"/venue/issn/{issn}"


def venue_ids(issns: Iterable[str], isbns: Iterable[str] = ()) -> tuple[str, ...]:
    by_issn = tuple(map(issn_reference, sorted(issns)))
    return by_issn or tuple(f"/venue/isbn/{isbn}" for isbn in sorted(isbns))


def venue_by_name(name: str, publisher: str | None, kind: str | None) -> Venue:
    return Venue((named_reference("venue", name, publisher or ""),), name, kind)


def venue(
    name: str | None,
    kind: str | None,
    publisher: str | None,
    *,
    issns: tuple[str, ...] = (),
    isbns: tuple[str, ...] = (),
) -> Venue | None:
    """A serial or a book. Without numbers, its name and publisher identify it."""
    if ids := venue_ids(issns, isbns):
        return Venue(ids, name or "", kind, issns, isbns=isbns)
    return venue_by_name(name, publisher, kind) if name else None


def local_concept(name: str, match: str | None = None) -> Concept:
    return Concept((named_reference("concept", name),), name, match=match)


def licence(iri: str, name: str | None = None) -> Licence:
    known = find_licence(iri)
    return Licence((iri,), known.label if known else name or "")


def first_licence(offers: Sequence[Licence], fields: Fields, key: str) -> Licence | None:
    for other in offers[1:]:
        message = f"Only one licence can be published, and {offers[0].ids[0]} comes first."
        fields.remark("info", Code.FURTHER_LICENCE, key, message, other.ids[0])
    return next(iter(offers), None)


def period(start: str | None, end: str | None) -> Period | None:
    if is_reversed(start, end):
        raise BadValueError("ends before it starts")
    return Period(start, end) if start or end else None


def clean_period(raw: object) -> Period | None:
    return period(*clean_range(raw))


def untagged(*values: str | None) -> tuple[Text, ...]:
    return tuple(Text(value) for value in values if value)


def links(relation: str, targets: Iterable[str | None]) -> list[Link]:
    return [Link(relation, target) for target in targets if target]


def dois_among(found: Iterable[Link], *relations: str) -> set[str]:
    targets = (link.target for link in found if link.relation in relations)
    return {unquote(target.removeprefix(DOI)) for target in targets if target.startswith(DOI)}
