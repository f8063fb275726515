"""All that the rest of the program may know of a source, and the registry of installed ones."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import cache
from importlib.metadata import entry_points
from pathlib import Path
from pkgutil import resolve_name
from typing import TYPE_CHECKING, Any, BinaryIO, NamedTuple, cast

from msgspec import Struct

from scholarcat.inputs.parsing import MAX_RECORD_BYTES
from scholarcat.model.findings import Code, Finding, Remark, excerpt
from scholarcat.model.resource import Record, Resource
from scholarcat.sources.fields import Fields
from scholarcat.sources.own_mapping import OwnMapping, Rule
from scholarcat.sources.portals import Portals

if TYPE_CHECKING:
    from scholarcat.sources.harvester import Harvester
    from scholarcat.sources.record_ids import RecordId

_RANK_OF_A_COPY = 1000


class Identity(NamedTuple):
    """Which record this is at its source, and which version of it."""

    id: str
    modified: str | None
    """A UTC timestamp or a date; compare with `values.dates.chronological`."""


class Unusable(NamedTuple):
    problem: str
    """Completes the sentence "The record …"."""


class Envelope(NamedTuple):
    """What a service wraps its records in. Only objects that are no record are looked into."""

    keys: tuple[str, ...] = ()
    """The members that hold a record, a list of them, or a further envelope."""
    problem: Callable[[dict[str, Any]], Unusable | None] = lambda _answer: None
    """Recognises an error body, or an answer that holds something other than records."""
    contents: Callable[[dict[str, Any]], Any] = lambda _answer: None
    """Takes out what it needs more than a key to find."""


def service_error(*details: object) -> Unusable:
    """Quotes the texts among the parts of an error body."""
    text = " ".join(_messages(list(details)))
    return Unusable(f"is an error message from the service: {excerpt(text)}")


def _messages(value: object) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, list):
        for item in value:
            yield from _messages(item)
    elif isinstance(value, dict):
        yield from _messages(value.get("message"))


class Document(NamedTuple):
    """A kind of file that is no JSON. It is read whole, so its size has a limit."""

    noun: str
    """For messages: "BibTeX". Empty if `read` only says why such a file is not read."""
    recognise: Callable[[bytes], bool]
    """Is shown the start of a file."""
    read: Callable[[bytes, str | None], Iterable[Record | Unusable | Remark]]
    """Takes the content and the user's portal. A remark is on the file. May raise `InputError`."""
    limit: int = MAX_RECORD_BYTES


class RetiredId(Struct, frozen=True):
    """An id that its source has deleted, or merged into a successor."""

    iri: str
    successor: str | None
    source: str
    id: str
    """The id of its record, if it names one."""

    @property
    def successor_id(self) -> str | None:
        return self.successor and self.successor.removeprefix(self.iri.removesuffix(self.id))

    def reason(self) -> Remark:
        fate = f"merged it into {self.successor}" if self.successor else "deleted it"
        label = installed_sources()[self.source].label
        return Remark("error", Code.RETIRED, "id", f"{label} has {fate}")


class Survey(NamedTuple):
    names: list[str]
    """The files to read."""
    remarks: list[tuple[str, Remark]]
    """Each with the name of the file or folder that it is about."""


class Snapshot(NamedTuple):
    """The files that lie beside the records in a source's bulk download."""

    survey: Callable[[list[str], Callable[[str], bytes]], Survey]
    """Chooses among the files of a folder, given their names from there down and a way to read."""
    is_id_list: Callable[[str], bool]
    """Tells by its path whether a file lists deleted or merged ids."""
    read_id_list: Callable[[BinaryIO, str], Iterable[RetiredId | Finding]]


class OwnRules(NamedTuple):
    """How the rules of the user's `[mapping]` apply to a source's records."""

    prepare: Callable[[dict[str, Any], OwnMapping], dict[str, Any]]
    """Before mapping: puts the user's IRIs in the place of the record's spellings."""
    complete: Callable[[Resource, Fields, OwnMapping], Resource]
    """After mapping: adds what the source's own mapper has no place for."""
    possible: Callable[[dict[str, Any]], set[Rule]]
    """The rules that a record would meet, if the user had them."""


