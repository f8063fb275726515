"""What `add` does: it sorts its items, stores the files, and fetches what is named by id."""

import os
import re
import shutil
import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import nullcontext
from dataclasses import dataclass, field
from functools import partial
from itertools import count
from pathlib import Path
from typing import NamedTuple

from scholarcat.base.errors import InputError
from scholarcat.base.files import STANDARD_STREAM, display_name
from scholarcat.base.secrets import holds_secret, shown_address
from scholarcat.base.wording import counted
from scholarcat.harvest.following import look_up_links
from scholarcat.harvest.portal_review import review_named
from scholarcat.harvest.session import Session, Tally, attempt, doi_finders
from scholarcat.inputs.parsing import MAX_LIST_BYTES
from scholarcat.inputs.splitting import Window
from scholarcat.ledger.entries import Entry, FreshExport, as_entry
from scholarcat.ledger.harvests import REQUEST, Claim
from scholarcat.ledger.intake import Outcome, copies_of, identify, store, store_retired
from scholarcat.ledger.ledger import Ledger
from scholarcat.ledger.removal import lift_bars
from scholarcat.ledger.schema import timestamp
from scholarcat.model.findings import Finding, Remark
from scholarcat.model.resource import Record
from scholarcat.pipeline.options import Progress
from scholarcat.sources.harvester import Absence, Answer, record_id
from scholarcat.sources.mapping import map_record
from scholarcat.sources.reading import Piece, has_known_format, is_id_list, read_pieces, unpack
from scholarcat.sources.record_ids import RecordId, distinct, parse_record_id, read_list_of_ids
from scholarcat.sources.source import RetiredId, installed_sources, portal_sources

_HEAD_BYTES = 2**20
# Gzip, JSON or HTML; but a bibliography may start with `[1]`, and a link with `<https:`.
_RECORDS_START = re.compile(rb"\x1f\x8b|(\xef\xbb\xbf)?\s*(\{|<[a-zA-Z!?][^:>]*[\s>]|\[\s*[][{])")
_SHOWN = 5


@dataclass
class Items:
    paths: list[Path] = field(default_factory=list)
    named: list[RecordId] = field(default_factory=list)
    """Typed on the command line."""
    listed: list[RecordId] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)


def sort_items(texts: Sequence[str], portals: Sequence[str], scratch: Path) -> Items:
    """Work out what each item is, without contacting anyone. `scratch` takes piped input."""
    items = Items()
    for text in dict.fromkeys(texts):
        path = Path(text)
        # Unlike `Path.exists`, this takes a text that is too long to be a path.
        if text and (path == STANDARD_STREAM or os.access(text, os.F_OK)):
            _sort_path(items, _rereadable(path, scratch), display_name(path), portals)
        elif (id := parse_record_id(text, portals)) and _can_be_fetched(id):
            items.named.append(id)
        else:
            raise InputError(
                f"{shown_address(text)!r} is not a file, a folder, a DOI, an OpenAlex id, "
                "the address of a dataset, or NAME:ID for a source that can be harvested"
                + (" without a password" if holds_secret(text.partition("?")[0]) else "")
            )
    return items


def _can_be_fetched(id: RecordId) -> bool:
    source = installed_sources().get(id.scheme)
    return source is None or bool(source.harvester and bool(source.portals) == bool(id.portal))


def _rereadable(path: Path, scratch: Path) -> Path:
    if path != STANDARD_STREAM and (path.is_file() or path.is_dir()):
        return path
    copy = scratch / display_name(path).replace("/", " ").strip()
    stream = nullcontext(sys.stdin.buffer) if path == STANDARD_STREAM else path.open("rb")
    with stream as source, copy.open("wb") as target:
        shutil.copyfileobj(source, target)
    return copy


def _sort_path(items: Items, path: Path, name: str, portals: Sequence[str]) -> None:
    if path.is_dir() or is_id_list(str(path.absolute())) or _holds_records(path):
        items.paths.append(path)
        return
    try:
        ids, skipped = read_list_of_ids(path.read_bytes(), portals)
    except InputError as error:
        raise InputError(f"{name}: {error}") from None
    ids = list(filter(_can_be_fetched, ids))
    if not ids:
        raise InputError(f"{name} holds neither records nor DOIs")
    items.listed += ids
    if skipped:
        items.warnings.append(f"{name}: no DOI on line{'s' * (len(skipped) > 1)} {_some(skipped)}")


