"""Noticing the fields of a record that its source's declarations do not know."""

import tomllib
from functools import cache
from pathlib import Path
from typing import Any, TypeAlias

from scholarcat.sources.fields import EMPTY

Tree: TypeAlias = dict[str, "Tree"]
"""Known keys. An empty tree stands for a value that is accounted for as a whole."""


def read_declarations(path: Path) -> dict[str, dict[str, str]]:
    """The tables `mapped` and `ignored`: from a field's path to its target, or to the reason.

    A path joins keys with `.` and alternatives with `|`, and passes through lists.
    """
    return tomllib.loads(path.read_text(encoding="utf-8"))


@cache
def known_fields(path: Path) -> Tree:
    root: Tree = {}
    tables = read_declarations(path)
    for field in (*tables.get("mapped", ()), *tables.get("ignored", ())):
        level = [root]
        for keys in field.split("."):
            level = [node.setdefault(key, {}) for node in level for key in keys.split("|")]
    return root


def unknown_fields(data: dict[str, Any], known: Tree) -> tuple[str, ...]:
    """The paths of the unknown fields that hold a value."""
    found: set[str] = set()
    _collect(data, known, "", found)
    return tuple(sorted(found))


def _collect(data: dict[str, Any], known: Tree, path: str, found: set[str]) -> None:
    for key, value in data.items():
        inner = known.get(key)
        if inner is None:
            if value not in EMPTY:
                found.add(path + key)
        elif inner and value:
            for item in value if isinstance(value, list) else (value,):
                if isinstance(item, dict):
                    _collect(item, inner, f"{path}{key}.", found)
