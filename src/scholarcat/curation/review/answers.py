"""The curator's answers: as they are typed, in a spreadsheet, and in `corrections.toml`."""

import json
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple, cast

from scholarcat.base.errors import InputError
from scholarcat.base.files import display_name, replacing
from scholarcat.config.corrections import CORRECTIONS_FILE, load_corrections, parse_corrections
from scholarcat.curation.review.cases import QUESTIONS, Case, decided, is_decided
from scholarcat.exports.spreadsheets import Link, Row, Sheet
from scholarcat.identity.inferences import CandidateKind, Side
from scholarcat.inputs.tables import Table, read_table_file
from scholarcat.merge.corrections.rules import Corrections
from scholarcat.rdf.minting import relative
from scholarcat.values.identifiers import ORCID, ROR, clean_typed_ror, identifier_iri
from scholarcat.values.settings import clean_option
from scholarcat.values.text.plain import verbatim

_YES = frozenset("yes y true 1 x same ja j oui wahr vrai".split())
_NO = frozenset("no n false 0 different nein non falsch faux".split())
_LATER = frozenset(("", "?", "-", "s", "skip", "maybe", "unsure"))
# Each row says all that its correction needs, so it holds whatever was built meanwhile.
_WIDTHS = {
    "answer": 10,
    "works": 7,
    "kind": 13,
    "this": 60,
    "may be": 50,
    "evidence": 60,
    "doubt": 45,
    "this id": 12,
    "may be id": 12,
    "matched id": 12,
}
_NEEDED = "answer", "kind", "this", "may be", "this id", "may be id", "matched id"


class Answer(NamedTuple):
    case: Case
    accepted: tuple[str, ...]
    """The ids of the suggestions that are right, or ROR ids that the curator has given."""


def read_answer(case: Case, typed: str) -> Answer | None:
    """None leaves the case open."""
    word = typed.strip().lower().removesuffix(".")
    ids = [one.id for one in case.suggestions]
    if word in _LATER:
        return None
    if word in _NO:
        return Answer(case, ())
    if word in _YES and len(ids) == 1:
        return Answer(case, (ids[0],))
    if case.kind != "organisation":
        raise InputError(f"{typed!r} is no answer; give yes or no")
    numbered = {str(number): id for number, id in enumerate(ids, 1)}
    # A spreadsheet program may take "1,2" for a decimal number.
    parts = re.split(r"[\s,;+]+|(?<=\d)\.(?=\d)", word)
    chosen = [numbered.get(part) or identifier_iri(part) or "" for part in parts]
    if not all(one.startswith(ROR) for one in chosen):
        choice = "yes" if len(ids) == 1 else f"a number from 1 to {len(ids)}"
        raise InputError(f"{typed!r} is no answer; give {choice}, no, or the right ROR id")
    for ror in set(chosen).difference(ids):
        clean_option("the answer", ror, clean_typed_ror)
    return Answer(case, tuple(chosen))


def suggested(case: Case) -> list[str]:
    labels = [one.label for one in case.suggestions]
    return labels if len(labels) == 1 else [f"{n}. {one}" for n, one in enumerate(labels, 1)]


def sheet_of(cases: Iterable[Case]) -> Sheet:
    rows: list[Row] = [list(_WIDTHS)]
    for case in cases:
        ids = [one.id for one in case.suggestions]
        sides = Link(case.subject.label, case.subject.id), Link("; ".join(suggested(case)), ids[0])
        reasons = case.evidence, case.doubt
        all_ids = case.subject.id, " ".join(ids), " ".join(case.matched)
        rows.append([None, case.works, case.kind, *sides, *reasons, *all_ids])
    return Sheet("Review", rows, list(_WIDTHS.values()))


def read_answers(path: Path) -> list[Answer]:
    def score(header: list[str]) -> int:
        return {cell.lower() for cell in header}.issuperset(_NEEDED)

    wanted = f"{', '.join(_NEEDED)}, which `review --output` writes"
    return read_table_file(path, score, wanted, _answers)


