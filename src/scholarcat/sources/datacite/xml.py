"""DataCite XML, read into the attributes that the API gives for the same record."""

import re
from collections.abc import Iterator
from typing import Any
from xml.etree.ElementTree import Element, ParseError, TreeBuilder, XMLParser

from scholarcat.base.errors import InputError
from scholarcat.model.resource import Record
from scholarcat.sources.source import Document

_DECLARATION = re.compile(rb"""xmlns(?::[\w.-]+)?\s*=\s*["']https?://datacite\.org/schema/kernel""")
# Such a file arrives here as UTF-8, whatever it says of itself.
_WIDE_ENCODING = re.compile(rb"\s*<\?xml[^>]*utf-?(?:16|32)", re.IGNORECASE)
_RESOURCE = re.compile(r"\{(https?://datacite\.org/schema/kernel[^}]*)\}resource")
_LISTS = frozenset(
    "creators contributors titles subjects dates alternateIdentifiers relatedIdentifiers sizes"
    " formats rightsList descriptions geoLocations fundingReferences relatedItems".split()
)
# Elements that may repeat without one around them, with the names of their lists.
_REPEATED = {
    "nameIdentifier": "nameIdentifiers",
    "affiliation": "affiliation",
    "rights": "rightsList",
}
# Elements whose text and attributes the API puts on their parent.
_LIFTED = frozenset("creatorName contributorName funderIdentifier awardNumber number".split())
_TEXT_KEYS = dict.fromkeys(("creatorName", "contributorName", "affiliation", "publisher"), "name")
_ALWAYS_OBJECTS = frozenset(
    "title subject date description rights alternateIdentifier relatedIdentifier nameIdentifier"
    " relatedItemIdentifier affiliation resourceType identifier".split()
)
# Up to schema 3 these were numbers with spaces between them.
_COORDINATES = {
    "geoLocationPoint": "pointLatitude pointLongitude",
    "geoLocationBox": "southBoundLatitude westBoundLongitude northBoundLatitude eastBoundLongitude",
}


class _WithoutEntities(TreeBuilder):
    def doctype(self, *_declaration: object) -> None:
        """Entities are declared there. They can read other files, or swell without end."""
        raise InputError("it is XML with a DOCTYPE, which may declare entities; remove that part")


def _recognise(head: bytes) -> bool:
    return head.lstrip()[:1] == b"<" and bool(_DECLARATION.search(head))


def _read(content: bytes, _portal: str | None) -> list[Record]:
    """One record, or all those inside an answer of OAI-PMH or the like."""
    encoding = "utf-8" if _WIDE_ENCODING.match(content) else None
    parser = XMLParser(target=_WithoutEntities(), encoding=encoding)
    try:
        parser.feed(content.lstrip())
        records = list(_records(parser.close()))
    except (ParseError, LookupError, ValueError) as error:
        raise InputError(f"it is not well-formed XML ({error})") from None
    except RecursionError:
        raise InputError("its XML is nested too deeply") from None
    if not records:
        raise InputError("it is XML without a DataCite <resource>")
    return records


def _records(root: Element) -> Iterator[Record]:
    for element in root.iter():
        if resource := _RESOURCE.fullmatch(element.tag):
            data = _members(element)
            doi = data.pop("identifier", {}).get("identifier")
            types = data.pop("resourceType", {})
            yield Record(
                "datacite", {"doi": doi, "types": types, **data, "schemaVersion": resource[1]}
            )


def _members(parent: Element) -> dict[str, Any]:
    members: dict[str, Any] = {}
    for element in parent:
        name = _name(element.tag)
        if name in _LISTS:
            members[name] = list(map(_value, element))
        elif name in _REPEATED:
            members.setdefault(_REPEATED[name], []).append(_value(element))
        elif name in _LIFTED:
            members |= _text_object(element)
        elif name == "geoLocationPolygon":
            corners = [{_name(point.tag): _value(point)} for point in element]
            members.setdefault(name, []).append(corners)
        else:
            members[name] = _value(element)
    if len(polygons := members.get("geoLocationPolygon", ())) == 1:
        members["geoLocationPolygon"] = polygons[0]
    return members


def _value(element: Element) -> Any:
    name = _name(element.tag)
    if name in _ALWAYS_OBJECTS or (name == "publisher" and element.attrib):
        return _text_object(element)
    if len(element):
        return _attributes(element) | _members(element)
    if name in _COORDINATES:
        return dict(zip(_COORDINATES[name].split(), _text(element).split(), strict=False))
    return _text(element)


def _text_object(element: Element) -> dict[str, str]:
    name = _name(element.tag)
    return {_TEXT_KEYS.get(name, name): _text(element), **_attributes(element)}


def _text(element: Element) -> str:
    """The schema allows one element inside a text, a line break."""
    parts = [element.text or ""]
    for inner in element:
        parts += "\n" if _name(inner.tag) == "br" else "".join(inner.itertext()), inner.tail or ""
    return "".join(parts).strip()


def _attributes(element: Element) -> dict[str, str]:
    return {_name(key).replace("URI", "Uri"): value for key, value in element.attrib.items()}


def _name(tag: str) -> str:
    return tag.rpartition("}")[2]


XML = Document("DataCite XML", _recognise, _read)
