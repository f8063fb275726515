"""The look-up tables in `ontologies/`: SKOS concepts that list the spellings of the sources."""

import re
from collections import defaultdict
from dataclasses import dataclass
from functools import cache, lru_cache

from pyoxigraph import RdfFormat, parse

from scholarcat.base.files import bundled
from scholarcat.values.cleaning import BadValueError, stated

EU = "http://publications.europa.eu/resource/authority/"
IANA = "http://www.iana.org/assignments/media-types/"
_SKOS = "http://www.w3.org/2004/02/skos/core#"
_DUBLIN_CORE_FREQUENCY = "http://purl.org/cld/freq/"
_MEDIA_TYPES = "/media-types/"
# Between digits a mark counts: P3.5D is not P35D.
_DECIMAL_MARK = re.compile(r"(?<=\d)[\W_](?=\d)")
_NOISE = re.compile(r"^https?://(?:www\.)?|[\W_]+")


@dataclass(frozen=True)
class Entry:
    iri: str
    label: str
    match: str | None
    broader: str | None

    @property
    def code(self) -> str:
        return self.iri.rpartition("/")[2]

    @property
    def media_type(self) -> str | None:
        """That of a file type, if IANA registers one."""
        return self.match and self.match.removeprefix(IANA)


@lru_cache(maxsize=1024)
def _key(spelling: str) -> str:
    name = spelling.lower().rpartition(_MEDIA_TYPES)[2]
    return ".".join(_NOISE.sub("", part) for part in _DECIMAL_MARK.split(name))


class Table:
    """Finds a concept by its IRI, code or any label, whatever the case and punctuation."""

    def __init__(self, name: str) -> None:
        self.entries: dict[str, Entry] = {}
        self._by_spelling: dict[str, Entry] = {}
        for iri, values in _read_concepts(name).items():
            entry = self.entries[iri] = Entry(
                iri,
                label=values["prefLabel"][0],
                match=next(iter(values["exactMatch"]), None),
                broader=next(iter(values["broadMatch"]), None),
            )
            for spelling in (iri, entry.label, *values["exactMatch"], *values["altLabel"]):
                self._by_spelling[_key(spelling)] = entry
            if iri.startswith(EU):
                self._by_spelling.setdefault(_key(entry.code), entry)

    def find(self, spelling: str) -> Entry | None:
        return self._by_spelling.get(_key(spelling))

    def code(self, raw: object, what: str) -> str | None:
        """Clean a value to the code of its concept."""
        text = stated(raw)
        if not text:
            return None
        entry = self.find(text)
        if not entry:
            raise BadValueError(f"is not a known {what}")
        return entry.code


def _read_concepts(name: str) -> dict[str, dict[str, list[str]]]:
    subjects: dict[str, dict[str, list[str]]] = defaultdict(lambda: defaultdict(list))
    for quad in parse(path=bundled("ontologies") / f"{name}.ttl", format=RdfFormat.TURTLE):
        subject, value = (getattr(term, "value", "") for term in (quad.subject, quad.object))
        subjects[subject][quad.predicate.value.removeprefix(_SKOS)].append(value)
    return {iri: values for iri, values in subjects.items() if "prefLabel" in values}


@cache
def table(name: str) -> Table:
    return Table(name)


def clean_work_type(raw: object) -> str | None:
    """The name of a FaBiO class, or `Grant`."""
    return table("work-types").code(raw, "type of work")


def find_work_type(spelling: str) -> str | None:
    entry = table("work-types").find(spelling)
    return entry.code if entry else None


def clean_access(raw: object) -> str | None:
    return table("access-rights").code(raw, "access level")


def clean_curated_access(raw: object) -> str | None:
    """A curator's `closed` is the one that lists and filters show. A source's means restricted."""
    return "NON_PUBLIC" if stated(raw).casefold() == "closed" else clean_access(raw)


def clean_frequency(raw: object) -> str | None:
    # ISO 8601 marks a repeating interval with `R/`.
    text = stated(raw).removeprefix("R/").removeprefix(_DUBLIN_CORE_FREQUENCY)
    return table("frequencies").code(text, "update frequency")


def find_theme(spelling: str) -> str | None:
    entry = table("themes").find(spelling)
    return entry.code if entry else None


def dcmi_type(kind: str | None) -> str:
    """`Text`, `Dataset`, `Software` or the like, for a FaBiO class name."""
    entry = table("work-types").entries.get(f"http://purl.org/spar/fabio/{kind}")
    return entry.broader.rpartition("/")[2] if entry and entry.broader else "Text"
