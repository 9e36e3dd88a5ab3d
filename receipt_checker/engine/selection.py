"""Which artifacts a gate has to judge."""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator
from enum import Enum, auto
from functools import cache
from typing import NamedTuple

from receipt_checker.core import globs
from receipt_checker.core.files import BaseFiles, sha256
from receipt_checker.engine.change import Change
from receipt_checker.engine.lifetimes import BaseReceipts
from receipt_checker.engine.merge_preview import MergePreview
from receipt_checker.git.snapshots import Snapshot
from receipt_checker.receipts.names import parse_name
from receipt_checker.tasks import units
from receipt_checker.tasks.plan import Plan
from receipt_checker.tasks.rulebook import F, Rulebook
from receipt_checker.tasks.task import Task
from receipt_checker.trust.boundary import Trust

ByTask = dict[Task, set[str]]


class Scope(Enum):
    """How far a gate looks. Each takes in the one before it."""

    NAMED = auto()  # The tasks that the change claims or is assigned.
    TOUCHED = auto()  # What it touches, itself or through a receipt or an input.
    EVERYTHING = auto()


class Shard(NamedTuple):
    """One job's part of an audit. It goes by a path's hash, so that jobs agree even if the base moves."""

    number: int = 1
    of: int = 1

    def holds(self, path: str | None) -> bool:
        return self.of == 1 or int(sha256(ascii(path).encode())[:8], 16) % self.of == self.number - 1

    def part_of(self, plans: list[Plan[BaseFiles]]) -> list[Plan[BaseFiles]]:
        return [plan for plan in plans if self.holds(plan.paths[0])]


WHOLE = Shard()


def select(trust: Trust, change: Change, scope: Scope) -> tuple[list[Plan[BaseFiles]], list[str]]:
    """The plans, each once and task by task, and a note for each artifact that is skipped."""
    tasks = trust.rules.file_tasks
    plans = whole_plans(trust, change, [tasks[name] for name in change.named if name in tasks])
    skipped: list[str] = []
    if not change.is_base_tip:
        plans += for_the_whole_change(trust, change, named_only=scope is Scope.NAMED)
    if scope is Scope.TOUCHED:
        plans += _touched(trust, change, {})
    elif scope is Scope.EVERYTHING:
        found, skipped = _everything(trust, change)
        plans += found
    unique = {(plan.task.id, plan.paths): plan for plan in plans}
    why = f"this branch has not touched it, and it has changed {trust.where}"
    notes = [f"Skipped {path}: {why}." for path in skipped]
    return [unique[key] for key in sorted(unique)], notes


def once_merged(trust: Trust, preview: MergePreview, scope: Scope) -> dict[Hashable, Plan[BaseFiles]]:
    """What a branch that is behind would deliver or claim in the merged tree, by each plan's unit."""
    if not preview.is_behind:
        return {}
    change = preview.as_change
    base_receipts = BaseReceipts(trust, change)
    found = {}
    plans, _ = select(trust, change, Scope.TOUCHED)
    for plan in plans:
        is_in_scope = scope is not Scope.NAMED or plan.task.id in change.named
        exists = any(path in change.snapshot.entries or preview.files_altered(plan) for path in plan.paths)
        if is_in_scope and exists and not base_receipts.settled(plan):
            found[plan.unit] = plan
    return found


def for_the_whole_change(trust: Trust, change: Change, named_only: bool = False) -> Iterator[Plan[BaseFiles]]:
    """A plan for each task that judges changes, and that this one names or touches."""
    with_receipts = {slot.task for slot in map(parse_name, change.touched) if slot}
    for task in trust.rules.change_tasks:
        paths = tuple(sorted(filter(task.covers, change.unlanded)))
        is_standing = not task.is_once and change.is_to_the_code
        is_touched = paths and (task.id in with_receipts or any(map(task.covers, change.touched)))
        if task.id in change.named or (is_standing and is_touched and not named_only):
            yield Plan(trust.rules, task.id, paths or task.artifacts[:1])


def plans_in(snapshot: Snapshot, rules: Rulebook[F], task_id: str) -> list[Plan[F]]:
    """One for each of a task's artifacts that a tree holds."""
    task = rules.file_tasks.get(task_id)
    if task is None:
        return []
    # Listing only the folders that the patterns start in keeps a thousand tasks from each reading the tree.
    paths: set[str] = set()
    for pattern in task.artifacts:
        folder = pattern.partition("*")[0].rpartition("/")[0]
        prefix = ""
        if folder and folder.isascii():
            prefix = f"{folder}/"
        paths.update(filter(task.covers, snapshot.paths(prefix)))
    return [Plan(rules, task_id, group) for group in units.grouped(task, paths)]


def delivered(trust: Trust, snapshot: Snapshot, paths: Iterable[str] | None = None) -> ByTask:
    """The artifacts among `paths`, or in the whole snapshot."""
    if paths is None:
        paths = snapshot.paths()
    paths = list(paths)
    found: ByTask = defaultdict(set)
    for path in paths:
        for task in trust.rules.holding(path):
            found[task].add(path)
    for link in snapshot.links(paths):
        for task in trust.rules.tasks.values():
            if task.holds_files and (hidden := set(_hidden_by(link, task, snapshot))):
                found[task] |= hidden
    return found


