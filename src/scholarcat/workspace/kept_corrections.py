"""The corrections to go by while the file cannot be read, which must delay no withdrawal."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory

from scholarcat.base.errors import InputError, ScholarcatError
from scholarcat.config.corrections import CORRECTIONS_FILE, parse_corrections
from scholarcat.merge.corrections.rules import Corrections
from scholarcat.merge.corrections.withholding import WITHHELD
from scholarcat.pipeline.options import DEFAULT_BASE_IRI
from scholarcat.release.contents import Contents
from scholarcat.workspace.correction_targets import corrections_of
from scholarcat.workspace.folder import Workspace
from scholarcat.workspace.switching import required_release

_NOTE = "corrections"
_TABLE_START = re.compile(r"(?m)^(?=[ \t]*\[\[)")
_QUOTE = re.compile(r"""["“”„]|(?<!\w)['‘’]|['‘’](?!\w)|[=\[\]\n]""")


def keep_corrections(contents: Contents, folder: Path) -> None:
    path = folder / CORRECTIONS_FILE
    contents.set_note(_NOTE, json.dumps(path.read_bytes().hex() if path.exists() else ""))


def restore_corrections(workspace: Workspace, release: Contents | None, folder: Path) -> None:
    """Write into a folder those that a release was built with, or else what can be made out."""
    if kept := release and release.note(_NOTE):
        content = bytes.fromhex(json.loads(kept))
    else:
        path = workspace.path / CORRECTIONS_FILE
        content = (
            "\n".join(_salvaged(_decoded(path.read_bytes()))).encode() if path.exists() else b""
        )
    (folder / CORRECTIONS_FILE).write_bytes(content)


def usable_corrections(workspace: Workspace) -> tuple[Corrections, str]:
    """Also give the fault, if they are not the file's."""
    base_iri, release = workspace.config.catalog.base_iri or DEFAULT_BASE_IRI, None
    try:
        return corrections_of(workspace, base_iri), ""
    except InputError as fault:
        with suppress(ScholarcatError):
            release = required_release(workspace.path)
        with TemporaryDirectory(prefix="scholarcat-") as folder:
            restore_corrections(workspace, release, Path(folder))
            return corrections_of(workspace, base_iri, Path(folder)), str(fault)


def _decoded(content: bytes) -> str:
    """Saving it in another encoding is one way to spoil the file."""
    try:
        return content.decode("utf-16" if b"\0" in content else "utf-8-sig")
    except UnicodeDecodeError:
        return content.decode("cp1252", errors="replace")


def _salvaged(text: str) -> Iterator[str]:
    """The tables that can be read. Any other may have withheld what it names, and so does."""
    for table in _TABLE_START.split(text):
        if _is_sound(table):
            yield table
            continue
        for piece in dict.fromkeys(one.strip(" \t\r\xa0,") for one in _QUOTE.split(table)):
            name = json.dumps(piece, ensure_ascii=False)
            guesses = [f"[[hide]]\ncontact = {name}"]
            # The keys and most values are no ids.
            if re.search(r"[\d/_-]", piece) or re.search(rf"id\W+{re.escape(piece)}", table):
                guesses += [f"[[hide]]\nid = {name}", f'[[set]]\nid = {name}\nname = "{WITHHELD}"']
            yield from filter(_is_sound, guesses)


def _is_sound(text: str) -> bool:
    try:
        parse_corrections(text, DEFAULT_BASE_IRI)
    except InputError:
        return False
    return True
