"""The landing preview: which of a change's files are rules, and what they will do once they land."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import cached_property

from receipt_checker.engine.change import Change
from receipt_checker.engine.selection import delivered
from receipt_checker.errors import BrokenRules, CannotCheck
from receipt_checker.files import Files
from receipt_checker.git.snapshots import Snapshot
from receipt_checker.globs import RULES_DIR
from receipt_checker.receipts.confirmations import confirmer
from receipt_checker.receipts.store import ReceiptStore
from receipt_checker.results import Effect, Report, Result, Verdict
from receipt_checker.tasks import units
from receipt_checker.tasks.plan import Plan
from receipt_checker.tasks.rulebook import POLICY, Rulebook, is_manifest
from receipt_checker.tasks.rules_file import RulesFile
from receipt_checker.tasks.runner import Judged, Runner
from receipt_checker.tasks.schemas import task_schema
from receipt_checker.tasks.task import Task
from receipt_checker.trust.boundary import Trust


def rule_files(trust: Trust, paths: Iterable[str]) -> list[str]:
    """Those of `paths` that are rules, or files that the base's rules read."""
    return sorted(
        path for path in paths if is_manifest(path) or path == POLICY or trust.readers.ruled_by(path)
    )


class Landing:
    """The base as it would be with the change merged. Nothing in it is trusted."""

    def __init__(self, trust: Trust, change: Change) -> None:
        self._trust = trust
        self._change = change
        self.files = rule_files(trust, change.unlanded)

    @cached_property
    def drafts(self) -> list[Task]:
        """The tasks that the change adds or edits."""
        edited = set(self.files)
        return [task for task in self._rules.tasks.values() if task.path in edited] if edited else []

    def drafts_claiming(self, path: str) -> Iterator[Task]:
        claiming = self._rules.claiming(path) if self.drafts else ()
        return (task for task in claiming if task.path in self._change.unlanded)

    def problems(self) -> Iterator[BrokenRules]:
        yield from self._rules.broken if self.files else ()
        for task in self.drafts:
            plan = Plan(self._rules, task.id)
            if task.path in self._change.touched and (found := list(plan.unresolved())):
                yield RulesFile(task.path, plan.sources().file(task.path).read(), task_schema).error(*found)

    def announced_in(self, report: Report) -> Report:
        if not self.files:
            return report
        notes = (f"Edits to the rules do not count until they are {self._trust.where}.", *report.notes)
        effects = (*self._effects(), *self._newly_failing())
        return replace(report, notes=notes, changed_rules=tuple(self.files), effects=effects)

    @cached_property
    def _merged(self) -> Snapshot:
        return self._trust.snapshot.with_paths_from(self._change.snapshot, self._change.unlanded)

    @cached_property
    def _rules(self) -> Rulebook[Files]:
        # A smaller size limit is previewed. No edit can raise a limit on this run.
        where, ceiling = "in the change or on the base", self._trust.rules.limits
        return Rulebook(self._merged, self._merged.under(RULES_DIR), where, ceiling)

    def _runner(self) -> Runner:
        # No command runs for a preview: an edited manifest could name any program.
        held = ReceiptStore(self._merged)
        return Runner(
            self._merged, lambda task: confirmer(task, held), defer_code=True, defer_missing_content=True
        )

    def _effects(self) -> Iterator[Effect]:
        trust, tasks = self._trust, self._trust.rules.tasks.values()
        affected = {task for path in self.files for task in trust.readers.ruled_by(path)}
        affected.update(task for task in tasks if task.path in self._change.unlanded)
        if self._rules.policy.limits.max_bytes != trust.rules.limits.max_bytes:
            affected.update(tasks)
        present = delivered(trust, self._merged) if affected else {}
        for task in sorted(affected, key=lambda task: task.id):
            yield from self._effects_on(task, present.get(task, set()))

    def _effects_on(self, task: Task, paths: set[str]) -> Iterator[Effect]:
        before, after, successor = self._runner(), self._runner(), self._rules.tasks.get(task.id)
        for unit in units.grouped(task, paths):
            old = _attempt(before, Plan(self._trust.rules, task.id, unit))
            if old is None or not _would_be_accepted(old.result):
                continue
            kept = tuple(filter(successor.claim, unit)) if successor else ()
            if not kept:
                broken = any(error.path == task.path for error in self._rules.broken)
                yield Effect(task.id, unit[0], "unchecked" if broken else "unclaimed")
            elif (new := _attempt(after, Plan(self._rules, task.id, kept))) is None:
                yield Effect(task.id, unit[0], "unchecked")
            elif not _would_be_accepted(new.result):
                yield _failure(new)
            elif _binding(old) != _binding(new):
                yield Effect(task.id, unit[0], "stale")

    def _newly_failing(self) -> Iterator[Effect]:
        """The files that a task does not claim yet, and will reject."""
        trusted, runner = self._trust.rules.tasks, self._runner()
        newcomers: dict[Task, list[str]] = defaultdict(list)
        for path in self._merged.paths() if self.drafts else ():
            for draft in self.drafts_claiming(path):
                if draft.id not in trusted or not (trusted[draft.id].claim(path) or draft.together):
                    newcomers[draft].append(path)
        for draft, paths in newcomers.items():
            for unit in units.grouped(draft, paths):
                judged = _attempt(runner, Plan(self._rules, draft.id, unit))
                if judged and not _would_be_accepted(judged.result):
                    yield _failure(judged)


def _attempt(runner: Runner, plan: Plan[Files]) -> Judged[Files] | None:
    try:
        return runner.judge(plan)
    except CannotCheck:
        return None


def _failure(judged: Judged[Files]) -> Effect:
    ran = replace(judged.result, checks=tuple(check for check in judged.result.checks if not check.deferred))
    return Effect(judged.plan.task.id, judged.plan.paths[0], "fail", tuple(ran.reasons))


def _would_be_accepted(result: Result) -> bool:
    return not any(check.blocks and not check.deferred for check in result.checks)


def _binding(judged: Judged[Files]) -> object:
    verdicts = [(check.verdict is Verdict.PASS, check.confirmed_by) for check in judged.result.checks]
    return judged.plan.task.digest, judged.bound, judged.result.files, verdicts
