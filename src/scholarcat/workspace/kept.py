"""What a release keeps of the user's corrections, shapes, registry and staff list.

A fault in one of these files must delay no withdrawal, so the last good release can be made again
without them.
"""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

import msgspec

from scholarcat.base.errors import InputError, ScholarcatError
from scholarcat.config.corrections import CORRECTIONS_FILE, parse_corrections
from scholarcat.identity.settings import Identity, Institution
from scholarcat.merge.corrections.rules import Corrections
from scholarcat.merge.corrections.withholding import WITHHELD
from scholarcat.pipeline.options import DEFAULT_BASE_IRI, Options
from scholarcat.release.contents import Contents
from scholarcat.workspace.correction_targets import corrections_of
from scholarcat.workspace.folder import Workspace
from scholarcat.workspace.recipe import REGISTRY
from scholarcat.workspace.switching import required_release

_TABLE_START = re.compile(r"(?m)^(?=[ \t]*\[\[)")
_QUOTE = re.compile(r"""["“”„]|(?<!\w)['‘’]|['‘’](?!\w)|[=\[\]\n]""")


def keep(draft: Contents, options: Options, corrections: str) -> None:
    """`corrections` is the text of their file."""
    shapes = [(path.name, path.read_bytes().hex()) for path in options.shapes]
    registry = options.identity.registry
    identity = registry and registry.name, options.identity.institution
    draft.set_note("corrections", json.dumps(corrections.encode().hex()))
    draft.set_note("shapes", json.dumps(shapes))
    draft.set_note("identity", msgspec.json.encode(identity).decode())


def kept_shapes(release: Contents, folder: str) -> tuple[Path, ...]:
    """Write the user's shapes, as a release was validated with them, into a folder."""
    paths = []
    for number, (name, content) in enumerate(json.loads(release.note("shapes") or "[]")):
        paths.append(Path(folder, f"{number}-{name}"))
        paths[-1].write_bytes(bytes.fromhex(content))
    return tuple(paths)


def kept_identity(release: Contents, workspace: Workspace) -> Identity:
    note = release.note("identity") or "[null, {}]"
    name, institution = msgspec.json.decode(note, type=tuple[str | None, Institution])
    index = workspace.path / REGISTRY / (name or "")
    registry, infer = index if index.is_file() else None, workspace.config.identity.infer
    return Identity(registry=registry, institution=institution, infer=infer)


def kept_corrections(release: Contents | None, workspace: Workspace) -> str:
    """The text of those that a release was built with, or else what can be made out of the file."""
    if kept := release and release.note("corrections"):
        return _decoded(bytes.fromhex(json.loads(kept)))
    return "\n".join(_salvaged(written_corrections(workspace)))


def written_corrections(workspace: Workspace) -> str:
    path = workspace.path / CORRECTIONS_FILE
    return _decoded(path.read_bytes()) if path.exists() else ""


def usable_corrections(workspace: Workspace) -> tuple[Corrections, str]:
    """Also give the fault, if they are not the file's."""
    try:
        return corrections_of(workspace), ""
    except InputError as fault:
        release = None
        with suppress(ScholarcatError):
            release = required_release(workspace.path)
        return corrections_of(workspace, kept_corrections(release, workspace)), str(fault)


def _decoded(content: bytes) -> str:
    """Saving it in another encoding is one way to spoil the file."""
    try:
        text = content.decode("utf-16" if b"\0" in content else "utf-8-sig")
    except UnicodeDecodeError:
        text = content.decode("cp1252", errors="replace")
    return re.sub("\r\n?", "\n", text)


def _salvaged(text: str) -> Iterator[str]:
    """The tables that can be read. Any other may have withheld what it names, and so does."""
    for table in _TABLE_START.split(text):
        if _is_sound(table):
            yield table
            continue
        for piece in dict.fromkeys(one.strip(" \t\xa0,") for one in _QUOTE.split(table)):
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
