"""An OpenAlex work as a resource, with its topics, concepts, keywords and subject headings."""

import re
from collections.abc import Iterator

from scholarcat.inputs.parsing import parse_json
from scholarcat.model.findings import Code, Remark
from scholarcat.model.resource import (
    CitationCount,
    Concept,
    Identifier,
    Link,
    Resource,
    Text,
    Venue,
)
from scholarcat.sources.fields import Fields, matching, present
from scholarcat.sources.openalex.agents import map_authorships, map_funding, map_institutions
from scholarcat.sources.openalex.ids import PLACEHOLDER_IDS, work_doi, work_id
from scholarcat.sources.openalex.locations import add_locations
from scholarcat.sources.parts import links, untagged
from scholarcat.values.cleaning import BadValueError, Cleaner, clean_flag, stated
from scholarcat.values.dates import clean_padded_date, clean_timestamp
from scholarcat.values.formats import clean_count
from scholarcat.values.identifiers import (
    OPENALEX,
    clean_openalex_id,
    clean_pubmed_number,
    clean_wikidata_id,
    doi_iri,
)
from scholarcat.values.languages import clean_language
from scholarcat.values.tables import clean_work_type, find_theme, find_work_type
from scholarcat.values.text.plain import clean_abstract, clean_name, plain_text

# Abstracts from repositories have `\n` spelt out. Some TeX commands start alike.
_ESCAPED_LINE_END = re.compile(
    r"(?<!\\)(?:\\r)?\\n(?!(?:u|abla|eq?|eg|i|ot|otin|mid|leq|geq|atural|orm|ewline|ewcommand"
    r"|oindent|onumber|olimits|icefrac)(?![a-z]))(?:\\t)*"
)


_ROUTES = ("diamond", "gold", "green", "hybrid", "bronze", "closed")
_LINKS = {"referenced_works": "cites", "datasets": "uses-data", "versions": "has-version"}
_DELETED = Remark("error", Code.PLACEHOLDER, "title", "the record only stands in for deleted works")
# A DOI's registry has no finer type than these, so they contradict none of OpenAlex's.
_VAGUE_KINDS = ("Expression", "Article", "JournalArticle")
_clean_mesh = matching(r"[A-Z][0-9]{6,9}", "a MeSH id")
_clean_goal = matching(
    r"https?://metadata\.un\.org/sdg/[0-9]{1,2}", "the id of a Sustainable Development Goal"
)


def map_work(work: Fields) -> Resource:
    iri, doi = work_id(work), work_doi(work)
    ids = present((doi and doi_iri(doi), iri))
    title = work.first_of(("title", "display_name"), plain_text)
    if iri in PLACEHOLDER_IDS or (title == "Deleted Work" and not doi):
        return Resource(ids=ids, doi=doi, withheld=_DELETED)
    biblio, open_access = work.child("biblio"), work.child("open_access")
    is_open = open_access.one("is_oa", clean_flag)
    resource = Resource(
        ids=ids,
        doi=doi,
        titles=untagged(title),
        abstract=work.one("abstract_inverted_index", clean_inverted_abstract),
        issued=work.first_of(("publication_date", "publication_year"), clean_padded_date),
        identifiers=tuple(_identifiers(work, doi, iri)),
        languages=work.many("language", clean_language),
        contributions=map_authorships(work),
        organisations=map_institutions(work),
        funding=map_funding(work),
        volume=biblio.one("volume", clean_name),
        issue=biblio.one("issue", clean_name),
        first_page=biblio.one("first_page", clean_name),
        last_page=biblio.one("last_page", clean_name),
        keywords=map_keywords(work),
        subjects=map_subjects(work),
        themes=map_themes(work),
        access=None if is_open is None else "PUBLIC" if is_open else "RESTRICTED",
        open_access_route=open_access.one("oa_status", _clean_route),
        links=tuple(_links(work)),
        citation_counts=_citation_counts(work),
        retracted=bool(work.one("is_retracted", clean_flag)),
    )
    add_locations(resource, work)
    resource.kind = _kind(work, resource.venue)
    return resource


def updated(work: Fields) -> str | None:
    return work.first_of(("updated_date", "updated", "created_date"), clean_timestamp)


def clean_inverted_abstract(raw: object) -> str | None:
    """Put the words back in order. Old snapshots wrap the index, some as JSON in a string."""
    index = parse_json(raw.encode()) if isinstance(raw, str) and raw.strip() else raw
    if isinstance(index, dict) and isinstance(index.get("InvertedIndex"), dict):
        index = index["InvertedIndex"]
    if not index:
        return None
    try:
        words = {
            int(position): word
            for word, positions in index.items()  # type: ignore[union-attr]
            for position in positions
        }
    except (AttributeError, TypeError, ValueError, OverflowError):
        raise BadValueError("is not an index from words to positions") from None
    text = " ".join([words[position] for position in sorted(words)])
    return clean_abstract(_ESCAPED_LINE_END.sub(" ", text) if "\\" in text else text)


def _kind(work: Fields, venue: Venue | None) -> str | None:
    kind = work.one("type", clean_work_type)
    holder, key = _registered_type(work)
    name = holder.one(key, plain_text)
    registered = find_work_type(name or "other") or "Expression"
    if kind not in ("Article", "Expression") or work.data["type"] == "book-review":
        if kind and registered != kind and registered not in _VAGUE_KINDS:
            message = f'OpenAlex also says "{work.data["type"]}", and that is published.'
            holder.remark("info", Code.DISAGREEMENT, key, message, name)
        return kind
    # OpenAlex has long called conference papers articles too; the DOI's type tells them apart.
    if registered not in _VAGUE_KINDS:
        return registered
    is_article = kind == "Article" or registered == "JournalArticle"
    return "JournalArticle" if is_article and venue and venue.kind == "Journal" else kind


def _registered_type(work: Fields) -> tuple[Fields, str]:
    """Where the record has the type under which its DOI was registered."""
    location = work.child("primary_location")
    if not work.has("type_crossref") and str(location.data.get("id")).startswith("doi:"):
        return location, "raw_type"
    return work, "type_crossref"


def _identifiers(work: Fields, doi: str | None, iri: str | None) -> Iterator[Identifier]:
    ids = work.child("ids")
    central = ids.one("pmcid", clean_pubmed_number)
    values = {
        "doi": doi,
        "openalex": iri and iri.removeprefix(OPENALEX),
        "pmid": ids.one("pmid", clean_pubmed_number),
        "pmcid": central and f"PMC{central}",
    }
    return (Identifier(scheme, value) for scheme, value in values.items() if value)


def _clean_route(raw: object) -> str | None:
    route = stated(raw).lower()
    if route and route not in _ROUTES:
        raise BadValueError("is not a known open-access route")
    return route or None


def _links(work: Fields) -> Iterator[Link]:
    for key, relation in _LINKS.items():
        targets = work.many(key, clean_openalex_id)
        for placeholder in PLACEHOLDER_IDS.intersection(targets):
            message = "The link leads to OpenAlex's stand-in for deleted works, so it is left out."
            work.remark("info", Code.PLACEHOLDER, key, message, placeholder)
        yield from links(relation, (iri for iri in targets if iri not in PLACEHOLDER_IDS))


def _citation_counts(work: Fields) -> tuple[CitationCount, ...]:
    count = work.one("cited_by_count", clean_count)
    return () if count is None else (CitationCount("openalex", count, updated(work)),)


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
    id, name = entry.one("descriptor_ui", _clean_mesh), entry.one("descriptor_name", clean_name)
    return Concept((f"http://id.nlm.nih.gov/mesh/{id}",), name) if id and name else None
