"""Persistent identifiers, each in one canonical spelling."""

import re
from contextlib import suppress
from functools import lru_cache
from urllib.parse import unquote

from stdnum import isbn, issn
from stdnum.exceptions import ValidationError
from stdnum.iso7064 import mod_11_2, mod_97_10

from scholarcat.values.cleaning import BadValueError, stated
from scholarcat.values.urls import percent_encode

DOI = "https://doi.org/"
OPENALEX = "https://openalex.org/"
ORCID = "https://orcid.org/"
ROR = "https://ror.org/"
REGISTRIES = {"doi": DOI, "orcid": ORCID, "ror": ROR, "openalex": OPENALEX}
"""By the names that the site's addresses have for them."""
FUNDER_PREFIX = "10.13039/"
ARXIV_PREFIX = "10.48550/"

_DOI = re.compile(r"10\.[0-9]{4,9}(?:\.[0-9]+)*/\S+")
_PLAIN_DOI = re.compile(r"10\.[0-9]{4,9}/[\w.()/:;-]+", re.ASCII)
_DOI_LABEL = re.compile(r"(?:(?:doi|info:doi|urn:doi)[:/ ]\s*)?((?:https?://)?[a-z.]*doi\.org/)?")
_DOI_UNSAFE = re.compile(r"[^\w\-.~:/@!$&'()*+,;=]", re.ASCII)
_ORCID = re.compile(
    r"(?:(?:https?://)?(?:www\.)?orcid\.org/|orcid:? ?)?"
    r"([0-9]{4})[- ]?([0-9]{4})[- ]?([0-9]{4})[- ]?([0-9]{3}[0-9x])/?"
)
_ROR = re.compile(r"(?:(?:https?://)?(?:www\.)?ror\.org/){0,2}(0[a-hj-km-np-tv-z0-9]{6}[0-9]{2})/?")
_FROM_CROCKFORD = str.maketrans("jkmnpqrstvwxyz", "ijklmnopqrstuv")
_OPENALEX = re.compile(
    r"(?:(?:https?://)?(?:api\.)?openalex\.org/(?:[a-z]+/(?=[a-z]))?)?"
    r"(?:([a-z][0-9]{1,15})|((?:subfields|fields|domains)/[0-9]{1,6}))/?"
)
_CANONICAL_OPENALEX = re.compile(r"https://openalex\.org/[A-Z][0-9]{1,15}")
_WIKIDATA = re.compile(r"(?:https?://(?:www\.)?wikidata\.org/(?:wiki|entity)/)?([Qq][0-9]+)")
_PUBMED = re.compile(r"(?:https?://\S+/)?(?:PMC)?([0-9]{1,10})/?", re.IGNORECASE)
_DOI_IN_TEXT = re.compile(r"\b10\.[0-9]{4,9}/(?:[^\s\[\]()\"*]|\([^\s()]{0,40}\)){1,200}")
_AFTER_THE_PATH = re.compile(r"(?:[?&][\w.-]+=|#\w).*")
# What publishers put after a DOI in the address of a page.
_VIEW = re.compile(r"(?:/(?:full|abstract|meta|e?pdf|html|fulltext\.html)|\.pdf)?/?$")
_LINK_LABEL = re.compile(r"\[[^\[\]]*\](?=\(https?://[^\s()]{0,200}?10\.[0-9]{4})")
_ESCAPED_BRACKET = re.compile(r"&(?:amp;)?(lt|gt);|%3([ce])")
# Word processors put these in place of a hyphen.
DASHES = str.maketrans(dict.fromkeys("‐‑‒–—−", "-"))


def clean_doi(raw: object) -> str | None:
    """A bare DOI in lower case, from any of its usual spellings."""
    text = stated(raw).lower()
    if not text:
        return None
    if not text.startswith("10.") and (label := _DOI_LABEL.match(text)):
        text = text[label.end() :]
        if label[1]:
            text = unquote(_AFTER_THE_PATH.sub("", text)).lower()
    if not (_DOI.fullmatch(text) and text.isprintable()):
        raise BadValueError("is not a DOI")
    return text


def doi_iri(doi: str) -> str:
    return DOI + _DOI_UNSAFE.sub(percent_encode, doi)


def clean_doi_iri(raw: object) -> str | None:
    doi = clean_doi(raw)
    return doi and doi_iri(doi)


