"""`new --tests`: finding a project's test runner, and writing the standing rule for its suite."""

import shlex

from receipt_checker.authoring.suites import node_suite, pytest_suite
from receipt_checker.errors import CannotCheck
from receipt_checker.files import Folder
from receipt_checker.formats.toml_format import inline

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


def suite_task(files: Folder) -> tuple[str, list[str]]:
    """A manifest's text, and what to warn of."""
    suites = [*pytest_suite.find(files), *node_suite.find(files)]
    if not suites:
        raise CannotCheck(
            "Found no tests for pytest, vitest, jest, mocha or node --test.",
            "Any runner that writes JUnit XML will do. Write the task by hand, as docs/changes.md shows.",
        )
    suite, *others = suites
    lines = "".join(f"{key} = {inline(value)}\n" for key, value in suite.options.items())
    unused = (f"another suite has no check yet: {shlex.join(other.options['run'])}" for other in others)
    return _HEADING.format(artifacts=inline(suite.artifacts)) + lines + _ENDING, [
        *suite.warnings,
        *unused,
    ]
