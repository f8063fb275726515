"""What holds for every cleaner, whatever JSON it is given."""

import re
from datetime import date
from importlib import import_module
from pkgutil import walk_packages
from urllib.parse import quote, unquote

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pyoxigraph import Literal, NamedNode
from stdnum import issn
from stdnum.iso7064 import mod_11_2

from scholarcat import values
from scholarcat.values import dates, formats, geometry, identifiers, urls
from scholarcat.values.cleaning import BadValueError
from scholarcat.values.references import named_reference
from scholarcat.values.text import plain

CLEANERS = {
    name: cleaner
    for module in walk_packages(values.__path__, "scholarcat.values.")
    # Settings are text that a user typed, never a record's JSON.
    if not module.name.endswith(".settings")
    for name, cleaner in vars(import_module(module.name)).items()
    if name.startswith("clean_") or name in ("plain_text", "verbatim")
    if name != "clean_base_iri"
}
TEXTS = "plain_text verbatim clean_name clean_personal_name clean_affiliation".split()
PROSE = ["clean_paragraphs", "clean_abstract"]
IRIS = [
    f"clean_{kind}"
    for kind in "url portal doi_iri cited_doi_iri funder_doi orcid ror".split()
    + "openalex_id wikidata_id licence_url".split()
]
# A second round would decode what the first unescaped, or these do not give what they take.
NOT_REPEATABLE = {*TEXTS, *PROSE} - {"verbatim"}
NOT_REPEATABLE |= {"clean_date_parts", "clean_checksum", "clean_geometry", "clean_range"}
FORMS = {
    "clean_date": r"\d{4}(-\d\d){0,2}",
    "clean_date_parts": r"\d{4}(-\d\d){0,2}",
    "clean_timestamp": r"\d{4}(-\d\d){0,2}(T\d\d:\d\d:\d\d(\.\d*[1-9])?Z)?",
    "clean_doi": r"10\.[\d.]+/[^A-Z \n]+",
    "clean_issn": r"\d{4}-\d{3}[\dX]",
    "clean_isbn": r"97\d{11}",
    "clean_language": r"[a-z]{3}",
    "clean_country": r"[A-Z]{3}",
    "clean_metres": r"\d+(\.\d+)?",
    "clean_count": r"\d+",
    "clean_size": r"\d+",
    "clean_media_type": r"[a-z]+/[\w.+-]+",
}
GOOD = [
    *("10.5555/A<b>#", "doi:10.13039/501100001659", "https://a.example/b c?d=%zz#e", "a@b.example"),
    *("0000-0002-1825-0097", "https://ror.org/036x5ad56", "W12", "Q42", "PMC12", "0302-9743"),
    *("0-306-40615-2", "2019-04-05T06:07:08.90+02:00", "5 May 2019", "pt_BR", "DE", "text/csv"),
    *("12", "1.5 km", "P1D", "true", "cc-by-4.0", "public", "article", "a" * 32, "Abstract: A"),
]
JUNK = st.text(
    st.sampled_from("\x00\x0b\r\n\t \xa0\x85\u2028\ufffe<>&;%#\"'\\/.-:@09٣²İß")
    | st.characters(codec="utf-8"),
    max_size=8,
) | st.sampled_from(["<i>", "</p>", "&#0;", "&#xB;", "&#xFFFF;", "&#xD800;", "&amp;", "&lt;"])
NEARLY_GOOD = st.builds(
    lambda good, at, junk: good[:at] + junk + good[at:],
    st.sampled_from(GOOD),
    st.integers(0, 40),
    JUNK,
)
JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats(allow_nan=False) | JUNK,
    lambda inner: (
        st.lists(inner, max_size=3)
        | st.dictionaries(st.sampled_from(["type", "coordinates", "a"]), inner, max_size=2)
    ),
    max_leaves=4,
)
NOT_XML = re.compile("[\x00-\x09\x0b-\x1f\ud800-\udfff\ufffe\uffff]")


def cleaned(name, raw):
    try:
        return CLEANERS[name](raw)
    except BadValueError:
        return None


def check(name, raw):
    value = cleaned(name, raw)
    if value is None:
        return
    assert value != ""
    if name not in NOT_REPEATABLE:
        assert cleaned(name, value) == value
    if name in FORMS:
        assert re.fullmatch(FORMS[name], str(value), re.ASCII)
    if name in IRIS:
        NamedNode(value)
    if name == "clean_language_tag":
        Literal("a", language=value)
    if name in TEXTS + PROSE:
        assert value == value.strip()
        assert not NOT_XML.search(value)
        assert name in PROSE or "\n" not in value