def _some(things: Sequence[object]) -> str:
    more = f" and {len(things) - _SHOWN:,} more" if things[_SHOWN:] else ""
    return ", ".join(map(str, things[:_SHOWN])) + more


def _holds_records(path: Path) -> bool:
    """Damaged records must not pass for a list, or the DOIs in them would be fetched."""
    with path.open("rb") as file:
        window = Window(file)
        window.look_ahead(_HEAD_BYTES)
    head = window.data[:_HEAD_BYTES]
    if not head.strip() or _RECORDS_START.match(head) or b'\n{"' in head:
        return True
    return path.stat().st_size > MAX_LIST_BYTES or has_known_format(head)


class Cited(NamedTuple):
    """An entry of a list, with the ids that are to be fetched in its place."""

    place: str
    entry: Entry
    ids: list[RecordId]


def add_files(
    ledger: Ledger,
    paths: Sequence[Path],
    progress: Progress,
    *,
    portal: str | None = None,
    restore: bool = False,
) -> tuple[Tally, list[Cited]]:
    """Store the records of all of the files or, if one cannot be read, of none.

    Also give the entries that have ids to fetch.
    """
    tally = Tally("files")
    listed: list[Cited] = []
    with ledger.transaction():
        for done, read in enumerate(read_pieces(paths, portal)):
            progress("Reading", done, None)
            if isinstance(read, RetiredId):
                _retire(ledger, read, tally)
                continue
            for place, item in unpack(read) if isinstance(read, Piece) else [("", read)]:
                if isinstance(item, Finding):
                    tally.warnings.append(f"{item.record}: {item.message}")
                elif not (stands_for := installed_sources()[item.source].stands_for):
                    if restore:
                        _restore(ledger, item)
                    tally.outcomes[store(ledger, item)] += 1
                elif not (ids := stands_for(item)) and (reason := _why_unfit(item)):
                    tally.warnings.append(f"{place}: Set aside: {reason}.")
                elif entry := as_entry(item):
                    listed.append(Cited(place, entry, list(filter(_can_be_fetched, ids))))
        return tally, list(_store_entries(ledger, listed, tally, restore=restore))


def _store_entries(
    ledger: Ledger, listed: list[Cited], tally: Tally, *, restore: bool
) -> Iterator[Cited]:
    """Give those to fetch. One of them is stored only to keep a held entry's place and IRI."""
    export = FreshExport(ledger, [one.entry for one in listed], restore=restore)
    written = []
    for one in listed:
        if export.is_barred(one.entry, is_fetched=bool(one.ids)):
            tally.outcomes[Outcome.REMOVED] += 1
        elif one.ids:
            if export.is_known(one.entry) and not _why_unfit(one.entry.record):
                tally.outcomes[export.store(one.entry)] += 1
            yield one
        else:
            tally.outcomes[export.store(one.entry)] += 1
            written.append(f"({one.place})")
    if written:
        tally.warnings.append(f"no DOI in {_as_written(written)}")


def _as_written(names: list[str]) -> str:
    return f"{counted(len(names), 'entry', 'entries')}, so taken as written: {_some(names)}"


def _why_unfit(record: Record) -> str | None:
    mapped = map_record(record)
    reason = mapped if isinstance(mapped, Remark) else mapped.resource.withheld
    return reason.message if reason else None


def _is_withdrawn(ledger: Ledger, entry: Entry, ids: list[RecordId]) -> bool:
    """What a service once had, and no longer shows, must not return by way of a list."""
    keys = {*ledger.with_doi(entry.work.doi or ""), *((id.scheme, id.id) for id in ids)}
    return any(ledger.holds(*key) for key in keys - {entry.key} if key[0] not in portal_sources())


def _retire(ledger: Ledger, retired: RetiredId, tally: Tally) -> None:
    tally.retired += 1
    tally.withdrawn += ledger.is_current(retired.source, retired.id)
    store_retired(ledger, retired)


def _restore(ledger: Ledger, record: Record) -> None:
    if not (identity := identify(record)):
        return
    lift_bars(ledger, record, identity.id)
    # No portal is known to have refused it. If another copy says so, `store` withholds it again.
    if record.source in portal_sources() and ledger.withheld_by(record.source, identity.id) == "":
        ledger.stop_withholding(record.source, identity.id)


