"""What a run found. Every gate produces these types, and every report format reads them."""

from enum import StrEnum
from operator import attrgetter
from typing import Any, NamedTuple, TypeVar

from receipt_checker.core.base_commit import Base

T = TypeVar("T")

NOT_EVALUATED = "not_evaluated"
NOT_RUN = "command_not_run"
TEST_FAILED = "test_failed"
FAILS_AFTER_LANDING = "fails_after_landing"

TESTS_CHANGED = "tests_changed"
ALREADY_FAILING = "already_failing"
NEEDS_REVIEW = "needs_review"
SUSPECT_EDIT = "suspect_edit"
FITTED_TO_TESTS = "fitted_to_tests"
UNTESTED_CHANGE = "untested_change"
# The unknowns that no program can decide, and that go to a person.
QUESTIONS = (TESTS_CHANGED, ALREADY_FAILING, NEEDS_REVIEW, SUSPECT_EDIT, FITTED_TO_TESTS, UNTESTED_CHANGE)


class Verdict(StrEnum):
    """What a check, or all of an artifact's checks, came to."""

    PASS = "PASS"
    FAIL = "FAIL"
    UNKNOWN = "UNKNOWN"


class Finding(NamedTuple):
    """One thing that is wrong or unknown."""

    code: str
    message: str
    at: str | None = None
    expected: Any = None
    observed: Any = None
    path: str | None = None
    line: int | None = None
    cell: str | None = None
    expected_row: dict[str, Any] | None = None
    observed_row: dict[str, Any] | None = None
    # For a question, the files that an answer is bound to. With none, it is bound to the whole change.
    about: tuple[str, ...] = ()


def question(code: str, path: str, line: int | None, subject: str, message: str) -> Finding:
    """`subject` tells it from the file's other questions, and does not change when lines move."""
    return Finding(code, message, f"{path}::{subject}", path=path, line=line, about=(path,))


class ReviewRequest(NamedTuple):
    """Why the author of a change wants a person to look, and the digests of the questions that it is for."""

    reason: str
    questions: tuple[str, ...]


class CheckResult(NamedTuple):
    """The judgement of one check."""

    id: str
    criterion: str
    verdict: Verdict
    evidence: str
    reason: str
    findings: tuple[Finding, ...] = ()
    omitted: int = 0
    unknown_allowed: bool = False
    deferred: bool = False
    confirmed_by: tuple[str, ...] = ()
    notes: tuple[str, ...] = ()
    request: ReviewRequest | None = None
    sealed: bool = False

    @property
    def has_questions(self) -> bool:
        """Whether its findings are questions for a person. A verifier's own codes always come with FAIL."""
        return self.verdict is Verdict.UNKNOWN and self.findings[0].code in QUESTIONS

    @property
    def blocks(self) -> bool:
        return self.verdict is not Verdict.PASS and (self.verdict is Verdict.FAIL or not self.unknown_allowed)


_blocks = attrgetter("blocks")


class Result(NamedTuple):
    """The judgement of one artifact, or of a task's files taken together.

    `files` pairs each path with its SHA-256. `findings` are blocks that come from no check.
    """

    task: str | None
    files: tuple[tuple[str, str | None], ...]
    checks: tuple[CheckResult, ...] = ()
    findings: tuple[Finding, ...] = ()
    receipt: str | None = None
    unstaged: bool = False
    ref: str | None = None
    # What to do, where that is not to fix the file.
    advice: str | None = None
    # Whether a whole change was judged. Its `files` with no digest are those that it deletes.
    is_change: bool = False

    @property
    def artifact(self) -> str | None:
        return self.files[0][0] if self.files else None

    @property
    def sha256(self) -> str | None:
        return self.files[0][1] if self.files else None

    @property
    def verdict(self) -> Verdict:
        verdicts = {check.verdict for check in self.checks}
        if not verdicts or Verdict.FAIL in verdicts:
            return Verdict.FAIL
        if Verdict.UNKNOWN in verdicts:
            return Verdict.UNKNOWN
        return Verdict.PASS

    @property
    def accepted(self) -> bool:
        return bool(self.checks) and not self.findings and not any(map(_blocks, self.checks))

    def without_deferred(self) -> "Result":
        """As far as it could be judged here."""
        if not any(check.deferred for check in self.checks):
            return self
        checks = []
        for check in self.checks:
            if check.deferred:
                check = check._replace(unknown_allowed=True)
            checks.append(check)
        return self._replace(checks=tuple(checks))

    @property
    def is_missing(self) -> bool:
        """Whether the artifact is absent. Only the first check counts: a verifier may use the same code."""
        return bool(self.checks) and {item.code for item in self.checks[0].findings} == {"missing_artifact"}

    @property
    def blocking(self) -> list[Finding]:
        found: list[Finding] = []
        for check in self.checks:
            if check.blocks:
                found += check.findings
        return [finding for finding in (*found, *self.findings) if finding.code != NOT_EVALUATED]

    @property
    def reasons(self) -> list[str]:
        return list(dict.fromkeys(finding.code for finding in self.blocking))


def block(code: str, path: str | None, message: str, task: str | None = None) -> Result:
    """A result for something that is refused without running any check."""
    files = ((path, None),) if path else ()
    return Result(task, files, findings=(Finding(code, message, path=path),))


class Effect(NamedTuple):
    """What edited rules will do to an accepted artifact: "fail", "stale", "unclaimed" or "unchecked"."""

    task: str
    artifact: str
    effect: str
    reasons: tuple[str, ...] = ()


class Settled(NamedTuple):
    """An artifact that was not judged again, since `receipts` show that it was delivered earlier.

    `state` is "settled" under lifetime = "delivery", and "done" under lifetime = "once".
    """

    task: str
    artifact: str
    state: str
    receipts: tuple[str, ...]


class Report(NamedTuple):
    """All that one run found."""

    base: Base | None
    results: tuple[Result, ...] = ()
    notes: tuple[str, ...] = ()
    changed_rules: tuple[str, ...] = ()
    effects: tuple[Effect, ...] = ()
    errors: tuple[str, ...] = ()
    settled: tuple[Settled, ...] = ()
    # The inputs that tasks read from the change, and that it edits.
    changed_inputs: tuple[str, ...] = ()
    # Those of `changed_rules` that tasks read only as inputs.
    changed_data: tuple[str, ...] = ()

    @property
    def has_news(self) -> bool:
        """Whether a hook has anything to say."""
        return bool(self.results or self.changed_rules or self.changed_inputs or self.errors)

    @property
    def with_questions(self) -> list[CheckResult]:
        """The checks that have questions for a person."""
        found = []
        for result in self.results:
            found += [check for check in result.checks if check.has_questions]
        return found

    @property
    def accepted(self) -> bool:
        return not self.errors and all(result.accepted for result in self.results)

    def joined(self, other: "Report") -> "Report":
        """One report for both, with this one's base."""
        return Report(
            self.base,
            (*self.results, *other.results),
            _union(self.notes, other.notes),
            _union(self.changed_rules, other.changed_rules),
            _union(self.effects, other.effects),
            _union(self.errors, other.errors),
            _union(self.settled, other.settled),
            _union(self.changed_inputs, other.changed_inputs),
            _union(self.changed_data, other.changed_data),
        )


def _union(first: tuple[T, ...], second: tuple[T, ...]) -> tuple[T, ...]:
    return tuple(dict.fromkeys((*first, *second)))
