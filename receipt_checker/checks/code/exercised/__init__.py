"""`exercised`: a test notices when a function that the change adds or edits is emptied."""

from collections.abc import Iterator, Sequence
from typing import Any, ClassVar

from receipt_checker.checks.base import SIGNERS, Check, Coverage, Needs
from receipt_checker.checks.code.tests import Tests
from receipt_checker.core import globs
from receipt_checker.core.findings import Outcome
from receipt_checker.core.option_types import PATHS
from receipt_checker.inputs.sources import Artifact, Sources
from receipt_checker.run import program
from receipt_checker.syntax.paths import is_tooling

_DEFAULT_TIMEOUT = 600


class Exercised(Check):
    """A check that runs the task's suites again for each changed function."""

    OPTIONS: ClassVar[dict[str, Any]] = {
        "required": ["source"],
        "properties": {
            "source": {
                **PATHS,
                "minItems": 1,
                "description": "Globs for the code. Tests and tools' settings among it are left out.",
            },
            "timeout": {
                **program.OPTIONS["timeout"],
                "description": f"Seconds for all of the functions together: {_DEFAULT_TIMEOUT} by default.",
            },
            "slow": program.OPTIONS["slow"],
            "signers": SIGNERS,
        },
    }
    runs_code = True
    judges = ("change",)
    criterion = "a test notices when a changed function is emptied"
    evidence = "the suite, with one function emptied at a time"

    def __init__(self, check_id: str, options: dict[str, Any]) -> None:
        self.source: list[str] = options["source"]
        self.coverage = Coverage(own_truth=True, source=self.source)
        self.timeout = float(options.get("timeout", _DEFAULT_TIMEOUT))
        self.signers = options.get("signers")
        self.needs = Needs(reads="bytes")
        self.suites: list[Tests] = []

    def meet(self, checks: Sequence[Check]) -> None:
        self.suites = [check for check in checks if isinstance(check, Tests) and not check.is_sealed]
        if not self.suites:
            raise ValueError("it runs the task's suite, so the task needs a tests check that is not sealed")
        self.programs = [suite.program for suite in self.suites]

    def brief(self) -> Iterator[str]:
        yield f"each function that you add or edit in {', '.join(self.source)} needs a test of what it does"

    def is_source(self, path: str) -> bool:
        is_test = any(globs.matches_any(suite.patterns, path) for suite in self.suites)
        return globs.matches_any(self.source, path) and not (is_test or is_tooling(path))

    def run(self, artifacts: Sequence[Artifact], sources: Sources) -> Outcome:
        from receipt_checker.checks.code.exercised.untested import untested

        trees = sources.host.trees()
        paths = sorted(filter(self.is_source, trees.after.differing(trees.before)))
        outcome = untested(paths, self.suites, self.timeout, sources)
        if not outcome.findings:
            self.no_longer_blocks(sources)
        return outcome

    def no_longer_blocks(self, sources: Sources) -> None:
        for suite in self.suites:
            suite.runs(sources).remember_unnoticed()
