"""A change that delivers an artifact and edits its rules has to pass by the base's rules and by its own."""

from dataclasses import replace
from functools import cached_property

from receipt_checker import globs
from receipt_checker.engine import whole_change
from receipt_checker.engine.change import Change
from receipt_checker.engine.landing import FAILS_AFTER_LANDING, Landing
from receipt_checker.engine.lifetimes import Landed
from receipt_checker.evidence.check import Role
from receipt_checker.files import BaseFiles, Files
from receipt_checker.results import Finding, Result
from receipt_checker.tasks.plan import Plan
from receipt_checker.tasks.runner import Judged
from receipt_checker.tasks.task import Task
from receipt_checker.trust.boundary import Trust

_FIT_BOTH = "A change has to pass by its own rules too. Make the file fit both, or land that edit first."
_LAND_FIRST = (
    "It would pass once this change's {edits} is {where}, but a change is not judged by rules that it "
    "brings. It takes two requests: land that first, then the rest."
)
_RETIRE_FIRST = (
    "Task {task.id} asks for this file as long as it stands {where}. It takes two requests: land the "
    "change to {task.path} first, with the file kept, then delete the file."
)
_RESTORE = (
    "This change deletes a file that task {task.id} asks for. If that is not meant, restore it. If it is, it "
    "takes two requests: the task's owner first lands an exclude or may_delete, and the deletion follows."
)
_ALL_OR_NONE = "Task {task.id} judges this file together with others. Delete them all, or restore it."
_UNSETTLED = (
    "This file was settled by {receipt}, which this change deletes or damages. Restore that receipt as it is "
    "{where}, and leave the file alone."
)
_ADVICE = {
    "wrong_path": "Rename the file.",
    "missing_input": "If the file's name is right, its input has to be there first.",
}


class BothWays:
    """Amends results by what would become of them once the change has landed."""

    def __init__(self, trust: Trust, change: Change, landing: Landing) -> None:
        self._trust = trust
        self._change = change
        self._landing = landing

    @cached_property
    def _landed(self) -> Landed:
        return Landed(self._trust, self._change)

    def amended(self, judged: Judged[BaseFiles]) -> Judged[BaseFiles]:
        plan, result, _ = judged
        if plan.task.judges_change:
            return judged._replace(result=whole_change.advised(plan.task, result))
        if deleted := self._deleted(result):
            result = replace(result, advice=self._how_to_delete(plan.task, deleted[0]))
        elif self._landing.files and self._is_delivered(plan):
            result = self._by_its_own_rules(plan, result)
        elif not result.accepted and (receipt := self._landed.lost_receipt(plan, result)):
            result = replace(result, advice=_UNSETTLED.format(receipt=receipt, where=self._trust.where))
        if not result.advice and result.checks[0].findings:
            result = replace(result, advice=_ADVICE.get(result.checks[0].findings[0].code))
        return judged._replace(result=result)

    def _is_delivered(self, plan: Plan[Files]) -> bool:
        return self._landed.delivers(plan) or plan.rests_on(self._change.unlanded)

    def _by_its_own_rules(self, plan: Plan[Files], result: Result) -> Result:
        if not (edits := self._landing.edits_to(plan)):
            return result
        after = self._landing.prospect(plan)
        if any(check.blocks for check in result.checks):
            return replace(result, advice=self._how_to_land(plan, edits)) if after.passes else result
        return _failing(result, edits, after.problem) if after.problem else result

    def _how_to_land(self, plan: Plan[Files], edits: list[str]) -> str:
        inputs = {read.pattern for read in plan.reads if read.role is Role.INPUT}
        advice = _LAND_FIRST.format(edits=", ".join(edits), where=self._trust.where)
        if all(globs.matches_any(inputs, path) for path in edits):
            advice += ' To send both in one, the task\'s owner can set source = "change" on that input.'
        if moved := [path for path in plan.delivered if path not in self._change.snapshot.entries]:
            advice += f" Keep {moved[0]} in the first, beside its new copy, and delete it in the second."
        return advice

    def _deleted(self, result: Result) -> list[str]:
        absent = [path for path, digest in result.files if digest is None] if result.is_missing else []
        return [
            path for path in absent if path in self._trust.snapshot.entries and path in self._change.unlanded
        ]

    def _how_to_delete(self, task: Task, path: str) -> str:
        if task.lets_go(path):
            return _ALL_OR_NONE.format(task=task)
        keepers = self._landing.rules.claiming(path)
        is_kept = any(other.id == task.id and not other.lets_go(path) for other in keepers)
        return (_RESTORE if is_kept else _RETIRE_FIRST).format(task=task, where=self._trust.where)


def _failing(result: Result, edits: list[str], outcome: str) -> Result:
    message = f"once this change's edit to {', '.join(edits)} has landed, {outcome}"
    return replace(
        result, findings=(Finding(FAILS_AFTER_LANDING, message, path=result.artifact),), advice=_FIT_BOTH
    )
