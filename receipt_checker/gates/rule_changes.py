"""Edits to the rules: which files they are, and what they will do once they land."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import cached_property

from receipt_checker.checks.schema import Schema
from receipt_checker.errors import BrokenRules, CannotCheck
from receipt_checker.gates.change import Change
from receipt_checker.gates.selection import delivered
from receipt_checker.gates.trust import Trust
from receipt_checker.git.snapshots import Snapshot
from receipt_checker.globs import RULES_DIR
from receipt_checker.results import Effect, Report, Result, Verdict
from receipt_checker.tasks import references, units
from receipt_checker.tasks.manifest import task_id
from receipt_checker.tasks.rulebook import POLICY, Rulebook, is_manifest
from receipt_checker.tasks.rules_file import RulesFile
from receipt_checker.tasks.runner import DEFERRED, Judged, Runner, Setting
from receipt_checker.tasks.schemas import task_schema
from receipt_checker.tasks.task import DraftTask, Task, TrustedTask


def rule_files(trust: Trust, paths: Iterable[str]) -> list[str]:
    """Those of `paths` that are rules, or files that the base's rules read."""
    return sorted(path for path in paths if is_manifest(path) or path == POLICY or _readers(trust, path))


def _readers(trust: Trust, path: str) -> list[TrustedTask]:
    return [task for task in trust.trusted_files.owners(path) if not _is_only_a_delivery(trust, task, path)]


def _is_only_a_delivery(trust: Trust, task: TrustedTask, path: str) -> bool:
    """A task's own artifact is no rule, unless the task judges other files by it too."""
    if not task.claim(path):
        return False
    if task.artifacts == (path,):
        return True
    is_input = any(source.path == path for source in task.inputs.values())
    sources = Runner(task, trust.setting(trust.snapshot)).sources
    schemas = (step.check for step in task.steps if isinstance(step.check, Schema))
    may_be_schema = any(path in schema.referenced(sources) for schema in schemas)
    named = any(path in step.check.needs.files for step in task.steps if not step.check.runs_code)
    return task.runs_code and not (is_input or may_be_schema or named)


class Landing:
    """The base as it would be with the change merged. Nothing in it is trusted."""

    def __init__(self, trust: Trust, change: Change) -> None:
        self._trust = trust
        self._change = change

    @cached_property
    def files(self) -> list[str]:
        return rule_files(self._trust, self._change.unlanded)

    @cached_property
    def drafts(self) -> Rulebook[DraftTask]:
        edited = (path for path in self._change.unlanded if path.startswith(RULES_DIR))
        return Rulebook(DraftTask, self._change.snapshot, edited)

    def problems(self) -> Iterator[BrokenRules]:
        yield from self.drafts.broken
        for task in self.drafts.tasks.values():
            if task.path in self._change.touched and (found := references.unresolved(task, self._after)):
                data = Runner(task, self._after).sources.file(task.path).read()
                yield RulesFile(task.path, data, task_schema).error(*found)

    def announced_in(self, report: Report) -> Report:
        if not self.files:
            return report
        notes = (f"Edits to the rules do not count until they are {self._trust.where}.", *report.notes)
        return replace(
            report,
            notes=notes,
            changed_rules=tuple(self.files),
            effects=(*self._effects(), *self._newly_failing()),
        )

    def _effects(self) -> list[Effect]:
        trust, edited = self._trust, self.files
        affected = {task for path in edited for task in _readers(trust, path)}
        affected |= {
            trust.rules.tasks[task_id(path)]
            for path in edited
            if is_manifest(path) and task_id(path) in trust.rules.tasks
        }
        if self._next_max_bytes != trust.rules.policy.limits.max_bytes:
            affected |= set(trust.rules.tasks.values())
        present = delivered(trust, self._merged) if affected else {}
        tasks = sorted(affected, key=lambda task: task.id)
        return [effect for task in tasks for effect in self._effects_on(task, present.get(task, set()))]

    def _newly_failing(self) -> Iterator[Effect]:
        """The files that a task does not claim yet, and will reject."""
        drafts, trusted = self.drafts, self._trust.rules.tasks
        newcomers: dict[DraftTask, list[str]] = defaultdict(list)
        for path in self._merged.paths() if drafts.tasks else ():
            for draft in drafts.claiming(path):
                if draft.id not in trusted or not (trusted[draft.id].claim(path) or draft.together):
                    newcomers[draft].append(path)
        for draft, paths in newcomers.items():
            runner = Runner(draft, self._after)
            for unit in units.grouped(draft, paths):
                if (judged := _attempt(runner, unit)) and not _would_be_accepted(judged.result):
                    yield _failure(judged)

    @cached_property
    def _merged(self) -> Snapshot:
        return self._trust.snapshot.with_paths_from(self._change.snapshot, self._change.unlanded)

    @property
    def _next_max_bytes(self) -> int:
        rules = self.drafts if POLICY in self._change.unlanded else self._trust.rules
        return rules.policy.limits.max_bytes

    @cached_property
    def _before(self) -> Setting:
        # No command runs for a preview: an edited manifest could name any program.
        return self._trust.setting(self._merged)._replace(defer_code=True, defer_missing_content=True)

    @cached_property
    def _after(self) -> Setting:
        # A smaller size limit is previewed. No edit can raise a limit on this run.
        limits = self._before.limits
        limits = limits._replace(max_bytes=min(limits.max_bytes, self._next_max_bytes))
        return self._before._replace(base=self._merged, where="in the change or on the base", limits=limits)

    def _effects_on(self, task: TrustedTask, paths: set[str]) -> Iterator[Effect]:
        successor: Task | None = (
            self.drafts.tasks.get(task.id) if task.path in self._change.unlanded else task
        )
        before, after = Runner(task, self._before), Runner(successor, self._after) if successor else None
        for unit in units.grouped(task, paths):
            old = _attempt(before, unit)
            if old is None or not _would_be_accepted(old.result):
                continue
            if after is None or not any(map(after.task.claim, unit)):
                broken = any(error.path == task.path for error in self.drafts.broken)
                yield Effect(task.id, unit[0], "unchecked" if broken else "unclaimed")
            elif (new := _attempt(after, tuple(filter(after.task.claim, unit)))) is None:
                yield Effect(task.id, unit[0], "unchecked")
            elif not _would_be_accepted(new.result):
                yield _failure(new)
            elif _bound(old) != _bound(new):
                yield Effect(task.id, unit[0], "stale")


def _attempt(runner: Runner[Task], paths: tuple[str, ...]) -> Judged[Task] | None:
    try:
        return runner.judge(paths)
    except CannotCheck:
        return None


def _failure(judged: Judged[Task]) -> Effect:
    reasons = tuple(code for code in judged.result.reasons if code != DEFERRED)
    return Effect(judged.task.id, judged.result.files[0][0], "fail", reasons)


def _would_be_accepted(result: Result) -> bool:
    return not any(check.blocks and not check.deferred for check in result.checks)


def _bound(judged: Judged[Task]) -> object:
    verdicts = [(check.verdict is Verdict.PASS, check.confirmed_by) for check in judged.result.checks]
    return judged.task.digest, judged.reads, judged.result.files, verdicts
