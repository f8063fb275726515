"""One selection gives the same works however it is asked for, and SPARQL agrees."""

import csv
import io
import json
import random
from collections import Counter

import openpyxl
import pybtex.database
import pytest
import rispy
from pyoxigraph import NamedNode
from selectolax.lexbor import LexborHTMLParser

from scholarcat.base.errors import InputError
from scholarcat.exports.lists import FORMATS, Listing
from scholarcat.pipeline.options import Options
from scholarcat.rdf.namespaces import PREFIXES
from scholarcat.release.lookup import select
from scholarcat.release.selection import BY_LEADING_VERSION, NONE, Selection, year_range
from scholarcat.release.write.assembly import temporary_release
from scholarcat.sparql.questions import SHIPPED, bind, read_question
from scholarcat.web.pages.links import Links
from scholarcat.web.pages.look import Look
from scholarcat.web.pages.node_pages import node_page
from scholarcat.web.pages.search_page import search_json, search_page
from scholarcat.web.pages.visit import Visit
from tests.identity.test_affiliations import ror
from tests.identity.test_in_the_graph import OPEN, identity_in
from tests.pipeline.conversions import ORCIDS, write_lines
from tests.standins.records import crossref_work, doi, openalex_work
from tests.web.pages.browsing import texts
from tests.workspace.build.catalogues import author

WORDS = "scree", "loess", "firn"
BELOW = "(org:subOrganizationOf|org:changedBy/org:resultingOrganization)*"
AFFILIATED = "pro:isDocumentContextFor/pro:relatesToOrganization"
SPARQL = {
    "year": "?v scholarcat:year ?value",
    "type": """?v a ?class
        FILTER (STRSTARTS(STR(?class), STR(fabio:)) && ?class != fabio:Expression)
        BIND (STRAFTER(STR(?class), STR(fabio:)) AS ?value)""",
    "ours": '?v scholarcat:isOurs true BIND ("yes" AS ?value)',
    "unit": f"?v scholarcat:unit/{BELOW} ?value . ?value org:subOrganizationOf+ <{ror(3)}>",
    "organisation": f"""{{ ?v {AFFILIATED} ?body }}
        UNION {{ ?v dct:type dctype:Dataset ; dct:publisher ?body }} ?body BELOW ?value""",
    "funder": "?v frapo:hasFundingAgency ?body . ?body BELOW ?value",
    "publisher": "?v dct:publisher ?body . ?body BELOW ?value",
    "partner": f"""?v {AFFILIATED} ?value
        MINUS {{ ?value {BELOW} <{ror(3)}> }} MINUS {{ <{ror(3)}> {BELOW} ?value }}""",
    "person": "?v dct:creator ?value",
    "venue": "?v frbr:partOf ?value",
    "licence": "?v dct:license ?value",
    "topic": """{ SELECT ?name (IRI(MIN(STR(?topic))) AS ?value)
            { ?topic skos:prefLabel ?label BIND (LCASE(?label) AS ?name) } GROUP BY ?name }
        ?v dct:subject/skos:broader*/skos:prefLabel ?own FILTER (LCASE(?own) = ?name)""",
    "source": """?record foaf:primaryTopic ?v ; prov:wasDerivedFrom/prov:wasAttributedTo ?source
        BIND (REPLACE(STR(?source), ".*/", "") AS ?value)""",
    "access": """?v a dcat:Dataset OPTIONAL { ?v dct:accessRights ?rights }
        OPTIONAL { ?v frbr:realizationOf/dct:rights ?green MINUS { ?v scholarcat:countedAs [] } }
        OPTIONAL { ?v dct:rights ?shut . ?shut skos:notation "closed" }
        BIND (IF(BOUND(?green), "open",
            IF(BOUND(?shut), "closed", IF(BOUND(?rights), "open", "unknown"))) AS ?value)""",
    "genre": "?v dct:type ?type BIND (STRAFTER(STR(?type), STR(dctype:)) AS ?value)",
    "route": """?v a dcat:Dataset OPTIONAL { ?v dct:rights/skos:notation ?own }
        OPTIONAL { ?v frbr:realizationOf/dct:rights/skos:notation ?green
            MINUS { ?v scholarcat:countedAs [] } }
        BIND (COALESCE(?green, ?own) AS ?value) FILTER BOUND(?value)""",
    "country": f"""?v {AFFILIATED} ?body . ?body dct:spatial ?country
        MINUS {{ ?body {BELOW} <{ror(3)}> }} MINUS {{ <{ror(3)}> {BELOW} ?body }}
        BIND (REPLACE(STR(?country), ".*/", "") AS ?value)""",
    "orcid": """{ SELECT ?v (SUM(?has) AS ?with) (COUNT(*) AS ?all) {
            ?v pro:isDocumentContextFor ?role . ?role pro:isHeldBy ?person
            FILTER (EXISTS { ?role scholarcat:isOurs true }
                || NOT EXISTS { ?v pro:isDocumentContextFor/scholarcat:isOurs true })
            BIND (IF(CONTAINS(STR(?person), "//orcid.org/"), 1, 0) AS ?has) } GROUP BY ?v }
        BIND (IF(?with = ?all, "all", IF(?with > 0, "some", "no")) AS ?value)""",
    "has": """?data frbr:supplementOf ?v ; dct:type dctype:Dataset . ?v dct:type dctype:Text
        BIND ("data" AS ?value)""",
}
ROWS = {
    "csv": lambda content: len(list(csv.DictReader(io.StringIO(content.decode("utf-8-sig"))))),
    "xlsx": lambda content: openpyxl.load_workbook(io.BytesIO(content))["Works"].max_row - 1,
    "bibtex": lambda content: len(pybtex.database.parse_bytes(content, "bibtex").entries),
    "ris": lambda content: len(rispy.loads(content.decode())),
    "csl": lambda content: len(json.loads(content)),
    "ntriples": lambda content: content.count(b"#type> <http://www.w3.org/ns/dcat#Dataset>"),
}


