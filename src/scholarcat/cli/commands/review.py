"""`review`: the matches that are likely but unsure, and the curator's answers."""

import sys
from contextlib import suppress
from pathlib import Path

from scholarcat.base.errors import InputError
from scholarcat.base.files import display_name, replacing
from scholarcat.base.wording import counted
from scholarcat.cli.options import WORKSPACE, checked_format, flag, option, path_option
from scholarcat.cli.output.targets import check_targets
from scholarcat.cli.output.terminal import cut, one_line, print_json, print_table, say, show
from scholarcat.config.corrections import CORRECTIONS_FILE
from scholarcat.curation.review.answers import (
    Answer,
    new_answers,
    read_answer,
    read_answers,
    save_answers,
    sheet_of,
    suggested,
)
from scholarcat.curation.review.cases import QUESTIONS, Case, open_cases
from scholarcat.exports.spreadsheets import csv_chunks, xlsx_chunks
from scholarcat.workspace.folder import Workspace
from scholarcat.workspace.switching import required_release

_SHOWN = 20


def review(
    ask: bool = flag("--ask", "Take the answers at a prompt."),
    output: Path | None = path_option(
        "--output -o FILE", "Write a spreadsheet, .xlsx or .csv, with a column for the answers."
    ),
    answers: Path | None = path_option("--answers FILE", "Take the answers from it."),
    kind: str | None = option("--kind K", "Only organisation, person or version."),
    limit: int | None = option(
        "--limit N", f"How many. [default: {_SHOWN} in a table, else all]", min=1
    ),
    format: str = option("--format -f F", "text, csv or json.", "text"),
    workspace: Path = WORKSPACE,
) -> None:
    """Decide the matches that are likely but unsure, the largest effect first.

    The answers are added to corrections.toml, and the next build applies them.
    """
    format = checked_format(format, "text", "csv", "json")
    if ask + bool(output) + bool(answers) > 1:
        raise InputError("give only one of --ask, --output and --answers")
    if kind and (kind := kind.lower().replace("z", "s").removesuffix("s")) not in QUESTIONS:
        raise InputError(f"give --kind one of {', '.join(QUESTIONS)}")
    opened = Workspace(workspace)
    folder = opened.path
    release = required_release(folder)
    base_iri = release.manifest.base_iri
    if answers:
        _take(read_answers(answers), folder, base_iri)
        return
    cases = [case for case in open_cases(opened, release) if not kind or case.kind == kind]
    if ask:
        _ask(cases[:limit], folder, base_iri)
    elif output:
        _write(cases[:limit], output, folder, base_iri)
    elif format == "text":
        _print(cases, limit or _SHOWN)
    elif format == "csv":
        sys.stdout.buffer.writelines(csv_chunks(sheet_of(cases[:limit]).rows))
    else:
        print_json(cases[:limit])


def _print(cases: list[Case], limit: int) -> None:
    if not cases:
        say("Nothing is in doubt.")
        return
    rows: list[tuple[str, ...]] = [("works", "kind", "this", "may be", "evidence", "doubt")]
    for one in cases[:limit]:
        cells = one.subject.label, "; ".join(suggested(one)), one.evidence, one.doubt
        rows.append((f"{one.works:,}", one.kind, *(cut(cell, 40) for cell in cells)))
    print_table(rows)
    say(
        f"{len(rows) - 1:,} of {counted(len(cases), 'open case')}. Answer them with "
        "`scholarcat review --ask`, or in a spreadsheet: `scholarcat review -o review.xlsx`."
    )


def _write(cases: list[Case], path: Path, folder: Path, base_iri: str) -> None:
    if path.suffix.lower() not in (".xlsx", ".csv"):
        raise InputError("--output must end in .xlsx or .csv")
    check_targets(path)
    if path.exists():
        try:
            waiting = new_answers(read_answers(path), folder, base_iri)
        except InputError as error:
            raise InputError(f"{error}. It was left as it is; choose another name") from None
        if waiting:
            raise InputError(
                f"{display_name(path)} holds {counted(len(waiting), 'new answer')}; "
                "take them with --answers first, or choose another name"
            )
    sheet = sheet_of(cases)
    is_csv = path.suffix.lower() == ".csv"
    with replacing(path) as file:
        file.writelines(csv_chunks(sheet.rows) if is_csv else xlsx_chunks([sheet]))
    say(
        f"Wrote {counted(len(cases), 'case')}. Put yes or no in the column `answer`, then run "
        f"`scholarcat review --answers {display_name(path)}`."
    )


def _take(answers: list[Answer], folder: Path, base_iri: str) -> None:
    if new := new_answers(answers, folder, base_iri):
        save_answers(new, folder, base_iri)
    if repeated := len(answers) - len(new):
        say(
            f"{counted(repeated, 'case')} had been decided; to change one, edit {CORRECTIONS_FILE}."
        )
    _conclude(len(new))


def _ask(cases: list[Case], folder: Path, base_iri: str) -> None:
    """Each answer is saved at once, so that stopping loses none."""
    saved = 0
    with suppress(EOFError, KeyboardInterrupt):
        for number, case in enumerate(cases, 1):
            show(f"\n{number:,} of {len(cases):,}, {counted(case.works, 'work')}")
            show("  " + one_line(f"{case.subject.label} {case.subject.id}"))
            for label, side in zip(suggested(case), case.suggestions, strict=True):
                show("  " + one_line(f"{label} {side.id}"))
            show(f"  For: {one_line(case.evidence)}\n  But: {one_line(case.doubt)}")
            saved += _prompt(case, folder, base_iri)
    _conclude(saved)


def _prompt(case: Case, folder: Path, base_iri: str) -> bool:
    """Whether an answer was saved."""
    choices = "yes, no" if len(case.suggestions) == 1 else "its number, no"
    choices += ", a ROR id" if case.kind == "organisation" else ""
    sys.stdout.flush()
    while True:
        typed = input(f"{QUESTIONS[case.kind]} [{choices}, skip, quit] ")
        if typed.strip().lower() in ("q", "quit"):
            raise EOFError
        try:
            if answer := read_answer(case, typed):
                save_answers([answer], folder, base_iri)
            return bool(answer)
        except InputError as error:
            say(str(error))


def _conclude(saved: int) -> None:
    advice = "; `scholarcat build` applies them" if saved else ""
    say(f"Added {counted(saved, 'answer')} to {CORRECTIONS_FILE}{advice}.")
