from scholarcat.quality.score import MAXIMUM
from tests.merge.corrections.catalogue import build, package

SCORES = "?a dqv:hasQualityMeasurement [ dqv:value ?b ; dqv:isMeasurementOf [ a dqv:Metric ] ]"
COMPLETE = {
    "tags": [{"name": "rain"}],
    "theme": "environment",
    "spatial_text": "Lund",
    "temporal_start": "2020",
    "license_id": "CC-BY-4.0",
    "access_rights": "public",
    "maintainer_email": "desk@lake.example",
    "publisher_name": "Lake Institute",
    "rights": "Cite the institute.",
    "issued": "2020",
    "modified": "2021",
    "resources": [{"id": "r", "url": "https://lake.example/rain.csv", "format": "CSV", "size": 9}],
}


def test_the_dimensions_have_the_methods_offline_points():
    dimensions = build([package("bare")]).quality["dimensions"]
    assert [one["maximum"] for one in dimensions] == [100, 20, 110, 75, 20]
    assert MAXIMUM == 325


def test_resources_and_the_catalogue_are_scored():
    assert build([package("full", **COMPLETE), package("bare")]).rows(SCORES) == [
        ("http://localhost:8000/catalog", "177.5"),
        ("http://localhost:8000/dataset/bare", "30"),
        ("http://localhost:8000/dataset/full", "325"),
    ]


def test_a_proprietary_format_that_machines_read_loses_only_its_openness():
    files = [{**COMPLETE["resources"][0], "format": "XLS"}]
    quality = build([package("x", **{**COMPLETE, "resources": files})]).quality
    assert [(fix["indicator"], fix["points"]) for fix in quality["fixes"]] == [
        ("non-proprietary", 20)
    ]


def test_fixes_are_ranked_by_what_the_catalogue_would_gain():
    records = [
        package("a", **{**COMPLETE, "tags": [], "temporal_start": ""}),
        package("b", **{**COMPLETE, "temporal_start": ""}),
        package("hidden", private=True),
    ]
    quality = build(records).quality
    assert (quality["score"], quality["resources"]) == (290, 2)
    assert [(fix["indicator"], fix["resources"], fix["points"]) for fix in quality["fixes"]] == [
        ("temporal", 2, 20),
        ("keyword", 1, 15),
    ]
