"""From the field of a work's main topic in OpenAlex to a research field of ORKG."""

from scholarcat.config.tables import OrkgSettings
from scholarcat.model.resource import Record
from scholarcat.sources.fields import Fields
from scholarcat.sources.openalex.subjects import map_subjects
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
"""By the number of OpenAlex's field. The ids are those of the data that ORKG is set up with."""


def openalex_field(work: Record) -> str | None:
    """Read from the record, because the graph does not say which topic is the main one."""
    topics = Fields(work.data, [])
    main = next(iter(topics.each("primary_topic") or topics.each("topics")), None)
    concept = next(iter(map_subjects(Fields({"topics": [main.data]}, []))), None) if main else None
    while concept and not concept.ids[0].startswith(_FIELDS):
        concept = concept.broader
    return concept.ids[0].removeprefix(_FIELDS) if concept else None


def research_field(number: str | None, settings: OrkgSettings) -> str | None:
    return (RESEARCH_FIELDS | settings.research_fields).get(number or "", settings.default_field)