def whole_plans(trust: Trust, change: Change, tasks: list[Task]) -> list[Plan[BaseFiles]]:
    """Everything that these tasks ask for, delivered or not."""
    if not tasks:
        return []
    snapshot, base = change.snapshot, trust.snapshot
    artifacts = delivered(trust, snapshot)
    plans = []
    for task in tasks:
        present = artifacts[task] if task.holds_files else filter(task.covers, snapshot.paths())
        called_for: set[str] = set()
        # A claim that has landed does not answer for inputs that landed beside it.
        if not change.is_base_tip:
            called_for = units.called_for(task, base, snapshot)
        for group in units.whole(task, present, called_for - base.entries.keys()):
            plans.append(Plan(trust.rules, task.id, group))
    return plans


def _touched(trust: Trust, change: Change, also: ByTask) -> list[Plan[BaseFiles]]:
    """The artifacts that the change edits, or whose receipts or inputs it does, and those in `also`."""
    snapshot = change.snapshot
    present = cache(lambda: delivered(trust, snapshot))
    selected = delivered(trust, snapshot, change.touched)
    rightly_deleted = {task: _allowed_deletions(task, paths, snapshot) for task, paths in selected.items()}
    for task, paths in also.items():
        selected[task] |= paths
    for task, artifact in _named_by_receipts(trust, change):
        if artifact is None:
            selected[task] |= present()[task]
        else:
            selected[task].add(artifact)
    for task, inputs in _touched_inputs(trust, change).items():
        for path in present()[task]:
            if Plan(trust.rules, task.id, (path,)).rests_on(inputs):
                selected[task].add(path)
    plans = []
    for task, paths in selected.items():
        if task.together:
            keys = {units.key(task, path) for path in paths}
            paths.update(path for path in present()[task] if units.key(task, path) in keys)
        for group in units.grouped(task, paths - rightly_deleted.get(task, set())):
            plans.append(Plan(trust.rules, task.id, units.completed(task, group)))
    return plans


def _allowed_deletions(task: Task, paths: set[str], snapshot: Snapshot) -> set[str]:
    """Those that are deleted, as the task allows. A link or a folder in a file's place is no deletion."""
    deleted = set()
    for path in paths:
        if path not in snapshot.entries and task.lets_go(path) and not snapshot.get(path):
            deleted.add(path)
    return deleted


def _touched_inputs(trust: Trust, change: Change) -> ByTask:
    """The inputs that tasks read from the change, and that it touches."""
    found: ByTask = defaultdict(set)
    if not trust.rules.has_inputs_from_change:
        return found
    for path in change.touched:
        for task, read in trust.readers.of(path):
            if read.from_change:
                found[task].add(path)
    return found


def _everything(trust: Trust, change: Change) -> tuple[list[Plan[BaseFiles]], list[str]]:
    """Every artifact, but for those that the branch has not touched and the base has since replaced."""
    present = delivered(trust, change.snapshot)
    behind = change.snapshot.differing(trust.snapshot).difference(change.touched)
    replaced = behind & set().union(*present.values())

    current: ByTask = {}
    for task, paths in present.items():
        if remaining := paths - replaced:
            current[task] = remaining
    plans = []
    skipped = set(replaced)
    for plan in _touched(trust, change, current):
        # Files that are judged together are skipped together.
        holds_replaced = plan.task.together and not replaced.isdisjoint(plan.paths)
        if holds_replaced and not plan.rests_on(change.touched):
            continue
        plans.append(plan)
        skipped.difference_update(plan.paths)
    return plans, sorted(skipped)


def _named_by_receipts(trust: Trust, change: Change) -> Iterator[tuple[Task, str | None]]:
    for path in change.touched:
        slot = parse_name(path)
        if slot is None:
            continue
        task = trust.rules.tasks.get(slot.task)
        if task is None or not task.holds_files:
            continue
        # A change that retires a task may take its receipts along.
        is_retired = task.path in change.unlanded and task.path not in change.snapshot.entries
        if is_retired and path not in change.snapshot.entries:
            continue
        if slot.artifact is None and task.has_one_receipt:
            yield task, None
        elif slot.artifact and task.covers(slot.artifact):
            # Removing the receipt of a file that is not there asks for nothing.
            either_exists = path in change.snapshot.entries or slot.artifact in change.snapshot.entries
            if either_exists:
                yield task, slot.artifact


def _hidden_by(link: str, task: Task, snapshot: Snapshot) -> Iterator[str]:
    """What a symbolic link or submodule stands above: the covered path or, for a glob, the link itself."""
    for pattern in task.artifacts:
        if not globs.could_hold(link, pattern):
            continue
        if not globs.is_glob(pattern):
            if task.covers(pattern):
                yield pattern
        elif snapshot.may_hide_folder(link):
            is_excluded = globs.matches_any(task.exclude, link) or globs.matches_any(task.exclude, link + "/")
            if not is_excluded:
                yield link
