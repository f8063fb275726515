"""Every work of the corpus passes the schemas of OAI-PMH's metadata formats."""

import pytest
from lxml import etree

from scholarcat.exports.oai.formats import FORMATS, provenance
from scholarcat.release.views import Views
from tests.test_corpus_citations import Dump
from tests.web.harvesting import check_metadata, texts

DATESTAMP = "2025-01-01T00:00:00Z"


@pytest.mark.oracle
def test_each_work_is_valid_in_each_format(corpus_run):
    views = Views(Dump(corpus_run.turtle))
    iris = views.node("http://localhost:8000/catalog").values("dcat:dataset")
    assert len(iris) > 7000
    for work in map(views.work, iris):
        for format in FORMATS.values():
            record = etree.fromstring(format.write(work, views, DATESTAMP))
            check_metadata(record)
            assert all(texts(record, name) for name in ("title", "identifier")), work
        if origin := provenance(work, views, DATESTAMP):
            assert len(etree.fromstring(origin)[0]) == 4, work
