"""`explain`: where each value of a work came from."""

from pathlib import Path

from scholarcat.cli.options import WORKSPACE, argument, checked_format, option
from scholarcat.cli.output.terminal import cut, one_line, print_json, print_table, show
from scholarcat.curation.explain.explanation import Explanation, Value
from scholarcat.curation.explain.explanation import explain as explain_work
from scholarcat.curation.explain.inferred import InferredLink
from scholarcat.curation.explain.locating import Located
from scholarcat.workspace.folder import Workspace

NOT_BUILT = "The workspace has changed since the last build; run `scholarcat build`."


def explain(
    identifier: str = argument("ID", "A work's DOI or IRI, or a record's id at its source.", ...),
    format: str = option("--format -f F", "text or json.", "text"),
    workspace: Path = WORKSPACE,
) -> None:
    """Show where each value of a work came from, what lost, and how its records changed."""
    printer = print_json if checked_format(format, "text", "json") == "json" else _print_explanation
    printer(explain_work(Workspace(workspace), identifier))


def _print_explanation(explanation: Explanation) -> None:
    show(one_line(explanation.iri))
    show(one_line(": ".join(filter(None, (explanation.status.capitalize(), explanation.reason)))))
    if explanation.counted_as:
        show(one_line(f"It is counted as another version: {explanation.counted_as}"))
    if not explanation.is_up_to_date:
        show(f"{NOT_BUILT} What follows is by its present records and corrections.")
    if not explanation.records:
        return
    show("\nRecords, the preferred one first")
    for one in explanation.records:
        show("  " + one_line(f"{one.source} {one.record} {one.url or one.file or ''}"))
    _print_values(explanation)
    _print_inferred(explanation.inferred)
    _print_findings("Values that lost", explanation.lost)
    _print_findings("Corrections", explanation.corrections)
    _print_findings("Findings", explanation.findings, with_advice=True)
    if score := explanation.quality:
        show(f"\nQuality: {score.score} of {score.maximum} points")
        for fix in score.fixes:
            show(f"  {fix}")
    show("\nHistory")
    for change in explanation.history:
        what = "; ".join(change.what)
        show(f"  {change.date[:10]}  " + one_line(f"{change.source} {change.record}: {what}"))


def _print_values(explanation: Explanation) -> None:
    if not explanation.values:
        return
    show("\nValues" if explanation.status != "set aside" else "\nValues, none of them published")
    sources = [one.source for one in explanation.records]
    rows = [
        (one.what, cut(one.value, 60), _origin(one, is_named=sources.count(one.source) != 1))
        for one in explanation.values
    ]
    print_table([("what", "value", "from"), *rows], "  ")


def _print_inferred(links: list[InferredLink]) -> None:
    if links:
        show("\nInferred links")
    for one in links:
        show("  " + one_line(f"{one.what}: {one.label} {one.target}"))
        if one.printed:
            show(f'      Printed as "{cut(one.printed, 200)}"')
        if one.authors:
            show(f"      For {cut(', '.join(one.authors), 100)}")
        show("      " + one_line(f"{one.reason} ({one.evidence})."))


def _origin(value: Value, *, is_named: bool) -> str:
    """A record is named only where its source does not tell which it is."""
    origin = f"{value.source} {value.record}".strip() if is_named else value.source
    fields = f"{origin}: {', '.join(value.fields)}" if value.fields else origin
    return f"{fields} ({value.note})" if fields and value.note else fields or value.note


def finding_line(finding: Located) -> str:
    value = f'= "{cut(finding.value, 100)}"' if finding.value else ""
    return one_line(f"{finding.source} {finding.record} {finding.field} {value}")


def _print_findings(heading: str, findings: list[Located], *, with_advice: bool = False) -> None:
    if findings:
        show(f"\n{heading}")
    for one in findings:
        show(f"  {f'{one.severity}: ' if with_advice else ''}{finding_line(one)}")
        show(f"      {one_line(one.message)}")
        if with_advice and one.severity != "info":
            show(f"      To do: {one.code.advice}")