@dataclass(frozen=True)
class Source:
    name: str
    label: str
    rank: int
    """The source with the lowest rank leads when records are merged."""
    recognise: Callable[[Mapping[str, Any]], bool]
    identify: Callable[[Record], Identity | None]
    map: Callable[[Fields, Record], Resource]
    declarations: Path
    """A TOML file that says what becomes of each field."""
    address: Callable[[Record], str | None]
    """Where the source shows the record."""
    prepare: Callable[[dict[str, Any]], dict[str, Any]] = lambda data: data
    """Reshapes a record's data before it is mapped and its fields are accounted for."""
    spell_field: Callable[[Record, str], str] = lambda _record, key: key
    """Where the record itself has what `prepare` put under a top-level key."""
    noun: str = ""
    """What messages call a record, with its article. Without one, they do not mention it."""
    envelope: Envelope = field(default_factory=Envelope)
    documents: tuple[Document, ...] = ()
    snapshot: Snapshot | None = None
    own_rules: OwnRules | None = None

    parse_id: Callable[[str], str | None] | None = None
    """The id in what a user types, if only this source has such ids. By default, `NAME:ID`."""
    reference: Callable[[str], str] | None = None
    """The IRI that an id stands for: a fixed start, and then the id, percent-encoded."""
    ids_are_dois: bool = False
    """Then a DOI that the source merges into another is merged for all sources."""
    doi: Callable[[Record], str | None] | None = None
    """A quicker way to a record's own DOI than mapping it."""
    papers: Callable[[Record], set[str]] = lambda _record: set()
    """The DOIs to follow besides its own: those of the papers that describe it."""
    stands_for: "Callable[[Record], list[RecordId]] | None" = None
    """For records that only cite a work: its ids, which `add` fetches in the record's place."""
    lasting_key: Callable[[Record], str | None] = lambda _record: None
    """For such a record, what any export of its list calls it, whatever else has been edited."""
    is_public: Callable[[Record], bool] = lambda _record: True
    """If not, the record is withheld, from older releases too, and so is what only it led to."""
    is_copy: Callable[[Record], bool] | None = None
    """Whether a record only repeats another registry's. It then comes last in a merge."""
    is_abridged: Callable[[Record, Record, bool], bool] | None = None
    """Whether a copy lacks part of the one held. Is told whether it came from a file."""
    author_names: Callable[[Record], dict[str, str]] | None = None
    """By their ids, for a source that merges authors without a list of those merges."""
    portals: Portals | None = None
    """Set if many sites run it, so that a record needs the address of the one that it is from."""
    harvester: "type[Harvester[Any]] | str | None" = None
    """The class, or `module:Class` to keep a run that only converts from importing it."""

    def load_harvester(self) -> "type[Harvester[Any]]":
        found: Any = self.harvester
        return cast(
            "type[Harvester[Any]]", resolve_name(found) if isinstance(found, str) else found
        )

    def rank_of(self, record: Record) -> int:
        return _RANK_OF_A_COPY if self.is_copy and self.is_copy(record) else self.rank

    def own_doi(self, record: Record) -> str | None:
        if self.doi:
            return self.doi(record)
        resource = self.try_to_map(record)
        return resource.doi if resource else None

    def try_to_map(self, record: Record) -> Resource | None:
        """None for a record that trips a fault. The build reports that."""
        try:
            return self.map(Fields(self.prepare(record.data), []), record)
        except Exception:
            return None

    def linked_dois(self, record: Record) -> set[str]:
        """The DOIs worth looking up for a record."""
        if not self.is_public(record):
            return set()
        return set(filter(None, (self.own_doi(record), *self.papers(record))))


@cache
def installed_sources() -> dict[str, Source]:
    sources: list[Source] = [entry.load() for entry in entry_points(group="scholarcat.sources")]
    return {source.name: source for source in sorted(sources, key=lambda source: source.name)}


def harvested_sources() -> list[Source]:
    return [source for source in installed_sources().values() if source.harvester]


def portal_sources() -> list[str]:
    return [name for name, source in installed_sources().items() if source.portals]


def doi_sources() -> list[str]:
    return [name for name, source in installed_sources().items() if source.ids_are_dois]


def one_of(names: list[str]) -> str:
    return " or ".join(filter(None, (", ".join(names[:-1]), *names[-1:])))
