"""The first pass: input becomes mapped records, and of each the version to publish is chosen."""

from collections.abc import Iterable, Iterator
from hashlib import blake2b
from itertools import groupby
from operator import attrgetter
from typing import NamedTuple

from msgspec import msgpack

from scholarcat.merge.grouping import group_key
from scholarcat.model.findings import Code, Finding, Remark
from scholarcat.model.resource import Link, Record
from scholarcat.sources.mapping import Mapped, map_record
from scholarcat.sources.own_mapping import OwnMapping
from scholarcat.sources.reading import Piece, unpack
from scholarcat.values.dates import chronological


class Entry(NamedTuple):
    """A mapped record, packed, with what it takes to sort it among the others."""

    source: str
    id: str
    lineage: str
    modified: str | None
    precedence: str
    """Of the versions of one record, the greatest is published."""
    key: str
    place: str
    mapped: bytes


def piece_size(piece: Piece) -> int:
    typical_record = 8000
    return len(piece.content) if isinstance(piece.content, bytes) else typical_record


def map_pieces(own: OwnMapping, pieces: list[Piece]) -> list[Entry | Finding]:
    """One result for each record. A finding means that the record is set aside."""
    return [
        found if isinstance(found, Finding) else _entry(found, place, own)
        for piece in pieces
        for place, found in unpack(piece)
    ]


def _entry(record: Record, place: str, own: OwnMapping) -> Entry | Finding:
    try:
        mapped = map_record(record, own)
        packed = msgpack.encode(mapped)
    except Exception as error:
        return unforeseen(error).sets_aside(record.source, place)
    if isinstance(mapped, Remark):
        return mapped.sets_aside(record.source, place)
    resource = mapped.resource
    origin = resource.origins[0]
    is_whole = all(remark.code != Code.AUTHORS_TRUNCATED for remark in mapped.remarks)
    # A list of authors that was cut never replaces a whole one. On a tie, the withheld stays so.
    restricted = sum(file.restricted for file in resource.files)
    precedence = (
        f"{is_whole:d} {chronological(origin.modified)} {bool(resource.withheld):d}"
        f" {restricted:09} {len(resource.contributions):09}"
        f" {blake2b(packed, digest_size=12).hexdigest()}"
    )
    key = group_key(resource)
    return Entry(
        origin.source, origin.id, resource.lineage, origin.modified, precedence, key, place, packed
    )


def carrying_a_text(entry: Entry) -> Entry:
    """For a package whose DOI is known to be a paper's, though no record of that is left."""
    mapped = msgpack.decode(entry.mapped, type=Mapped)
    mapped.resource.links += (Link("described-by", entry.key),) if mapped.resource.doi else ()
    return entry._replace(mapped=msgpack.encode(mapped))


def unforeseen(error: Exception) -> Remark:
    """One record that trips a fault, of ours or of a third party's source, must not end the run."""
    message = f"scholarcat failed on it with {error!r:.200}; please report that"
    return Remark("error", Code.INTERNAL_ERROR, "", message)


class Current(NamedTuple):
    """The newest version of a record."""

    key: str
    mapped: bytes
    places: list[str]
    """Where each of its versions and copies was read."""
    earlier: list[str]
    """When the older versions were made, the newest first."""
    suffix: str
    """Tells its IRI from that of another portal's package with the same id."""

    def remarks(self) -> Iterator[Remark]:
        if len(self.places) > 1:
            message = (
                f"The record was read {len(self.places)} times; the newest whole one is published."
            )
            yield Remark("info", Code.REPEATED, "", message)
        if self.suffix:
            message = (
                "Different packages have this id, and their portals are not known, so each IRI "
                "gets a suffix. Name the portal to get lasting IRIs."
            )
            yield Remark("warning", Code.AMBIGUOUS_ID, "id", message)


def newest_versions(entries: Iterable[Entry]) -> Iterator[Current]:
    """Takes entries sorted by source, id and lineage, and then by falling precedence."""
    for _, same_id in groupby(entries, attrgetter("source", "id")):
        lineages = [_current(same) for _, same in groupby(same_id, attrgetter("lineage"))]
        for current in lineages:
            if len(lineages) == 1:
                yield current._replace(suffix="")
            elif current.key.startswith("/"):
                yield current._replace(key=current.key + current.suffix)
            else:
                yield current


def _current(versions: Iterator[Entry]) -> Current:
    newest = next(versions)
    places = [newest.place]
    earlier: dict[str, None] = {}
    for version in versions:
        places.append(version.place)
        if version.modified and chronological(version.modified) < chronological(newest.modified):
            earlier[version.modified] = None
    return Current(newest.key, newest.mapped, places, list(earlier), f"~{newest.lineage[:10]}")
