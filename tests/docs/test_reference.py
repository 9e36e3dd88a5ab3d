"""The reference against the code that it is generated from."""

import ast
from importlib import import_module
from operator import attrgetter

import pytest

from docs import generate
from receipt_checker.formats import FORMATS
from receipt_checker.receipts import store
from receipt_checker.tasks.schemas import policy_schema, task_schema
from tests.support.examples import ROOT

# The reader of a format makes its code from the format's name.
UNPARSED = {f"invalid_{name}" for name in FORMATS}


def test_the_generated_parts_are_current():
    stale = [path.name for path, text in generate.files().items() if path.read_text() != text]
    assert stale == [], "run: make docs"


def test_each_generated_section_is_on_one_page():
    placed = [name for text in generate.files().values() for name in generate.MARKED.findall(text)]
    assert sorted(placed) == sorted(generate.sections())


def keys(schema):
    """Each key that a file may have, at any depth, with its schema."""
    if isinstance(schema, list):
        for item in schema:
            yield from keys(item)
    elif isinstance(schema, dict):
        for name, key in schema.get("properties", {}).items():
            # A kind lets the keys of every check through with `true`.
            if key is not True:
                yield name, key
                yield from keys(key)
        yield from keys([part for word, part in schema.items() if word not in ("properties", "if")])


@pytest.mark.parametrize("schema", [task_schema(), policy_schema()], ids=["task", "policy"])
def test_every_key_is_described_and_shown(schema):
    found = [(name, generate.resolved(key).get("description")) for name, key in keys(schema)]
    assert [name for name, description in found if not description] == []
    rows = "\n".join(generate.sections().values()).splitlines()
    for name, description in found:
        assert any(f"{name}` |" in row and description in row for row in rows), name


def listed_codes():
    rows = [row for group in generate.REASON_CODES["group"] for row in group["codes"]]
    return " ".join(rows).split()


def nodes_of_the_source():
    for path in (ROOT / "receipt_checker").rglob("*.py"):
        module = ".".join(path.relative_to(ROOT).with_suffix("").parts).removesuffix(".__init__")
        for node in ast.walk(ast.parse(path.read_text())):
            yield module, node


def code_positions(nodes):
    """Each function that has a parameter `code`, with the position of that."""
    yield "Finding", 0
    for _, node in nodes:
        if isinstance(node, ast.FunctionDef):
            names = [argument.arg for argument in node.args.args if argument.arg not in ("self", "cls")]
            if "code" in names:
                yield node.name, names.index("code")


def code_expressions(node, positions):
    """What this node passes as a `code`, or assigns to one."""
    if isinstance(node, ast.Call):
        called = ast.unparse(node.func).rpartition(".")[2]
        return [argument for index, argument in enumerate(node.args) if (called, index) in positions]
    if isinstance(node, ast.keyword) and node.arg == "code":
        return [node.value]
    if isinstance(node, ast.Assign) and ast.unparse(node.targets[0]) == "code":
        return [node.value]
    return []


def possible_values(expression, module):
    """Literals and named constants. A local variable has none."""
    if isinstance(expression, ast.IfExp):
        return possible_values(expression.body, module) + possible_values(expression.orelse, module)
    if isinstance(expression, ast.Constant):
        return [expression.value]
    try:
        return [attrgetter(ast.unparse(expression))(import_module(module))]
    except AttributeError:
        return []


def codes_in_the_source():
    nodes = list(nodes_of_the_source())
    positions = set(code_positions(nodes))
    found = {*UNPARSED, *store.CODES}
    for module, node in nodes:
        for expression in code_expressions(node, positions):
            found.update(value for value in possible_values(expression, module) if isinstance(value, str))
    return found - {""}


def test_the_reason_codes_listed_are_those_of_the_source():
    assert sorted(listed_codes()) == sorted(codes_in_the_source()), "edit docs/reason-codes.toml"
