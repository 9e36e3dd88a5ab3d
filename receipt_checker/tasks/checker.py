"""Running a task's checks, in order, on one artifact or on its files taken together."""

from collections.abc import Callable, Hashable, Iterator
from functools import partial
from typing import Generic, NamedTuple

from receipt_checker.checks.base import Check, Read, Role
from receipt_checker.core import globs
from receipt_checker.core.errors import ContentMissing, NotStarted, OverLimit
from receipt_checker.core.files import Files, Overlay
from receipt_checker.core.findings import DEFERRAL, Findings, Outcome
from receipt_checker.core.results import NOT_EVALUATED, NOT_RUN, CheckResult, Finding, Result, Verdict
from receipt_checker.formats import locations
from receipt_checker.inputs.sources import Artifact, Confirmer, Sources, nobody
from receipt_checker.run.host import Host
from receipt_checker.tasks.delivery import (
    CONTENT_MISSING,
    Delivery,
    Reading,
    changed_file,
    column_names,
    read_options,
    receive,
)
from receipt_checker.tasks.plan import Plan
from receipt_checker.tasks.rulebook import F
from receipt_checker.tasks.task import Lifetime, Step, Task

# The check that every task starts with, for a file and for a change: its id, criterion and evidence.
_ARTIFACT_LABELS = ("artifact", "saved artifact exists", "$")
_CHANGE_LABELS = ("artifact", "the change is there", "its files")
_CONFINED = "This run holds the key to sealed files, so it ran every program in the sandbox."


class Bound(NamedTuple):
    """A file that the rules read, as a receipt records it."""

    path: str
    source: str
    sha256: str


class Judged(NamedTuple, Generic[F]):
    """A plan that was carried out. `bound` are the files that its receipt records besides the artifacts."""

    plan: Plan[F]
    result: Result
    bound: tuple[Bound, ...]


