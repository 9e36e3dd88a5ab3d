"""`new --tests`: finding a project's test runner, and writing the standing rule for its suite."""

import json
import re
import shlex
import shutil
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from receipt_checker import globs
from receipt_checker.authoring import node_set_up
from receipt_checker.errors import CannotCheck
from receipt_checker.files import File, Files, Folder
from receipt_checker.receipts.statement import load_json
from receipt_checker.values import count

_PYTHON_TESTS = ("**/test_*.py", "**/*_test.py")
_PYTEST_SETTINGS = ("**/conftest.py", "*pytest.*", "pyproject.toml", "setup.cfg", "tox.ini")
_MODULES = (".py", ".so", ".pyd")
_NODE_TESTS = (
    "**/*.test.*",
    "**/*.spec.*",
    "**/__tests__/**",
    "**/__snapshots__/**",
    "**/__mocks__/**",
    "**/setupTests.*",
    "test.*",
)
_TEST_FOLDERS = ("test", "tests", "testing", "spec")
# These count only in a project that keeps tests so, since code that was taken for a test would hide an
# edited test.
_INNER_FOLDERS = ("test", "tests", "spec", "specs")
_OTHER_NAMES = ("test.*", "tests.*", "test-*", "*-test.*", "*_test.*", "*_tests.*", "*-spec.*", "*_spec.*")
_NODE_SOURCE = re.compile(r"\.[cm]?[jt]sx?$")
_DECLARES_TESTS = re.compile(rb"""(?m)^[ \t]*(?:describe|it|suite|test)\(\s*["'`]|["']node:test["']""")
# Each runner: how a script calls it, and its options for a JUnit report. jest's --reporters would take
# a path that follows it for another reporter.
_NODE_RUNNERS = {
    "vitest": (r"\bvitest(?:\.mjs)?(?: run| watch)?", "run --reporter=junit --outputFile={report}"),
    "jest": (r"\bjest(?:\.js)?", "--reporters=jest-junit --ci"),
    "mocha": (r"(?:\b|\b_)mocha(?:\.js)?", "--reporter xunit --reporter-option output={report}"),
    "node": (r"(?<!\S)node (?:.*? )?--test", "--test-reporter=junit --test-reporter-destination={report}"),
}
_STEP = re.compile(r"""(?:"[^"]*"|'[^']*'|\\.|[^&;|"'\\])+""")
_CALLS_SCRIPTS = re.compile(r"\b(?:npm|pnpm|yarn|npm-run-all|run-[sp]) (.*)")
_OWN_REPORTER = r" (?:--(?:test-)?reporters?(?:-\w+)?|-R)[= ]\S+| --(?:bail|watch\w*|coverage)\b\S*"

_HEADING = """\
version = 1
description = "The suite passes, and no test is lost, skipped or rewritten unseen"
judge = "change"
artifacts = {artifacts}

[[check]]
kind = "tests"
"""
_ENDING = """\
# A change that rewrites tests may land, and every report shows that first. To block it until a reviewer
# signs, put signers = ".receipt-checker/signers" in place of this line.
changed_tests = "allow"
# slow = true   # leaves the suite to the stop hook, the push and CI
"""


class Suite(NamedTuple):
    """A runner that was found: the files that concern it, and the options of its check."""

    artifacts: list[str]
    options: dict[str, Any]
    warnings: list[str]


def suite_task(files: Folder) -> tuple[str, list[str]]:
    """A manifest's text, and what to warn of."""
    suites = [*_pytest(files), *_node(files)]
    if not suites:
        raise CannotCheck(
            "Found no tests for pytest, vitest, jest, mocha or node --test.",
            "Any runner that writes JUnit XML will do. Write the task by hand, as docs/changes.md shows.",
        )
    suite, *others = suites
    lines = "".join(f"{key} = {_toml(value)}\n" for key, value in suite.options.items())
    unused = (f"another suite has no check yet: {shlex.join(other.options['run'])}" for other in others)
    return _HEADING.format(artifacts=_toml(suite.artifacts)) + lines + _ENDING, [
        *suite.warnings,
        *unused,
    ]


