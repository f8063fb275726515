import csv
import io
import json
import re
from urllib.parse import parse_qsl, quote, quote_plus, urljoin
from xml.etree import ElementTree

import pybtex.database
import pytest
import rispy
from pylatexenc.latex2text import LatexNodes2Text, MacroTextSpec, get_default_latex_context_db
from selectolax.lexbor import LexborHTMLParser

from scholarcat.release.reader import Release
from scholarcat.release.selection import FACETS
from scholarcat.release.write.search_index import write_index
from scholarcat.web.pages.links import Links
from scholarcat.web.pages.look import POLICY, Look
from scholarcat.web.pages.node_pages import node_page
from scholarcat.web.pages.visit import Visit
from tests.web.pages.browsing import BROWSER, addresses_in, crawl, page_of, texts
from tests.web.pages.records import (
    AWKWARD_TITLE,
    BASE,
    DATASET,
    GAUGES,
    MARKED_UP,
    MARKED_UP_DATASET,
    MARKUP,
    ODD,
    ORCID,
    PAPER,
    RETRACTED,
    SECRETS,
    add_and_build,
    work,
)
from tests.web.releases import BASE as CATALOGUE
from tests.web.releases import block, write_release
from tests.web.servers import ENDLESS, status_from, wait_for
from tests.web.workspaces import new_workspace

ODD_PAGE = f"describe?iri={quote('https://doi.org/' + quote(ODD), safe='')}"


@pytest.fixture(scope="module")
def everything(site):
    def follows(url):
        # Filters combine without end, and a federated question is refused.
        path, _, query = url.partition("?")
        filters = [name for name, _ in parse_qsl(query) if name in FACETS]
        # Each style but the default starts a program.
        if dict(parse_qsl(query)).get("style", "apa") != "apa":
            return path.endswith(ORCID) and query.endswith("ieee")
        if path.endswith("/statistics"):
            return query in ("", "year=2020", f"person={quote_plus(f'https://orcid.org/{ORCID}')}")
        if path.endswith("/search"):
            return "&" not in query
        return "orkg-contributions" not in url and (not filters or query == "year=2001")

    return crawl(site.client, f"{site.url}catalogue/", follows)


def found(site, text="", **parameters):
    return site.get("search", "application/json", q=text, **parameters).json()


def titles(answer):
    return [one["title"] for one in answer["results"]]


def test_every_link_works_and_stays_under_the_sub_path(site, everything):
    assert len(everything) > 6 * GAUGES
    assert {url: one.status_code for url, one in everything.items() if one.status_code != 200} == {}
    assert [url for url in everything if not url.startswith(f"{site.url}catalogue/")] == []


def test_nothing_private_hidden_or_dropped_shows_anywhere(site, catalogue, everything):
    report = (catalogue / "current/report.json").read_text()
    assert [secret for secret in SECRETS if secret not in report] == []
    assert f"{site.url}catalogue/quality" in everything
    for secret in SECRETS:
        assert [url for url, one in everything.items() if secret in one.text.lower()] == []
        assert found(site, secret)["total"] == 0


def test_markup_and_script_addresses_stay_inert_on_every_page(site, everything):
    pages = [one for one in everything.values() if "html" in one.headers["Content-Type"]]
    stated = f"SELECT * {{ VALUES ?x {{ <javascript:alert(1)> '''{MARKUP}''' }} }}"
    pages += [
        site.get("query", BROWSER, query=stated),
        site.get("query", BROWSER, query=MARKUP),
        site.get("search", BROWSER, q=MARKUP, topic=MARKUP),
    ]
    assert sum("onerror=alert" in one.text for one in pages) > 8
    for response in pages:
        page = LexborHTMLParser(response.text)
        assert response.headers.get_list("Content-Security-Policy") == [POLICY]
        assert not page.css("[onerror], [style], main img, script:not([type$=json])"), response.url
        assert all(json.loads(script.text()) for script in page.css("script"))
        assert all(re.match(r"https?://|mailto:|[.#]|openapi", a) for a in addresses_in(page))
    assert texts(page_of(site, f"doi/{MARKED_UP}"), "h1") == [f"Marked {MARKUP}: Sub {MARKUP}"]
    assert page_of(site, MARKED_UP_DATASET).css("#files li")


@pytest.mark.parametrize(
    ("accept", "given"),
    [
        ("*/*", "text/turtle"),
        ("text/*", "text/turtle"),
        ("text/turtle, text/html", "text/turtle"),
        ("application/rdf+xml, text/html;q=0.5", "application/rdf+xml"),
        ("application/x-bibtex", "application/x-bibtex"),
        (BROWSER, "text/html"),
    ],
)
def test_only_browsers_get_pages(site, accept, given):
    response = site.get(f"doi/{PAPER}", accept)
    assert response.headers["Content-Type"].partition(";")[0] == given
    assert response.headers["Vary"] == "Accept"


