"""Which paths are judged as one."""

from collections.abc import Collection, Iterable

from receipt_checker import globs
from receipt_checker.tasks.task import Task

Paths = tuple[str, ...]


def grouped(task: Task, paths: Iterable[str]) -> list[Paths]:
    ordered = tuple(sorted(paths))
    return [ordered] if task.together and ordered else [(path,) for path in ordered]


def named_paths(task: Task) -> set[str]:
    """The artifacts that the manifest names outright."""
    return {pattern for pattern in task.artifacts if not globs.is_glob(pattern) and task.claim(pattern)}


def lacking(patterns: Iterable[str], paths: Collection[str]) -> set[str]:
    """The patterns that none of `paths` matches."""
    unnamed = (pattern for pattern in patterns if pattern not in paths)
    return {pattern for pattern in unnamed if not any(globs.matches(pattern, path) for path in paths)}


def whole(task: Task, delivered: Iterable[str]) -> list[Paths]:
    """Everything that the task asks for. A glob that nothing matches stands as a missing path."""
    paths = set(delivered)
    paths |= lacking(named_paths(task), paths)
    return grouped(task, (paths | lacking(filter(globs.is_glob, task.artifacts), paths)) or task.artifacts)
