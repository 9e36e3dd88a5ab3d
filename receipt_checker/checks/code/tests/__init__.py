"""`tests`: the suite passes in the tree that would land, and no test was lost on the way there."""

import math
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Any, ClassVar

from receipt_checker.checks.base import SIGNERS, Check, Coverage, Needs
from receipt_checker.core import globs
from receipt_checker.core.findings import Findings, Outcome
from receipt_checker.core.option_types import PATHS, TEXT
from receipt_checker.core.results import TEST_FAILED, Verdict
from receipt_checker.inputs.sources import Artifact, Sources
from receipt_checker.run import program
from receipt_checker.run.program import Program

if TYPE_CHECKING:
    from receipt_checker.checks.code.tests.runs import Runs
    from receipt_checker.checks.code.tests.trial import Trial


class Tests(Check):
    """A check that compares runs of a test suite, test by test."""

    OPTIONS: ClassVar[dict[str, Any]] = {
        "required": ["run", "tests"],
        "properties": {
            **program.OPTIONS,
            "tests": {
                **PATHS,
                "minItems": 1,
                "description": "Globs for the files that decide what is tested, configuration included.",
            },
            "reports": {
                **PATHS,
                "description": "Globs for the reports, if the runner cannot be told to write to `{report}`.",
            },
            "must_pass": {
                "type": "array",
                "items": TEXT,
                "description": "Tests that must pass, as `classname::name`. `*` is a wildcard.",
            },
            "new_tests": {
                "enum": ["fail_on_base"],
                "description": "Ask for a test that fails on the base's code.",
            },
            "changed_tests": {
                "enum": ["block", "allow"],
                "description": "`allow` lets lost, skipped or rewritten tests land unconfirmed.",
            },
            "signers": SIGNERS,
            "sealed": program.SEALED_OPTION,
        },
    }
    runs_code = True
    judges = ("change",)
    criterion = "the tests pass, and none is lost, skipped or rewritten"

    def __init__(self, check_id: str, options: dict[str, Any]) -> None:
        self.program = Program.parse(options)
        words = (*self.program.argv, *self.program.env.values())
        if not (self.program.reports or any("{report}" in word for word in words)):
            raise ValueError("run: it has to write JUnit XML to {report}, which neither run nor env names")
        self.patterns: list[str] = options["tests"]
        self.coverage = Coverage(own_truth=True, tests=self.patterns)
        self.must_pass: list[str] = options.get("must_pass", [])
        self.needs_new_test = "new_tests" in options
        self.allows_changes = options.get("changed_tests") == "allow"
        self.signers = options.get("signers")
        self.programs = [self.program]
        self.evidence = str(self.program)
        self.needs = Needs(reads="bytes")
        self.is_sealed = "sealed" in options
        if self.is_sealed:
            self.criterion, self.evidence = "the sealed tests pass", "sealed tests"
            if useless := options.keys() & {"must_pass", "new_tests", "changed_tests", "signers"}:
                raise ValueError(f"{min(useless)}: every sealed test has to pass as it is; remove this")

    def advice(self, task: Sequence[Coverage], unknown_allowed: bool) -> Iterator[str]:
        if unknown_allowed:
            yield "on_unknown allows a suite that never ran, or that fails on the base too; remove it"
        if self.allows_changes:
            yield 'changed_tests = "allow" lets wrong code land with its test edited; remove it'

    def brief(self) -> Iterator[str]:
        if self.is_sealed:
            return
        yield f"the suite is run with: {self.program}"
        if self.must_pass:
            yield f"these must pass, also as the base has them: {', '.join(self.must_pass)}"
        if self.needs_new_test:
            yield "bring a test that fails on the base's code"
        fate = "is reported, and rules out a claim" if self.allows_changes else "needs a person"
        yield f"a test that is lost, skipped or rewritten in {', '.join(self.patterns)} {fate}"

    def runs(self, sources: Sources) -> "Runs":
        """The task's other checks share them."""
        from receipt_checker.checks.code.tests.runs import Runs

        return sources.once(self, lambda: Runs(self.program, self.patterns, sources))

    def trial(self, sources: Sources, deadline: float) -> "Trial":
        from receipt_checker.checks.code.tests.trial import Trial

        return Trial(self.program, self.patterns, self.runs(sources), sources.host, deadline)

    def foresee(self, path: str, name: str, data: bytes, sources: Sources) -> str | None:
        from receipt_checker.checks.code.tests.trial import Reaction

        if self.is_sealed:
            return None
        trial = sources.once((self, "trial"), lambda: self.trial(sources, deadline=math.inf))
        codes = {Reaction.FAILURE: TEST_FAILED, Reaction.HANG: program.FAILED}
        return codes.get(trial.reaction(path, name, data))

    def run(self, artifacts: Sequence[Artifact], sources: Sources) -> Outcome:
        if self.is_sealed:
            from receipt_checker.checks.code.tests import sealed

            return Findings(sealed.failures(self.program, self.patterns, sources)).outcome("")
        runs = self.runs(sources)
        outcome = self._verdict(runs)
        runs.remember(accepted=outcome.verdict is Verdict.PASS or outcome.allowed)
        return outcome

    def no_longer_blocks(self, sources: Sources) -> None:
        self.runs(sources).remember(accepted=True)

    def _verdict(self, runs: "Runs") -> Outcome:
        from receipt_checker.checks.code.tests import comparison
        from receipt_checker.checks.code.tests.changed import changed_tests
        from receipt_checker.checks.code.tests.contents import Contents

        failures = (
            list(comparison.unusable(runs.landing))
            or list(comparison.new_failures(runs))
            or list(comparison.unmet(self.must_pass, runs))
        )
        if failures:
            return Findings(failures).outcome("")
        if self.needs_new_test and (unproven := list(comparison.proves_nothing(runs))):
            return Findings(unproven).outcome("")
        listed = [path for path in runs.edited if globs.matches_any(self.patterns, path)]
        contents = Contents(runs.trees, listed)
        questions = [*comparison.already_failing(runs), *changed_tests(runs, contents)]
        outcome = Outcome.asking(questions, "the suite passes")
        return outcome._replace(
            allowed=self.allows_changes and not runs.landing.failed, notes=tuple(contents.notes)
        )
