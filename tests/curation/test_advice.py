import ast
import importlib

from scholarcat.curation.report.causes import ADVICE
from scholarcat.merge.grouping import _REASONS
from tests.support import ROOT

MAKERS = ("Remark", "remark", "_file_warning")


def codes_in_the_source():
    """The second argument of everything that makes a finding."""
    for path in (ROOT / "src").rglob("*.py"):
        for call in ast.walk(tree := ast.parse(path.read_text(encoding="utf-8"))):
            function = getattr(call, "func", None)
            if getattr(function, "id", getattr(function, "attr", "")) in MAKERS and call.args[1:]:
                yield from values_of(call.args[1], tree, path)


def values_of(code, tree, path):
    if isinstance(code, ast.Constant):
        yield code.value
    elif isinstance(code, ast.Name) and code.id.isupper():
        name = ".".join(path.relative_to(ROOT / "src").with_suffix("").parts)
        yield getattr(importlib.import_module(name), code.id)
    elif isinstance(code, ast.Name):
        for node in ast.walk(tree):
            if isinstance(node, ast.Assign) and ast.unparse(node).startswith(code.id):
                first = node.value.elts[0] if isinstance(node.value, ast.Tuple) else node.value
                yield from [first.value] if isinstance(first, ast.Constant) else []


def test_there_is_advice_for_each_code_and_for_no_other():
    codes = {*codes_in_the_source(), *(code for code, _ in _REASONS.values())}
    assert codes == set(ADVICE)
