"""What a work's page tells machines: schema.org for search engines, and citation meta tags."""

from collections.abc import Iterator
from typing import Any

from scholarcat.release.views import Contributor, File, Node, Venue, Views, Work, outside
from scholarcat.values.text.tex import readable
from scholarcat.web.pages.wording import shortened

# Google Dataset Search takes a description of 50 to 5,000 characters.
_SHORTEST_DESCRIPTION, _LONGEST_DESCRIPTION = 50, 4999
_SCHEMA_TYPES = {
    "Book": "Book",
    "BookChapter": "Chapter",
    "ReportDocument": "Report",
    "Thesis": "Thesis",
    "Dataset": "Dataset",
    "Software": "SoftwareSourceCode",
}
_CONTAINER_TAGS = {
    "BookChapter": "citation_inbook_title",
    "ReferenceEntry": "citation_inbook_title",
    "ConferencePaper": "citation_conference_title",
}
_INSTITUTION_TAGS = {
    "Thesis": "citation_dissertation_institution",
    "ReportDocument": "citation_technical_report_institution",
}


def _stated(values: dict[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in values.items() if value not in ("", [], None)}


def schema_org(work: Work, views: Views, address: str, catalogue: str) -> dict[str, Any]:
    node = work.node
    kind = _SCHEMA_TYPES.get(work.kind) or _SCHEMA_TYPES.get(work.genre, "ScholarlyArticle")
    common = {
        "@context": "https://schema.org/",
        "@type": kind,
        "@id": node.iri,
        "url": address,
        "name": readable(work.title),
        "description": _description(work, catalogue),
        "identifier": work.url if work.doi else node.iri,
        "sameAs": list(filter(outside, node.values("owl:sameAs", "dcat:landingPage"))),
        "creator" if kind == "Dataset" else "author": list(map(_agent, work.authors)),
        "publisher": _organisation(work.publisher) if work.publisher else None,
        "datePublished": work.date,
        "dateModified": node.value("dct:modified"),
        "version": node.value("dcat:version"),
        "keywords": work.keywords or [one.label for one in work.topics],
        "license": outside(work.licence.iri),
        "isAccessibleForFree": None if work.access == "unknown" else work.access == "open",
        "funder": list(map(_organisation, views.linked(node, "frapo:hasFundingAgency"))),
        "creativeWorkStatus": "Retracted" if work.is_retracted else "",
    }
    if kind == "Dataset":
        return _stated(common | _dataset(work, views, catalogue))
    series = _container(work.series, None) if work.series_title else None
    text = {
        "isPartOf": _container(work.container, series),
        "isbn": work.isbns if kind == "Book" else None,
        "editor": list(map(_agent, work.editors)),
        "sourceOrganization": _organisation(work.institution) if work.institution else None,
    }
    return _stated(common | text)


def _container(container: Venue, series: dict[str, Any] | None) -> dict[str, Any] | None:
    stated = {
        "@type": "Book" if container.isbns else "CreativeWork",
        "name": container.title,
        "isbn": container.isbns,
        "datePublished": container.date,
        "isPartOf": series,
    }
    return _stated(stated) if container else None


def _description(work: Work, catalogue: str) -> str:
    text = work.summary or work.node.value("dct:description")
    if len(text) < _SHORTEST_DESCRIPTION:
        text = f"{text} – “{work.title}” is a {work.type.lower()} that is listed in {catalogue}."
    return shortened(text, _LONGEST_DESCRIPTION)


def _dataset(work: Work, views: Views, catalogue: str) -> dict[str, Any]:
    periods = views.linked(work.node, "dct:temporal")
    return {
        "includedInDataCatalog": {"@type": "DataCatalog", "name": catalogue},
        "distribution": [_download(file) for file in work.files if outside(file.url)],
        "citation": list(filter(outside, work.node.values("cito:isDescribedBy"))),
        "spatialCoverage": [o.label for o in views.linked(work.node, "dct:spatial") if o.label],
        "temporalCoverage": [
            f"{one.value('dcat:startDate') or '..'}/{one.value('dcat:endDate') or '..'}"
            for one in periods
        ],
    }


def _download(file: File) -> dict[str, Any]:
    return _stated(
        {
            "@type": "DataDownload",
            "name": file.node.label,
            "contentUrl": file.url,
            "encodingFormat": file.media_type or file.format,
        }
    )


def _organisation(node: Node) -> dict[str, Any]:
    return {"@type": "Organization", "@id": node.iri, "name": node.label}


def _agent(one: Contributor) -> dict[str, Any]:
    if not one.is_person:
        return _organisation(one.node) | {"name": one.name}
    return _stated(
        {
            "@type": "Person",
            "name": one.name,
            "givenName": one.given,
            "familyName": one.family,
            "honorificSuffix": one.suffix,
            "sameAs": one.orcid,
            "affiliation": list(map(_organisation, one.affiliations)),
        }
    )


def citation_tags(work: Work) -> list[tuple[str, str]]:
    return [(name, content) for name, content in _tags(work) if content]


def _tag_date(date: str) -> str:
    """Google Scholar asks for a full date, or else the year alone."""
    return date.replace("-", "/") if date.count("-") == 2 else date[:4]


def _tags(work: Work) -> Iterator[tuple[str, str]]:
    node = work.node
    yield "citation_title", readable(work.title)
    for author in work.authors:
        yield "citation_author", author.inverted
        yield from (("citation_author_institution", one.label) for one in author.affiliations)
        yield "citation_author_orcid", author.orcid
    yield from (("citation_editor", one.inverted) for one in work.editors)
    yield "citation_publication_date", _tag_date(work.cited_date)
    yield "citation_online_date", _tag_date(work.date) if work.container.date else ""
    in_a_journal = "citation_journal_title" if work.is_in_a_journal else ""
    if tag := _CONTAINER_TAGS.get(work.kind, in_a_journal):
        yield tag, work.container.title
    yield "citation_series_title", work.series_title
    if work.kind in _INSTITUTION_TAGS:
        yield _INSTITUTION_TAGS[work.kind], work.institution_name
    else:
        yield "citation_publisher", work.server or work.publisher.label
    yield "citation_volume", node.value("prism:volume")
    yield "citation_issue", node.value("prism:issueIdentifier")
    yield "citation_firstpage", work.first_page
    yield "citation_lastpage", node.value("prism:endingPage")
    yield from (("citation_issn", issn) for issn in work.issns)
    yield from (("citation_isbn", isbn) for isbn in work.isbns)
    yield "citation_doi", work.doi
    yield "citation_abstract", work.summary
    yield "citation_keywords", "; ".join(work.keywords)
    if work.genre == "Text":
        pdfs = (
            one.url for one in work.files if one.is_download and one.media_type.endswith("/pdf")
        )
        yield "citation_pdf_url", next(filter(outside, pdfs), "")
    else:
        # Without this, Zotero takes whatever has a citation_title for a journal article.
        yield "DC.type", work.genre
