"""The works that OpenAIRE, BASE and a data portal would turn away, and why."""

from typing import NamedTuple

from pyoxigraph import Store

from scholarcat.release.lookup import select


class Rule(NamedTuple):
    code: str
    fix: str
    key: str
    """What a correction sets to mend it."""
    pattern: str
    """Matches each `?work` that breaks it."""

    def works(self, store: Store) -> list[str]:
        query = f"SELECT DISTINCT ?work {{ ?work a dcat:Dataset . {self.pattern} }}"
        return sorted(row["work"].value for row in select(store, query))


_IS_DATA = "?work dct:type <http://purl.org/dc/dcmitype/Dataset> ."


def _without(*paths: str) -> str:
    return " ".join(f"FILTER NOT EXISTS {{ ?work {path} }}" for path in paths)


# Every work has the title and the type that they all want too. What CKAN's own schema refuses, the
# feed mends; the last two are what portals of open data demand besides.
_RULES = (
    Rule(
        "openaire-date",
        "Give the date of publication, or OpenAIRE rejects the work.",
        "issued",
        _without("dct:issued []", "dct:created []"),
    ),
    Rule(
        "openaire-access",
        "Say whether it is open, restricted or closed, or OpenAIRE rejects the publication.",
        "access",
        _without("dct:accessRights []", 'dct:rights/skos:notation "closed"')
        + f" FILTER NOT EXISTS {{ {_IS_DATA} }}",
    ),
    Rule(
        "openaire-creator",
        "Name a creator, or OpenAIRE rejects the dataset.",
        "author",
        _IS_DATA + _without("pro:isDocumentContextFor/pro:withRole pro:author"),
    ),
    Rule(
        "openaire-publisher",
        "Name the publisher, or OpenAIRE rejects the dataset.",
        "publisher",
        _IS_DATA + _without("dct:publisher []"),
    ),
    Rule(
        "base-address",
        "Give a DOI, a landing page or a file: BASE rejects a record that leads to no document.",
        "landing_page",
        _without("prism:doi []", "dcat:landingPage []", "dcat:distribution []"),
    ),
    Rule(
        "ckan-licence",
        "Give a licence, or a CKAN portal that takes only open data rejects the dataset.",
        "licence",
        _IS_DATA + _without("dct:license []", "dcat:distribution/dct:license []"),
    ),
    Rule(
        "ckan-theme",
        "Set `theme` under [catalog], or a CKAN portal that demands one rejects the dataset.",
        "theme",
        _IS_DATA + _without("dcat:theme []"),
    ),
)
REJECTIONS = {rule.code: rule for rule in _RULES}