class Requests:
    """One run of `add`. What the user has `named` returns even if removed; with `restore`, all."""

    def __init__(
        self, session: Session, ids: Iterable[RecordId], named: set[RecordId], *, restore: bool
    ) -> None:
        self._session = session
        self._named = named
        self._restore = restore
        self.open = dict.fromkeys(distinct(ids))
        """Those for which nothing has been found."""
        self._linked: set[str] = set()

    def run(self) -> Iterator[Tally]:
        session = self._session
        for source in doi_finders():
            yield attempt(session, source, self._request_dois, source)
        origins = {(one.portal, one.scheme) for one in self.open if one.scheme != "doi"}
        for portal, source in sorted(origins):
            if portal:
                yield attempt(session, f"{source} {portal}", self._request_datasets, source, portal)
            else:
                yield attempt(session, source, self._request_works, source)
        for source in doi_finders() if session.config.harvest.follow_links else ():
            yield attempt(session, f"links to {source}", look_up_links, source, self._linked)

    def fall_back_on(self, cited: list[Cited]) -> Tally:
        """Store the entries whose ids no service knows: other agencies give DOIs too."""
        ledger, tally, names = self._session.ledger, Tally("lists"), []
        unknown = {id[:3]: id for id in self.open}
        with ledger.transaction():
            for place, entry, ids in cited:
                is_unknown = all(id[:3] in unknown for id in ids) and entry.work.titles
                if not is_unknown or _why_unfit(entry.record) or _is_withdrawn(ledger, entry, ids):
                    continue
                if self._restore:
                    _restore(ledger, entry.record)
                if not ledger.is_current(*entry.key):
                    tally.outcomes[store(ledger, entry.record)] += 1
                names.append(f"{ids[0]} ({place})")
                for id in ids:
                    self.open.pop(unknown[id[:3]], None)
        if names:
            tally.warnings.append(f"no service knows the identifier of {_as_written(names)}")
        return tally

    def _open(self, scheme: str) -> list[RecordId]:
        return [asked for asked in self.open if asked.scheme == scheme]

    def _request_dois(self, session: Session, tally: Tally, source: str) -> None:
        # Where a pasted DOI ends is not always plain: try its spellings in turn.
        for turn in count():
            spelled = ((each, (each.id, *each.other_spellings)) for each in self._open("doi"))
            wanted = {spellings[turn]: each for each, spellings in spelled if spellings[turn:]}
            if not wanted:
                return
            for batch in session.id_batches(list(wanted), "Fetching"):
                answers = session.harvesters.of(source).look_up(batch)
                session.save_each(answers, partial(self._save, tally, source, wanted))

    def _request_works(self, session: Session, tally: Tally, source: str) -> None:
        wanted = {each.id: each for each in self._open(source)}
        for batch in session.id_batches(list(wanted), "Fetching"):
            answers = session.harvesters.of(source).fetch(batch)
            session.save_each(answers, partial(self._save, tally, source, wanted))

    def _request_datasets(self, session: Session, tally: Tally, source: str, portal: str) -> None:
        wanted = {each.id: each for each in self._open(source) if each.portal == portal}
        harvester = session.harvesters.of_portal(source, portal)
        absent: dict[str, Absence] = {}

        def answers() -> Iterator[Answer]:
            for name in wanted:
                if isinstance(found := harvester.show(name), Absence):
                    absent[name] = found
                else:
                    yield Answer(name, [found])

        try:
            session.save_each(answers(), partial(self._save, tally, source, wanted))
        finally:
            review_named(session, tally, source, portal, absent)

    def _save(self, tally: Tally, source: str, wanted: dict[str, RecordId], answer: Answer) -> None:
        session, asked = self._session, wanted[answer.asked]
        if not answer.records:
            if asked.scheme == "doi":
                session.harvests.note_miss(source, answer.asked)
            return
        del self.open[asked]
        session.note_merge(source, answer, tally)
        for record in answer.records:
            id = record_id(record)
            if self._restore or asked in self._named:
                lift_bars(session.ledger, record, id)
            if self._restore and asked in self._named:
                # The way to say that a dataset has moved from the portal that refuses it.
                for copy in copies_of(session.ledger, record, id):
                    session.ledger.stop_withholding(source, copy)
            self._linked |= installed_sources()[source].linked_dois(record)
        session.keep(answer.records, Claim(REQUEST, timestamp(), asked.portal), tally)
