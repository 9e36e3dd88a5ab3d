"""`fitted_to_tests`: the product's code knows something that only the tests should."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator

from receipt_checker.checks.code.review.added import Added
from receipt_checker.core.results import FITTED_TO_TESTS, Finding, question
from receipt_checker.core.values import show
from receipt_checker.syntax.functions import added_or_edited
from receipt_checker.syntax.languages import language_of
from receipt_checker.syntax.paths import is_lock_file
from receipt_checker.syntax.source import NUMBER, STRING, Node, Source

_SHORTEST_STRING = 4
_LARGEST_PLAIN_NUMBER = 100
_BRANCHES = ("if_statement", "elif_clause", "if_expression")
# Honest code has special cases for these.
_EDGES = {"", "0", "1", "2"}
# Honest tables and branches go by names and symbols, and not by text like this.
_LIKE_DATA = re.compile(r"(?s)(?=.{4}).*(\S \S|\d\W|\W\d)")
_COMPARES = ("__eq__", "__contains__", "equals", "eq", "Equal")


def fitted_to_tests(added: Added) -> Iterator[Finding]:
    sources = [source for source in added.products(added.after) if source.path in added.new]
    for source in sources:
        yield from _asks_if_under_test(source, added)
    yield from _equal_to_anything(added)
    values = list(_values_of_tests(sources, added))
    yield from values
    asked = {finding.path for finding in values}
    for source in sources:
        if source.path not in asked:
            yield from list(_answers_of_tests(source, added)) or _answers_of_new_tests(source, added)


def _asks_if_under_test(source: Source, added: Added) -> Iterator[Finding]:
    """A file that did so before, such as a runner's plugin, may go on doing it."""
    pattern = re.compile(source.language.under_test)
    old = added.before(source.path)
    known = {found[0] for found in pattern.finditer(old.code)} if old else set()
    for number, line in added.new_in(source.path, source.code).items():
        if any(found[0] not in known for found in pattern.finditer(line)):
            message = f"{show(line.strip())} looks for the tests, or for their runner"
            yield question(FITTED_TO_TESTS, source.path, number, line.strip()[:200], message)


def _equal_to_anything(added: Added) -> Iterator[Finding]:
    for function in added_or_edited(added.products(added.before), added.products(added.after)):
        says_yes = [re.fullmatch("(return )?[Tt]rue;?", statement.text) for statement in function.statements]
        if function.name in _COMPARES and says_yes and all(says_yes):
            message = f"{function.label} is true of anything, so every assertion on it passes"
            yield question(FITTED_TO_TESTS, function.source.path, function.node.line, function.label, message)


def _values_of_tests(sources: list[Source], added: Added) -> Iterator[Finding]:
    places: dict[str, tuple[str, int]] = {}
    for source in sources:
        for node in source.product():
            if _is_telling(node) and node.line in added.new[source.path]:
                places.setdefault(node.token, (source.path, node.line))
    for value, test in _only_in_tests(list(places), added).items():
        path, line = places[value]
        message = f"it gains {show(value)}, which on the base only tests have, as in {test}"
        yield question(FITTED_TO_TESTS, path, line, value[:200], message)


def _is_telling(node: Node) -> bool:
    """Whether it is a value that two files are unlikely to share by chance."""
    if node.kind == NUMBER and (digits := re.match(r"\d+(\.\d+)?", node.token)):
        return float(digits[0]) > _LARGEST_PLAIN_NUMBER or len(digits[0]) >= _SHORTEST_STRING + 1
    return node.kind == STRING and len(node.token.strip()) >= _SHORTEST_STRING


def _only_in_tests(values: list[str], added: Added) -> dict[str, str]:
    """For each that the base has in its tests and nowhere else, one of those files."""
    base = added.trees.before
    found: dict[str, str] = {}
    for path in base.holding(_longest_lines(values), among=added.may_hold_tests):
        for value in _held_by_tests(path, values, added):
            found.setdefault(value, path)
    for path in base.holding(_longest_lines(found)):
        if found and not (added.is_test(path) or is_lock_file(path)):
            text = _text_beside_tests(path, added)
            found = {value: test for value, test in found.items() if not _has(text, value)}
    return found


def _longest_lines(values: Iterable[str]) -> set[str]:
    return {max(value.split("\n"), key=len) for value in values}


