"""From the text of a Changes page to a record."""

from typing import Any

from scholarcat.errors import InputError
from scholarcat.model import Record, Remark
from scholarcat.sources.ckan.changes.document import read_document
from scholarcat.sources.ckan.changes.html_table import has_html_table, read_html_table
from scholarcat.sources.ckan.changes.lines import join_pieces, was_trimmed
from scholarcat.sources.ckan.changes.pasted_table import has_pasted_table, read_pasted_table
from scholarcat.sources.ckan.changes.table import split_sides
from scholarcat.sources.ckan.changes.uploads import keep_restrictions, rebuild_upload_urls

_TRIMMED = Remark(
    "info",
    "trimmed-paste",
    "",
    "The spaces at the ends of lines were trimmed from this Changes page, so one space is "
    "assumed wherever a text was wrapped.",
)


def is_changes_page(text: str) -> bool:
    """Whether the text holds the table of a Changes page, whole or not."""
    return has_html_table(text) or has_pasted_table(text)


def read_changes_page(text: str, portal: str | None = None) -> Record:
    """Read the newer side as the record, and the older as the version that it revises.

    Raises `InputError` if the page is damaged.
    """
    rows = read_html_table(text) if has_html_table(text) else read_pasted_table(text)
    older, newer = split_sides(rows)
    data, remarks = _read_side(newer, portal)
    if not data:
        raise InputError("the newer side of the Changes page is empty")
    previous = None if _are_alike(older, newer) else _read_side(older, portal)[0]
    return Record(
        source="ckan", data=data, portal=portal, previous=previous or None, remarks=tuple(remarks)
    )


def _read_side(pieces: list[str], portal: str | None) -> tuple[dict[str, Any], list[Remark]]:
    package, remarks = read_document(join_pieces(pieces))
    remarks = keep_restrictions(package, rebuild_upload_urls(package, remarks, portal))
    return package, [*remarks, _TRIMMED] if was_trimmed(pieces) else remarks


def _are_alike(older: list[str], newer: list[str]) -> bool:
    # Trimming the lines of a tab-separated paste touches only its right side.
    return [piece.rstrip(" ") for piece in older] == [piece.rstrip(" ") for piece in newer]
