"""Every IRI that was published keeps answering over HTTP."""

import pytest

from scholarcat.rdf.minting import resource_key
from scholarcat.values.references import named_reference
from tests.standins.records import (
    ISSN,
    ORCID,
    ROR,
    authorship,
    crossref_work,
    doi,
    openalex_work,
    package,
    uuid,
)
from tests.web.servers import serving
from tests.workspace.build.catalogues import BASE, Catalogue, author, day

DOI = "https://doi.org/"
OPENALEX = "https://openalex.org/"
OTHER_ORCID = "https://orcid.org/0000-0001-5109-3700"
THIRD_ORCID = "https://orcid.org/0000-0002-1694-233X"
OTHER_ROR = "https://ror.org/0304hq317"


def part(kind, resource, name):
    return f"{BASE}{kind}/{resource_key(resource, BASE)}/{name}"


def named(kind, *names):
    return BASE + named_reference(kind, *names)[1:]


def affiliated(number, when, name, ror=None):
    institute = {"name": name, "id": [{"id": ror, "id-type": "ROR"}] if ror else []}
    return crossref_work(number, day(when), author=[author("Ana", "Marsh", None, institute)])


def in_journal(number, when, title, issns):
    return crossref_work(number, day(when), ISSN=issns, **{"container-title": [title]})


def by(number, when, *people):
    return crossref_work(number, day(when), author=[author(*one) for one in people])


def profiled(number, when, *authorships, **fields):
    return openalex_work(number, day(when), authorships=list(authorships), **fields)


UNPROFILED = {"author": {"display_name": "Lena Ibarra"}}

# The versions of the records, in three releases.
HISTORY = [
    [
        *(openalex_work(1, doi=None), package(2), by(3, 0, ("M.", "Velten"))),
        *(affiliated(4, 0, "Lake Institute"), in_journal(5, 0, "Limnology", [])),
        *(openalex_work(6), openalex_work(7), profiled(8, 0, UNPROFILED, doi=None)),
        *(by(9, 0, ("Kofi", "Oduya")), affiliated(10, 0, "Old College"), openalex_work(11)),
        *(package(12, doi=doi(12)), profiled(13, 0, UNPROFILED, doi=None), crossref_work(13)),
        *(openalex_work(14), by(15, 0, ("Wei", "Wang"), ("Wei", "Wang")), openalex_work(16)),
    ],
    [
        *(openalex_work(1, day(1)), package(2, day(1), doi=doi(2))),
        *(by(3, 1, ("Mira", "Velten", ORCID)), affiliated(4, 1, "Lake Institute", OTHER_ROR)),
        *(in_journal(5, 1, "Limnology", ["1476-4687"]), by(9, 1, ("Ama", "Oduya", ORCID))),
        profiled(8, 1, {"author": authorship(8, "Lena Ibarra")["author"]}),
        *(affiliated(10, 1, "New College", ROR), profiled(13, 1, UNPROFILED)),
        profiled(14, 1, authorship(14, orcid=OTHER_ORCID)),
        by(15, 1, ("Wei", "Wang", THIRD_ORCID), ("Wei", "Wang")),
        openalex_work(16, day(1), doi=doi(160)),
    ],
    [
        in_journal(5, 2, "Limnology", ["1476-4687", ISSN]),
        profiled(14, 2, {"author": {"display_name": "Author 14", "orcid": OTHER_ORCID}}),
        openalex_work(16, day(2), doi=doi(161)),
    ],
]
MOVED = {
    "a work gains a DOI": (f"{OPENALEX}W1", DOI + doi(1)),
    "a dataset gains a DOI": (f"{BASE}dataset/{uuid(2)}", DOI + doi(2)),
    "a person gains an ORCID iD": (
        part("person", DOI + doi(3), "m-velten"),
        f"https://orcid.org/{ORCID}",
    ),
    "an organisation gains a ROR id": (named("organization", "Lake Institute"), OTHER_ROR),
    "a venue gains two ISSNs in turn": (
        named("venue", "Limnology", ""),
        f"{BASE}venue/issn/{ISSN}",
    ),
    "a venue's ISSN becomes an alias": (f"{BASE}venue/issn/1476-4687", f"{BASE}venue/issn/{ISSN}"),
    "I4: authors are merged upstream": (f"{OPENALEX}A6", f"{OPENALEX}A7"),
    "a person and the work gain ids at once": (
        part("person", f"{OPENALEX}W8", "lena-ibarra"),
        f"{OPENALEX}A8",
    ),
    "a part follows its work": (
        part("authorship", f"{OPENALEX}W1", "author-1"),
        part("authorship", DOI + doi(1), "author-1"),
    ),
    "the record that tied two ids drops one": (f"{OPENALEX}A14", OTHER_ORCID),
    "a DOI is corrected twice": (DOI + doi(16), DOI + doi(161)),
}
GONE = {
    "a withdrawn work": DOI + doi(11),
    "its alias": f"{OPENALEX}W11",
    "its only author": f"{OPENALEX}A11",
    "its authorship": part("authorship", DOI + doi(11), "author-1"),
    "a withdrawn dataset": DOI + doi(12),
    "the dataset's alias": f"{BASE}dataset/{uuid(12)}",
    "a person whom a relative replaced": part("person", DOI + doi(9), "kofi-oduya"),
    "an organisation that another replaced": named("organization", "Old College"),
    "one of two namesakes": part("person", DOI + doi(15), "wei-wang.2"),
}