def _openalex(kind, number, name):
    return {"id": f"https://openalex.org/{kind}{number}", "display_name": name}


def invented(chance):
    def body():
        return {"id": [{"id": ror(chance.randint(1, 9)), "id-type": "ROR"}]}

    for number in range(1, 61):
        people = [
            author("Kim", f"Name{n}", ORCIDS[n] if n < 2 else None, body())
            for n in chance.sample(range(5), chance.randrange(3))
        ]
        date = [chance.randint(2018, 2022), 5, chance.randint(1, 31)]
        fields = {
            "title": [f"Study {number} of {' and '.join(chance.sample(WORDS, 2))}"],
            "author": people,
            "issued": {"date-parts": [date if number % 13 else [None]]},
            "funder": [{"name": "Fund", **body()} for _ in range(chance.randrange(2))],
            "license": chance.choice([OPEN, []]),
            "publisher": chance.choice(["Quay Press", "University of Mürren"]),
        }
        earlier = [{"id-type": "doi", "id": doi(number - 1)}]
        if number % 5 == 0:
            fields |= {"type": "posted-content", "subtype": "preprint"}
            fields["relation"] = {"is-preprint-of": earlier}
        elif number % 7 == 0:
            fields |= {"type": "dataset", "relation": {"is-supplement-to": earlier}}
        else:
            fields["ISSN"] = [chance.choice(["0378-5955", "2167-8359"])]
        yield crossref_work(number, **fields)
        if number % 3 == 0:
            twin, field = chance.randrange(2), _openalex("fields/", 11, "Botany")
            route = ["gold", "closed", "green", "hybrid"][number % 4]
            topic = _openalex("T", 10 + twin, ["Lichens", "Ferns"][twin])
            yield openalex_work(
                number,
                doi=f"https://doi.org/{doi(number)}",
                authorships=[],
                open_access={"is_oa": route != "closed", "oa_status": route},
                topics=[topic | {"subfield": _openalex("subfields/", 1, "Plants"), "field": field}],
                concepts=[_openalex("C", 7, "lichens") | {"score": 0.9}] * chance.randrange(2),
            )


@pytest.fixture(scope="module")
def release(tmp_path_factory):
    folder = tmp_path_factory.mktemp("selected")
    records = write_lines(folder / "a.jsonl", list(invented(random.Random(1))))
    with temporary_release([records], Options(identity=identity_in(folder), jobs=1)) as (made, _):
        yield made


