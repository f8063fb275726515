"""From the OpenAlex field of a work's main topic to a research field of ORKG."""

from scholarcat.config.tables import OrkgSettings
from scholarcat.release.views import Views, Work
from scholarcat.values.identifiers import OPENALEX

_FIELDS = f"{OPENALEX}fields/"

RESEARCH_FIELDS = {
    "11": "R12",
    "12": "R375",
    "13": "R13",
    "14": "R136190",
    "15": "R214",
    "16": "R122",
    "17": "R132",
    "18": "R272",
    "19": "R142",
    "20": "R302",
    "21": "R267",
    "22": "R194",
    "23": "R145",
    "24": "R40",
    "25": "R254",
    "26": "R156",
    "27": "R136133",
    "28": "R58",
    "29": "R65",
    "30": "R65",
    "31": "R173",
    "32": "R343",
    "33": "R281",
    "34": "R136174",
    "35": "R136160",
    "36": "R31",
}
"""By the number of the OpenAlex field. The ids are those of the data that ORKG is set up with."""


def research_field(work: Work, views: Views, settings: OrkgSettings) -> str | None:
    """A work lists its main topic first."""
    topics = (one for topic in work.topics for one in views.with_parents([topic]))
    field = next((one.iri for one in topics if one.iri.startswith(_FIELDS)), "")
    fields = RESEARCH_FIELDS | settings.research_fields
    return fields.get(field.removeprefix(_FIELDS), settings.default_field)
