"""The twenty questions that the graph must answer, on the examples and on the tide records."""

from tests.curation.workspaces import (
    ARXIV_PAPER,
    CLUSTER_DATASET,
    FUNDER,
    GAUGES,
    GAUGES_ID,
    GPU_PAPER,
    SCHEDULING_PAPER,
    TIDES,
    VELTEN,
    WAVES,
    as_json,
    csv_rows,
    findings_of,
)

FABIO = "http://purl.org/spar/fabio/"


def ask(folder, name, columns, /, **parameters):
    given = [f"--param={key}={value}" for key, value in parameters.items()]
    rows = csv_rows("query", "-w", folder, "--saved", name, *given)
    cells = [tuple(row[column] for column in columns.split()) for row in rows]
    return cells if " " in columns else [one for (one,) in cells]


def test_1_output_by_year(examples, tides):
    assert ask(examples, "output-by-year", "year type works") == [
        ("2023", f"{FABIO}ConferencePaper", "1"),
        ("2024", f"{FABIO}ConferencePaper", "1"),
        ("2024", f"{FABIO}DataFile", "1"),
    ]
    assert ask(tides, "output-by-year", "year works") == [("2020", "3"), ("2021", "1")]


def test_2_topic(examples):
    found = ask(examples, "on-topic", "work", topic="deep learning")
    assert found == [SCHEDULING_PAPER, CLUSTER_DATASET]
    assert ask(examples, "on-topic", "work", topic="neural network applications") == found[:1]


def test_3_dataset_and_paper(examples):
    for side in ({}, {"dataset": "10.57702/dwleoyae"}, {"paper": "10.48550/arXiv.1802.02326"}):
        pairs = ask(examples, "dataset-papers", "dataset paper", **side)
        assert pairs == [(CLUSTER_DATASET, ARXIV_PAPER)]
    assert ask(examples, "dataset-papers", "dataset", paper=GPU_PAPER) == []


def test_4_missing_papers(examples, tides):
    assert ask(examples, "missing-papers", "paper") == [ARXIV_PAPER]
    missing = as_json("report", "-w", examples)["missing_papers"]
    assert missing == [{"paper": ARXIV_PAPER, "datasets": [CLUSTER_DATASET]}]
    assert ask(tides, "missing-papers", "paper") == []


def test_5_works_of_a_person(examples, tides):
    for person in ("0000-0002-9227-4839", "A5065407793"):
        assert ask(examples, "works-by-person", "work", person=person) == [SCHEDULING_PAPER]
    assert ask(tides, "works-by-person", "work", person=VELTEN) == [GAUGES, TIDES, WAVES]
    by_spelling = ask(tides, "people-named", "agent work", name="m. velten")
    assert by_spelling == [(VELTEN, GAUGES), (VELTEN, TIDES), (VELTEN, WAVES)]


def test_6_authors(examples):
    names = ask(examples, "authors", "name", work=GPU_PAPER)
    assert (len(names), names[0]) == (7, "Paul Delestrac")
    flags = ask(examples, "authors", "name corresponding", work=SCHEDULING_PAPER)
    assert len(flags) == 5
    assert [name for name, flag in flags if flag == "true"] == ["Kittichai Lavangnananda"]
    names = ask(examples, "authors", "name", work=CLUSTER_DATASET)
    assert names == ["Xin Chen", "Hua Zhou", "Yuxiang Gao", "Yu Zhu"]


def test_7_affiliations(examples):
    rows = ask(examples, "affiliations", "organisation country")
    assert sorted((iri.startswith("https://ror.org/"), country) for iri, country in rows) == [
        (False, ""),
        (False, ""),
        (True, "Luxembourg"),
        (True, "Luxembourg"),
        (True, "Thailand"),
    ]


def test_8_open_access(examples):
    assert ask(examples, "open-access", "route percent") == [("closed", "50"), ("unknown", "50")]
    assert ask(examples, "closed-with-repository", "paper repository") == [
        (SCHEDULING_PAPER, "Open Repository and Bibliography (University of Luxembourg)")
    ]


def test_9_funding(examples, tides):
    assert ask(examples, "funded-works", "work") == []
    by_funder = ask(tides, "funded-works", "work number", funder=FUNDER)
    assert by_funder == [(TIDES, "G-1"), (WAVES, "G-2")]
    assert ask(tides, "funded-works", "work", grant="G-1") == [GAUGES, TIDES]
    assert ask(tides, "funded-works", "work", grant="G-1", funder=FUNDER) == [TIDES]


