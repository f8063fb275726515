"""The links of a release that no record states, each with its reason."""

from collections import defaultdict
from collections.abc import Iterable
from functools import partial
from itertools import islice

from msgspec import Struct
from msgspec.structs import replace

from scholarcat.identity.inferences import RULES, STATED_RULES, Inference, in_words
from scholarcat.release.reader import Release

_WHAT = {
    "pro:isHeldBy": "person",
    "pro:relatesToOrganization": "affiliation",
    "frapo:hasFundingAgency": "funder",
    "frapo:isAwardedBy": "funder",
    "dct:publisher": "publisher",
    "frbr:realizationOf": "version",
}
_SAMPLE = 200


class InferredLink(Struct, frozen=True, kw_only=True):
    what: str
    property: str
    printed: str
    """The text that was matched to an organisation."""
    target: str
    """For a version, the other version."""
    label: str
    rule: str
    reason: str
    evidence: str
    authors: tuple[str, ...] = ()
    """Those of the work to whom it applies."""


def inferred_from(release: Release, iri: str, *, is_public: bool = True) -> list[InferredLink]:
    """Those of a work and its authorships, and those that make other works its versions."""
    wholes = release.views.node(iri).values("frbr:realizationOf")
    inward = (
        replace(one, subject=iri, compared_with=one.subject)
        for whole in wholes
        for one in release.inferences_to(whole)
        if one.compared_with == iri
    )
    return _links(release, [*release.inferences(iri), *inward], is_public)


def inferred_to(release: Release, iri: str) -> list[InferredLink]:
    """Some of those that lead to a person or an organisation."""
    sample = islice(release.inferences_to(iri), _SAMPLE)
    return _links(release, (replace(one, subject="") for one in sample), is_public=True)


def label_of(release: Release, iri: str) -> str:
    return release.views.node(iri).label


def _links(release: Release, found: Iterable[Inference], is_public: bool) -> list[InferredLink]:
    views = release.views
    authors: dict[InferredLink, list[str]] = defaultdict(list)
    for one in found:
        if one.rule in STATED_RULES:
            continue
        what = _WHAT.get(one.property, "organisation")
        target = one.compared_with if what == "version" else one.target
        # What people share names others, who may be hidden, so the public gets only its kinds.
        is_discreet = is_public and not one.printed
        link = InferredLink(
            what=what,
            property=one.property,
            printed=one.printed,
            target=target,
            label=label_of(release, target),
            rule=one.rule,
            reason=RULES[one.rule],
            evidence=in_words(one.evidence, None if is_discreet else partial(label_of, release)),
        )
        is_authorship = one.subject and one.property == "pro:relatesToOrganization"
        holder = views.first(views.node(one.subject), "pro:isHeldBy") if is_authorship else None
        authors[link] += [holder.label] if holder else []
    return [replace(link, authors=tuple(names)) for link, names in authors.items()]
