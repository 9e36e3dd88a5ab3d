"""All the tasks and the policy that one tree holds."""

from collections.abc import Callable, Hashable, Iterable, Mapping
from functools import cached_property
from typing import Any, Final, Generic, TypeVar

from receipt_checker.core.errors import BrokenRules, CannotCheck
from receipt_checker.core.files import File, Files
from receipt_checker.core.globs import OWN_DIRS, RULES_DIR, PatternIndex
from receipt_checker.core.limits import MAX_OWN_FILE, Limits
from receipt_checker.tasks.manifest import parse_task
from receipt_checker.tasks.policy import Policy, parse_policy
from receipt_checker.tasks.rules_file import nearest
from receipt_checker.tasks.task import Task

TASKS_DIR = RULES_DIR + "tasks/"
POLICY = RULES_DIR + "policy.toml"

F = TypeVar("F", bound=Files, covariant=True)
R = TypeVar("R")


def is_manifest(path: str) -> bool:
    return path.startswith(TASKS_DIR) and path.endswith(".toml")


def manifest_path(task_id: str) -> str:
    return f"{TASKS_DIR}{task_id}.toml"


class Rulebook(Generic[F]):
    """Tasks, with the files that they came from and will read. `where` names those files in messages.

    A broken file is set aside in `broken`, and the caller decides whether that stops the run.
    """

    def __init__(self, files: F, paths: Iterable[str], where: str, ceiling: Limits | None = None) -> None:
        self.files: Final = files
        self.where = where
        self.broken: list[BrokenRules] = []
        self.cache: dict[Hashable, Any] = {}
        paths = sorted(paths)
        self.policy = Policy()
        if POLICY in paths:
            self.policy = self._load(POLICY, parse_policy) or Policy()
        self._tasks: dict[str, Task] = {}
        for path in filter(is_manifest, paths):
            if task := self._load(path, parse_task):
                self._tasks[task.id] = task
        self.limits = self.policy.limits
        if ceiling:
            self.limits = ceiling._replace(max_bytes=min(ceiling.max_bytes, self.limits.max_bytes))

    @staticmethod
    def of_draft(task: Task, files: Files, where: str, with_policy: bool = True) -> "Rulebook[Files]":
        """A rulebook of one task that is not from the base. mypy refuses to make a receipt from it."""
        rules = Rulebook(files, [POLICY] if with_policy else [], where)
        rules._tasks[task.id] = task
        return rules

    @property
    def tasks(self) -> Mapping[str, Task]:
        return self._tasks

    @cached_property
    def change_tasks(self) -> list[Task]:
        return [task for task in self.tasks.values() if task.judges_change]

    @cached_property
    def file_tasks(self) -> Mapping[str, Task]:
        """The tasks that judge files and not changes, by id."""
        return {name: task for name, task in self.tasks.items() if not task.judges_change}

    @property
    def has_inputs_from_change(self) -> bool:
        return any(task.has_inputs_from_change for task in self.tasks.values())

    def needs_receipts(self, task: Task) -> bool:
        return task.needs_receipts(self.policy.optional_receipts)

    def covering(self, path: str) -> list[Task]:
        """The tasks that cover a path. One that is done once is left out: a change has to name it."""
        if path.startswith(OWN_DIRS):
            return []
        return [task for task in self._index.owners(path) if not task.exclude or task.covers(path)]

    def holding(self, path: str) -> list[Task]:
        """The tasks whose artifact this is, in every change and on the base."""
        return [task for task in self.covering(path) if task.holds_files]

    def named(self, task_id: str) -> Task:
        if task_id not in self.tasks:
            raise CannotCheck(f"There is no task {task_id!r} {self.where}; {nearest(task_id, self.tasks)}")
        return self.tasks[task_id]

    @cached_property
    def _index(self) -> PatternIndex[Task]:
        entries = []
        for task in self.tasks.values():
            if not task.is_once:
                for pattern in task.artifacts:
                    entries.append((pattern, task))
        return PatternIndex(entries)

    def _load(self, path: str, parse: Callable[[str, bytes], R]) -> R | None:
        file = self.files.get(path)
        if file is None:
            return None
        try:
            if not isinstance(file, File) or file.size > MAX_OWN_FILE:
                raise BrokenRules(path, [(None, "it must be a regular file of at most 16 MiB")])
            # Skipping it would leave its artifacts unguarded without a word.
            if "/" in path.removeprefix(TASKS_DIR) and path != POLICY:
                raise BrokenRules(path, [(None, f"a manifest must be directly in {TASKS_DIR}")])
            return parse(path, file.read())
        except BrokenRules as error:
            self.broken.append(error)
            return None
