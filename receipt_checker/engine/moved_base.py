"""A branch that is behind the base has to pass in the tree that would land, as well as in its own."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import cached_property

from receipt_checker.engine.change import Change, Occasion
from receipt_checker.engine.landing import FAILS_AFTER_LANDING, Landing
from receipt_checker.engine.lifetimes import Landed
from receipt_checker.engine.selection import Scope, select
from receipt_checker.files import BaseFiles
from receipt_checker.globs import RECEIPTS_DIR
from receipt_checker.results import Finding, Result, block
from receipt_checker.tasks import units
from receipt_checker.tasks.plan import Plan
from receipt_checker.tasks.runner import Judged
from receipt_checker.tasks.task import Lifetime
from receipt_checker.trust.boundary import Trust

_CHANGED = "{base} has changed {moved} since this branch left it."
_REDO = "Merge {base} into this branch, and redo the work on what that brings."
_MERGE = "It would pass with {moved} as {base} has it. Merge {base} into this branch."
_UNJUDGED = "that file would take an edit which task {task} has not judged"


class MovedBase:
    """Judges again what the change answers for, where merging it would alter the files that were judged."""

    def __init__(self, trust: Trust, change: Change, landing: Landing) -> None:
        self._trust = trust
        self._change = change
        self._landing = landing
        self._base = trust.base.name if trust.base else ""

    def amended(
        self, judged: list[Judged[BaseFiles]], scope: Scope, is_ours: Callable[[str], bool]
    ) -> tuple[list[Judged[BaseFiles]], list[Result]]:
        """The judgements, and a block for each artifact that only the base has and the change would fail."""
        if not self._is_behind():
            return judged, []
        by_unit = {_unit(item.plan): item for item in judged}
        blocks = [] if scope is Scope.NAMED else list(self._unjudged(is_ours))
        for plan in self._plans(scope):
            own = by_unit.get(_unit(plan))
            if not (is_ours((own.plan if own else plan).paths[0]) and (moved := self._moved(plan, own))):
                continue
            after = self._landing.prospect(plan)
            if own and any(check.blocks for check in own.result.checks):
                if after.passes and not own.result.advice:
                    advice = _MERGE.format(moved=moved, base=self._base)
                    by_unit[_unit(plan)] = own._replace(result=replace(own.result, advice=advice))
            elif after.problem and own:
                by_unit[_unit(plan)] = own._replace(result=self._failing(own.result, moved, after.problem))
            elif after.problem:
                bare = block(FAILS_AFTER_LANDING, plan.paths[0], "", plan.task.id)
                blocks.append(self._failing(bare, moved, after.problem))
        judged = list(by_unit.values())
        # A task that is judged whole has its own word for this: status calls it stale.
        return judged if scope is Scope.NAMED else list(map(self._told_of_newer_inputs, judged)), blocks

    def _told_of_newer_inputs(self, judged: Judged[BaseFiles]) -> Judged[BaseFiles]:
        """A file that was right for the branch's copy of an input is judged by the base's."""
        result = judged.result
        if result.advice or result.is_missing or not any(check.blocks for check in result.checks):
            return judged
        newer = [file.path for file in judged.bound if file.source == "base" and self._is_newer(file.path)]
        if not newer:
            return judged
        advice = f"{_CHANGED} {_REDO}".format(base=self._base, moved=", ".join(newer[:3]))
        return judged._replace(result=replace(result, advice=advice))

    def _is_newer(self, path: str) -> bool:
        differs = self._trust.snapshot.entries.get(path) != self._change.snapshot.entries.get(path)
        return differs and path not in self._change.unlanded

    def _is_behind(self) -> bool:
        """Whether the base has gained anything that a task looks at, or that a rename could take to one."""
        trust, change = self._trust, self._change
        if trust.base is None or not change.tips or trust.base.commit in change.forks:
            return False
        starts = [trust.store.at(fork) for fork in change.forks] or [trust.store.at(None)]
        gained = {path for start in starts for path in trust.snapshot.differing(start)}
        if self._may_follow_a_rename(gained):
            return True
        named = [trust.rules.tasks[name] for name in change.named if name in trust.rules.tasks]
        return any(
            trust.rules.claiming(path) or trust.readers.of(path) or any(task.claim(path) for task in named)
            for path in gained & change.snapshot.differing(trust.snapshot)
        )

    def _may_follow_a_rename(self, gained: set[str]) -> bool:
        """Both sides have changed a path, and one of them no longer has it."""
        sides = (self._trust.snapshot, self._change.snapshot)
        contested = gained.intersection(self._change.unlanded)
        return any(path not in side.entries for path in contested for side in sides)

    @cached_property
    def _carried(self) -> list[str]:
        """Where the merge puts the branch's edits to files that the base has renamed.

        A commit answers only for its own paths, and may know only their tasks.
        """
        if self._change.occasion is Occasion.COMMIT:
            return []
        return sorted(self._landing.merged.differing(self._trust.snapshot).difference(self._change.unlanded))

    def _unjudged(self, is_ours: Callable[[str], bool]) -> Iterator[Result]:
        """A task that judges changes is set off by the branch's own paths, which may all lie outside it."""
        for task in self._trust.rules.tasks.values():
            is_standing = task.judges_change and task.lifetime is not Lifetime.ONCE
            if not is_standing or any(map(task.claim, self._change.unlanded)):
                continue
            if (path := next(filter(task.claim, self._carried), None)) and is_ours(path):
                bare = block(FAILS_AFTER_LANDING, path, "", task.id)
                yield self._failing(bare, path, _UNJUDGED.format(task=task.id))

    def _plans(self, scope: Scope) -> Iterator[Plan[BaseFiles]]:
        """What the change delivers or claims in the merged tree. A receipt alone delivers nothing."""
        change, merged = self._change, self._landing.merged
        touched = [path for path in (*change.touched, *self._carried) if not path.startswith(RECEIPTS_DIR)]
        landing = change._replace(snapshot=merged, touched=touched, assigned=())
        landed = Landed(self._trust, landing)
        for plan in select(self._trust, landing, Scope.TOUCHED)[0]:
            in_scope = scope is not Scope.NAMED or plan.task.id in change.named
            exists = any(path in merged.entries or path in change.snapshot.entries for path in plan.paths)
            if in_scope and exists and not (plan.task.judges_change or landed.settled(plan)):
                yield plan

    def _moved(self, plan: Plan[BaseFiles], own: Judged[BaseFiles] | None) -> str:
        """The files that were judged, or should have been, and that the merge alters."""
        artifacts = self._altered.intersection((*plan.paths, *(own.plan.paths if own else ())))
        return ", ".join(sorted(artifacts.union(plan.changed_inputs(self._altered)))[:3])

    @cached_property
    def _altered(self) -> set[str]:
        return self._landing.merged.differing(self._change.snapshot)

    def _failing(self, result: Result, moved: str, problem: str) -> Result:
        message = f"{_CHANGED.format(base=self._base, moved=moved)} Once merged, {problem}"
        finding = Finding(FAILS_AFTER_LANDING, message, path=result.artifact)
        return replace(result, findings=(finding,), advice=_REDO.format(base=self._base))


def _unit(plan: Plan[BaseFiles]) -> object:
    return plan.task, units.key(plan.task, plan.paths[0])
