"""Running a task's checks, in order, on one artifact or on its files taken together."""

from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import replace
from typing import Generic, NamedTuple, TypeVar

from receipt_checker.errors import ContentMissing
from receipt_checker.evidence.sources import Artifact, Confirmed, Confirmer, Sources
from receipt_checker.files import Files
from receipt_checker.findings import Findings, Outcome
from receipt_checker.formats import locations
from receipt_checker.limits import Limits
from receipt_checker.results import NOT_EVALUATED, CheckResult, Finding, Result, Verdict
from receipt_checker.tables.columns import INVALID_ROWS
from receipt_checker.tasks.delivery import CONTENT_MISSING, Delivery, receive
from receipt_checker.tasks.task import Step, Task

T = TypeVar("T", bound=Task, covariant=True)

DEFERRED = "deferred"

_ARTIFACT = ("artifact", "saved artifact exists", "$")
_ENDS_THE_RUN = (INVALID_ROWS, "over_limit")


def _nobody(task: Task) -> Confirmer:
    return lambda check_id, artifacts, signers: Confirmed()


class Setting(NamedTuple):
    """Where a run reads from, and what it leaves to CI instead of doing or failing to do."""

    base: Files
    change: Files
    where: str
    limits: Limits
    confirmer: Callable[[Task], Confirmer] = _nobody
    defer_code: bool = False
    defer_missing_content: bool = False


class Read(NamedTuple):
    """A file that the rules read, as a receipt records it."""

    path: str
    source: str
    sha256: str


class Judged(NamedTuple, Generic[T]):
    task: T
    result: Result
    reads: tuple[Read, ...]