def _pytest(files: Folder) -> Iterator[Suite]:
    paths = list(files.paths())
    if not any(globs.matches_any((*_PYTHON_TESTS, "**/conftest.py"), path) for path in paths):
        return
    python = "python" if shutil.which("python") else "python3"
    tests = [
        path for path in paths if globs.matches_any((*_PYTHON_TESTS, "**/tests.py", "**/*_tests.py"), path)
    ]
    options: dict[str, Any] = {
        "run": [
            python,
            "-m",
            "pytest",
            "-q",
            "--maxfail=0",
            "--continue-on-collection-errors",
            "--junitxml={report}",
        ],
        "tests": _test_globs(paths, "", (*_PYTHON_TESTS, *_PYTEST_SETTINGS), tests),
    }
    if any(globs.matches("src/*/__init__.py", path) for path in paths) and "src/__init__.py" not in paths:
        options["env"] = {"PYTHONPATH": "src"}
    warnings = []
    if built := sorted(_built_modules(files)):
        options["borrow"] = built
        warnings.append(
            f"it borrows {', '.join(built)}, which git ignores, so every clone and CI must have that. "
            "Take out of borrow what the tests do not need"
        )
    if unseen := sorted(set(_ignored_data(files))):
        warnings.append(
            f"the tests will not see {count(len(unseen), 'ignored file')} in the packages, such as "
            f"{unseen[0]}. A test that skips itself without one guards nothing: "
            "build them in setup, or borrow them"
        )
    yield Suite(["**"], options, warnings)


def _built_modules(files: Folder) -> Iterator[str]:
    """What a build has put into the project's packages, and git ignores, such as _version.py."""
    visible = set(files.paths())
    for package in (path.removesuffix("__init__.py") for path in visible if path.endswith("/__init__.py")):
        for entry in (files.root / package).iterdir():
            if entry.suffix in _MODULES and package + entry.name not in visible:
                yield package + entry.name


def _ignored_data(files: Folder) -> Iterator[str]:
    """What else git ignores there, such as compiled translations."""
    visible = set(files.paths())
    for package in (path.removesuffix("__init__.py") for path in visible if path.endswith("/__init__.py")):
        for name in Folder(files.root / package).paths():
            if package + name not in visible and not name.endswith(_MODULES) and "/." not in f"/{name}":
                yield package + name


def _node(files: Files) -> Iterator[Suite]:
    paths = list(files.paths())
    manifests = (
        path for path in paths if globs.matches("**/package.json", path) and "node_modules/" not in path
    )
    for path in sorted(manifests, key=lambda path: (path.count("/"), path)):
        file, folder = files.get(path), path.removesuffix("package.json")
        package = (load_json(file.read()) if isinstance(file, File) else None) or {}
        if not (call := _node_call(package)):
            continue
        command, env = call
        # A script's globs are for a shell to expand.
        options: dict[str, Any] = {"run": ["sh", "-c", command] if "*" in command else shlex.split(command)}
        if folder:
            options["cwd"] = folder.removesuffix("/")
        if package.get("dependencies") or package.get("devDependencies") or "node_modules/" in command:
            options["borrow"] = [f"{folder}node_modules"]
        if "jest-junit" in command:
            env |= {"JEST_JUNIT_OUTPUT_FILE": "{report}", "JEST_JUNIT_REPORT_TEST_SUITE_ERRORS": "true"}
        if env:
            options["env"] = env
        usual = _test_globs(paths, folder, _NODE_TESTS + node_set_up.SETTINGS, [*_node_tests(files, folder)])
        named = node_set_up.set_up_files(files, folder, f"{command} {env.get('NODE_OPTIONS', '')}")
        options["tests"] = [*usual, *(path for path in named if not globs.matches_any(usual, path))]
        lacks_reporter = "jest-junit" in command and "jest-junit" not in json.dumps(package, default=str)
        yield Suite([f"{folder}**"], options, ["add jest-junit to devDependencies"] if lacks_reporter else [])


