"""The formats that people bring and we do not read, each with what to give instead."""

import re

_EXPORT = "export the list as RIS, BibTeX or CSL JSON instead"
_THROUGH_MANAGER = "import it into a reference manager such as Zotero, and export it as RIS"
_AS_TEXT = "save its list of DOIs as plain text, or export the list as RIS or BibTeX"
_UNPACK = "unpack it, and give the files or their folder"
OWN_RDF = "name it under `[build] triples` in scholarcat.toml to add it to each release"


def _xml(root: str) -> str:
    return rf"\s*<(?:[^<]*<){{0,9}}?(?:\w+:)?(?:{root})[\s>]"


# The first that matches the start of a file names it.
_FORMATS = (
    ("%PDF-", "a PDF document", _AS_TEXT),
    (r"\{\\rtf", "an RTF document", _AS_TEXT),
    (r"PK\x03\x04.*(?:word/|opendocument\.text)|\xd0\xcf\x11\xe0", "a text document", _AS_TEXT),
    (r"PK\x03\x04", "a ZIP archive", _UNPACK),
    (r".{257}ustar[ \0]", "a tar archive", _UNPACK),
    (r"BZh[1-9]1AY|\xfd7zXZ|7z\xbc\xaf|Rar!\x1a|\x28\xb5\x2f\xfd", "an archive, not gzip", _UNPACK),
    ("SQLite format 3", "an SQLite database, such as a reference manager's library", _EXPORT),
    (r"PAR1\x15", "a Parquet file", "save the table as CSV"),
    (r"\s*PMID- ", "in PubMed's own format (MEDLINE)", "save the search as CSV instead"),
    (r"\s*%0 \w", "in EndNote's tagged format", _EXPORT),
    (r"\s*RT [A-Z][\w ,/]+\r?\n[A-Z][A-Z0-9] ", "in RefWorks' tagged format", _EXPORT),
    (r"[0-9]{5}[a-z ]{4}[a ]22[0-9]{5}", "MARC 21", _THROUGH_MANAGER),
    (_xml("PubmedArticleSet"), "PubMed XML", "save the search as CSV instead"),
    (_xml(r"xml>\s*<records"), "EndNote XML", _EXPORT),
    (_xml("OAI-PMH"), "an OAI-PMH answer", _EXPORT),
    (_xml("mods|modsCollection"), "MODS XML", _THROUGH_MANAGER),
    (r"\s*<.{0,999}loc\.gov/MARC21", "MARCXML", _THROUGH_MANAGER),
    (_xml("Workbook"), "an XML spreadsheet", "save it as an Excel workbook or as CSV"),
    (_xml("RDF"), "RDF/XML", OWN_RDF),
    (r"(?:\s|#[^\n]*\n)*+(?i:@?prefix [\w.-]*: *<|@?base <)", "RDF in Turtle", OWN_RDF),
    (r"\s*<[^\s<>]+> +<[^\s<>]+> +[<\"_]", "RDF in N-Triples", OWN_RDF),
    (r"\s*<\?xml(?!.*<html)", "XML of a kind that is not read", _EXPORT),
)
_HEAD = 2**14


def other_format(head: bytes) -> str | None:
    """Says what a file is and what to do, if its start shows a format that is not read."""
    start = head[:_HEAD].removeprefix(b"\xef\xbb\xbf")
    for pattern, name, advice in _FORMATS:
        if re.match(pattern.encode(), start, re.DOTALL):
            return f"it is {name}; {advice}"
    return None


def other_json_format(value: dict[str, object]) -> str | None:
    """The same for a JSON object. It completes the sentence "The record …"."""
    if isinstance(value.get("dataset"), list):
        return (
            "is a DCAT-US catalogue (data.json), which is not read; harvest the portal that "
            "publishes it, or list its datasets in a table with titles, authors, years and URLs"
        )
    if "@context" in value or "@graph" in value:
        return f"is RDF in JSON-LD; {OWN_RDF}"
    return None