class Checker:
    """Carries out plans on one change.

    It defers the programs that it may not run and, if told to, the checks whose content is not here.
    Where the rules' files already hold the change, `earlier` has the artifacts as they were before it.
    """

    def __init__(
        self,
        change: Files,
        confirmer: Callable[[Task], Confirmer] = lambda task: nobody,
        may_run: Callable[[Step], bool] = lambda step: True,
        defer_missing_content: bool = False,
        earlier: Files | None = None,
        host: Host | None = None,
    ) -> None:
        self._change = change
        self._confirmer = confirmer
        self._may_run = may_run
        self._defer_missing_content = defer_missing_content
        self._earlier = earlier
        self._host = host or Host()
        self._latest: dict[Hashable, Sources] = {}

    def sources(self, plan: Plan[Files]) -> Sources:
        """Plans come task by task, so only the latest task's inputs are kept in memory."""
        key = (plan.rules, plan.task)
        if key not in self._latest:
            sources = plan.sources(self._change, self._confirmer(plan.task))
            sources = sources._replace(host=self._host, before=self._earlier)
            # Only a standing artifact has to pass against its own landed version.
            if self._earlier and plan.task.lifetime is not Lifetime.STANDING:
                sources = sources._replace(base=Overlay(sources.base, self._earlier, plan.task.covers))
            self._latest = {key: sources}
        sources = self._latest[key]
        if plan.task.params:
            return sources._replace(inputs=plan.inputs, params=plan.values or {})
        return sources

    def judge(self, plan: Plan[F]) -> Judged[F]:
        """Raises CannotCheck if what the task reads is broken, whatever was delivered."""
        sources = self.sources(plan)
        obstacles = list(plan.obstacles(sources))
        result = self._result(plan, self._change, obstacles, sources)
        if obstacles:
            return Judged(plan, result, ())
        # The receipt of a change records only sealed files, or each edit to one of a command's `files` would
        # make it stale.
        if result.is_change:
            sealed = [read for read in plan.reads if read.role is Role.SEALED]
            return Judged(plan, result, _with_digests(sealed, sources))
        return Judged(plan, result, _bound(plan, sources))

    def try_out(self, plan: Plan[Files], files: Files) -> Result:
        """The result of a plan that has no obstacle, with the artifacts taken from `files`."""
        return self._result(plan, files, [], self.sources(plan))

    def _result(self, plan: Plan[Files], files: Files, obstacles: list[Finding], sources: Sources) -> Result:
        task = plan.task
        deferred: list[Step] = []
        reading = None
        if not obstacles:
            deferred, reading = sources.once("prepared", lambda: self._prepared(task, sources))
        plan.refuse_overlap(sources)

        deliveries = []
        artifacts = []
        for path in plan.paths:
            if sources.judges_change:
                delivery = changed_file(path, self._host.trees(), sources.limits)
            else:
                delivery = receive(task, path, files, sources.limits, reading)
            deliveries.append(delivery)
            if delivery.artifact:
                artifacts.append(delivery.artifact)

        first = self._artifact_check(deliveries, obstacles if artifacts else [], sources)
        checks = (first, *self._checks_after(first, plan, artifacts, deferred, sources))
        digests = tuple((delivery.path, delivery.digest) for delivery in deliveries)
        return Result(task.id, digests, checks, is_change=sources.judges_change)

    def _checks_after(
        self,
        first: CheckResult,
        plan: Plan[Files],
        delivered: list[Artifact],
        deferred: list[Step],
        sources: Sources,
    ) -> Iterator[CheckResult]:
        task = plan.task
        artifacts_by_view = {}
        for view in task.views:
            if task.together or any(view.takes_in(path, sources.params) for path in plan.paths):
                artifacts_by_view[view] = view.of(delivered, sources)
        stopped_by = None
        if first.verdict is not Verdict.PASS and not first.deferred:
            stopped_by = first.id
        for step in task.steps:
            artifacts = artifacts_by_view.get(step.view)
            if artifacts is None:
                continue
            if stopped_by:
                reason = f"not evaluated, since the {stopped_by} check did not pass"
                outcome = Outcome.unknown(NOT_EVALUATED, reason)
            elif step in deferred or (first.deferred and not _needs_only_digests(step)):
                outcome = DEFERRAL
            else:
                outcome = self._run(step, artifacts, sources)
                if outcome.verdict is Verdict.FAIL and not step.sealed:
                    peers = _open_checks_beside(step, task, deferred)
                    step.check.blame_input(peers, artifacts, step.view.narrowed(sources))
                if outcome.ends_run:
                    stopped_by = step.id
            result = _check_result(step, outcome, artifacts or delivered, sources)
            yield result._replace(sealed=True) if step.sealed else result

    def _prepared(self, task: Task, sources: Sources) -> tuple[list[Step], Reading]:
        """The steps that are deferred, and how the others have a file read."""
        deferred = [step for step in task.steps if not self._prepare(step, sources)]
        names = column_names([step for step in task.steps if step not in deferred], sources)
        return deferred, read_options(task, sources.limits, names)

    def _prepare(self, step: Step, sources: Sources) -> bool:
        """Whether the step can run here."""
        if not self._host.keyring.takes(bool(step.sealed)):
            return False
        try:
            for name in step.sealed:
                sources.file(globs.sealed_path(name)).read()
            if not step.sealed_inputs:
                step.check.prepare(sources)
        except ContentMissing:
            if not self._defer_missing_content:
                raise
            return False
        return not (step.check.runs_code or step.sealed) or self._may_run(step)

    def _run(self, step: Step, artifacts: list[Artifact], sources: Sources) -> Outcome:
        if not artifacts and (pattern := step.view.viewpoint.artifact):
            return Outcome.failed("missing_artifact", f"no file matches {sources.fill(pattern)}")
        if step.sealed:
            from receipt_checker.tasks import sealed

            return sealed.run(step, sources, partial(self._outcome, step, artifacts))
        outcome = self._outcome(step, artifacts, sources)
        if not outcome.findings or outcome is DEFERRAL:
            return outcome
        if self._host.keyring.has_key and not all(item.sandbox for item in step.check.programs):
            return outcome._replace(notes=(*outcome.notes, _CONFINED))
        return outcome

    def _outcome(self, step: Step, artifacts: list[Artifact], sources: Sources) -> Outcome:
        try:
            outcome = step.check.run(artifacts, step.view.narrowed(sources))
        except NotStarted as error:
            outcome = Outcome.unknown(NOT_RUN, str(error))
        except OverLimit as error:
            return Outcome.failed("over_limit", error.message)
        except ContentMissing:
            if not self._defer_missing_content:
                raise
            return DEFERRAL
        if "pass_env" in step.options:
            from receipt_checker.run.masking import Mask

            return Mask(step.options["pass_env"]).outcome(outcome)
        return outcome

    def _artifact_check(
        self, deliveries: list[Delivery], obstacles: list[Finding], sources: Sources
    ) -> CheckResult:
        problems = obstacles or [delivery.problem for delivery in deliveries if delivery.problem]
        if sources.judges_change:
            labels, readable = _CHANGE_LABELS, "it is readable"
        else:
            labels, readable = _ARTIFACT_LABELS, "it is a readable file"
        if not problems:
            remarks = [readable]
            for delivery in deliveries:
                remarks += delivery.remarks
            passed = Outcome(Verdict.PASS, "; ".join(dict.fromkeys(remarks)))
            return sources.once((labels, passed.reason), lambda: _from_outcome(*labels, passed))
        outcome = Findings(problems).outcome("")
        if all(problem.code == CONTENT_MISSING for problem in problems):
            if self._defer_missing_content:
                return _from_outcome(*labels, DEFERRAL)
            outcome = outcome._replace(verdict=Verdict.UNKNOWN)
        return _from_outcome(*labels, outcome)


