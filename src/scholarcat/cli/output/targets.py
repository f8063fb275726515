"""Checking the files that a command is about to write."""

import os
from collections.abc import Iterable
from pathlib import Path

from scholarcat.base.errors import InputError
from scholarcat.base.files import STANDARD_STREAM, display_name
from scholarcat.sources.reading import Piece, read_pieces
from scholarcat.sources.source import RetiredId


def check_targets(*targets: Path | None, inputs: Iterable[Path] = ()) -> None:
    """Refuse before the work is done, and never write over what is being read."""
    taken = {path.resolve() for path in inputs if path != STANDARD_STREAM}
    if targets.count(STANDARD_STREAM) > 1:
        raise InputError("the graph and the report cannot both go to standard output; give -o FILE")
    for target in targets:
        if target is None or target == STANDARD_STREAM:
            continue
        name, path = display_name(target), target.resolve()
        if target.is_dir():
            raise InputError(f"{name} is a folder; name a file to write")
        if target.exists() and not target.is_file():
            continue
        if path in taken:
            raise InputError(f"{name} is named twice, and writing it would overwrite the other")
        if path.exists() and not taken.isdisjoint(path.parents) and _holds_records(path):
            raise InputError(f"{name} holds records that are read, so it cannot be written")
        if not path.parent.is_dir() or not os.access(path.parent, os.W_OK):
            raise InputError(f"{name} cannot be written: its folder is missing or read-only")
        taken.add(path)


def _holds_records(path: Path) -> bool:
    try:
        return isinstance(next(read_pieces([path]), None), Piece | RetiredId)
    except InputError:
        return False
