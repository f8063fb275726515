"""The works that OpenAIRE, BASE and a data portal would turn away, and why."""

from collections.abc import Callable, Iterable
from typing import NamedTuple

from scholarcat.release.views import Work


class Rule(NamedTuple):
    code: str
    reason: str
    advice: str
    rejects: Callable[[Work], bool]


def _is_data(work: Work) -> bool:
    return work.genre == "Dataset"


def _has_licence(work: Work) -> bool:
    return any(one.value("dct:license") for one in (work.node, *(f.node for f in work.files)))


# Every work has a title, a type and an address, which they all want too. What CKAN's own schema
# refuses, the feed mends; these are the rules that portals of open data add to it.
RULES = (
    Rule(
        "openaire-date",
        "OpenAIRE rejects a work with no date of publication",
        "Set its `issued` in corrections.toml.",
        lambda work: not work.date,
    ),
    Rule(
        "openaire-access",
        "OpenAIRE rejects a publication that is not known to be open, restricted or closed",
        "Add OpenAlex as a source, or set its `access` in corrections.toml.",
        lambda work: work.access == "unknown" and not _is_data(work),
    ),
    Rule(
        "openaire-creator",
        "OpenAIRE rejects a dataset with no creator",
        "Name one at its source, or set its `author` in corrections.toml.",
        lambda work: _is_data(work) and not work.authors,
    ),
    Rule(
        "openaire-publisher",
        "OpenAIRE rejects a dataset with no publisher",
        "Name one at its source, or set its `publisher` in corrections.toml.",
        lambda work: _is_data(work) and not work.publisher,
    ),
    Rule(
        "base-address",
        "BASE rejects a work with no web address that leads to it",
        "Give it a DOI, a landing page or a file.",
        lambda work: not (work.doi or work.files or work.node.value("dcat:landingPage")),
    ),
    Rule(
        "ckan-licence",
        "A CKAN portal of open data rejects a dataset with no licence",
        "Choose one at its source, or set its `licence` in corrections.toml.",
        lambda work: _is_data(work) and not _has_licence(work),
    ),
    Rule(
        "ckan-theme",
        "A CKAN portal that demands a theme rejects a dataset with none",
        "Set `theme` under [catalog], or its own in corrections.toml.",
        lambda work: _is_data(work) and not work.node.value("dcat:theme"),
    ),
)


def rejections(works: Iterable[Work]) -> dict[Rule, list[str]]:
    """The IRIs that fail each rule, for the rules that some fail."""
    found: dict[Rule, list[str]] = {rule: [] for rule in RULES}
    for work in works:
        for rule in RULES:
            if rule.rejects(work):
                found[rule].append(work.iri)
    return {rule: iris for rule, iris in found.items() if iris}
