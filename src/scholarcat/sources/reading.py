"""From paths to records. Files are cut into pieces here; any process can unpack a piece."""

import os
import zlib
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path, PurePath
from typing import Any, NamedTuple, TypeAlias

from msgspec import Struct
from msgspec.structs import replace

from scholarcat.base.errors import InputError
from scholarcat.base.files import display_name, open_input
from scholarcat.inputs.other_formats import other_format, other_json_format
from scholarcat.inputs.parsing import parse_json_values, refuse_entities
from scholarcat.inputs.splitting import Window, split_json
from scholarcat.model.citation import LISTED_IN
from scholarcat.model.findings import Code, Finding, Remark, excerpt
from scholarcat.model.resource import Record
from scholarcat.sources.source import (
    Document,
    RetiredId,
    Snapshot,
    Source,
    Survey,
    Unusable,
    installed_sources,
    one_of,
    service_error,
)
from scholarcat.values.cleaning import BadValueError
from scholarcat.values.identifiers import DOI
from scholarcat.values.pasted_dois import DOI_START

# A file that begins with this many values and no record is not a file of records.
_PATIENCE = 1000
_HEAD = 4 * 2**20
_NO_RESULTS = Remark("warning", Code.NO_RESULTS, "", "The file lists no results.")


class Piece(Struct, frozen=True):
    """JSON that holds one record or a few, a record that is already read, or why there is none."""

    place: str
    content: bytes | Record | Unusable
    portal: str | None = None
    file: str = ""


class InputFile(NamedTuple):
    name: str
    is_named: bool
    """Whether the user named it, rather than its folder."""
    address: str
    """In full, since its folders can tell that it is a snapshot's list of ids."""

    @property
    def has_ids(self) -> bool:
        return is_id_list(self.address)


Read: TypeAlias = Piece | RetiredId | Finding


def read_records(paths: Iterable[Path], portal: str | None = None) -> Iterator[Record | Finding]:
    """Every record as it stands. A snapshot's lists of retired ids are not applied."""
    for piece in read_pieces(paths, portal):
        if isinstance(piece, Finding):
            yield piece
        elif isinstance(piece, Piece):
            yield from (found for _place, found in unpack(piece))


def read_pieces(paths: Iterable[Path], portal: str | None = None) -> Iterator[Read]:
    for path in paths:
        # `Path.is_dir` raises for a path that is too long.
        is_named = not os.path.isdir(path)  # noqa: PTH112
        files = [path]
        if not is_named:
            files, findings = survey_folder(path)
            yield from findings
        for file in files:
            address = str(file.absolute())
            yield from read_file(file, InputFile(display_name(file), is_named, address), portal)


def read_file(path: Path, file: InputFile, portal: str | None) -> Iterator[Read]:
    """A named file without records is an error; one from a folder is skipped."""
    try:
        yield from _read_file(path, file, portal)
    except InputError as error:
        # Without its list of deleted ids, a run would publish what must not be.
        if file.is_named or file.has_ids:
            raise InputError(f"{file.name}: {error}") from None
        yield _skipped(file.name, str(error))


def unpack(piece: Piece) -> Iterator[tuple[str, Record | Finding]]:
    """Give each record of a piece, or the error that sets it aside, with its place."""
    for place, item in _placed(piece.place, _contents(piece)):
        if isinstance(item, Record):
            yield place, _credited(item, piece.file)
        else:
            reason = Remark("error", Code.UNREADABLE, "", f"the record {item.problem}")
            yield place, reason.sets_aside("", place)


def _credited(record: Record, file: str) -> Record:
    """A list's entry names its file, but not the folders or the query, which are private."""
    if not (file and installed_sources()[record.source].stands_for):
        return record
    name = PurePath(file.partition("?")[0] if "://" in file else file).name
    return replace(record, data=record.data | {LISTED_IN: name})