class Site:
    def __init__(self, catalogue, server, published):
        self.catalogue, self.server, self.published = catalogue, server, published

    def look_up(self, iri):
        """The status, and the address that a redirect leads to."""
        response = self.server.get("describe", iri=iri)
        return response.status_code, response.next_request and str(response.next_request.url)

    def address(self, iri):
        folders = {BASE: "", DOI: "doi/", OPENALEX: "openalex/"}
        folders |= {"https://orcid.org/": "orcid/", "https://ror.org/": "ror/"}
        (path,) = (to + iri.removeprefix(of) for of, to in folders.items() if iri.startswith(of))
        return self.server.url + path


def subjects(release):
    return {quad.subject.value for quad in release.triples()}


@pytest.fixture(scope="module")
def served(tmp_path_factory):
    catalogue = Catalogue(tmp_path_factory.mktemp("retirement"))
    published = set()
    for number, records in enumerate(HISTORY):
        if number == 1:
            catalogue.merge_upstream("A6", "A7")
            catalogue.remove(doi(11), uuid(12))
        catalogue.publish(*records)
        published |= subjects(catalogue.release)
    with serving("--workspace", catalogue.path, "--workers", 1) as server:
        yield Site(catalogue, server, published)


@pytest.fixture(scope="module", params=["as built", "restored from the ledger", "after a purge"])
def site(served, request):
    catalogue = served.catalogue
    if request.param == "restored from the ledger":
        for release in (catalogue.path / "releases").glob("*/"):
            (release / "release.json").unlink()
        assert catalogue.build().mapped == 15
    elif request.param == "after a purge":
        catalogue.publish(crossref_work(99))
        catalogue.purge(doi(99))
    return served


@pytest.mark.parametrize(("old", "new"), MOVED.values(), ids=MOVED)
def test_a_better_identifier_gives_a_redirect(site, old, new):
    assert old in site.published
    assert site.look_up(old) == (301, site.address(new))
    assert site.server.get(site.address(old)).status_code == 301
    assert site.server.get(site.address(new)).status_code == 200


@pytest.mark.parametrize("iri", GONE.values(), ids=GONE)
def test_what_was_withdrawn_is_gone(site, iri):
    assert site.server.get(site.address(iri)).status_code == 410


def test_no_published_iri_is_unknown(site):
    gone = site.published - subjects(site.catalogue.release)
    assert len(gone) > 40
    for iri in gone:
        response = site.server.client.get("describe", params={"iri": iri}, follow_redirects=True)
        assert response.status_code in (200, 410), iri


def test_an_iri_that_was_never_published_is_unknown(site):
    for iri in DOI + doi(404), part("authorship", DOI + doi(404), "author-1"):
        assert site.look_up(iri) == (404, None)


def test_authors_merged_upstream_have_the_works_of_both(site):
    rows = site.server.rows(f"SELECT ?doi {{ [] dct:creator <{OPENALEX}A7> ; prism:doi ?doi }}")
    assert {row["doi"] for row in rows} == {doi(6), doi(7)}


def test_a_name_that_two_organisations_took_over_leads_to_neither(catalogue):
    catalogue.publish(affiliated(1, 0, "Library"), affiliated(2, 0, "Library"))
    catalogue.publish(affiliated(1, 1, "Library", ROR), affiliated(2, 1, "Library", OTHER_ROR))
    assert catalogue.release.retired(named("organization", "Library")).successor is None


def test_a_redirect_ends_with_its_target_and_returns_with_it(catalogue):
    catalogue.publish(openalex_work(1, doi=None), crossref_work(2))
    catalogue.publish(openalex_work(1, day(1)))
    catalogue.remove(doi(1))
    catalogue.build()
    assert catalogue.release.retired(f"{OPENALEX}W1").successor is None
    catalogue.publish(crossref_work(1))
    assert catalogue.release.retired(f"{OPENALEX}W1").successor == DOI + doi(1)
    assert catalogue.release.retired(DOI + doi(1)) is None


def test_people_of_a_release_that_was_rolled_back_are_followed_too(catalogue, command):
    catalogue.publish(crossref_work(2))
    catalogue.publish(by(1, 0, ("Mira", "Velten")))
    command("rollback")
    catalogue.publish(by(1, 1, ("Mira", "Velten", ORCID)))
    retired = catalogue.release.retired(part("person", DOI + doi(1), "mira-velten"))
    assert retired.successor == f"https://orcid.org/{ORCID}"


def test_what_was_rolled_back_and_then_removed_is_gone(catalogue, command):
    catalogue.publish(crossref_work(1))
    catalogue.publish(crossref_work(2))
    command("rollback")
    catalogue.remove(doi(2))
    catalogue.build()
    assert catalogue.release.retired(DOI + doi(2)).successor is None


def test_a_name_that_loses_its_e_mail_address_redirects(tmp_path, monkeypatch):
    catalogue, name = Catalogue(tmp_path), "Lake Research Group"
    catalogue.add(crossref_work(1, author=[{"name": f"{name}, desk@example.org"}]))
    with monkeypatch.context() as formerly:
        formerly.setattr("scholarcat.sources.parts.clean_affiliation", str)
        catalogue.build()
    catalogue.build(full=True)
    old = named("organization", f"{name}, desk@example.org")
    assert catalogue.release.retired(old).successor == named("organization", name)