def test_10_licences(examples, tides):
    assert ask(examples, "licensed-datasets", "dataset", topic="deep learning") == []
    for topic in ({}, {"topic": "TIDE"}):
        found = ask(tides, "licensed-datasets", "dataset licenceName", **topic)
        assert found == [(GAUGES, "CC BY (version not stated)")]
    assert ask(tides, "licensed-datasets", "dataset", topic="rain") == []


def test_11_files(examples, tides):
    files = ask(examples, "files", "name format bytes", dataset=CLUSTER_DATASET)
    assert files == [("Original Metadata", "JSON", "752")]
    addresses = ask(tides, "files", "address", dataset=GAUGES_ID)
    assert addresses == ["https://data.example/a.csv", "https://data.example/b.csv"]


def test_12_citation_counts(examples):
    assert ask(examples, "most-cited", "citations source asOf work") == [
        ("4", "Crossref", "2026-07-02", GPU_PAPER),
        ("1", "OpenAlex", "2026-08-04", SCHEDULING_PAPER),
    ]


def test_13_citations(examples, tides):
    assert len(ask(examples, "references", "reference", work=SCHEDULING_PAPER)) == 17
    assert ask(examples, "references", "reference", work=GPU_PAPER) == []
    cited = ask(tides, "references", "reference", work="W1")
    assert cited == ["https://doi.org/10.5555/moon", "Lund, 1999"]
    assert ask(tides, "cited-by", "citing throughPaper", work=TIDES) == [(WAVES, "")]
    assert ask(tides, "cited-by", "citing throughPaper", work=GAUGES) == [(WAVES, TIDES)]


def test_14_venues(examples):
    rows = ask(examples, "venues", "name place start end")
    [conference] = [row for row in rows if row[1]]
    assert "(DATE)" in conference[0]
    assert conference[1:] == ("Valencia, Spain", "2024-03-25", "2024-03-27")
    assert ("Lecture notes in computer science", "", "", "") in rows


def test_15_retractions(examples, tides):
    assert ask(examples, "retractions", "paper") == []
    assert ask(tides, "retractions", "paper status notice dataset") == [
        (TIDES, "retracted", "", GAUGES),
        (WAVES, "corrected", "https://doi.org/10.5555/erratum", ""),
    ]


def test_16_disagreements(examples, tides):
    [own] = findings_of(as_json("report", "-w", examples), "disagreement")
    assert (own["source"], own["value"]) == ("openalex", "book-chapter")
    assert "conference-paper" in own["message"]
    lost = {one["field"]: one for one in as_json("explain", "-w", tides, TIDES)["lost"]}
    assert lost["title"]["value"] == "Tidal tables"
    assert lost["title"]["message"] == (
        'Crossref says "Tide tables", and that is published. Crossref comes before OpenAlex.'
    )


def test_17_people_without_orcid(examples, tides):
    assert len(ask(examples, "authors-without-orcid", "name")) == 12
    assert as_json("report", "-w", examples)["namesakes"] == []
    # K. Oduya shares a co-author and an affiliation with him.
    assert ask(tides, "authors-without-orcid", "name works") == [("Kofi Oduya", "2")]


def test_18_what_to_fix(examples):
    report = as_json("report", "-w", examples)
    assert [one["field"] for one in findings_of(report, "no-licence")] == ["license_id"]
    assert [one["value"] for one in findings_of(report, "placeholder")] == ["No Organization"]
    gains = {fix["indicator"]: fix["points"] for fix in report["quality"]["fixes"]}
    assert gains["licence"] == next(iter(gains.values())) == max(gains.values())


def test_19_history(examples):
    *_, last = as_json("explain", "-w", examples, CLUSTER_DATASET)["history"]
    assert last["date"].startswith("2024-12-03")
    assert last["what"] == ["the DOI 10.57702/dwleoyae was published", "one file was added"]


def test_20_orkg_links(examples, tides):
    assert ask(examples, "orkg-links", "work orkg") == [
        (SCHEDULING_PAPER, ""),
        (GPU_PAPER, ""),
        (CLUSTER_DATASET, ""),
    ]
    assert ask(tides, "orkg-links", "work orkg")[0] == (GAUGES, "http://orkg.org/orkg/resource/R1")
