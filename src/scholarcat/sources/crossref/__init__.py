"""Works from Crossref's REST API and data files."""

import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any, NoReturn
from urllib.parse import quote

from scholarcat.base.errors import InputError
from scholarcat.model.findings import excerpt
from scholarcat.model.resource import Record
from scholarcat.sources.crossref.work import indexed, map_work
from scholarcat.sources.fields import Fields
from scholarcat.sources.source import Document, Envelope, Identity, Source, Unusable, service_error
from scholarcat.values.cleaning import lenient
from scholarcat.values.identifiers import clean_doi, doi_iri

_BOOKKEEPING = frozenset({"indexed", "deposited", "member", "prefix", "is-referenced-by-count"})
_XML = re.compile(rb"<(?:doi_records?|doi_batch|crossref_result)[\s>]")


def _recognise(data: Mapping[str, Any]) -> bool:
    # The answer to "which agency registered this DOI?" has a DOI too, and portals add any key.
    if "DOI" not in data or "agency" in data or "resources" in data:
        return False
    # Crossref's own CSL JSON has its bookkeeping. That of others has a key, and one text as title.
    is_csl = "id" in data or ("type" in data and isinstance(data.get("title"), str))
    return not is_csl or not _BOOKKEEPING.isdisjoint(data)


def _refuse_xml(_content: bytes, _portal: str | None) -> NoReturn:
    raise InputError(
        "it is Crossref's XML, which is not read; add the DOI instead, with `scholarcat add DOI`"
    )


def _identify(record: Record) -> Identity | None:
    work = Fields(record.data, [])
    doi = work.one("DOI", clean_doi)
    return Identity(doi, indexed(work)) if doi else None


def _address(record: Record) -> str:
    return f"https://api.crossref.org/works/{quote(clean_doi(record.data['DOI']) or '')}"


def _problem(answer: dict[str, Any]) -> Unusable | None:
    if answer.get("status") == "failed":
        return service_error(answer.get("error"), answer.get("message"))
    if (kind := answer.get("message-type")) not in (None, "work", "work-list"):
        return Unusable(f"is a Crossref answer of the type {excerpt(kind)}, which holds no works")
    return None


SOURCE = Source(
    name="crossref",
    label="Crossref",
    rank=1,
    recognise=_recognise,
    identify=_identify,
    map=lambda work, _record: map_work(work),
    declarations=Path(__file__).with_name("fields.toml"),
    address=_address,
    noun="a Crossref work",
    envelope=Envelope(("message", "items"), _problem),
    documents=(Document("", lambda head: bool(_XML.search(head[:1000])), _refuse_xml),),
    reference=doi_iri,
    ids_are_dois=True,
    doi=lambda record: lenient(clean_doi, record.data.get("DOI")),
    harvester=f"{__name__}.harvest:Crossref",
)