def _node_call(package: dict[str, Any]) -> tuple[str, dict[str, str]] | None:
    """The first runner that the test script reaches, with its arguments and variables."""
    scripts = package["scripts"] if isinstance(package.get("scripts"), dict) else {}
    names = sorted(
        scripts, key=lambda name: (name != "test", not name.startswith("test"), "unit" not in name, name)
    )
    return next(filter(None, map(_runner_in, _steps(scripts, names, set()))), None)


def _runner_in(step: str) -> tuple[str, dict[str, str]] | None:
    for runner, (call, report) in _NODE_RUNNERS.items():
        # A linter is told of a runner with --env, and one within quotes is another program's argument.
        found = re.search(rf"(?<!--env[ =]){call}(?= |$)", step)
        if found and _STEP.fullmatch(start := step[: found.end()]):
            by_node = re.search(r"(?<!\S)node .*?(?=(?: run| watch)?$)", start)
            program = by_node[0] if by_node else f"node_modules/.bin/{runner}"
            program, arguments = (re.sub(_OWN_REPORTER, "", part) for part in (program, step[found.end() :]))
            return f"{program} {report}{arguments}", _variables(start)
    return None


def _steps(scripts: dict[str, Any], names: list[str], seen: set[str]) -> Iterator[str]:
    """The commands of these scripts in order, with those of the scripts that they call."""
    for name in names:
        if name in scripts and name not in seen:
            seen.add(name)
            for step in _STEP.findall(str(scripts[name])):
                if called := _CALLS_SCRIPTS.search(step):
                    yield from _steps(scripts, called[1].split(), seen)
                yield step.strip()


def _variables(start: str) -> dict[str, str]:
    """Those set before a program, bare or by cross-env. One that needs a shell is left out."""
    found = re.findall(r"""(?<!\S)([A-Za-z_]\w*)=("[^"]*"|'[^']*'|\S*)""", start)
    values = {name: text.strip("\"'").replace(f"${name} ", "") for name, text in found}
    return {name: value for name, value in values.items() if "$" not in value}


def _node_tests(files: Files, folder: str) -> Iterator[str]:
    """The files that declare tests, wherever the runner is told to look. vitest allows some amid the code."""
    for path in files.paths():
        if path.startswith(folder) and _NODE_SOURCE.search(path) and "node_modules/" not in path:
            file = files.get(path)
            text = file.read() if isinstance(file, File) else b""
            if _DECLARES_TESTS.search(text) and b"import.meta.vitest" not in text:
                yield path


def _test_globs(paths: list[str], parent: str, usual: Sequence[str], tests: list[str]) -> list[str]:
    """The usual ones, and whatever else it takes to cover `tests` and the fixtures in their folders."""
    found = _folders(paths, parent)
    found += _needed([f"{parent}**/{name}/**" for name in _INNER_FOLDERS], tests, found)
    found += [parent + name for name in usual]
    found += _needed([f"{parent}**/{name}" for name in _OTHER_NAMES], tests, found)
    return found + sorted(path for path in tests if not globs.matches_any(found, path))


def _needed(patterns: list[str], tests: list[str], found: list[str]) -> list[str]:
    left = [path for path in tests if not globs.matches_any(found, path)]
    return [pattern for pattern in patterns if any(globs.matches(pattern, path) for path in left)]


def _folders(paths: list[str], parent: str) -> list[str]:
    present = [name for name in _TEST_FOLDERS if any(path.startswith(f"{parent}{name}/") for path in paths)]
    return [f"{parent}{name}/**" for name in present or ["test", "tests"]]


def _toml(value: Any) -> str:
    if isinstance(value, dict):
        return "{ " + ", ".join(f"{key} = {_toml(item)}" for key, item in value.items()) + " }"
    return json.dumps(value, ensure_ascii=False)
