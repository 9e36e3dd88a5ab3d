"""The landing preview: what a change's edits to the rules will do to the artifacts that are accepted now."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace

from receipt_checker.engine.change import Change
from receipt_checker.engine.landing import Landing
from receipt_checker.engine.lifetimes import Landed
from receipt_checker.engine.selection import delivered
from receipt_checker.errors import CannotCheck
from receipt_checker.files import Files
from receipt_checker.receipts.names import slot_of
from receipt_checker.receipts.store import MISSING, STALE, ReceiptStore
from receipt_checker.results import Effect, Report, Verdict
from receipt_checker.tasks import units
from receipt_checker.tasks.plan import Plan
from receipt_checker.tasks.rulebook import POLICY
from receipt_checker.tasks.runner import Judged, Runner
from receipt_checker.tasks.task import Lifetime, Task
from receipt_checker.trust.boundary import Trust

_WORST_FIRST = ("fail", "unchecked", "unclaimed", "stale")
_SUPPLY = (
    "receipt-checker stage --all supplies the receipts that would be lacking: in this change where the task "
    "claims those files already, and otherwise once it has landed."
)


def announced(trust: Trust, change: Change, landing: Landing, report: Report) -> Report:
    if not landing.files:
        return report
    preview = _Preview(trust, change, landing)
    effects = sorted(
        (*preview.of_claimed(), *preview.of_newcomers()), key=lambda item: _WORST_FIRST.index(item.effect)
    )
    notes = [f"Edits to the rules do not count until they are {trust.where}."]
    if any(item.reasons in ((MISSING,), (STALE,)) for item in effects):
        notes.append(_SUPPLY)
    return replace(
        report,
        notes=(*notes, *report.notes),
        changed_rules=tuple(landing.files),
        effects=tuple(effects),
    )


class _Preview:
    """Each affected artifact, judged before the change lands and after."""

    def __init__(self, trust: Trust, change: Change, landing: Landing) -> None:
        self._trust = trust
        self._landing = landing
        self._landed = Landed(trust, change._replace(snapshot=landing.merged))
        self._held = ReceiptStore(landing.merged)
        self._before, self._after = landing.runner(), landing.runner()

    def of_claimed(self) -> Iterator[Effect]:
        trust, edited = self._trust, self._landing.files
        affected = {task for path in edited for task in trust.readers.ruled_by(path)}
        affected.update(
            task for task in trust.rules.tasks.values() if {task.path, POLICY}.intersection(edited)
        )
        present = delivered(trust, self._landing.merged) if affected else {}
        for task in sorted(affected, key=lambda task: task.id):
            plans = (
                Plan(trust.rules, task.id, paths) for paths in units.grouped(task, present.get(task, ()))
            )
            found = [
                effect for plan in plans if self._is_affected(plan) and (effect := self._effect_on(plan))
            ]
            yield from found or self._on_what_is_to_come(task)

    def _is_affected(self, plan: Plan[Files]) -> bool:
        return bool(self._landing.edits_to(plan)) or self._starts_to_need_receipts(plan.task)

    def _starts_to_need_receipts(self, task: Task) -> bool:
        rules = self._landing.rules
        needs_them = task.id in rules.tasks and rules.needs_receipts(rules.tasks[task.id])
        return needs_them and not self._trust.rules.needs_receipts(task)

    def _on_what_is_to_come(self, task: Task) -> Iterator[Effect]:
        """Where no artifact is affected, a task can still lose a file that its next one needs."""
        before, after = self._trust.rules, self._landing.rules
        is_lost = task.id in after.tasks and any(Plan(after, task.id).unresolved())
        if is_lost and task.lifetime is not Lifetime.ONCE and not any(Plan(before, task.id).unresolved()):
            yield Effect(task.id, task.templates[0], "unchecked")

    def of_newcomers(self) -> Iterator[Effect]:
        """The files that a task does not claim yet, and will reject."""
        landing = self._landing
        newcomers: dict[Task, list[str]] = defaultdict(list)
        for path in landing.merged.paths() if landing.drafts else ():
            for draft in landing.drafts_claiming(path):
                known = self._trust.rules.tasks.get(draft.id)
                if not (known and (known in self._trust.rules.claiming(path) or draft.together)):
                    newcomers[draft].append(path)
        for draft, paths in newcomers.items():
            for plan in (Plan(landing.rules, draft.id, unit) for unit in units.grouped(draft, paths)):
                judged = None if self._landed.settled(plan) else _attempt(self._after, plan)
                if judged and not judged.result.without_deferred().accepted:
                    yield _failure(judged)
                elif judged and (effect := self._for_want_of_receipt(judged)):
                    yield effect

    def _effect_on(self, plan: Plan[Files]) -> Effect | None:
        successor = self._landing.successor(plan)
        if successor and successor.task.lifetime is Lifetime.ONCE:
            successor = None
        if successor and self._landed.settled(successor):
            return None
        old = None
        if not self._landed.settled(plan):
            old = _attempt(self._before, plan)
            if old is None or not old.result.without_deferred().accepted:
                return None
        if successor is None:
            broken = any(error.path == plan.task.path for error in self._landing.rules.broken)
            return Effect(plan.task.id, plan.paths[0], "unchecked" if broken else "unclaimed")
        if (new := _attempt(self._after, successor)) is None:
            return Effect(plan.task.id, plan.paths[0], "unchecked")
        if not new.result.without_deferred().accepted:
            return _failure(new)
        if self._starts_to_need_receipts(plan.task) and (effect := self._for_want_of_receipt(new)):
            return effect
        return Effect(plan.task.id, plan.paths[0], "stale") if old and self._goes_stale(old, new) else None

    def _for_want_of_receipt(self, judged: Judged[Files]) -> Effect | None:
        plan = judged.plan
        if not plan.rules.needs_receipts(plan.task) or self._held.naming(plan, set(judged.result.files)):
            return None
        # The commit hook is about to add the receipts of what the change delivers.
        if self._landed.delivers(plan) and plan.task.id in self._trust.rules.tasks:
            return None
        return Effect(
            plan.task.id, plan.paths[0], "fail", (STALE if self._held.names(slot_of(plan)) else MISSING,)
        )

    def _goes_stale(self, old: Judged[Files], new: Judged[Files]) -> bool:
        """Whether it has receipts, and none for the rules and inputs that it will have."""
        stated = [receipt.statement["predicate"] for receipt in self._held.well_formed(slot_of(new.plan))]
        if new.plan.task.lifetime is not Lifetime.STANDING or not stated or _binding(old) == _binding(new):
            return False
        wanted = ({"sha256": new.plan.task.digest}, [file._asdict() for file in new.bound])
        same_rules = (old.plan.task.digest, old.bound) == (new.plan.task.digest, new.bound)
        return same_rules or wanted not in [(item.get("rules"), item.get("files")) for item in stated]


def _attempt(runner: Runner, plan: Plan[Files]) -> Judged[Files] | None:
    try:
        return runner.judge(plan)
    except CannotCheck:
        return None


def _failure(judged: Judged[Files]) -> Effect:
    return Effect(
        judged.plan.task.id, judged.plan.paths[0], "fail", tuple(judged.result.without_deferred().reasons)
    )


def _binding(judged: Judged[Files]) -> object:
    verdicts = [(check.verdict is Verdict.PASS, check.confirmed_by) for check in judged.result.checks]
    return judged.plan.task.digest, judged.bound, judged.result.files, verdicts
