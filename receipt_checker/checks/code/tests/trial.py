"""One suite, run on code that has been damaged on purpose."""

import posixpath
import re
import time
from enum import StrEnum, auto
from functools import cache, cached_property
from pathlib import PurePosixPath

from receipt_checker.checks.code.tests.runs import Runs
from receipt_checker.checks.code.tests.shortcuts import shortcut
from receipt_checker.core import globs
from receipt_checker.core.files import File, sha256
from receipt_checker.run.host import Host
from receipt_checker.run.program import Program
from receipt_checker.run.runner import Runner
from receipt_checker.run.suite import Run, run_in
from receipt_checker.syntax.emptying import emptied
from receipt_checker.syntax.functions import Function
from receipt_checker.syntax.languages import language_of

# A quicker suite is mostly its runner's start, so nothing is gained by trying a part of it first.
_WORTH_NARROWING = 2.0
_LIKELY_FILES = 2
# A shell's statuses for SIGINT, SIGKILL and SIGTERM.
_KILLED = (130, 137, 143)


class OutOfTime(Exception):
    """The time for all trials is spent."""


class Reaction(StrEnum):
    """What damage did to a run."""

    NONE = auto()
    FAILURE = auto()  # A test that passed now fails.
    HANG = auto()
    NO_START = auto()  # The code did not build, or did not load.


class Trial:
    """Raises OutOfTime once the `deadline`, on the monotonic clock, has passed."""

    def __init__(
        self, program: Program, patterns: list[str], runs: Runs, host: Host, deadline: float
    ) -> None:
        self._program = program
        self._patterns = patterns
        self._host = host
        self._tree = host.trees().after
        self._runs = runs
        self._deadline = deadline
        self._passes_undamaged = cache(self._run_undamaged)

    def runs_beside(self, function: Function) -> bool:
        return function.source.path.startswith(f"{self._program.cwd}/")

    def notices_emptied(self, function: Function) -> bool:
        """Code that does not build shows nothing of the tests, so the next way to empty it is tried."""
        for text in emptied(function):
            reaction = self.reaction(function.source.path, function.name, text.encode())
            if reaction is not Reaction.NO_START:
                return reaction is not Reaction.NONE
        return True

    def reaction(self, path: str, name: str, data: bytes) -> Reaction:
        """To a file having these bytes. `name` is the damaged function's, if it has one."""
        purpose = ["damaged", path, sha256(data)]
        if known := self._runs.runner.recall(purpose, self._tree):
            return Reaction(known)
        original = self._tree.get(path)
        assert original is not None
        damaged = {path: File.of(data)._replace(executable=original.executable)}
        reaction = self._quickest_reaction(path, name, damaged)
        if reaction is Reaction.NONE:
            self._runs.unnoticed.append((purpose, reaction))
        else:
            self._runs.runner.remember(purpose, self._tree, reaction)
        return reaction

    def _quickest_reaction(self, path: str, name: str, damaged: dict[str, File]) -> Reaction:
        """A shortcut can itself fail a run, as where one test needs another, so it is tried undamaged."""
        if self._runs.landing.is_green:
            likely = self._likely_tests(path, name)
            reaction = self._try(likely, damaged) if likely else Reaction.NONE
            if reaction is not Reaction.NONE and self._passes_undamaged(likely):
                return reaction
            reaction = self._try((), damaged)
            if reaction in (Reaction.NONE, Reaction.FAILURE) or self._passes_undamaged(()):
                return reaction
        return self._reaction_in(self._run(self._program, damaged))

    def _try(self, test_files: tuple[str, ...], damaged: dict[str, File]) -> Reaction:
        return self._reaction_in(self._run(shortcut(self._program, test_files), damaged))

    def _run_undamaged(self, test_files: tuple[str, ...]) -> bool:
        return self._run(shortcut(self._program, test_files), {}).is_green

    def _run(self, program: Program, damaged: dict[str, File]) -> Run:
        """A run that was killed from outside has noticed nothing. Twice over, it is the damage's doing."""
        run = self._run_once(program, damaged)
        return self._run_once(program, damaged) if run.ended.status in _KILLED else run

    def _run_once(self, program: Program, damaged: dict[str, File]) -> Run:
        patience = min(program.timeout, 10 + 3 * self._runs.landing.seconds)
        left = self._deadline - time.monotonic()
        if left <= 0:
            raise OutOfTime
        runner = Runner(program._replace(timeout=min(patience, left)), self._host, silent=True)
        with runner.workplace(self._tree, damaged) as place:
            run = run_in(place)
        if run.ended.status is None and left < patience:
            raise OutOfTime
        return run

    def _reaction_in(self, run: Run) -> Reaction:
        """Where every test passes, a failing status is a linter's or a coverage threshold's."""
        undamaged = self._runs.landing
        new_failures = run.failed - undamaged.failed
        if new_failures & undamaged.passed:
            return Reaction.FAILURE
        if run.ended.status is None:
            return Reaction.HANG
        if new_failures or not run.listed:
            return Reaction.NO_START
        return Reaction.NONE

    def _likely_tests(self, damaged: str, name: str) -> tuple[str, ...]:
        """The files that name the function or are named after its file, and those that the change edits."""
        program = self._program
        if self._runs.landing.seconds < _WORTH_NARROWING or shortcut(program, ("a",)) == shortcut(
            program, ()
        ):
            return ()
        module = PurePosixPath(damaged).stem.strip("_")
        word = re.compile(rb"\b%b\b" % re.escape(name.encode() or b"\0"))
        scores = {}
        for path, data in self._test_files.items():
            score = (path in self._runs.edited) + (module in path) + min(len(word.findall(data)), 4) / 2
            if score:
                scores[posixpath.relpath(path, program.cwd)] = score
        return tuple(sorted(sorted(scores, key=lambda path: -scores[path])[:_LIKELY_FILES]))

    @cached_property
    def _test_files(self) -> dict[str, bytes]:
        found = {}
        for path in sorted(self._tree.paths()):
            is_named_so = re.search(r"(?<![a-z])(test|spec)s?(?![a-z])", posixpath.basename(path))
            if is_named_so and language_of(path) and globs.matches_any(self._patterns, path):
                file = self._tree.get(path)
                found[path] = file.read() if file else b""
        return found