class Runner(Generic[T]):
    """Keeps what it loaded, so that many artifacts share one reading of the inputs."""

    def __init__(self, task: T, setting: Setting) -> None:
        self.task = task
        self._setting = setting
        self.sources = Sources(
            task=task.id,
            inputs=task.inputs,
            tables=task.tables,
            claim=task.claim,
            base=setting.base,
            change=setting.change,
            where=setting.where,
            limits=setting.limits,
            confirmed=setting.confirmer(task),
            cache={},
        )

    def judge(self, paths: Sequence[str], files: Files | None = None) -> Judged[T]:
        """Raises CannotCheck if what the task reads is broken, whatever was delivered."""
        deferred = self.sources.once("deferred", self._prepare_all)
        reads = self.reads(paths)
        files = files or self._setting.change
        deliveries = [receive(self.task, path, files, self._setting.limits) for path in paths]
        artifacts = [delivery.artifact for delivery in deliveries if delivery.artifact]
        first = self._artifact_check(deliveries)
        checks = (first, *self._checks_after(first, artifacts, deferred))
        digests = tuple((item.path, item.artifact.sha256 if item.artifact else None) for item in deliveries)
        return Judged(self.task, Result(self.task.id, digests, checks), reads)

    def reads(self, paths: Sequence[str]) -> tuple[Read, ...]:
        """The artifact's own earlier version is left out: it changes when the artifact lands."""
        own = set(paths)
        if self.task.runs_code:
            return self._reads(paths, own)
        every = self.sources.once("reads", lambda: self._reads((), ()))
        return tuple(read for read in every if read.path not in own)

    def _reads(self, paths: Sequence[str], without: Collection[str]) -> tuple[Read, ...]:
        named = {(source.path, source.from_change) for source in self.task.inputs.values()}
        for step in self.task.steps:
            named.update((path, False) for path in step.check.bound_files(self.sources, paths))
        return tuple(
            Read(path, "change" if from_change else "base", self.sources.digest(path, from_change))
            for path, from_change in sorted(named)
            if path not in without
        )

    def _checks_after(
        self, first: CheckResult, artifacts: list[Artifact], deferred: set[str]
    ) -> Iterator[CheckResult]:
        stopper = None if first.verdict is Verdict.PASS or first.deferred else first.id
        for step in self.task.steps:
            if stopper:
                reason = f"not evaluated, since the {stopper} check did not pass"
                outcome = Outcome.unknown(NOT_EVALUATED, reason)
            elif step.id in deferred or (first.deferred and not _needs_only_digests(step)):
                outcome = _deferral()
            else:
                outcome = self._run(step, artifacts)
                if outcome.findings and any(finding.code in _ENDS_THE_RUN for finding in outcome.findings):
                    stopper = step.id
            yield self._check_result(step, outcome, artifacts)

    def _prepare_all(self) -> set[str]:
        """The ids of the steps that cannot run here."""
        return {step.id for step in self.task.steps if not self._prepare(step)}

    def _prepare(self, step: Step) -> bool:
        """Whether the step can run here."""
        try:
            step.check.prepare(self.sources)
        except ContentMissing:
            if not self._setting.defer_missing_content:
                raise
            return False
        return not (step.check.runs_code and self._setting.defer_code)

    def _run(self, step: Step, artifacts: list[Artifact]) -> Outcome:
        try:
            return step.check.run(artifacts, self.sources)
        except ContentMissing:
            if not self._setting.defer_missing_content:
                raise
            return _deferral()

    def _check_result(self, step: Step, outcome: Outcome, artifacts: list[Artifact]) -> CheckResult:
        labels = (step.id, step.criterion, step.check.evidence)
        if outcome.verdict is Verdict.PASS:
            # A thousand right artifacts share one.
            return self.sources.once((step.id, outcome), lambda: _from_outcome(*labels, outcome))
        if outcome.verdict is Verdict.FAIL:
            outcome = outcome._replace(findings=_located(outcome.findings, artifacts))
        return _from_outcome(*labels, outcome, step.unknown_allowed)

    def _artifact_check(self, deliveries: list[Delivery]) -> CheckResult:
        problems = [delivery.problem for delivery in deliveries if delivery.problem]
        if not problems:
            reason = "; ".join(
                dict.fromkeys(
                    ["it is a readable file", *(text for item in deliveries for text in item.remarks)]
                )
            )
            return self.sources.once(reason, lambda: _from_outcome(*_ARTIFACT, Outcome(Verdict.PASS, reason)))
        findings = Findings()
        for problem in problems:
            findings.add(problem)
        outcome = findings.outcome("")
        if all(problem.code == CONTENT_MISSING for problem in problems):
            unknown = outcome._replace(verdict=Verdict.UNKNOWN)
            outcome = _deferral() if self._setting.defer_missing_content else unknown
        return _from_outcome(*_ARTIFACT, outcome)


def _needs_only_digests(step: Step) -> bool:
    return step.check.needs.reads == "bytes" and not step.check.runs_code


def _deferral() -> Outcome:
    return Outcome.unknown(DEFERRED, "deferred to CI: it cannot run here")


def _from_outcome(
    check_id: str, criterion: str, evidence: str, outcome: Outcome, allowed: bool = False
) -> CheckResult:
    return CheckResult(
        check_id,
        criterion,
        outcome.verdict,
        evidence,
        outcome.reason,
        outcome.findings,
        outcome.omitted,
        unknown_allowed=allowed,
        deferred=outcome.verdict is Verdict.UNKNOWN and outcome.findings[0].code == DEFERRED,
        confirmed_by=outcome.confirmed_by,
    )


def _located(findings: tuple[Finding, ...], artifacts: list[Artifact]) -> tuple[Finding, ...]:
    located = [replace(finding, path=finding.path or artifacts[0].path) for finding in findings]
    for artifact in artifacts:
        places = {index: _place(item) for index, item in enumerate(located) if item.path == artifact.path}
        wanted = {place for place in places.values() if place is not None}
        if wanted and artifact.document:
            positions = artifact.document.positions(wanted)
            for index, place in places.items():
                if place is not None:
                    located[index] = replace(
                        located[index], line=positions[place].line, cell=positions[place].cell
                    )
    return tuple(located)


def _place(finding: Finding) -> locations.Location | None:
    try:
        return locations.parse(finding.at) if finding.at and not finding.line else None
    except ValueError:
        # A task's own verifier may name a place in any way that it likes.
        return None