def test_a_paper_shows_its_authors_in_order_and_its_links(site):
    page = page_of(site, f"doi/{PAPER}")
    assert texts(page, ".people li > a:first-child") == [
        "Zoë Müller",
        "Josiah Carberry",
        "Wind and Water, Incorporated",
        "Søren Łukasz",
    ]
    assert texts(page, ".affiliations li") == ["Harbour Institute"]
    assert page.css_first(".orcid").attributes["href"] == f"https://orcid.org/{ORCID}"
    assert texts(page, "#datasets a") == ["Readings from twelve harbours"]
    assert texts(page, "#references a") == [
        "Tides are caused by whales",
        "doi.org/10.5555/elsewhere",
    ]
    assert not page.css(".notice")
    assert 'rel="author"' in site.get(f"doi/{PAPER}", BROWSER).headers["Link"]


def test_a_dataset_shows_its_paper_and_orkg(site):
    page = page_of(site, DATASET)
    assert texts(page, "#papers a") == ["Tide tables of the North Sea"]
    assert texts(page, 'a[href="https://orkg.org/resource/R123"]') == ["View in ORKG", "R123"]
    assert not page.css("#related")


def test_the_markdown_of_a_dataset_is_shown_without_its_signs(site):
    assert texts(page_of(site, DATASET), ".notes h3, .notes strong") == ["Overview", "levels"]
    assert texts(page_of(site, "search", q="readings"), ".cards .muted") == [
        "Overview Hourly levels."
    ]


@pytest.mark.parametrize(
    "pasted", [f"https://doi.org/{PAPER}.", f"Müller, Z. (2020). Tide tables. doi:{PAPER}, p. 11"]
)
def test_a_doi_is_found_in_what_was_copied_with_it(site, pasted):
    assert titles(found(site, pasted)) == ["Tide tables of the North Sea"]


def test_a_paper_lists_affiliations_in_order_and_its_number_once(tmp_path):
    def author(name, *places):
        return {"family": name, "affiliation": [{"name": place} for place in places]}

    authors = [author("Ash", "Quay Institute"), author("Birch", "Dune College", "Quay Institute")]
    paper = work(PAPER, "Tides", author=authors, page="e17", **{"article-number": "e17"})
    new_workspace(tmp_path, "")
    add_and_build(tmp_path, [paper])
    visit = Visit(Release(tmp_path / "current"), Look(), Links(CATALOGUE, ""))
    page = LexborHTMLParser(node_page(visit, f"https://doi.org/{PAPER}"))
    assert texts(page, ".people sup") == ["1", "1,2"]
    assert texts(page, ".facts dd").count("e17") == 1


def test_a_paper_shows_what_orkg_holds_on_it(tmp_path):
    work, orkg = f"{CATALOGUE}dataset/1", "http://orkg.org/orkg/resource/R"
    blocks = [
        block(f"{CATALOGUE}catalog", f"dcat:dataset <{work}>"),
        block(work, "a dcat:Dataset", 'dct:title "Linked"', f"owl:sameAs <{orkg}1>"),
        block(f"{orkg}1", "a orkgc:Paper", f"orkgp:P30 <{orkg}2>", f"orkgp:P31 <{orkg}3>"),
        block(f"{orkg}2", 'rdfs:label "Oceanography"'),
        block(f"{orkg}3", f"orkgp:P32 <{orkg}4>"),
        block(f"{orkg}4", 'rdfs:label "Tide prediction"'),
    ]
    write_index(Release(write_release(tmp_path, blocks)))
    visit = Visit(Release(tmp_path), Look(), Links(CATALOGUE, ""))
    page = LexborHTMLParser(node_page(visit, work))
    assert texts(page, ".facts dd")[-3:] == ["R1", "Oceanography", "Tide prediction"]


def test_a_retracted_paper_says_so_and_names_the_notice(site):
    page = page_of(site, f"doi/{RETRACTED}")
    assert "has been retracted" in page.css_first(".notice").text()
    assert texts(page, ".notice a") == ["Notice on whales"]
    assert texts(page, "#citing a") == ["Tide tables of the North Sea"]
    assert not page.css(".prose"), "a composed citation is no abstract"


def test_each_value_names_its_source(site):
    def rows(path):
        found = page_of(site, path).css(".explained tbody tr")
        return {texts(row, "th")[0]: texts(row, "td") for row in found}

    paper = rows(f"doi/{PAPER}")
    assert paper["Date"] == ["2020-03-04 OpenAlex says “2019-11-12” instead.", "Crossref"]
    assert paper["Language"] == ["English", "OpenAlex"]
    assert paper["Title"][1] == "Crossref, OpenAlex"
    assert rows(DATASET)["Keywords"] == ["levels", "Corrected by the curator"]
    assert rows(DATASET)["Title"][1] == "CKAN"


