import pytest

from scholarcat.values.names import looks_personal, names_an_organisation, split_people


@pytest.mark.parametrize(
    "name",
    ["Randolph E. Bank", "Robert Service", "Bank, Ada", "Earl Stadtman", "Nguyen The Anh"],
)
def test_a_family_name_that_is_also_a_word_for_a_body(name):
    assert not names_an_organisation(name)


@pytest.mark.parametrize(
    "name",
    ["World Bank", "European Central Bank", "The Lancet", "Lakes Working Group", "Bank of Ghana"],
)
def test_organisations_among_authors(name):
    assert names_an_organisation(name)


@pytest.mark.parametrize("name", ["Gerard de Melo", "Lund, A.", "J.-P. O'Neil", "王伟", "김민준"])
def test_people_on_portals(name):
    assert looks_personal(name)


@pytest.mark.parametrize("name", ["Eurostat", "GGD Amsterdam", "Police UK", "O S", "统计局"])
def test_organisations_on_portals(name):
    assert not looks_personal(name)


@pytest.mark.parametrize(
    ("text", "names"),
    [
        ("Ada Lund, Bo Berg and Kofi Oduya", ["Ada Lund", "Bo Berg", "Kofi Oduya"]),
        ("Lund, Ada; Berg, Bo", ["Lund, Ada", "Berg, Bo"]),
        ("Lund, A., Berg, B. C. & Oduya, K.", ["Lund, A.", "Berg, B. C.", "Oduya, K."]),
        ("Ada Lund; Lakes Survey; n/a", ["Ada Lund", "Lakes Survey"]),
        ("Lund, Ada", None),
        ("De Lund, A. B.", None),
        ("Ministry of Works and Transport", None),
        ("Budget Planning and Economic Development", None),
    ],
)
def test_only_lists_of_people_are_split(text, names):
    assert split_people(text) == (names or [text])