def _placed(place: str, found: list[Record | Unusable]) -> Iterator[tuple[str, Record | Unusable]]:
    for number, item in enumerate(found, 1):
        yield f"{place}, record {number}" if len(found) > 1 else place, item


def _contents(piece: Piece) -> list[Record | Unusable]:
    if not isinstance(piece.content, bytes):
        return [piece.content]
    try:
        return list(unwrap(parse_json_values(piece.content), piece.portal))
    except BadValueError as error:
        return [Unusable(str(error))]


def survey_folder(folder: Path) -> tuple[list[Path], list[Finding]]:
    """The files to read below a folder, and what there is to say of the others."""
    names, findings = [], []
    for path in _files_under(folder):
        if (path.is_file() and os.access(path, os.R_OK)) or is_id_list(str(path.absolute())):
            names.append(str(path.relative_to(folder)))
        else:
            findings.append(
                _skipped(display_name(path), "it is not an ordinary file, or not readable")
            )
    names, remarks = survey(names, lambda name: (folder / name).read_bytes())
    findings += (remark.about("", display_name(folder / name)) for name, remark in remarks)
    return [folder / name for name in names], findings


def survey(names: list[str], content: Callable[[str], bytes]) -> Survey:
    """Leave out the side files of snapshots."""
    remarks = []
    for snapshot in _snapshots():
        names, more = snapshot.survey(names, content)
        remarks += more
    return Survey(names, remarks)


def is_id_list(path: str) -> bool:
    return _snapshot_listing_ids(path) is not None


def _snapshot_listing_ids(path: str) -> Snapshot | None:
    return next((snapshot for snapshot in _snapshots() if snapshot.is_id_list(path)), None)


def _snapshots() -> list[Snapshot]:
    return [source.snapshot for source in installed_sources().values() if source.snapshot]


def has_known_format(head: bytes) -> bool:
    """Whether a source reads a file with this start, or a message can name what it is."""
    return any(document.recognise(head) for document in _documents()) or bool(other_format(head))


def _documents() -> list[Document]:
    return [document for source in installed_sources().values() for document in source.documents]


def _files_under(folder: Path) -> Iterator[Path]:
    """Every entry but hidden ones. Links to folders are not followed, so there can be no loop."""
    for path in sorted(folder.iterdir()):
        if path.name.startswith("."):
            continue
        if path.is_dir() and not path.is_symlink() and os.access(path, os.R_OK | os.X_OK):
            yield from _files_under(path)
        else:
            yield path


def _skipped(name: str, cause: str) -> Finding:
    return Remark("warning", Code.SKIPPED_FILE, "", f"Skipped: {cause}.").about("", name)


def _read_file(path: Path, file: InputFile, portal: str | None) -> Iterator[Read]:
    try:
        with open_input(path) as stream:
            if snapshot := _snapshot_listing_ids(file.address):
                yield from snapshot.read_id_list(stream, file.name)
            else:
                yield from _read_window(Window(stream, _envelope_keys()), file.name, portal)
    except (OSError, EOFError, zlib.error) as error:
        cause = getattr(error, "strerror", None) or error
        raise InputError(f"it cannot be read ({cause})") from None


def _read_window(window: Window, name: str, portal: str | None) -> Iterator[Piece | Finding]:
    window.look_ahead(_HEAD)
    head = window.data.lstrip()[:200]
    if not head and not window.damage:
        raise InputError("the file is empty")
    is_json = head.startswith((b"{", b"[")) and not head.startswith(b"{\\")
    refuse_entities(window.data)
    for document in () if is_json else _documents():
        if document.recognise(window.data):
            yield from _read_document(document, window, name, portal)
            return
    if not is_json and (named := other_format(window.data)):
        raise InputError(named)
    pieces = (
        Piece(f"{name}, {position}", Unusable(problem) if problem else content, portal, name)
        for position, content, problem in split_json(window)
    )
    opening, has_records = _until_first_record(pieces)
    if not has_records and opening:
        raise InputError(
            _why_no_records(opening[0], name) if is_json else _what_it_is(head, window)
        )
    if not has_records:
        yield _NO_RESULTS.about("", name)
    yield from opening
    yield from pieces