def test_a_page_tells_search_engines_and_reference_managers(site):
    data = json.loads(page_of(site, DATASET).css_first("script").text())
    assert (data["@type"], data["url"]) == ("Dataset", BASE + DATASET)
    assert 50 <= len(data["description"]) <= 5000
    assert data["creator"][0]["sameAs"] == f"https://orcid.org/{ORCID}"
    assert data["distribution"][0]["contentUrl"] == "https://files.example/levels.csv"
    tags = [one.attributes for one in page_of(site, f"doi/{PAPER}").css("meta[name^=citation_]")]
    pairs = [(one["name"].removeprefix("citation_"), one["content"]) for one in tags]
    assert pairs[1:4] == [
        ("author", "Müller, Zoë"),
        ("author", "Carberry, Josiah"),
        ("author_institution", "Harbour Institute"),
    ]
    assert {("publication_date", "2020/03/04"), ("journal_title", "Sea & Shore")} <= set(pairs)


def _from_latex(text):
    signs = {"textbraceleft": "{", "textbraceright": "}", "textasciicircum": "^"}
    signs |= {"textasciitilde": "~", "textbackslash": "\\"}
    context = get_default_latex_context_db()
    macros = [MacroTextSpec(*one) for one in signs.items()]
    context.add_context_category("signs", macros, prepend=True)
    return LatexNodes2Text(context).latex_to_text(text)


def test_bibtex_reads_back(site):
    both = site.get(f"doi/{PAPER}?format=bibtex").text + site.get(f"{ODD_PAGE}&format=bibtex").text
    paper, odd = pybtex.database.parse_string(both, "bibtex").entries.values()
    assert [_from_latex(" ".join(one.last_names)) for one in paper.persons["author"]] == [
        "Müller",
        "Carberry",
        "Wind and Water, Incorporated",
        "Łukasz",
    ]
    assert (paper.type, paper.fields["pages"], paper.fields["year"]) == (
        "article",
        "11--19",
        "2020",
    )
    assert _from_latex(odd.fields["title"]) == AWKWARD_TITLE
    assert _from_latex(odd.fields["journal"]) == "Sea & Shore"
    assert odd.fields["doi"] == ODD


def test_ris_and_csl_read_back(site):
    (odd,) = rispy.loads(site.get(f"{ODD_PAGE}&format=ris").text)
    assert (odd["type_of_reference"], odd["title"], odd["doi"]) == ("JOUR", AWKWARD_TITLE, ODD)
    assert odd["abstract"] == "One line. ER - TY - BOOK"
    (paper,) = rispy.loads(site.get(f"doi/{PAPER}?format=ris").text)
    assert paper["authors"][:2] == ["Müller, Zoë", "Carberry, Josiah"]
    (item,) = site.get(f"doi/{PAPER}?format=csl").json()
    assert item["issued"] == {"date-parts": [[2020, 3, 4]]}
    assert item["author"][2] == {"literal": "Wind and Water, Incorporated"}
    assert site.get(f"orcid/{ORCID}", "application/x-bibtex").status_code == 406


def test_a_person_has_all_their_works_in_pages_newest_first(site):
    pages = [page_of(site, f"orcid/{ORCID}", page=number) for number in (1, 2, 3)]
    listed = [title for page in pages for title in texts(page, ".cards h3")]
    assert len(set(listed)) == len(listed) == GAUGES + 2
    assert listed[:2] == ["Readings from twelve harbours", "Tide tables of the North Sea"]
    assert pages[0].css(".years [aria-label='2001: 5 works']")
    page_of(site, f"orcid/{ORCID}", 404, page=4)


def test_other_nodes_get_their_statements(site):
    assert "dcat:Catalog" in texts(page_of(site, "catalog"), ".statements td")
    cited = texts(page_of(site, "doi/10.5555/elsewhere"), ".statements td")
    assert cited == ["cito:cites", "Tide tables of the North Sea"]


@pytest.mark.parametrize(
    "text", ["MULLER", "müller zoe", "soren lukasz", "tide table", "oceanography", "harbours agree"]
)
def test_search_ignores_case_accents_and_endings(site, text):
    assert titles(found(site, text)) == ["Tide tables of the North Sea"]


def test_search_finds_words_in_scripts_without_spaces(site):
    assert titles(found(site, "潮汐")) == ["北海潮汐研究"]
    assert found(site, "汐潮")["total"] == 0


def test_a_word_in_the_title_ranks_above_one_in_the_abstract(site):
    assert titles(found(site, "twelve")) == [
        "Readings from twelve harbours",
        "Tide tables of the North Sea",
    ]


