"""The layout of an OpenAlex snapshot: manifests, other entities, and deleted and merged ids."""

import io
import re
from collections.abc import Callable, Iterator
from pathlib import PurePosixPath
from typing import BinaryIO

import msgspec

from scholarcat.base.errors import InputError
from scholarcat.model.findings import Code, Finding, Remark
from scholarcat.sources.openalex.ids import clean_real_id
from scholarcat.sources.source import RetiredId, Snapshot, Survey
from scholarcat.values.cleaning import BadValueError
from scholarcat.values.identifiers import OPENALEX, clean_openalex_id

_ID_LIST = re.compile(r"(?:^|/)(?:deleted_ids|merged_ids(?:/[a-z]+/[^/]+)?)\.csv(?:\.gz)?$")
_PARTITION = re.compile(r"(?:^|(?<=/))updated_date=[^/]+/[^/]+$")
_MANIFESTS = ("manifest", "manifest.json")


def is_id_list(path: str) -> bool:
    return bool(_ID_LIST.search(path))


def read_id_list(stream: BinaryIO, name: str) -> Iterator[RetiredId | Finding]:
    text = io.TextIOWrapper(stream, "utf-8-sig", errors="replace")
    rows = (re.split("[,;\t]", line.replace('"', "").strip()) for line in text)
    header = [cell.strip().lower() for cell in next(rows, ())]
    if "id" not in header and "work_id" not in header:
        raise InputError("its first line names no column id or work_id")
    for number, cells in enumerate(rows, 2):
        row = dict(zip(header, cells, strict=False))
        try:
            if old := clean_openalex_id(row.get("work_id") or row.get("id")):
                new = clean_real_id(row.get("merge_into_id"))
                if new != old:
                    yield RetiredId(old, new, "openalex", old.removeprefix(OPENALEX))
        except BadValueError as error:
            remark = Remark("warning", Code.BAD_VALUE, "id", f"The value {error}.", ",".join(cells))
            yield remark.about("", f"{name}, line {number}")


class _Listed(msgspec.Struct):
    url: str


class _Manifest(msgspec.Struct):
    files: list[_Listed] = []
    entries: list[_Listed] = []
    """What `files` was called before 2026."""


def survey(names: list[str], content: Callable[[str], bytes]) -> Survey:
    """Choose among the files of a folder, named from that folder down."""
    homes = {name: PurePosixPath(name).parent for name in names if _is_manifest(name)}
    homes |= {name: PurePosixPath(name).parents[1] for name in names if _PARTITION.search(name)}
    folders = set(homes.values())
    others = {one for one in folders if one.name != "works" and one.parent / "works" in folders}
    message = "Skipped: of a snapshot, only the works and the lists of ids are read."
    remarks = [
        (str(one), Remark("warning", Code.SKIPPED_FILE, "", message)) for one in sorted(others)
    ]
    chosen, present = [], set(names)
    for name in names:
        if homes.get(name) in others:
            continue
        if not (listed := _is_manifest(name) and _listed(content(name))):
            chosen.append(name)
        elif missing := [one for one in listed if str(homes[name] / one) not in present]:
            message = (
                f"The snapshot lacks {len(missing):,} of the {len(listed):,} files that its "
                f"manifest lists, such as {missing[0]}."
            )
            remarks.append((name, Remark("warning", Code.INCOMPLETE_SNAPSHOT, "", message)))
    return Survey(chosen, remarks)


def _is_manifest(name: str) -> bool:
    return name.rpartition("/")[2] in _MANIFESTS


def _listed(content: bytes) -> list[str]:
    try:
        manifest = msgspec.json.decode(content, type=_Manifest)
    except (msgspec.DecodeError, UnicodeError, RecursionError):
        return []
    found = (_PARTITION.search(one.url) for one in manifest.files + manifest.entries)
    return [match[0] for match in found if match]


SNAPSHOT = Snapshot(survey, is_id_list, read_id_list)
