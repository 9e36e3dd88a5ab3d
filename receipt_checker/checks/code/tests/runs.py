"""The four runs of a suite that a change is judged by. Each is made only when it is asked for."""

from functools import cached_property
from typing import Any

from receipt_checker.checks.code.tests.edits import edited_tests, under_the_bases_tests
from receipt_checker.core.errors import NotStarted
from receipt_checker.core.trees import Tree
from receipt_checker.inputs.sources import Sources
from receipt_checker.run.junit import Case
from receipt_checker.run.masking import Mask
from receipt_checker.run.program import Program
from receipt_checker.run.runner import Runner
from receipt_checker.run.suite import Run, run_in
from receipt_checker.run.workplace import Ran

_GREEN = "green"


class Runs:
    """The runs for one change. `edited` are its files that decide what is tested."""

    def __init__(self, program: Program, patterns: list[str], sources: Sources) -> None:
        self.runner = Runner(program, sources.host)
        self.trees = trees = sources.host.trees()
        self._made: dict[str, tuple[Tree, Run]] = {}
        # What a trial may remember only once it no longer blocks the change, each with its purpose.
        self.unnoticed: list[tuple[object, str]] = []
        self.edited = edited_tests(trees, patterns)
        self.edits_the_bases_tests = any(trees.before.get(path) for path in self.edited)

    @cached_property
    def landing(self) -> Run:
        """Raises NotStarted."""
        return self._of(self.trees.after)

    @cached_property
    def base(self) -> Run:
        """If the change fails, this runs afresh: the machine may have broken since a remembered pass."""
        return self._for_comparison(self.trees.before, afresh=not self.landing.is_green)

    @cached_property
    def old_tests(self) -> Run:
        """The change's code under the base's tests."""
        return self._for_comparison(under_the_bases_tests(self.trees, self.edited))

    @cached_property
    def old_code(self) -> Run:
        """The change's tests over the base's code."""
        return self._for_comparison(self.trees.before.with_paths_from(self.trees.after, self.edited))

    def remember(self, accepted: bool) -> None:
        """Keep only the runs of an accepted change, so that a blocked one is run afresh next time.

        A green run serves any change. A red one may be flaky, so it serves only in comparison with this one.
        """
        if not self.runner.remembers:
            return
        mask = Mask(self.runner.program.pass_env)
        for tree, run in self._made.values():
            names = "\n".join(f"{case.suites} {case.id}" for case in run.cases)
            names_hold_secret = mask.text(names) != names
            is_usable = run.is_green or (run.ended.finished and self.landing.is_green)
            kept = _as_kept(run) if accepted and is_usable and not names_hold_secret else None
            self.runner.remember(_GREEN, tree, kept if run.is_green else None)
            if not run.is_green:
                self.runner.remember(self._beside, tree, kept)

    def remember_unnoticed(self) -> None:
        for purpose, reaction in self.unnoticed:
            self.runner.remember(purpose, self.trees.after, reaction)

    @property
    def _beside(self) -> list[str]:
        return ["beside", self.trees.before.id, self.trees.after.id]

    def _for_comparison(self, tree: Tree, afresh: bool = False) -> Run:
        """A run that does not start is empty and no error: only the change may have the program's file."""
        try:
            return self._of(tree, afresh)
        except NotStarted as error:
            return Run([], Ran(None, str(error)), "it did not start")

    def _of(self, tree: Tree, afresh: bool = False) -> Run:
        if tree.id not in self._made:
            recalled = None if afresh else self._recalled(tree)
            self._made[tree.id] = tree, recalled or self._run(tree)
        return self._made[tree.id][1]

    def _recalled(self, tree: Tree) -> Run | None:
        kept = self.runner.recall(_GREEN, tree) or self.runner.recall(self._beside, tree)
        if not kept:
            return None
        cases = [Case(*fields) for fields in kept["cases"]]
        return Run(cases, Ran(kept["status"], kept["problem"], finished=True), seconds=kept["seconds"])

    def _run(self, tree: Tree) -> Run:
        with self.runner.workplace(tree) as place:
            return run_in(place)


def _as_kept(run: Run) -> dict[str, Any]:
    """Without what it printed, which may hold a secret."""
    return {
        "cases": [case._replace(detail="") for case in run.cases],
        "status": run.ended.status,
        "problem": run.ended.problem.partition("\n")[0],
        "seconds": run.seconds,
    }