@pytest.mark.parametrize(
    "text",
    ['"', "whales OR gauge", "NEAR(", "title:whales", "*", "q\0q", "-", "q " * 9000, "\u0301"],
)
def test_what_is_typed_is_never_syntax(site, text):
    assert found(site, text)["total"] == 0
    page_of(site, "search", q=text)


def test_facets_count_what_their_filters_find(site):
    facets = found(site)["facets"]
    assert facets.keys() >= set("type year access source licence organisation topic".split())
    for facet, counts in facets.items():
        for count in counts:
            assert found(site, **{facet: count["value"]})["total"] == count["works"]
    narrowed = found(site, "gauge report", year="2003", source="crossref")
    assert narrowed["facets"]["year"] == [{"value": "2003", "label": "2003", "works": 5}]


@pytest.mark.parametrize(
    ("text", "path"),
    [
        (f" https://doi.org/{PAPER.upper()} ", f"doi/{PAPER}"),
        (f"doi:{PAPER}", f"doi/{PAPER}"),
        (ORCID, f"orcid/{ORCID}"),
        ("W100", f"doi/{PAPER}"),
    ],
)
def test_a_pasted_identifier_leads_to_its_page(site, text, path):
    response = site.get("search", BROWSER, q=text)
    assert urljoin(site.url, response.headers["Location"]) == site.url + path


def test_an_unknown_doi_is_searched_for(site):
    assert texts(page_of(site, "search", q="10.5555/unknown"), "h2") == ["0 results"]


def test_the_sitemap_lists_every_work(site):
    def locations(path):
        return [one.text for one in ElementTree.fromstring(site.get(path).content).findall("*/*")]

    assert locations("sitemap.xml") == [f"{BASE}sitemap-1.xml"]
    listed = locations("sitemap-1.xml")
    assert len(listed) == 1 + site.health()["resources"]
    assert {BASE + DATASET, BASE + ODD_PAGE} <= set(listed)
    assert site.get("sitemap-2.xml").status_code == 404
    assert f"Sitemap: {BASE}sitemap.xml" in site.get("robots.txt").text


@pytest.mark.parametrize(
    ("query", "cells"),
    [
        ("ASK {}", ["true"]),
        (r"""SELECT ?a { BIND('<a> "b"\t\\\b\U0001F30A'@en AS ?a) }""", ['<a> "b" \\\b🌊']),
        ("CONSTRUCT { <a> dct:title 'b' } {}", ["a", "dct:title", "b"]),
        ("SELECT ?a ?b { BIND(1 AS ?a) }", ["1", ""]),
        ("SELECT ?a { BIND(<<( <urn:s> <urn:p> 'o' )>> AS ?a) }", ['<<( <urn:s> <urn:p> "o" )>>']),
    ],
)
def test_the_editor_shows_every_kind_of_result(site, query, cells):
    assert texts(page_of(site, "query", query=query), ".results td") == cells


def test_a_parameter_takes_no_column_from_a_graph(site):
    query = "# @param object text\nCONSTRUCT { <a> dct:title ?object } { OPTIONAL { ?object a 1 } }"
    page = page_of(site, "query", query=query, **{"p.object": "b"})
    assert texts(page, ".results td") == ["a", "dct:title", "b"]


def test_a_deeply_nested_result_does_not_end_the_server(site):
    nested = f"{'<<(<a><b>' * 5200}1{')>>' * 5200}"
    with site.connect() as connection:
        target = f"/query?query=SELECT*{{VALUES?x{{{nested}}}}}"
        connection.sendall(f"GET {target} HTTP/1.1\r\nHost: test\r\n\r\n".encode())
        assert status_from(connection) in (200, 400)
    assert site.health()["status"] == "ok"


def test_the_editor_keeps_a_faulty_query_and_says_why(site):
    page = page_of(site, "query", 400, query="SELEC")
    assert page.css_first("textarea").text() == "SELEC"
    assert "Syntax error at line 1" in page.css_first(".notice").text()
    page = page_of(site, "query", 400, question="authors", **{"p.work": "no such"})
    assert "identifies nothing" in page.css_first(".notice").text()


def test_the_csv_download_is_whole_and_holds_no_formula(site):
    query = "SELECT ?text { ?s ?p ?o BIND('=1+é;=2' AS ?text) }"
    assert texts(page_of(site, "query", query=query), "#results h2") == ["The first 500 rows"]
    content = site.get("query", query=query, format="csv").content.decode("utf-8-sig")
    heading, *rows = csv.reader(io.StringIO(content))
    assert (heading, rows) == (["text"], [["'=1+é; =2"]] * site.health()["triples"])


def test_pages_are_served_while_every_worker_is_busy(site):
    with site.start_query(ENDLESS):
        wait_for(lambda: site.health()["running"])
        for path in ("", "query", "search?q=busy", "doi/10.5555/han?page=1"):
            page_of(site, path)
        assert site.health()["running"] == 1