def _read_document(
    document: Document, window: Window, name: str, portal: str | None
) -> Iterator[Piece | Finding]:
    window.look_ahead(document.limit + 1)
    if window.ahead > document.limit:
        raise InputError(f"it is larger than the limit of {document.limit // 2**20} MiB")
    if window.damage:
        raise InputError(f"the file is damaged ({window.damage})")
    read = list(document.read(window.data, portal))
    yield from (one.about("", name) for one in read if isinstance(one, Remark))
    records = [one for one in read if not isinstance(one, Remark)]
    if not records:
        yield _NO_RESULTS.about("", name)
    for place, found in _placed(name, records):
        yield Piece(place, found, file=name)


def _until_first_record(pieces: Iterator[Piece]) -> tuple[list[Piece], bool]:
    """Read on until a record shows that this is a file of records."""
    opening: list[Piece] = []
    for piece in pieces:
        found = _contents(piece)
        if any(isinstance(item, Record) for item in found):
            return [*opening, piece], True
        opening += (Piece(piece.place, item) for item in found)
        if len(opening) >= _PATIENCE:
            break
    return opening, False


def _why_no_records(first: Piece, name: str) -> str:
    problem = first.content.problem if isinstance(first.content, Unusable) else ""
    return f"it holds no records; {first.place.removeprefix(f'{name}, ')} {problem}"


def _what_it_is(head: bytes, window: Window) -> str:
    if not head:
        return f"the file is damaged ({window.damage})"
    if b"\0" in head:
        return "it is a binary file or an archive; of these, only gzip is read"
    start = " ".join(head.decode(errors="replace").split())[:80]
    if DOI_START.match(start.removeprefix(DOI)):
        return "it is a list of DOIs, whose records `scholarcat add` fetches"
    nouns = one_of([document.noun for document in _documents() if document.noun])
    return f"it holds neither JSON records nor {nouns}; it starts: {start}"


# What the services wrap their records in


def _envelope_keys() -> tuple[str, ...]:
    return tuple(key for source in installed_sources().values() for key in source.envelope.keys)


def unwrap(value: Any, portal: str | None) -> Iterator[Record | Unusable]:
    """The records in a parsed value. A list of no results gives nothing."""
    if isinstance(value, list):
        for item in value:
            yield from unwrap(item, portal)
    elif not isinstance(value, dict):
        yield _not_a_record(f": {excerpt(value)[:80]}")
    elif source := _recognise(value):
        yield Record(source.name, value, portal if source.portals else None)
    elif problem := _problem(value):
        yield problem
    elif (contents := _inside(value)) is not None:
        yield from unwrap(contents, portal)
    elif named := other_json_format(value):
        yield Unusable(named)
    else:
        yield _not_a_record(f" (its fields: {excerpt(', '.join(list(value)[:6]))})")


def _recognise(value: dict[str, Any]) -> Source | None:
    return next((one for one in installed_sources().values() if one.recognise(value)), None)


def _problem(answer: dict[str, Any]) -> Unusable | None:
    for source in installed_sources().values():
        if problem := source.envelope.problem(answer):
            return problem
    return service_error(answer["error"], answer.get("message")) if answer.get("error") else None


def _inside(answer: dict[str, Any]) -> Any:
    for source in installed_sources().values():
        if (contents := source.envelope.contents(answer)) is not None:
            return contents
    members = map(answer.get, _envelope_keys())
    return next((member for member in members if isinstance(member, list | dict)), None)


def _not_a_record(detail: str) -> Unusable:
    nouns = [source.noun for source in installed_sources().values() if source.noun]
    return Unusable(f"is not {one_of(nouns)}{detail}")
