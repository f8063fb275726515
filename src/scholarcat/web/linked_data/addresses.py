"""From the IRI of a node to its address on this server, and back. Addresses are relative."""

from urllib.parse import quote, unquote, urlencode

from scholarcat.values.identifiers import DOI, REGISTRIES, doi_iri
from scholarcat.values.urls import is_iri

_URI_PUNCTUATION = "!#$%&'()*+,/:;=?@[]"
_PATH_PUNCTUATION = "!$&'()*+,/:;=@"


def as_uri(iri: str | bytes) -> str:
    """Spell an IRI in ASCII, as a header needs it."""
    return quote(iri, safe=_URI_PUNCTUATION)


def address_of(iri: str, base_iri: str) -> str:
    for folder, namespace in (("", base_iri), *((f"{k}/", v) for k, v in REGISTRIES.items())):
        if iri.startswith(namespace):
            path = as_uri(folder + iri.removeprefix(namespace))
            if _survives_clients(path) and iri in iris_at(path, base_iri):
                return path
    return f"describe?iri={quote(iri, safe='')}"


def with_parameters(address: str, *pairs: tuple[str, str | int], **named: str | int) -> str:
    query = urlencode([*pairs, *named.items()])
    return f"{address}{'&' if '?' in address else '?'}{query}" if query else address


def with_page(address: str, page: int) -> str:
    return with_parameters(address, page=page) if page > 1 else address


def iris_at(path: str, base_iri: str) -> list[str]:
    """The IRIs that a still encoded path may mean; clients differ in what they encode."""
    folder, _, rest = path.partition("/")
    namespace = REGISTRIES.get(folder)
    if namespace is None:
        namespace, rest = base_iri, path
    decoded = unquote(rest)
    spellings = [rest, quote(decoded, safe=_PATH_PUNCTUATION), decoded]
    iris = [namespace + spelling for spelling in spellings]
    if namespace == DOI:
        iris.append(doi_iri(decoded.lower()))
    elif namespace != base_iri:
        iris += (namespace + decoded.upper(), namespace + decoded.lower())
    return list(filter(is_iri, dict.fromkeys(iris)))


def _survives_clients(path: str) -> bool:
    """Clients and proxies drop fragments, resolve dot segments and merge slashes."""
    segments = set(unquote(path).split("/"))
    return not ({"", ".", ".."} & segments or "?" in path or "#" in path)
