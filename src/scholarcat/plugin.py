"""All that a source may use of scholarcat. See "A source of your own" in the manual.

What every source needs is here by name, and the rest by topic. The built-in sources keep to it.
"""

from scholarcat.base.errors import InputError
from scholarcat.inputs import parsing
from scholarcat.inputs import tables as spreadsheets
from scholarcat.inputs.parsing import parse_json
from scholarcat.model import citation, findings
from scholarcat.model import resource as model
from scholarcat.model.findings import Code
from scholarcat.model.resource import Agent, Contribution, Record, Resource, Text
from scholarcat.net import client, pacing
from scholarcat.sources import (
    declarations,
    fields,
    harvester,
    own_mapping,
    parts,
    portals,
    record_ids,
    source,
    works_harvester,
)
from scholarcat.sources.fields import Fields
from scholarcat.sources.source import Identity, Source
from scholarcat.values import (
    cleaning,
    dates,
    formats,
    geometry,
    identifiers,
    languages,
    licences,
    names,
    pasted_dois,
    references,
    settings,
    tables,
    urls,
)
from scholarcat.values.dates import clean_date
from scholarcat.values.identifiers import clean_doi, doi_iri
from scholarcat.values.text import plain as text
from scholarcat.values.text.plain import plain_text
from scholarcat.values.urls import clean_url

__all__ = ["Agent", "Contribution", "Fields", "Identity", "Record", "Resource", "Source", "Text"]
__all__ += ["Code", "InputError", "clean_date", "clean_doi", "clean_url", "doi_iri", "plain_text"]
# Reading and mapping
__all__ += ["declarations", "fields", "findings", "model", "own_mapping", "parse_json"]
__all__ += ["citation", "parsing", "parts", "source", "spreadsheets"]
# Cleaning values
__all__ += ["cleaning", "dates", "formats", "geometry", "identifiers", "languages", "licences"]
__all__ += ["names", "pasted_dois", "references", "tables", "text", "urls"]
# Harvesting
__all__ += ["client", "harvester", "pacing", "portals", "record_ids", "settings"]
__all__ += ["works_harvester"]
