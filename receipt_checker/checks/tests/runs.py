"""The four runs of a suite that a change is judged by. Each is made only when it is asked for."""

import re
from collections import Counter
from dataclasses import dataclass, fields
from functools import cached_property
from typing import Any

from receipt_checker import globs
from receipt_checker.checks.tests import dependencies, junit
from receipt_checker.errors import BadData
from receipt_checker.evidence.host import NotStarted
from receipt_checker.evidence.sources import Sources
from receipt_checker.programs import output
from receipt_checker.programs.program import Program
from receipt_checker.programs.workplace import Ran, Workplace, identity, workplace
from receipt_checker.trees import Tree

_DETAIL_LINES = 6


@dataclass(frozen=True)
class Run:
    """One run of the suite. Tests are counted by id, since some runners give several the same one."""

    passed: Counter[str]
    failed: Counter[str]
    skipped: Counter[str]
    # For each id that failed: the start of each failure, by the suites that it was in.
    details: dict[str, dict[str, list[str]]]
    # As in `Ran`, and why there is no test, if there is none.
    problem: str
    finished: bool
    no_report: str

    @property
    def is_unexplained(self) -> bool:
        """Whether it failed, and no test says why."""
        return bool(self.problem) and not self.failed

    @cached_property
    def ran(self) -> Counter[str]:
        return self.passed + self.failed

    @cached_property
    def listed(self) -> Counter[str]:
        return self.ran + self.skipped


class Runs:
    """The runs for one change. `edited` are its files that decide what is tested."""

    def __init__(self, program: Program, patterns: list[str], sources: Sources) -> None:
        self._program = program
        self._sources = sources
        self._trees = trees = sources.host.trees()
        self._identity = identity(program, sources)
        self._made: dict[str, Run] = {}
        changed = trees.after.differing(trees.before)
        self.edited = sorted(path for path in changed if globs.matches_any(patterns, path))
        # Packages are installed once, for the change, so the base's run has the change's too.
        self.dependencies = dependencies.among(changed)
        # A test may be flaky, or the machine mended. So trying the same files again believes no earlier run.
        self._blocked_key = ["blocked", trees.after.id, self._identity]
        self._afresh = bool(sources.host.recall(self._blocked_key))

    @cached_property
    def landing(self) -> Run:
        """Raises NotStarted."""
        return self._of(self._trees.after)

    @cached_property
    def base(self) -> Run:
        return self._beside(self._trees.before)

    @cached_property
    def old_tests(self) -> Run:
        """The change's code under the base's tests."""
        return self._beside(self._trees.after.with_paths_from(self._trees.before, self.edited))

    @cached_property
    def old_code(self) -> Run:
        """The change's tests over the base's code."""
        return self._beside(self._trees.before.with_paths_from(self._trees.after, self.edited))

    def conclude(self, blocked: bool) -> None:
        if blocked != self._afresh:
            self._sources.host.remember(self._blocked_key, blocked)

    def _beside(self, tree: Tree) -> Run:
        """The program may be a file that only the change has."""
        try:
            return self._of(tree)
        except NotStarted as error:
            return _without_tests(Ran(None, str(error)), "it did not start")

    def _of(self, tree: Tree) -> Run:
        if tree.id not in self._made:
            key = ["suite", tree.id, self._identity]
            run = None if self._afresh else _recalled(self._sources.host.recall(key))
            if run is None:
                with workplace(self._program, self._sources, tree.lay_out) as place:
                    run = _run_in(place)
                self._sources.host.remember(key, _stored(run) if run.finished else None)
            self._made[tree.id] = run
        return self._made[tree.id]


def _run_in(place: Workplace) -> Run:
    ran = place.run()
    try:
        cases = junit.read_reports(place.report) if ran.finished else []
    except BadData as error:
        return _without_tests(ran, error.message)
    run = _without_tests(ran, "" if cases else "the report holds no test")
    counters = {junit.PASSED: run.passed, junit.FAILED: run.failed, junit.SKIPPED: run.skipped}
    for case in cases:
        name = place.plain(case.id)
        counters[case.state][name] += 1
        if case.state == junit.FAILED:
            run.details.setdefault(name, {})[place.plain(case.suites)] = _excerpt(place.plain(case.detail))
    return run


def _excerpt(detail: str) -> list[str]:
    """The first lines and, where a file did not load, the line in which pytest gives the cause at last."""
    lines = list(dict.fromkeys(output.lines_of(detail)))
    causes = [line for line in lines[_DETAIL_LINES:] if re.match(r"E +\w*(Error|Exception)", line)]
    return [*lines[:_DETAIL_LINES], *causes[-1:]]


def _without_tests(ran: Ran, why: str) -> Run:
    return Run(Counter(), Counter(), Counter(), {}, ran.problem, ran.finished, why)


def _stored(run: Run) -> list[object]:
    return [getattr(run, field.name) for field in fields(run)]


def _recalled(stored: Any) -> Run | None:
    if stored is None:
        return None
    passed, failed, skipped, *rest = stored
    return Run(Counter(passed), Counter(failed), Counter(skipped), *rest)
