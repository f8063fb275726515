"""Saved questions: SPARQL queries whose opening comment says what they ask and what they take."""

import difflib
import re
from collections.abc import Callable, Mapping
from itertools import takewhile
from pathlib import Path
from typing import NamedTuple

from pyoxigraph import Literal, NamedNode, Variable

from scholarcat.base.errors import InputError
from scholarcat.base.files import display_name
from scholarcat.rdf.namespaces import term

SHIPPED = Path(__file__).with_name("saved")

_PARAMETER = re.compile(
    r"@param\s+(?:\??(?P<required>\w+)|\[\??(?P<optional>\w+)\])\s+(?P<kind>id|text|number)"
    r"\s*(?::\s*(?P<help>.*))?",
    re.ASCII,
)
_NUMBER = re.compile(r"[+-]?[0-9]+(\.[0-9]+)?")


class Parameter(NamedTuple):
    name: str
    kind: str
    is_required: bool
    help: str


class Question(NamedTuple):
    name: str
    asks: str
    parameters: tuple[Parameter, ...]
    text: str

    @property
    def usage(self) -> str:
        forms = ((f"-p {one.name}={one.kind.upper()}", one.is_required) for one in self.parameters)
        return " ".join([self.name, *(form if needed else f"[{form}]" for form, needed in forms)])


def parse_question(name: str, text: str) -> Question:
    lines = filter(None, map(str.strip, text.splitlines()))
    comments = [line.lstrip("# \t") for line in takewhile(lambda line: line[0] == "#", lines)]
    parameters = tuple(_parameter(line) for line in comments if line.startswith("@param"))
    for parameter in parameters:
        # Oxigraph decides BOUND before it binds the parameters, and would answer wrongly.
        if re.search(rf"(?i:BOUND)\s*\(\s*[?$]{parameter.name}\s*\)", text):
            raise InputError(
                f"BOUND cannot see the parameter {parameter.name}; "
                "write FILTER COALESCE(test, true) for a test that is optional"
            )
    asks = " ".join(takewhile(lambda line: line and not line.startswith("@param"), comments))
    return Question(name, asks, parameters, text)


def _parameter(line: str) -> Parameter:
    found = _PARAMETER.fullmatch(line)
    if not found:
        raise InputError(
            f"cannot read {line!r}; write `@param NAME KIND: help`, with [NAME] for an optional "
            "parameter, and id, text or number as the kind"
        )
    name = found["required"] or found["optional"]
    return Parameter(name, found["kind"], bool(found["required"]), found["help"] or "")


def bind(
    question: Question, values: Mapping[str, str], node_of: Callable[[str], NamedNode]
) -> dict[Variable, NamedNode | Literal]:
    """The term for each value. `node_of` gives the node that an identifier names."""
    known = {one.name: one for one in question.parameters}
    usage = f"use it as: --saved {question.usage}"
    if unknown := sorted(values.keys() - known.keys()):
        raise InputError(f"the question has no parameter {unknown[0]!r}; {usage}")
    if missing := [one for one in known.values() if one.is_required and one.name not in values]:
        about = f" ({missing[0].help})" if missing[0].help else ""
        raise InputError(f"the question needs the parameter {missing[0].name}{about}; {usage}")
    makers: dict[str, Callable[[str], NamedNode | Literal]]
    makers = {"id": node_of, "text": Literal, "number": _number}
    return {Variable(name): makers[known[name].kind](value) for name, value in values.items()}


def _number(text: str) -> Literal:
    found = _NUMBER.fullmatch(text)
    if not found:
        raise InputError(f"{text!r} is not a number such as 2024 or 0.5")
    datatype = term("xsd:decimal" if found[1] else "xsd:integer")
    return Literal(text, datatype=datatype)


QUESTIONS = "questions"
LONGEST_QUERY = 2**17

_EXTENSIONS = (".rq", ".sparql")


def question_files(workspace: Path) -> dict[str, Path]:
    """By name. A workspace's question takes the place of a shipped one with its name."""
    folders = (folder for folder in (SHIPPED, workspace / QUESTIONS) if folder.is_dir())
    files = {
        path.stem: path
        for folder in folders
        for path in sorted(folder.iterdir())
        if path.suffix.lower() in _EXTENSIONS and not path.name.startswith(".") and path.is_file()
    }
    return dict(sorted(files.items()))


def find_question(workspace: Path, name: str) -> Question:
    files = question_files(workspace)
    if name not in files:
        hint = "".join(f"did you mean {one}? " for one in difflib.get_close_matches(name, files, 1))
        raise InputError(f"there is no question {name!r}; {hint}`query --list` lists them")
    return read_question(files[name])


def read_question(path: Path) -> Question:
    with path.open("rb") as file:
        content = file.read(LONGEST_QUERY + 1)
    try:
        return parse_question(path.stem, query_text(content))
    except InputError as error:
        raise InputError(f"{display_name(path)}: {error}") from None


def query_text(content: bytes) -> str:
    if len(content) > LONGEST_QUERY:
        raise InputError(f"the query is longer than {LONGEST_QUERY // 1024} kB")
    try:
        text = content.decode("utf-8-sig")
    except UnicodeDecodeError:
        raise InputError("the query is not UTF-8 text; save it as UTF-8") from None
    if not text.strip():
        raise InputError("the query is empty")
    return text