class Oracle:
    """What SPARQL says of each version, put together as the manual says."""

    def __init__(self, release):
        self.store, self.known = release.store, {}
        self.leaders = dict(
            self.ask("""SELECT ?v (COALESCE(?leader, ?v) AS ?w)
                { ?v a dcat:Dataset OPTIONAL { ?v scholarcat:countedAs ?leader } }""")
        )
        self.titles = dict(self.ask("SELECT ?v ?title { ?v a dcat:Dataset ; dct:title ?title }"))

    def ask(self, query):
        if query not in self.known:
            self.known[query] = {tuple(t.value for t in row) for row in select(self.store, query)}
        return self.known[query]

    def pairs(self, facet, selection):
        where = SPARQL[facet]
        if not selection.suborganisations:
            where = where.replace("?body BELOW ?value", "BIND (?body AS ?value)")
        found = self.ask(f"SELECT ?v ?value {{ {where.replace('BELOW', BELOW)} }}")
        is_own = selection.all_versions or facet in BY_LEADING_VERSION
        return {(v if is_own else self.leaders[v], one) for v, one in found if v in self.leaders}

    def works(self, selection):
        found = {v for v, title in self.titles.items() if selection.words in title}
        found = found if selection.all_versions else set(map(self.leaders.get, found))
        for facet, values in selection.filters:
            pairs = self.pairs(facet, selection)
            passing = {work for work, value in pairs if _is_among(facet, value, values)}
            if NONE in values or (facet == "ours" and "no" in values):
                passing |= found - {work for work, _ in pairs}
            found &= passing
        return found


def _is_among(facet, value, values):
    if facet != "year":
        return value in values
    spans = (year_range(one) for one in values if one != NONE)
    return any(first <= int(value) <= last for first, last in spans)


def drawn(oracle, seed):
    chance = random.Random(seed)
    selection = Selection(
        chance.choice(["", "", *WORDS]),
        suborganisations=chance.random() < 0.7,
        all_versions=chance.random() < 0.25,
    )
    for facet in chance.choices(list(SPARQL), k=chance.randrange(4)):
        values = [NONE, *sorted({value for _, value in oracle.pairs(facet, selection)})]
        values += {"year": ["2019-2021", "-2019", "2021-"], "ours": ["no"]}.get(facet, [])
        selection = selection.narrowed(facet, *chance.sample(values, chance.randint(1, 2)))
    return selection


@pytest.fixture(scope="module")
def oracle(release):
    return Oracle(release)


def test_counts_facets_and_works_agree_with_sparql(release, oracle):
    assert len(set(oracle.leaders.values())) < len(oracle.leaders)
    assert [facet for facet in SPARQL if not oracle.pairs(facet, Selection())] == []
    sizes = []
    for seed in range(120):
        selection = drawn(oracle, seed)
        selected, expected = release.select(selection), oracle.works(selection)
        assert Selection.from_parameters(selection.parameters()) == selection
        assert sorted(selected.iris()) == sorted(expected), selection
        assert selected.count == len(expected)
        sizes.append(selected.count)
        for facet in SPARQL:
            stated = Counter(one for iri, one in oracle.pairs(facet, selection) if iri in expected)
            stated += Counter(no=len(expected) - stated["yes"] if facet == "ours" else 0)
            counts = selected.counts(facet)
            assert {one.value: one.works for one in counts} == stated, (facet, selection)
            assert selected.counts(facet, 2) == counts[:2]
            for one in counts[:2]:
                assert release.select(selection.narrowed(facet, one.value)).count == one.works
    assert len(set(sizes)) > 25


@pytest.mark.parametrize("seed", range(4))
def test_pages_and_exports_have_the_same_works(release, oracle, seed):
    selections = (drawn(oracle, 8 * draw + seed) for draw in range(99))
    selection = next(one for one in selections if one.filters and oracle.works(one))
    expected = oracle.works(selection)
    visit = Visit(release, Look(), Links(release.manifest.base_iri, ""))
    page = LexborHTMLParser(search_page(visit, selection, 1))
    assert texts(page, ".summary h2")[0].split()[0] == str(len(expected))
    assert json.loads(search_json(visit, selection, 1))["total"] == len(expected)
    for format, count_rows in ROWS.items():
        content = b"".join(FORMATS[format].chunks(Listing(release, release.select(selection))))
        assert count_rows(content) == len(expected), format


def test_an_organisations_page_counts_each_role_as_the_search_does(release, oracle):
    visit, body = Visit(release, Look(), Links(release.manifest.base_iri, "")), ror(1)
    roles = release.selections_of(body)
    assert list(roles)[:2] == ["organisation", "funder"]
    counts = [len(oracle.works(Selection.of(year="2019-", **{role: body}))) for role in roles]
    for role, count in zip(roles, counts, strict=True):
        page = LexborHTMLParser(node_page(visit, body, 1, [("role", role), ("year", "2019-")]))
        assert texts(page, ".tabs .count") == list(map(str, counts))
        assert texts(page, ".summary h2")[-1].split()[0] == str(count)


