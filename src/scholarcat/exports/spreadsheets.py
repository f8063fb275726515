"""Cells that a spreadsheet shows as they are, without taking a record's text for a formula."""

import re

# Spreadsheets in East Asian locales take the full-width signs too.
_FORMULA_SIGNS = tuple("=+-@＝＋－＠")
_NUMBER = re.compile(r"[+-]?[0-9]*\.?[0-9]+(?:[eE][+-]?[0-9]+)?")


def inert(cell: str) -> str:
    is_formula = cell.lstrip().startswith(_FORMULA_SIGNS) or cell.startswith(("\t", "\r"))
    return f"'{cell}" if is_formula and not _NUMBER.fullmatch(cell) else cell