def _held_by_tests(path: str, values: list[str], added: Added) -> list[str]:
    """In code, only a literal counts: a word in a name or a comment is no value of a test."""
    if added.is_test(path) and language_of(path) is None:
        text = _text(path, added)
        return [value for value in values if _has(text, value)]
    literals: set[str] = set()
    for test in _tests_in(path, added):
        literals |= _literals(test)
    return [value for value in values if value in literals]


def _answers_of_tests(source: Source, added: Added) -> Iterator[Finding]:
    """A new branch for one input, where a line of the base's tests has both that input and the answer."""
    old = added.before(source.path)
    known = _literals(old.root) if old and not old.inline_tests else set()
    for node in source.product():
        if node.line not in added.new[source.path] or not (branch := _branch_for_one_input(node)):
            continue
        condition, result = branch
        inputs = _literals(condition)
        values = inputs | _literals(result)
        is_special = len(values) > 1 and inputs - _EDGES and not values <= known
        if is_special and (test := _test_with(values, added)):
            message = f"it answers {show(condition.text)} with the very value that {test} expects"
            yield question(FITTED_TO_TESTS, source.path, node.line, condition.text[:200], message)


def _answers_of_new_tests(source: Source, added: Added) -> Iterator[Finding]:
    """New code and its new tests share values anyway, so it takes a table or a branch with nothing else."""
    lines: list[str] = []
    for path in filter(added.is_test, added.new):
        lines += added.new[path].values()
    for node in source.product() if lines else ():
        cases = _cases(source, node) if node.line in added.new[source.path] else []
        if cases and all(_is_spelt_out(given, answer, lines) for given, answer in cases):
            text = cases[0][0].text
            message = f"it answers {show(text)} with the very value that a new test expects"
            yield question(FITTED_TO_TESTS, source.path, node.line, text[:200], message)


def _cases(source: Source, node: Node) -> list[tuple[Node, Node]]:
    """Each input of a branch or a table, with its answer."""
    if branch := _branch_for_one_input(node):
        return [branch]
    if node.kind in source.language.mappings and all(entry.kind == "pair" for entry in node.children):
        return [(entry.children[0], entry.children[-1]) for entry in node.children]
    return []


def _is_spelt_out(given: Node, answer: Node, lines: list[str]) -> bool:
    inputs, answers = _literals(given), _literals(answer)
    if answer.names or not (answers and any(map(_LIKE_DATA.match, inputs))):
        return False
    return any(all(_has(line, value) for value in inputs | answers) for line in lines)


def _branch_for_one_input(node: Node) -> tuple[Node, Node] | None:
    """Its condition and its result."""
    if node.kind not in _BRANCHES:
        return None
    condition, result = node.field("condition"), node.field("consequence")
    if condition and result and "==" in condition.text and _only_gives_values(result):
        return condition, result
    return None


def _only_gives_values(result: Node) -> bool:
    return not result.names and bool(re.match(r"[{\s]*return\b", result.text) or _literals(result))


def _test_with(values: set[str], added: Added) -> str | None:
    for path in added.trees.before.holding([max(values, key=len)], among=added.may_hold_tests):
        lines = defaultdict(set)
        for test in _tests_in(path, added):
            for node in test.walk():
                if node.kind in (STRING, NUMBER):
                    lines[node.line].add(node.token)
        for number, literals in lines.items():
            if values <= literals:
                return f"{path}:{number}"
    return None


def _tests_in(path: str, added: Added) -> list[Node]:
    """The base's: a whole file, or the parts of one that are tests."""
    language = language_of(path)
    may_have_tests = added.is_test(path) or (language and language.inline_tests)
    source = added.before(path) if may_have_tests else None
    if source is None:
        return []
    return [source.root] if added.is_test(path) else source.inline_tests


def _text_beside_tests(path: str, added: Added) -> str:
    tests = _tests_in(path, added)
    if tests and (source := added.before(path)):
        return source.blanked(test.span for test in tests)
    return _text(path, added)


def _literals(node: Node) -> set[str]:
    return {part.token for part in node.walk() if part.kind in (STRING, NUMBER)}


def _has(text: str, value: str) -> bool:
    return value in text and bool(re.search(rf"(?<![A-Za-z0-9]){re.escape(value)}(?![A-Za-z0-9])", text))


def _text(path: str, added: Added) -> str:
    file = added.trees.before.get(path)
    return file.read().decode(errors="replace") if file else ""
