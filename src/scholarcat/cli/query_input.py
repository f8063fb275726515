"""Reading a query and its parameters from the command line."""

import os
import re
import zlib
from pathlib import Path

from scholarcat.base.errors import InputError
from scholarcat.base.files import STANDARD_STREAM, display_name, open_input
from scholarcat.cli.output.terminal import printable
from scholarcat.sparql.questions import LONGEST_QUERY, Question, query_text

_SPARQL = re.compile(r"[{<\n]|^\s*(?i:SELECT|ASK|CONSTRUCT|DESCRIBE|PREFIX)\s+[?$*(\w]*[?$*:]")


def read_query(text: str | None, file: Path | None) -> Question:
    """An argument that cannot be SPARQL is taken for the name of a file."""
    if text is not None and text.strip() and not _SPARQL.search(text):
        file = Path(text)
    query = query_text(os.fsencode(text or "") if file is None else _content(file))
    return Question("", "", (), query)


def _content(file: Path) -> bytes:
    if file != STANDARD_STREAM and (not os.access(file, os.R_OK) or file.is_dir()):
        raise InputError(f"{display_name(file)} is neither a query nor a readable file")
    try:
        with open_input(file) as stream:
            return stream.read(LONGEST_QUERY + 1)
    except (EOFError, zlib.error) as error:
        raise InputError(f"{display_name(file)} is damaged ({error})") from None


def read_parameters(assignments: list[str]) -> dict[str, str]:
    values: dict[str, str] = {}
    for assignment in assignments:
        name, _, value = (part.strip() for part in assignment.partition("="))
        if not name or not value or printable(value) != value:
            raise InputError(f"write a parameter as NAME=VALUE in plain text, not {assignment!r}")
        if name in values:
            raise InputError(f"the parameter {name} is given twice")
        values[name] = value
    return values
