import pytest

from scholarcat.values.pasted_dois import pasted_doi


@pytest.mark.parametrize(
    "text",
    [
        "doi = {10.5555/a\\_7},",
        "“10.5555/A_7”",
        "\u200b10.5555/a\u200b_7",
        "10.5555/a_7?utm_source=mail",
        "https://doi.org/10.5555/a_7#fig1",
        "https://press.example/articles/10.5555/a_7/full",
        "https://press.example/content/pdf/10.5555/a_7.pdf",
        "https://resolver.example/?sid=x&id=doi:10.5555%2Fa_7&atitle=Rain",
        "Velten, M. (2021). Rain. Fen Notes, 2(1). https://doi.org/10.5555/a_7.",
    ],
)
def test_the_likeliest_spelling(text):
    assert pasted_doi(text)[0] == "10.5555/a_7"


@pytest.mark.parametrize("ending", ["/", "#fig1", "/full", ".pdf"])
def test_a_bare_doi_is_first_taken_as_written(ending):
    assert pasted_doi(f"10.5555/a{ending}") == (f"10.5555/a{ending}", "10.5555/a")


def test_a_version_is_first_taken_off_only_in_the_address_of_a_page():
    doi = "10.5555/2021.03.04.000022"
    assert pasted_doi(f"https://preprints.example/content/{doi}v2") == (doi, f"{doi}v2")
    assert pasted_doi(f"https://doi.org/{doi}v2") == (f"{doi}v2", doi)


@pytest.mark.parametrize("text", ["rain", "10.5555/", "10.5555/a and 10.5555/b"])
def test_a_text_without_just_one_doi(text):
    assert pasted_doi(text) == ()
