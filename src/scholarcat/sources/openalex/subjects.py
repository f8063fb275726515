"""The topics, concepts, keywords and subject headings of an OpenAlex work."""

import re

from scholarcat.model.resource import Concept, Text
from scholarcat.sources.fields import Fields, present
from scholarcat.sources.parts import untagged
from scholarcat.values.cleaning import BadValueError, Cleaner, stated
from scholarcat.values.identifiers import clean_openalex_id, clean_wikidata_id
from scholarcat.values.tables import find_theme
from scholarcat.values.text.plain import clean_name

_MESH = re.compile(r"[A-Z][0-9]{6,9}")
_GOAL = re.compile(r"https?://metadata\.un\.org/sdg/[0-9]{1,2}")


def map_subjects(work: Fields) -> tuple[Concept, ...]:
    return present(
        (
            *map(_topic, _scored(work, "topics" if work.has("topics") else "primary_topic")),
            *(
                _concept(entry, clean_openalex_id, match=entry.one("wikidata", clean_wikidata_id))
                for entry in _scored(work, "concepts")
            ),
            *(
                _concept(goal, _clean_goal)
                for goal in _scored(work, "sustainable_development_goals")
            ),
            *map(_heading, work.each("mesh")),
        )
    )


def map_keywords(work: Fields) -> tuple[Text, ...]:
    names = (
        entry.first_of(("display_name", "keyword"), clean_name)
        for entry in _scored(work, "keywords")
    )
    return untagged(*present(names))


def map_themes(work: Fields) -> tuple[str, ...]:
    """The EU theme that follows from the field of the main topic."""
    topics = work.each("primary_topic") or work.each("topics")
    fields = (topic.child("field").one("id", clean_openalex_id) for topic in topics[:1])
    return present(find_theme(field) for field in fields if field)


def _scored(work: Fields, key: str) -> list[Fields]:
    """OpenAlex lists a concept's ancestors with a score of 0, even where they do not apply."""
    return [entry for entry in work.each(key) if entry.data.get("score") not in (0, "0", "0.0")]


def _concept(
    entry: Fields, clean_id: Cleaner[str], broader: Concept | None = None, match: str | None = None
) -> Concept | None:
    iri, name = entry.one("id", clean_id), entry.one("display_name", clean_name)
    return Concept((iri,), name, broader, match) if iri and name else None


def _topic(topic: Fields) -> Concept | None:
    broader = None
    for level in ("domain", "field", "subfield"):
        entry = topic.child(level)
        # When topics were new, the levels above them had bare numbers as ids.
        if isinstance(number := entry.data.get("id"), int):
            entry = topic.nested(level, {**entry.data, "id": f"{level}s/{number}"})
        broader = _concept(entry, clean_openalex_id, broader) or broader
    return _concept(topic, clean_openalex_id, broader)


def _heading(entry: Fields) -> Concept | None:
    iri, name = entry.one("descriptor_ui", _clean_mesh), entry.one("descriptor_name", clean_name)
    return Concept((iri,), name) if iri and name else None


def _clean_mesh(raw: object) -> str | None:
    text = stated(raw)
    if text and not _MESH.fullmatch(text):
        raise BadValueError("is not a MeSH id")
    return f"http://id.nlm.nih.gov/mesh/{text}" if text else None


def _clean_goal(raw: object) -> str | None:
    text = stated(raw)
    if text and not _GOAL.fullmatch(text):
        raise BadValueError("is not the id of a Sustainable Development Goal")
    return text or None
