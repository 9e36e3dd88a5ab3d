"""All the tasks and the policy that one tree holds."""

from collections.abc import Callable, Iterable
from functools import cached_property
from typing import Generic, TypeVar

from receipt_checker.errors import BrokenRules, CannotCheck
from receipt_checker.files import File, Files
from receipt_checker.globs import OWN_DIRS, RULES_DIR, PatternIndex
from receipt_checker.limits import MAX_OWN_FILE
from receipt_checker.tasks.manifest import parse_task
from receipt_checker.tasks.policy import Policy, parse_policy
from receipt_checker.tasks.rules_file import nearest
from receipt_checker.tasks.task import Task

TASKS_DIR = RULES_DIR + "tasks/"
POLICY = RULES_DIR + "policy.toml"

T = TypeVar("T", bound=Task)
R = TypeVar("R")


def is_manifest(path: str) -> bool:
    return path.startswith(TASKS_DIR) and path.endswith(".toml")


def manifest_path(task_id: str) -> str:
    return f"{TASKS_DIR}{task_id}.toml"


class Rulebook(Generic[T]):
    """A broken file is set aside in `broken`, and the caller decides whether that stops the run."""

    def __init__(self, kind: type[T], files: Files, paths: Iterable[str]) -> None:
        self.broken: list[BrokenRules] = []
        self.tasks: dict[str, T] = {}
        self.policy = Policy()
        self._files = files
        for path in sorted(paths):
            if path == POLICY:
                self.policy = self._load(path, parse_policy) or self.policy
            elif is_manifest(path) and (
                task := self._load(path, lambda at, data: parse_task(kind, at, data))
            ):
                self.tasks[task.id] = task

    def claiming(self, path: str) -> list[T]:
        if path.startswith(OWN_DIRS):
            return []
        return [task for task in self._index.owners(path) if not task.exclude or task.claim(path)]

    def named(self, task_id: str, where: str) -> T:
        if task_id not in self.tasks:
            raise CannotCheck(f"There is no task {task_id!r} {where}; {nearest(task_id, self.tasks)}")
        return self.tasks[task_id]

    @cached_property
    def _index(self) -> PatternIndex[T]:
        return PatternIndex((pattern, task) for task in self.tasks.values() for pattern in task.artifacts)

    def _load(self, path: str, parse: Callable[[str, bytes], R]) -> R | None:
        file = self._files.get(path)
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
