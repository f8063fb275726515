"""The words and the options by which a command is given a selection of works."""

import inspect
import re
from collections.abc import Callable
from functools import wraps
from typing import Annotated, Any

import typer

from scholarcat.base.errors import InputError
from scholarcat.release.selection import FACETS, Selection

_METAVARS = {"year": "YEARS", "type": "NAME", "route": "NAME", "source": "NAME"}
_METAVARS |= {"country": "CODE", "finding": "CODE"}
_ANSWER = re.compile(r"(?i)yes|no|true|false")
_YEARS = re.compile(r"(?=.*[0-9])((1[5-9]|20)[0-9]{2}|to|[-–, ])+")


def _filter(name: str) -> object:
    facet = FACETS[name]
    metavar = "|".join(facet.labels) or _METAVARS.get(name, "ID|NAME")
    option = typer.Option(f"--{name}", metavar=metavar, help=f"{facet.help}.", show_default=False)
    return Annotated[list[str] | None, option]


def _flag(name: str, help: str) -> object:
    return Annotated[bool | None, typer.Option(name, help=help, show_default=False)]


_WORDS = typer.Argument(metavar="[WORDS]", help="Words that must all occur.", show_default=False)
_OPTIONS = {
    "words": Annotated[list[str] | None, _WORDS],
    **{name: _filter(name) for name in FACETS},
    "ours": _flag("--ours/--not-ours", "Only the institution's works, or only the others."),
    "alone": _flag("--no-suborganisations", "An organisation stands for itself alone."),
    "all_versions": _flag("--all-versions", "Take each version of a work by itself."),
}


def _refuse_stray_value(words: str) -> None:
    """Searched for as words, it would give a list that looks right and is not."""
    if _ANSWER.fullmatch(words):
        advice = "a switch such as --ours or --not-ours takes no value"
    elif _YEARS.fullmatch(words):
        advice = "choose years as in --year 2019 or --year 2019-2021"
    else:
        return
    raise InputError(f"{words!r} belongs to no option; {advice}. To search for it: '\"{words}\"'")


def with_selection(command: Callable[..., None]) -> Callable[..., None]:
    """Show the command's parameter `selection` to the user as words and filters."""

    @wraps(command)
    def run(**arguments: Any) -> None:
        given = {name: arguments.pop(name, None) for name in _OPTIONS}
        words = " ".join(given.pop("words") or ())
        _refuse_stray_value(words)
        given["suborganisations"] = not given.pop("alone")
        given["versions"] = "all" if given.pop("all_versions") else None
        for name in FACETS:
            # An unset shell variable must not select everything.
            if isinstance(given[name], list) and not all(map(str.strip, given[name])):
                raise typer.BadParameter("it is empty", param_hint=f"--{name}")
        command(selection=Selection.of(words, **given), **arguments)

    keyword = inspect.Parameter.KEYWORD_ONLY
    own = inspect.signature(command).parameters.values()
    parameters = [
        *(one.replace(kind=keyword) for one in own if one.name != "selection"),
        *(inspect.Parameter(n, keyword, default=None, annotation=a) for n, a in _OPTIONS.items()),
    ]
    vars(run)["__signature__"] = inspect.Signature(parameters)
    run.__annotations__ = {one.name: one.annotation for one in parameters}
    return run
