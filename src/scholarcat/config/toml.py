"""Reading the TOML files that users write by hand."""

import re
import tomllib
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

from scholarcat.base.errors import InputError
from scholarcat.base.files import display_name

_T = TypeVar("_T")


def read_with(parse: Callable[[str], _T], path: Path) -> _T | None:
    """Parse a file, and name it in any error. Give None if there is no such file."""
    try:
        return parse(path.read_text(encoding="utf-8-sig"))
    except (FileNotFoundError, NotADirectoryError):
        return None
    except OSError as error:
        raise InputError(f"{display_name(path)}: {error.strerror}") from None
    except UnicodeDecodeError:
        raise InputError(f"{display_name(path)} is not UTF-8 text; save it as UTF-8") from None
    except InputError as error:
        raise InputError(f"{display_name(path)}: {error}") from None


def parse_toml(text: str) -> dict[str, Any]:
    try:
        return tomllib.loads(text)
    except (ValueError, RecursionError) as error:
        raise InputError(f"not valid TOML: {error}{_look_alike(text, error)}") from None


def _look_alike(text: str, error: Exception) -> str:
    """Name what a word processor or a web page has put on the line, which is hard to see."""
    place = re.search(r"at line (\d+)", str(error))
    line = text.split("\n")[int(place[1]) - 1] if place else ""
    if "\xa0" in line:
        return "; the line has a no-break space: type an ordinary one"
    return '; write quotation marks straight, as "' if re.search("[“”„‘’]", line) else ""
