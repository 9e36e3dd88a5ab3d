"""The base as it would be with a change merged, and which of the change's files are rules."""

from collections.abc import Callable, Iterable, Iterator
from functools import cached_property
from typing import NamedTuple

from receipt_checker import globs
from receipt_checker.engine.change import Change
from receipt_checker.engine.host import GitHost
from receipt_checker.engine.lifetimes import held_to_claim
from receipt_checker.errors import BrokenRules, CannotCheck
from receipt_checker.files import Files
from receipt_checker.git import merging
from receipt_checker.git.snapshots import Snapshot
from receipt_checker.globs import RULES_DIR
from receipt_checker.receipts.confirmations import confirmer
from receipt_checker.receipts.store import ReceiptStore
from receipt_checker.tasks.plan import Plan
from receipt_checker.tasks.rulebook import POLICY, Rulebook, is_manifest
from receipt_checker.tasks.rules_file import RulesFile
from receipt_checker.tasks.runner import Runner
from receipt_checker.tasks.schemas import schema_for_task
from receipt_checker.tasks.task import Step, Task
from receipt_checker.trust.boundary import Trust

FAILS_AFTER_LANDING = "fails_after_landing"


class Prospect(NamedTuple):
    """What the base would say of an artifact. With a check deferred, it neither passes nor has a problem."""

    passes: bool = False
    problem: str | None = None


def rule_files(trust: Trust, paths: Iterable[str]) -> list[str]:
    """Those of `paths` that are rules, or files that the base's rules read."""
    return sorted(path for path in paths if _is_rule(trust, path))


def _is_rule(trust: Trust, path: str) -> bool:
    folder, _, name = path.rpartition("/")
    if name == ".gitattributes" and path in trust.snapshot.entries:
        # Without its line there, a rule in Git LFS would be read as the text of its pointer.
        governed = (other for other in trust.snapshot.in_lfs if other.startswith(folder))
        if any(map(trust.readers.ruled_by, governed)):
            return True
    return is_manifest(path) or path == POLICY or bool(trust.readers.ruled_by(path))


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
        return [task for task in self.rules.tasks.values() if task.path in edited] if edited else []

    def drafts_claiming(self, path: str) -> Iterator[Task]:
        """A task that judges changes holds no file once it has landed."""
        claiming = self.rules.claiming(path) if self.drafts else ()
        return (task for task in claiming if task.path in self._change.unlanded and not task.judges_change)

    def problems(self) -> Iterator[BrokenRules]:
        yield from self.rules.broken if self.files else ()
        for task in self.drafts:
            plan = Plan(self.rules, task.id)
            if task.path in self._change.touched and (found := list(plan.unresolved())):
                yield RulesFile(task.path, plan.sources().file(task.path).read(), schema_for_task).error(
                    *found
                )

    def edits_to(self, plan: Plan[Files]) -> list[str]:
        """The edited files that could change a plan's verdict."""
        task, limits = plan.task, self._trust.rules.limits
        edited = [
            path for path in self.files if path == task.path or task in self._trust.readers.ruled_by(path)
        ]
        patterns = [task.path, *(read.pattern for read in plan.reads)] if edited else []
        limited = POLICY in self.files and self.rules.policy.limits.max_bytes != limits.max_bytes
        return [path for path in edited if globs.matches_any(patterns, path)] + ([POLICY] if limited else [])

    def successor(self, plan: Plan[Files]) -> Plan[Files] | None:
        """The plan for the same files once the change has landed, if their task will still claim any."""
        task = self.rules.tasks.get(plan.task.id)
        kept = tuple(filter(task.claim, plan.paths)) if task and not task.judges_change else ()
        return Plan(self.rules, plan.task.id, kept) if kept else None

    def prospect(self, plan: Plan[Files]) -> Prospect:
        if (successor := self.successor(plan)) is None:
            return Prospect()
        try:
            after = held_to_claim(self._change, self._vouched_runner.judge(successor).result)
        except CannotCheck as error:
            return Prospect(problem=f"it could not be checked. {error.message}")
        if found := [f"[{finding.code}] {finding.message}" for finding in after.without_deferred().blocking]:
            return Prospect(problem=f"it would fail: {'; '.join(found[:3])}")
        return Prospect(passes=not any(check.deferred for check in after.checks))

    @cached_property
    def _vouched_runner(self) -> Runner:
        return self.runner(self._trust.vouches_for)

    def runner(self, may_run: Callable[[Step], bool] = lambda step: False) -> Runner:
        """By default it runs no program, since an edited manifest could name any."""
        held = ReceiptStore(self.merged)
        return Runner(
            self.merged, lambda task: confirmer(task, held), may_run, True, self._trust.snapshot, self.host
        )

    @cached_property
    def host(self) -> GitHost:
        return GitHost(self._trust, self._change, lambda: self.clean_merge)

    @cached_property
    def clean_merge(self) -> Snapshot | None:
        trust, change = self._trust, self._change
        if trust.base is None:
            return change.snapshot
        return merging.merged(trust.store, trust.base.commit, change.snapshot, change.unlanded, change.forks)

    @cached_property
    def merged(self) -> Snapshot:
        """Where the two conflict, this has the change's side."""
        return self.clean_merge or self._trust.snapshot.with_paths_from(
            self._change.snapshot, self._change.unlanded
        )

    @cached_property
    def rules(self) -> Rulebook[Files]:
        # A smaller size limit is previewed. No edit can raise a limit on this run.
        where, ceiling = "in the change or on the base", self._trust.rules.limits
        return Rulebook(self.merged, self.merged.under(RULES_DIR), where, ceiling)