def _open_checks_beside(step: Step, task: Task, deferred: list[Step]) -> list[Check]:
    """The other checks that see the same documents. A sealed one may have no part in a message."""
    checks = []
    for other in task.steps:
        if other is not step and other.view is step.view and not other.sealed and other not in deferred:
            checks.append(other.check)
    return checks


def _bound(plan: Plan[Files], sources: Sources) -> tuple[Bound, ...]:
    reads = plan.files(sources)
    return sources.shared("bound", reads, lambda: _with_digests(reads, sources))


def _with_digests(reads: list[Read], sources: Sources) -> tuple[Bound, ...]:
    # A signers file is left out: a new signer would make every receipt stale for nothing.
    files = {(read.pattern, read.from_change) for read in reads if read.role is not Role.SIGNERS}
    bound = []
    for path, from_change in sorted(files):
        bound.append(Bound(path, "change" if from_change else "base", sources.digest(path, from_change)))
    return tuple(bound)


def _check_result(step: Step, outcome: Outcome, artifacts: list[Artifact], sources: Sources) -> CheckResult:
    if outcome.verdict is Verdict.PASS:
        # Cached, so that a thousand artifacts which pass share one result in memory.
        passed = (step.id, outcome.reason, outcome.confirmed_by, outcome.notes)
        return sources.once(passed, lambda: _from_outcome(*_labels(step, sources), outcome))
    if outcome.verdict is Verdict.FAIL and not sources.judges_change:
        outcome = outcome._replace(findings=_located(outcome.findings, artifacts))
    return _from_outcome(*_labels(step, sources), outcome, step.unknown_allowed)


def _labels(step: Step, sources: Sources) -> tuple[str, str, str]:
    return step.id, sources.fill(step.criterion), sources.fill(step.check.evidence)


def _needs_only_digests(step: Step) -> bool:
    return step.check.needs.reads == "bytes" and not step.check.runs_code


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
        unknown_allowed=allowed or outcome.allowed,
        deferred=outcome is DEFERRAL,
        confirmed_by=outcome.confirmed_by,
        notes=outcome.notes,
    )


def _located(findings: tuple[Finding, ...], artifacts: list[Artifact]) -> tuple[Finding, ...]:
    """The findings with their files and lines. Each file is searched once for all of its places."""
    located = [finding._replace(path=finding.path or artifacts[0].path) for finding in findings]
    for artifact in artifacts:
        places = {}
        for index, finding in enumerate(located):
            if finding.path == artifact.path and (place := _place(finding)) is not None:
                places[index] = place
        if places and artifact.document:
            positions = artifact.document.positions(set(places.values()))
            for index, place in places.items():
                position = positions[place]
                located[index] = located[index]._replace(line=position.line, cell=position.cell)
    return tuple(located)


def _place(finding: Finding) -> locations.Location | None:
    if not finding.at or finding.line:
        return None
    try:
        return locations.parse(finding.at)
    except ValueError:
        # A task's own verifier may name a place in any way that it likes.
        return None
