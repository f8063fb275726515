"""What a package needs to add a source of its own. See "A source of your own" in the manual."""

from scholarcat.model.resource import Agent, Contribution, Record, Resource, Text
from scholarcat.sources.fields import Fields
from scholarcat.sources.source import Identity, Source
from scholarcat.values.dates import clean_date
from scholarcat.values.identifiers import clean_doi, doi_iri
from scholarcat.values.text.plain import plain_text
from scholarcat.values.urls import clean_url

__all__ = [
    "Agent",
    "Contribution",
    "Fields",
    "Identity",
    "Record",
    "Resource",
    "Source",
    "Text",
    "clean_date",
    "clean_doi",
    "clean_url",
    "doi_iri",
    "plain_text",
]
