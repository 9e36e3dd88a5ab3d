"""Carrying out plans on a change, and holding each result to its receipt."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from enum import Enum, auto

from receipt_checker.engine import parallel
from receipt_checker.engine.change import Change
from receipt_checker.errors import CannotCheck
from receipt_checker.files import BaseFiles
from receipt_checker.receipts import store as receipts
from receipt_checker.receipts.confirmations import confirmer
from receipt_checker.receipts.names import parse_name, slot_of
from receipt_checker.receipts.statement import receipt_for
from receipt_checker.results import Finding, Result, Verdict
from receipt_checker.tasks.plan import Plan
from receipt_checker.tasks.runner import Bound, Judged, Runner
from receipt_checker.trust.boundary import Trust

_SUPPLY = "Run receipt-checker stage --all, and commit what it stages."
_RECEIPT_PROBLEMS = {
    receipts.INVALID: "{} is unreadable, or says something other than what was recomputed.",
    receipts.STALE: "its receipts are for other bytes, rules or inputs.",
    receipts.MISSING: "it has no receipt.",
}

# What a worker hands back for a plan, which itself cannot cross to another process.
_Answer = tuple[Result, tuple[Bound, ...]] | CannotCheck


class Receipts(Enum):
    """What a gate asks of an accepted artifact's receipt."""

    IGNORE = auto()
    ADDABLE = auto()  # It may be absent, but no wrong one may sit at its name.
    REQUIRE = auto()


def evaluate(
    trust: Trust, change: Change, plans: Sequence[Plan[BaseFiles]], need: Receipts
) -> tuple[list[Judged[BaseFiles]], list[str]]:
    """The judgements, and an error for each task that cannot be checked."""
    if not plans:
        return [], []
    evaluation = _Evaluation(trust, change, need)
    change.snapshot.prefetch(evaluation.paths_of(plans))
    trust.snapshot.prefetch(_base_paths(trust, plans))
    answers = parallel.in_batches(evaluation.answers, plans, trust.store, change.snapshot)
    judged, errors = [], []
    for plan, answer in zip(plans, answers, strict=True):
        if isinstance(answer, CannotCheck):
            errors.append(str(answer))
        else:
            judged.append(Judged(plan, *answer))
    return judged, list(dict.fromkeys(errors))


def _base_paths(trust: Trust, plans: Sequence[Plan[BaseFiles]]) -> Iterator[str]:
    tasks = {plan.task for plan in plans}
    for path in trust.snapshot.paths():
        if any(task in tasks for task, _ in trust.readers.of(path)):
            yield path


class _Evaluation:
    """One gate's run over one change."""

    def __init__(self, trust: Trust, change: Change, need: Receipts) -> None:
        self._change = change
        self._need = need
        self._held = held = receipts.ReceiptStore(change.snapshot)
        self._newly_confirmed = {parse_name(path) for path in change.uncommitted if path.endswith(".dsse")}
        self._broken: dict[str, CannotCheck] = {}
        self._runner = Runner(
            change.snapshot,
            lambda task: confirmer(task, held),
            defer_code=trust.on_server and not trust.store.repo.flag("receipt-checker.allowCommands"),
            defer_missing_content=trust.on_server,
        )

    def paths_of(self, plans: Sequence[Plan[BaseFiles]]) -> Iterator[str]:
        for plan in plans:
            yield from plan.paths
            yield from self._held.slots.get(slot_of(plan), ())

    def answers(self, batch: Sequence[Plan[BaseFiles]]) -> list[_Answer]:
        self._change.snapshot.read_ahead(self.paths_of(batch))
        return [self._broken.get(plan.task.id) or self._answer(plan) for plan in batch]

    def _answer(self, plan: Plan[BaseFiles]) -> _Answer:
        try:
            judged = self._runner.judge(plan)
            return self._result(judged), judged.bound
        except CannotCheck as error:
            self._broken[plan.task.id] = error
            return error

    def _result(self, judged: Judged[BaseFiles]) -> Result:
        if (
            any(check.deferred for check in judged.result.checks)
            and judged.result.verdict is not Verdict.FAIL
        ):
            recorded = self._held.with_recorded_verdicts(judged)
            if recorded is None:
                return self._without_stand_in(judged)
            judged = recorded
        result = judged.result
        if result.task in self._change.claimed:
            strict = tuple(replace(check, unknown_allowed=False) for check in result.checks)
            result = replace(result, checks=strict)
        return self._with_receipt(judged) if result.accepted and self._need is not Receipts.IGNORE else result

    def _with_receipt(self, judged: Judged[BaseFiles]) -> Result:
        required = self._need is Receipts.REQUIRE and not self._is_uncommitted(judged.plan)
        if not (required or self._held.names(slot_of(judged.plan))):
            return judged.result
        receipt = receipt_for(judged)
        code = self._held.problem(receipt)
        if code is None:
            return replace(judged.result, receipt=receipt.path)
        if required or code == receipts.INVALID:
            return _with_receipt_problem(judged.result, code, receipt.path)
        return judged.result

    def _is_uncommitted(self, plan: Plan[BaseFiles]) -> bool:
        is_new = any(path in self._change.uncommitted for path in plan.delivered)
        return is_new or slot_of(plan) in self._newly_confirmed

    def _without_stand_in(self, judged: Judged[BaseFiles]) -> Result:
        """No receipt speaks for the deferred checks. That is the reason, unless another check blocks."""
        checks = judged.result.checks
        waiting = tuple(replace(check, unknown_allowed=True) if check.deferred else check for check in checks)
        result = replace(judged.result, checks=waiting)
        if not result.accepted:
            return result
        hopeful = tuple(replace(check, verdict=Verdict.PASS) if check.deferred else check for check in checks)
        receipt = receipt_for(judged._replace(result=replace(judged.result, checks=hopeful)))
        return _with_receipt_problem(result, self._held.problem(receipt) or receipts.INVALID, receipt.path)


def _with_receipt_problem(result: Result, code: str, path: str) -> Result:
    message = f"{_RECEIPT_PROBLEMS[code].format(path)} {_SUPPLY}"
    return replace(result, findings=(Finding(code, message, expected=path, path=result.artifact),))
