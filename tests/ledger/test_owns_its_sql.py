"""Outside `ledger/`, the ledger is asked through methods that are named for what they mean."""

import ast
import re

from tests.support import ROOT

PACKAGE = ROOT / "src" / "scholarcat"
RUNS_SQL = {"connection", "rows", "column", "value"}
# Those that no other database of the program has.
TABLES = r"bars|misses|leads|withheld|wanted_dois|current_records|(live|valid)_claims"


def breaches(code):
    for node in ast.walk(ast.parse(code)):
        if isinstance(node, ast.Attribute) and node.attr in RUNS_SQL:
            if node.attr == "connection" or ast.unparse(node.value).endswith("ledger"):
                yield ast.unparse(node)
        elif isinstance(node, ast.Constant) and re.search(
            rf"(FROM|JOIN|INTO|UPDATE) ({TABLES})\b", str(node.value)
        ):
            yield node.value


def test_only_the_ledgers_package_touches_its_connection_or_tables():
    found = {path: list(breaches(path.read_text())) for path in PACKAGE.rglob("*.py")}
    assert {path.relative_to(PACKAGE).parts[0] for path in found if found[path]} == {"ledger"}