def clean_cited_doi_iri(raw: object) -> str | None:
    """In lists of references, the `<` and `>` of old DOIs are often escaped for HTML or a URL."""
    if isinstance(raw, str) and _PLAIN_DOI.fullmatch(raw):
        return DOI + raw.lower()
    doi = clean_doi(raw)
    if doi and ("&" in doi or "%" in doi):
        doi = _ESCAPED_BRACKET.sub(
            lambda found: "<" if (found[1] or found[2]) in ("lt", "c") else ">", doi
        )
    return doi and doi_iri(doi)


def find_doi_iris(raw: object) -> tuple[str, ...]:
    """The DOIs in running text or Markdown, without the rest of their address or sentence."""
    written = _DOI_IN_TEXT.findall(_LINK_LABEL.sub("", stated(raw)))
    bare = (unquote(_AFTER_THE_PATH.sub("", doi)).rstrip(".,;:>_?!'’”") for doi in written)
    found = (_VIEW.sub("", doi, count=1) for doi in bare)
    return tuple(doi_iri(doi.lower()) for doi in found if _DOI.fullmatch(doi) and doi.isprintable())


def clean_funder_doi(raw: object) -> str | None:
    """The IRI of an entry in the Funder Registry."""
    doi = clean_doi(raw)
    if doi and not doi.startswith(FUNDER_PREFIX):
        raise BadValueError("is not a DOI from the Funder Registry")
    return doi and doi_iri(doi)


def _matched(pattern: re.Pattern[str], text: str, what: str) -> re.Match[str]:
    match = pattern.fullmatch(text)
    if not match:
        raise BadValueError(f"is not {what}")
    return match


def clean_orcid(raw: object) -> str | None:
    text = stated(raw)
    if not text:
        return None
    spelling = text.lower() if text.isascii() else text.lower().translate(DASHES)
    orcid = "-".join(_matched(_ORCID, spelling, "an ORCID iD").groups()).upper()
    if not mod_11_2.is_valid(orcid.replace("-", "")):
        raise BadValueError("is not an ORCID iD: its check digit is wrong")
    return ORCID + orcid


def clean_ror(raw: object) -> str | None:
    text = stated(raw)
    return ROR + _matched(_ROR, text.lower(), "a ROR id")[1] if text else None


def clean_typed_ror(raw: object) -> str | None:
    """What a person has just typed can still be mended, so its check digits must hold."""
    if ror := clean_ror(raw):
        number = int(ror[-9:-2].translate(_FROM_CROCKFORD), 32)
        if not mod_97_10.is_valid(f"{number}{ror[-2:]}"):
            raise BadValueError("is not a ROR id: its check digits are wrong")
    return ror


def clean_openalex_id(raw: object) -> str | None:
    if isinstance(raw, str) and _CANONICAL_OPENALEX.fullmatch(raw):
        return raw
    text = stated(raw)
    if not text:
        return None
    entity, level = _matched(_OPENALEX, text.lower(), "an OpenAlex id").groups()
    return OPENALEX + (level or entity.upper())


def identifier_iri(text: str) -> str | None:
    """The IRI of a DOI, an ORCID iD, a ROR id or an OpenAlex id, if the text is one."""
    for clean in (clean_doi_iri, clean_orcid, clean_ror, clean_openalex_id):
        with suppress(BadValueError):
            return clean(text)
    return None


def clean_wikidata_id(raw: object) -> str | None:
    """The entity's IRI, which is not the address of its page."""
    text = stated(raw)
    if not text:
        return None
    return f"http://www.wikidata.org/entity/{_matched(_WIKIDATA, text, 'a Wikidata id')[1].upper()}"


def clean_pubmed_number(raw: object) -> str | None:
    text = stated(raw)
    return _matched(_PUBMED, text, "a PubMed id")[1] if text else None


def clean_issn(raw: object) -> str | None:
    return _checked("ISSN", stated(raw))


def clean_isbn(raw: object) -> str | None:
    """Thirteen digits."""
    return _checked("ISBN", stated(raw))


@lru_cache(maxsize=8192)
def _checked(kind: str, text: str) -> str | None:
    if not text:
        return None
    number = text.upper().translate(DASHES).rpartition("/")[2].removeprefix(kind).lstrip(": ")
    with suppress(ValidationError):
        if number.isascii() and number.strip("0-"):
            if kind == "ISSN":
                return str(issn.format(issn.validate(number)))
            return str(isbn.validate(number, convert=True))
    raise BadValueError(f"is not an {kind}, or its check digit is wrong")
