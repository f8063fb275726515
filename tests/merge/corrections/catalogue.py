"""Running the pipeline with corrections and a mapping of one's own."""

import json
from typing import NamedTuple

from pyoxigraph import RdfFormat, Store

from scholarcat.config.corrections import parse_corrections
from scholarcat.config.settings import parse_config
from scholarcat.pipeline.local.run import run_pipeline
from scholarcat.pipeline.options import DEFAULT_BASE_IRI, Options
from scholarcat.rdf.namespaces import PREFIXES, TURTLE_HEADER
from scholarcat.sources.reading import Piece


class Built(NamedTuple):
    turtle: str
    findings: list
    published: int
    unknown_fields: set
    quality: dict

    def rows(self, pattern):
        """The values of a pattern's variables, in the order of the variables' names."""
        store = Store()
        store.load(TURTLE_HEADER + self.turtle, RdfFormat.TURTLE)
        solutions = store.query(f"SELECT DISTINCT * {{ {pattern} }}", prefixes=PREFIXES)
        names = sorted(variable.value for variable in solutions.variables)
        return sorted(tuple(row[name].value for name in names) for row in solutions)

    def values(self, pattern):
        return [value for (value,) in self.rows(pattern)]

    def coded(self, code):
        return [finding for finding in self.findings if finding.code == code]


def build(records, corrections="", config=""):
    options = Options(
        jobs=1,
        corrections=parse_corrections(corrections, DEFAULT_BASE_IRI),
        mapping=parse_config(config).mapping.own_mapping(),
    )
    pieces = [Piece(f"input {n}", json.dumps(one).encode()) for n, one in enumerate(records)]
    with run_pipeline(pieces, options) as outcome:
        assert outcome.read == outcome.published + outcome.set_aside
        return Built(
            b"".join(outcome.graph.turtle()).decode(),
            list(outcome.findings),
            outcome.published,
            {name for _, name in outcome.unknown_fields},
            outcome.quality.summary(),
        )


def paper(suffix, title="Tides", **fields):
    return {"DOI": f"10.5555/{suffix}", "type": "journal-article", "title": [title], **fields}


def work(number, title="Tides", **fields):
    return {"id": f"https://openalex.org/W{number}", "title": title, "type": "article", **fields}


def package(key, title="Rain", **fields):
    return {"id": key, "title": title, "resources": [], **fields}
