"""No password or key in a record's own addresses is published."""

import pytest

from scholarcat.base.secrets import without_keys
from tests.merge.corrections.catalogue import build, package, paper, work
from tests.standins.datacite import resource

CLEANED = {
    "ftp://ida:s3cret@a.example/x.csv": "ftp://a.example/x.csv",
    "https://ida:s3cret/#1@a.example/x.csv": "https://a.example/x.csv",
    "https://s3cret@a.example/x.csv": "https://a.example/x.csv",
    "https://a.example/x?api_key=s3cret&year=2020#top": "https://a.example/x?year=2020#top",
    "https://a.example/x?year=2020&amp;Password=s3cret": "https://a.example/x?year=2020",
    "https://a.example/x?X-Amz-Credential=s3cret&X-Amz-Signature=s3cret": "https://a.example/x",
    "https://a.example/x;jsessionid=s3cret?id=7": "https://a.example/x?id=7",
    "https://a.example/x?token=s3cret": "https://a.example/x",
}
HARMLESS = [
    "https://a.example/@ida/notes?to=ida@example.org",
    "https://a.example:8443/x?key=1a2b&author=Moe&keywords=token",
    "https://a.example,ida@example.org",
]


@pytest.mark.parametrize(("address", "clean"), [*CLEANED.items(), *((a, a) for a in HARMLESS)])
def test_an_address_loses_its_secrets_and_nothing_else(address, clean):
    assert without_keys(f"See ({address}).") == f"See ({clean})."


def test_no_source_publishes_one_in_any_field():
    records = []
    for n, url in enumerate(CLEANED, 1):
        records += [
            package(f"p{n}", url=url, notes=f"From\n{url}\n", resources=[{"url": url}], size=url),
            paper(n, resource={"primary": {"URL": url}}, link=[{"URL": url}], volume=[url]),
            work(n, primary_location={"landing_page_url": url, "pdf_url": url}),
            resource(n, url=url, contentUrl=[url]),
        ]
    built = build(records)
    assert "s3cret" not in f"{built.turtle} {built.findings}"
    assert set(built.values("[] dcat:landingPage ?page")) >= set(CLEANED.values())
    assert len({one.record for one in built.coded("secret-in-address")}) == len(records)
