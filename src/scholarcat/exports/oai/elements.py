"""Writing XML in which text stays text, and an element with nothing to say is left out."""

import re
from collections.abc import Iterable

_SIGNS = {"&": "&amp;", "<": "&lt;", ">": "&gt;", '"': "&quot;", "\r": "&#13;"}
# XML has no way to write the others, not even as references.
_UNSAFE = re.compile('[&<>"\x00-\x08\x0b-\x1f\ud800-\udfff\ufffe\uffff]')


class Xml(str):
    """Finished markup. Any other string is text."""

    __slots__ = ()


def _escaped(text: str) -> str:
    return _UNSAFE.sub(lambda found: _SIGNS.get(found[0], "\ufffd"), text)


def _markup(content: str | Iterable[str]) -> str:
    if isinstance(content, str):
        return content if isinstance(content, Xml) else _escaped(content)
    return "".join(map(_markup, content))


def element(name: str, *content: str | Iterable[str], **attributes: str) -> Xml:
    """Nothing, if there is no content. An attribute `xml_lang` is written `xml:lang`."""
    inner = "".join(map(_markup, content))
    return Xml(f"{start_tag(name, **attributes)}{inner}</{name}>" if inner else "")


def start_tag(name: str, /, **attributes: str) -> str:
    stated = (f' {k.replace("_", ":", 1)}="{_escaped(v)}"' for k, v in attributes.items() if v)
    return f"<{name}{''.join(stated)}>"


def each(name: str, texts: Iterable[str], **attributes: str) -> Xml:
    """An element for each different text."""
    return Xml("".join(element(name, text, **attributes) for text in dict.fromkeys(texts)))


def located(namespace: str, schema: str) -> dict[str, str]:
    """The attributes that name a root element's schema."""
    return {
        "xmlns_xsi": "http://www.w3.org/2001/XMLSchema-instance",
        "xsi_schemaLocation": f"{namespace} {schema}",
    }
