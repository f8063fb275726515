import io
import json
import pickle
import re

import msgspec

from scholarcat.model.findings import REPORTED, Code, Finding, Remark
from scholarcat.pipeline.account import write_report
from scholarcat.pipeline.local.run import run_pipeline
from scholarcat.pipeline.options import Options
from scholarcat.sources.reading import Piece
from tests.merge.corrections.catalogue import build, paper, work
from tests.support import ROOT

DOI = "https://doi.org/10.5555/a"
ORCID = "https://orcid.org/0000-0002-1825-0097"
AUTHORED = paper("a", author=[{"given": "Ada", "family": "Lund", "ORCID": ORCID}])
DISPUTED = [paper("a", "Tides"), work(1, "Waves", doi=DOI, publication_date="soon")]


def test_every_code_has_advice_and_is_in_use():
    source = "".join(path.read_text("utf-8") for path in (ROOT / "src").rglob("*.py"))
    assert set(re.findall(r"\bCode\.([A-Z_]+)\b", source)) == {one.name for one in Code}
    assert all(one.advice.endswith(".") for one in Code)


def test_a_plug_in_may_have_a_code_of_its_own():
    finding = Remark("info", "under-embargo", "", "Not yet.").about("theses", "17")
    stored = msgspec.json.decode(msgspec.json.encode(finding), type=Finding)
    for one in (stored, pickle.loads(pickle.dumps(finding))):
        assert (one.code, one.code.advice) == ("under-embargo", Code.BAD_VALUE.advice)


def test_a_disagreement_tells_what_it_concerns_and_what_won():
    (one,) = (one for one in build(DISPUTED).coded(Code.DISAGREEMENT) if one.field == "title")
    assert (one.record, one.value) == ("W1", "Waves")
    assert (one.attribute, one.winner, one.winning_value) == ("titles", "Crossref", "Tides")


def test_a_finding_from_before_the_merge_knows_the_merged_work():
    records = [paper("a"), work(1, publication_date="soon")]
    built = build(records, '[[same]]\nids = ["10.5555/a", "W1"]')
    assert [(one.record, one.work) for one in built.coded(Code.BAD_VALUE)] == [("W1", DOI)]


def test_an_error_has_its_reason_and_its_place_apart():
    (one,) = build([paper("a", title="")]).coded(Code.NO_TITLE)
    assert (one.reason, one.work) == ("it has no usable title", DOI)
    assert one.message == f"Set aside: it has no usable title ({one.place})."
    assert one.place.startswith("input 0")


def test_a_correction_names_its_attribute_or_its_nodes():
    corrections = f'[[set]]\nid = "10.5555/a"\ntitle = "T"\n[[set]]\nid = "{ORCID}"\nname = "A"'
    found = build([AUTHORED], corrections).coded(Code.CORRECTED)
    assert {(one.attribute, one.references) for one in found} == {("titles", ()), ("", (ORCID,))}


def test_no_field_of_a_finding_holds_a_hidden_identifier():
    corrections = f'[[hide]]\nid = "{ORCID}"\n[[set]]\nid = "{ORCID}"\nname = "A"'
    findings = build([AUTHORED], corrections).findings
    assert findings
    assert b"1825-0097" not in msgspec.json.encode(findings)


def test_a_result_of_the_shapes_names_its_property_and_any_other_node(tmp_path):
    shapes = tmp_path / "shapes.ttl"
    shapes.write_text("""
        @prefix sh: <http://www.w3.org/ns/shacl#> .
        @prefix foaf: <http://xmlns.com/foaf/0.1/> .
        <urn:people> a sh:NodeShape ; sh:targetClass foaf:Person ;
            sh:property [ sh:path foaf:mbox ; sh:minCount 1 ] .
        <urn:works> a sh:NodeShape ; sh:targetClass <http://www.w3.org/ns/dcat#Dataset> ;
            sh:property [ sh:path foaf:logo ; sh:minCount 1 ; sh:severity sh:Info ] .
    """)
    pieces = [Piece("input", json.dumps(AUTHORED).encode())]
    with run_pipeline(pieces, Options(jobs=1, shapes=(shapes,))) as outcome:
        found = {(one.code, one.path, one.node, one.work) for one in outcome.findings}
    assert (Code.NODE_LEFT_OUT, ("foaf:mbox",), ORCID, DOI) in found
    assert (Code.SHAPE_ADVICE, ("foaf:logo",), "", DOI) in found


def test_a_report_has_the_documented_keys_or_all_that_a_finding_knows():
    pieces = [Piece("input", json.dumps(one).encode()) for one in DISPUTED]
    brief, full = io.BytesIO(), io.BytesIO()
    with run_pipeline(pieces, Options(jobs=1)) as outcome:
        write_report(outcome, brief, in_full=False)
        write_report(outcome, full)
        findings = list(outcome.findings)
    assert {tuple(one) for one in json.loads(brief.getvalue())["findings"]} == {REPORTED}
    assert msgspec.convert(json.loads(full.getvalue())["findings"], list[Finding]) == findings
