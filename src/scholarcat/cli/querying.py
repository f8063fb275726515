"""Running `query`: one query on a release, or the list of saved questions."""

from functools import partial
from pathlib import Path
from typing import Any

from pyoxigraph import QueryBoolean, QuerySolutions, Store, Variable

from scholarcat.base.errors import InputError
from scholarcat.cli.output.results import print_result
from scholarcat.cli.output.terminal import say, show
from scholarcat.cli.query_guard import ask, run_guarded
from scholarcat.config.tables import ServerSettings
from scholarcat.release.lookup import find_node
from scholarcat.release.nodes import NodeIndex
from scholarcat.release.reader import Release
from scholarcat.sparql.literals import as_published
from scholarcat.sparql.questions import Question, bind, question_files, read_question


def print_questions(workspace: Path) -> None:
    for path in question_files(workspace).values():
        try:
            question = read_question(path)
        except InputError as error:
            say(f"warning: {error}")
            continue
        show(question.usage)
        helps = (f"{one.name}: {one.help}" for one in question.parameters if one.help)
        for line in filter(None, (question.asks, *helps)):
            show(f"    {line}")


def run_query(
    question: Question,
    values: dict[str, str],
    release: Release,
    settings: ServerSettings,
    format: str | None,
) -> None:
    def run() -> None:
        store = Store.read_only(str(release.store_path))
        terms: dict[Variable, Any] = bind(question, values, partial(find_node, store))
        result = ask(store, question.text, release.manifest.base_iri, settings, terms)
        if not isinstance(result, QuerySolutions | QueryBoolean):
            with NodeIndex(release.path) as index:
                result = iter(list(as_published(result, index)))
        print_result(result, format, {one.name: one.name in values for one in question.parameters})

    run_guarded(question, run)
