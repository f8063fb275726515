"""The works that OpenAIRE, BASE and a data portal would turn away, and why."""

from typing import NamedTuple

from pyoxigraph import Store

from scholarcat.release.lookup import select


class Rule(NamedTuple):
    code: str
    reason: str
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
        "OpenAIRE rejects a work with no date of publication.",
        "issued",
        _without("dct:issued []", "dct:created []"),
    ),
    Rule(
        "openaire-access",
        "OpenAIRE rejects a publication that is not known to be open, restricted or closed.",
        "access",
        _without("dct:accessRights []", 'dct:rights/skos:notation "closed"')
        + f" FILTER NOT EXISTS {{ {_IS_DATA} }}",
    ),
    Rule(
        "openaire-creator",
        "OpenAIRE rejects a dataset with no creator.",
        "author",
        _IS_DATA + _without("pro:isDocumentContextFor/pro:withRole pro:author"),
    ),
    Rule(
        "openaire-publisher",
        "OpenAIRE rejects a dataset with no publisher.",
        "publisher",
        _IS_DATA + _without("dct:publisher []"),
    ),
    Rule(
        "base-address",
        "BASE rejects a work with no address that leads to it: a DOI, a landing page or a file.",
        "landing_page",
        _without("prism:doi []", "dcat:landingPage []", "dcat:distribution []"),
    ),
    Rule(
        "ckan-licence",
        "A CKAN portal of open data rejects a dataset with no licence.",
        "licence",
        _IS_DATA + _without("dct:license []", "dcat:distribution/dct:license []"),
    ),
    Rule(
        "ckan-theme",
        "A CKAN portal may reject a dataset with no theme. `theme` under [catalog] gives them one.",
        "theme",
        _IS_DATA + _without("dcat:theme []"),
    ),
)
REJECTIONS = {rule.code: rule for rule in _RULES}