def _answers(table: Table) -> Iterator[Answer]:
    for row in table.rows:
        cells = dict(zip(map(str.lower, table.header), row.cells, strict=False))
        try:
            if cells["answer"] and (answer := read_answer(_case(cells), cells["answer"])):
                yield answer
        except InputError as error:
            raise InputError(f"{table.place(row)}: {error}") from None


def _case(cells: dict[str, str]) -> Case:
    kind, ids = cells["kind"].lower(), cells["may be id"].split()
    if not (kind in QUESTIONS and ids and cells["this" if kind == "organisation" else "this id"]):
        raise InputError("a cell that `review` wrote is missing or changed")
    return Case(
        kind=cast(CandidateKind, kind),
        subject=Side(cells["this id"], cells["this"]),
        suggestions=tuple(Side(id, cells["may be"]) for id in ids),
        matched=tuple(cells["matched id"].split()),
    )


def new_answers(answers: Iterable[Answer], folder: Path, base_iri: str) -> list[Answer]:
    """Those that the corrections do not hold yet."""
    keys = decided(load_corrections(folder, base_iri))
    by_case: dict[tuple[str, ...], Answer] = {}
    for answer in answers:
        if by_case.setdefault(answer.case.key, answer).accepted != answer.accepted:
            raise InputError(f"{answer.case.subject.label!r} has two answers that differ")
    return [one for one in by_case.values() if not is_decided(one.case, keys, base_iri)]


def save_answers(answers: list[Answer], folder: Path, base_iri: str) -> None:
    """Add them below what the file holds, whose every byte stays. All are saved, or none."""
    _check_orcid_ids(answers, load_corrections(folder, base_iri), base_iri)
    path = folder / CORRECTIONS_FILE
    held = path.read_bytes() if path.exists() else b""
    # TOML lets no [[same]] follow the user's own [same], but names in capitals mean the same.
    for spell in (str.lower, str.capitalize):
        added = "".join(f"\n[[{spell(name)}]]\n{keys}" for name, keys in map(_table, answers))
        added = added.replace("\n", "\r\n") if b"\r\n" in held else added
        content = held + (added if held else added.lstrip()).encode()
        with suppress(InputError):
            parse_corrections(content.decode("utf-8-sig"), base_iri)
            with replacing(path) as file:
                file.write(content)
            return
    raise InputError(f"the answers cannot be added to {display_name(path)}; were their ids edited?")


def _check_orcid_ids(answers: list[Answer], corrections: Corrections, base_iri: str) -> None:
    """A yes to each of two rivals would make one person of them."""
    groups: dict[str, set[str]] = {}

    def join(references: Iterable[str]) -> None:
        group = {member for one in references for member in groups.get(one, {one})}
        groups.update(dict.fromkeys(group, group))

    for correction in corrections.of("same"):
        join(correction.references)
    for case, accepted in answers:
        if case.kind == "person" and accepted:
            ends = [relative(one, base_iri) for one in case.key]
            ours, theirs = (
                {one for one in groups.get(end, {end}) if one.startswith(ORCID)} for end in ends
            )
            if ours and theirs and ours.isdisjoint(theirs):
                raise InputError(
                    f"with another answer, a yes for {case.subject.label!r} makes one person of "
                    f"{min(ours)} and {min(theirs)}. Say yes to one only or, if both iDs are one "
                    f"person's, list them under [[same]] in {CORRECTIONS_FILE}"
                )
            join(ends)


def _table(answer: Answer) -> tuple[str, str]:
    case = answer.case
    if case.kind == "organisation":
        ids = list(dict.fromkeys((*case.matched, *answer.accepted)))
        return "affiliation", f"text = {_toml(verbatim(case.subject.label))}\nror = {_toml(ids)}\n"
    joining = "same" if case.kind == "person" else "versions"
    sides = case.subject, case.suggestions[0]
    comment = verbatim(" | ".join(side.label for side in sides))
    keys = f"# {comment}\nids = {_toml([side.id for side in sides])}\n"
    return joining if answer.accepted else "different", keys


def _toml(value: object) -> str:
    return json.dumps(value, ensure_ascii=False)