@pytest.mark.parametrize("years", [{}, {"since": "2019", "until": "2021"}])
def test_saved_questions_count_an_organisation_as_its_page_does(release, years):
    def answer(name, column, number="works"):
        question = read_question(SHIPPED / f"{name}-by-organisation.rq")
        terms = bind(question, {"organisation": body, **years}, NamedNode)
        counts = Counter()
        for row in release.store.query(question.text, prefixes=PREFIXES, substitutions=terms):
            counts[row[column].value] += int(row[number].value)
        return counts

    def counts(selected, facet):
        return Counter({one.value: one.works for one in selected.counts(facet)})

    for body in map(ror, (1, 3)):
        selection = Selection.of(organisation=body, year="-".join(years.values()))
        selected = release.select(selection)
        papers = selected.narrowed("genre", "Text")
        assert answer("output", "organisation") == {body: selected.count}
        assert answer("venues", "venue") == counts(selected, "venue")
        assert answer("open-access", "route", "papers") == counts(papers, "route") + counts(
            papers.narrowed("route", NONE), "access"
        )
        funders = answer("funders", "funder")
        assert funders
        for funder, works in funders.items():
            alone = release.select(Selection.of(funder=funder, suborganisations=False))
            assert len(set(selected.iris()) & set(alone.iris())) == works


def test_a_chosen_facet_offers_its_other_values_too(release, oracle):
    visit = Visit(release, Look(), Links(release.manifest.base_iri, ""))
    page = LexborHTMLParser(search_page(visit, Selection.of(year=2019), 1))
    assert f"2020 {len(oracle.works(Selection.of(year=2020)))}" in texts(page, ".facets li")
    assert page.css_first(".facets a[href='./search?year=2019&year=2020']")


def test_works_are_listed_by_day(release):
    dates = [work.date for work in release.select(Selection()).works()]
    assert dates == sorted(dates, reverse=True)
    assert len({date[:7] for date in dates}) < len(set(dates))


def test_a_value_may_be_an_identifier_or_a_name(release):
    def count(**filters):
        return release.select(Selection.of(**filters)).count

    name = release.views.node(ror(3)).label
    assert count(organisation=ror(3).rpartition("/")[2]) == count(organisation=name.lower()) > 0
    assert count(person=ORCIDS[0].removeprefix("https://orcid.org/")) == count(person=ORCIDS[0]) > 0
    assert count(type="journal article") == count(type="JournalArticle") > count(venue="21678359")
    assert count(venue="21678359") > 0
    assert count(topic="C7") == count(topic="T10") == count(topic="Lichens") > 0
    assert count(person="name0, kim") == count(person="Kim Name0") > 0
    assert count(country="ch") == count(country="CHE") == count(country="Switzerland") > 0
    assert count(licence="cc-by-4.0") == count(licence="CC BY 4.0") > 0
    for typed, hint in ("article", "did you mean"), ("Poem", "the commonest are"):
        with pytest.raises(InputError, match=f"no type '{typed}'; {hint} 'Journal article'"):
            release.select(Selection.of(type=typed)).check()


def test_a_name_that_several_bear_says_so(release):
    name = next(
        iter(Counter(c.label for c in release.select(Selection()).counts("person")).most_common())
    )
    assert release.select(Selection.of(person=name[0])).wording.endswith(f"{name[1]} of that name)")


def test_the_versions_of_a_work_and_our_organisations(release):
    article, preprint = (f"https://doi.org/{doi(number)}" for number in (4, 5))
    assert [one.iri for one in release.versions(release.views.work(preprint))] == [article]
    assert release.select(Selection("study 5")).page(0, 9) == [article]
    assert release.select(Selection(doi(5), all_versions=True)).page(0, 9) == [preprint]
    assert release.our_organisations()[0] == ror(3)


@pytest.mark.parametrize(
    ("name", "value", "cause"),
    [
        ("organization", "x", "did you mean organisation"),
        ("year", "19", "not a year"),
        ("year", "2021-2019", "not a year"),
        ("year", "-", "not a year"),
        ("access", "free", "it can be open, restricted"),
        ("versions", "some", "it can be leading, all"),
    ],
)
def test_what_is_not_known_is_refused(name, value, cause):
    with pytest.raises(InputError, match=cause):
        Selection.from_parameters([(name, value)])


def test_years_are_read_as_people_write_them():
    given = [("year", one) for one in ("2019 – 2021", "2019..2021", " 2020 ", "2020-2020", "")]
    selection = Selection.from_parameters([*given, ("utm_source", "mail")])
    assert selection.parameters() == [("year", "2019-2021"), ("year", "2020")]
    assert selection.years == (2019, 2021)
    assert selection.toggled("year", "2021") == Selection.of(year=2021)
