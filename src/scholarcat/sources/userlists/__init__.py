"""The entries of the user's own lists: bibliographies, and the exports of databases.

Every format is read into CSL JSON, the Citation Style Language's, which one mapper takes.
"""

from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import Any

from scholarcat.inputs.parsing import MAX_LIST_BYTES
from scholarcat.model.findings import Remark
from scholarcat.model.resource import Record
from scholarcat.sources.source import Document, Source, Unusable
from scholarcat.sources.userlists import bibtex, tables, tagged
from scholarcat.sources.userlists.csl import Entry
from scholarcat.sources.userlists.entry import KINDS, identify, lasting_key, map_entry, own_ids

_NAME = "userlists"
_CSL_ONLY = frozenset({"DOI", "URL", "container-title", "citation-key"})
# Services use some of CSL's names too. These show that an object is one of their records.
_NOT_CSL = frozenset({"doi", "ids", "name", "display_name", "authorships", "resources", "agency"})


def _recognise(data: Mapping[str, Any]) -> bool:
    if not _NOT_CSL.isdisjoint(data) or not ("type" in data or "title" in data):
        return False
    if isinstance(data.get("issued"), dict) or isinstance(data.get("author"), list):
        return True
    is_of_service = str(data.get("id")).startswith("https://openalex.org/")
    is_typed = str(data.get("type")) in KINDS and "title" in data and not is_of_service
    return is_typed or not _CSL_ONLY.isdisjoint(data)


def _document(
    noun: str,
    recognise: Callable[[bytes], bool],
    read: Callable[[bytes], Iterable[Entry | Unusable | Remark]],
) -> Document:
    def records(content: bytes, _portal: str | None) -> Iterable[Record | Unusable | Remark]:
        return (Record(_NAME, one) if isinstance(one, dict) else one for one in read(content))

    return Document(noun, recognise, records, MAX_LIST_BYTES)


SOURCE = Source(
    name=_NAME,
    label="Imported list",
    # Below every registry and portal, and their copies: a list only fills their gaps.
    rank=10_000,
    recognise=_recognise,
    identify=identify,
    map=lambda entry, _record: map_entry(entry),
    declarations=Path(__file__).with_name("fields.toml"),
    address=lambda _record: None,
    documents=(
        _document("RIS", tagged.is_ris, tagged.read_ris),
        _document("Web of Science text", tagged.is_web_of_science, tagged.read_web_of_science),
        _document("BibTeX", bibtex.recognise, bibtex.read),
        _document("a table of publications", tables.recognise, tables.read),
    ),
    stands_for=own_ids,
    lasting_key=lasting_key,
)
