"""Sorting what `add` is given into files of records and identifiers, and storing the files."""

import os
import re
import shutil
import sys
from collections.abc import Sequence
from contextlib import nullcontext
from dataclasses import dataclass, field
from pathlib import Path

from scholarcat.base.errors import InputError
from scholarcat.base.files import STANDARD_STREAM, display_name
from scholarcat.base.secrets import holds_secret, shown_address
from scholarcat.harvest.session import Tally
from scholarcat.ledger.intake import identify, store, store_retired
from scholarcat.ledger.ledger import Ledger
from scholarcat.ledger.removal import lift_bars
from scholarcat.model.findings import Finding
from scholarcat.model.resource import Record
from scholarcat.pipeline.options import Progress
from scholarcat.sources.ckan.changes import is_changes_page
from scholarcat.sources.handle_lists import read_handle_list
from scholarcat.sources.handles import Handle, parse_handle
from scholarcat.sources.openalex.snapshots import RetiredId, is_id_list
from scholarcat.sources.reading import Piece, read_pieces, unpack

_MAX_LIST_BYTES = 128 * 2**20
_HEAD_BYTES = 2**20
# Gzip, JSON or HTML; but a bibliography may start with `[1]`, and a link with `<https:`.
_RECORDS_START = re.compile(rb"\x1f\x8b|(\xef\xbb\xbf)?\s*(\{|<[a-zA-Z!?][^:>]*[\s>]|\[\s*[][{])")
_LINES_SHOWN = 5


@dataclass
class Items:
    paths: list[Path] = field(default_factory=list)
    named: list[Handle] = field(default_factory=list)
    """Typed on the command line."""
    listed: list[Handle] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)


def sort_items(texts: Sequence[str], portals: Sequence[str], scratch: Path) -> Items:
    """Work out what each item is, without contacting anyone. `scratch` takes piped input."""
    items = Items()
    for text in dict.fromkeys(texts):
        path = Path(text)
        # Unlike `Path.exists`, this takes a text that is too long to be a path.
        if text and (path == STANDARD_STREAM or os.access(text, os.F_OK)):
            _sort_path(items, _rereadable(path, scratch), display_name(path), portals)
        elif handle := parse_handle(text, portals):
            items.named.append(handle)
        else:
            raise InputError(
                f"{shown_address(text)!r} is not a file, a folder, a DOI, the id of "
                "an OpenAlex work or the address of a CKAN dataset"
                + (" without a password" if holds_secret(text.partition("?")[0]) else "")
            )
    return items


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
    handles, skipped = read_handle_list(path.read_bytes(), name, portals)
    if not handles:
        raise InputError(f"{name} holds neither records nor DOIs")
    items.listed += handles
    if skipped:
        lines = ", ".join(map(str, skipped[:_LINES_SHOWN]))
        more = f" and {len(skipped) - _LINES_SHOWN:,} more" if skipped[_LINES_SHOWN:] else ""
        items.warnings.append(f"{name}: no DOI on line{'s' * (len(skipped) > 1)} {lines}{more}")


def _holds_records(path: Path) -> bool:
    """Damaged records must not pass for a list, or the DOIs in them would be fetched."""
    with path.open("rb") as file:
        head = file.read(_HEAD_BYTES)
    if not head.strip() or _RECORDS_START.match(head) or b'\n{"' in head:
        return True
    return path.stat().st_size > _MAX_LIST_BYTES or is_changes_page(head.decode(errors="replace"))


def add_files(
    ledger: Ledger,
    paths: Sequence[Path],
    progress: Progress,
    *,
    portal: str | None = None,
    restore: bool = False,
) -> Tally:
    """Store the records of all of the files or, if one cannot be read, of none."""
    tally = Tally("files")
    with ledger.transaction():
        for done, read in enumerate(read_pieces(paths, portal)):
            progress("Reading", done, None)
            if isinstance(read, RetiredId):
                _retire(ledger, read, tally)
                continue
            for item in [one for _, one in unpack(read)] if isinstance(read, Piece) else [read]:
                if isinstance(item, Finding):
                    tally.warnings.append(f"{item.record}: {item.message}")
                    continue
                if restore:
                    _restore(ledger, item)
                tally.outcomes[store(ledger, item)] += 1
    return tally


def _retire(ledger: Ledger, retired: RetiredId, tally: Tally) -> None:
    tally.retired += 1
    tally.withdrawn += ledger.is_current(*retired.record)
    store_retired(ledger, retired)


def _restore(ledger: Ledger, record: Record) -> None:
    if not (identity := identify(record)):
        return
    lift_bars(ledger, record, identity.id)
    # No portal is known to have refused it. If another copy says so, `store` withholds it again.
    if record.source == "ckan" and ledger.withheld_by("ckan", identity.id) == "":
        ledger.stop_withholding("ckan", identity.id)
