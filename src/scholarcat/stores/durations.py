"""Keeping durations whole in Virtuoso, which reads P1M2D as 1 and PT10S as 10.1.

It keeps the text of a datatype that it does not know, so there they have a datatype of ours.
"""

import re

from msgspec.structs import replace

from scholarcat.rdf.namespaces import PREFIXES
from scholarcat.stores.results import Row

_STANDARD = f"{PREFIXES['xsd']}duration"
_OURS = "urn:scholarcat:duration"
_IN_QUERY = re.compile(rf"<{re.escape(_STANDARD)}>(?!\s*\()")


def disguise_in_triples(ntriples: bytes) -> bytes:
    return ntriples.replace(f'"^^<{_STANDARD}> .\n'.encode(), f'"^^<{_OURS}> .\n'.encode())


def disguise_in_query(query: str) -> str:
    return _IN_QUERY.sub(f"<{_OURS}>", query)


def reveal(rows: list[Row]) -> None:
    for row in rows:
        for name, value in row.items():
            if value.datatype == _OURS:
                row[name] = replace(value, datatype=_STANDARD)
            elif value.value == _OURS and value.type == "uri":
                row[name] = replace(value, value=_STANDARD)