@settings(max_examples=500)
@given(NEARLY_GOOD | NEARLY_GOOD | JSON)
def test_every_cleaner_gives_a_well_formed_value_nothing_or_a_refusal(raw):
    for name in CLEANERS:
        check(name, raw)


def test_every_cleaner_is_tried_on_a_value_that_it_accepts():
    good = [*GOOD, "https://a.example", [[2019]], {"type": "Point", "coordinates": [1, 2]}]
    assert [name for name in CLEANERS if all(cleaned(name, raw) is None for raw in good)] == []
    assert {*TEXTS, *PROSE, *IRIS, *FORMS} <= set(CLEANERS)


@given(st.text(st.characters(categories=["P", "Nd", "Sm"]) | st.sampled_from("abé"), min_size=1))
def test_a_doi_can_be_read_back_from_its_iri(suffix):
    doi = f"10.5555/{suffix}"
    iri = NamedNode(identifiers.doi_iri(doi)).value
    assert identifiers.clean_doi(iri) == doi
    assert identifiers.clean_doi(f"http://dx.doi.org/{quote(doi)}") == doi


@given(st.integers(0, 10**15 - 1), st.integers(0, 14), st.integers(1, 9))
def test_an_orcid_with_one_wrong_digit_is_refused(number, place, step):
    digits = f"{number:015}"
    digits += mod_11_2.calc_check_digit(digits)
    assert identifiers.clean_orcid(digits.lower()).replace("-", "").endswith(digits)
    wrong = f"{digits[:place]}{(int(digits[place]) + step) % 10}{digits[place + 1 :]}"
    with pytest.raises(BadValueError, match="check digit"):
        identifiers.clean_orcid(wrong)


@given(st.integers(1, 10**7 - 1))
def test_an_issn_has_one_spelling(number):
    digits = f"{number:07}" + issn.calc_check_digit(f"{number:07}")
    assert identifiers.clean_issn(f"issn {digits.lower()}") == f"{digits[:4]}-{digits[4:]}"


@given(st.dates(date(1000, 1, 1)))
def test_a_day_is_the_same_in_every_unambiguous_spelling(day):
    for spelling in ("%Y-%m-%d", "%Y/%m/%d", "%Y%m%d", "%d.%m.%Y", "%d %B %Y", "%b %d, %Y"):
        assert dates.clean_date(day.strftime(spelling)) == day.isoformat()
    assert dates.clean_date_parts([[day.year, day.month]]) == day.isoformat()[:7]


@given(st.datetimes(), st.datetimes())
def test_timestamps_sort_as_their_moments_do(first, second):
    keys = [dates.chronological(dates.clean_timestamp(one.isoformat())) for one in (first, second)]
    assert (keys[0] < keys[1]) == (first < second)


@given(st.text(st.characters(codec="utf-8", exclude_characters="%#&")))
def test_encoding_a_url_loses_nothing(path):
    url = cleaned("clean_url", f"https://a.example/{path}x")
    assert url is None or unquote(url) == f"https://a.example/{path}x"
    assert url or re.search(r"\s", path)


@given(st.lists(st.sampled_from(["ice", "T < 5", "a>b", "R&D", "List<String>", "é"]), min_size=1))
def test_markup_around_words_never_changes_them(words):
    for tag in ("i", "jats:bold", 'span class="a"'):
        marked = " ".join(f"<{tag}>{word}</{tag.split()[0]}>" for word in words)
        assert plain.plain_text(marked) == " ".join(words)


@given(st.lists(st.tuples(st.integers(-180, 180), st.integers(-90, 90)), min_size=2))
def test_the_box_of_a_geometry_is_that_of_its_text(points):
    extent = geometry.clean_geometry({"type": "LineString", "coordinates": [*map(list, points)]})
    wkt = f"LINESTRING({', '.join(f'{x} {y}' for x, y in points)})"
    assert extent.box == geometry.box_of_text(wkt)
    assert extent.box.startswith(f"POLYGON(({min(points)[0]}.0 {min(y for _, y in points)}.0,")


@given(st.integers(1, 10**15))
def test_a_size_is_the_same_as_number_and_as_text(size):
    assert {formats.clean_size(raw) for raw in (size, float(size), f"{size} bytes")} == {size}


@given(st.text(st.characters(codec="utf-8"), min_size=1))
def test_a_reference_minted_from_any_name_is_a_plain_path(name):
    reference = named_reference("concept", name)
    assert re.fullmatch(r"/concept/[a-z0-9-]+", reference)
    assert urls.clean_url(f"https://a.example{reference}").endswith(reference)
