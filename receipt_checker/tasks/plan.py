"""A plan: a task, the paths that it is to judge as one, and every file that it will read to do so."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import Final, Generic

from receipt_checker import globs
from receipt_checker.errors import BrokenSource, ContentMissing
from receipt_checker.evidence.check import Read, Role
from receipt_checker.evidence.sources import Confirmer, Sources, nobody
from receipt_checker.files import Files
from receipt_checker.formats.locations import Location
from receipt_checker.tasks.rulebook import F, Rulebook
from receipt_checker.tasks.task import Task
from receipt_checker.tasks.units import Paths


class Plan(Generic[F]):
    """One judgement to make. The task and what it reads come from the same files, of the type F.

    With no paths, it stands for the task as a whole.
    """

    def __init__(self, rules: Rulebook[F], task_id: str, paths: Paths = ()) -> None:
        self.rules: Final = rules
        self.task: Final = rules.tasks[task_id]
        self.paths: Final = paths

    @property
    def reads(self) -> tuple[Read, ...]:
        """All that the task reads besides its artifacts. A broken schema counts as far as it can be read."""
        if self.task.id not in self.rules.cache:
            self.rules.cache[self.task.id] = tuple(self._list_reads())
        reads: tuple[Read, ...] = self.rules.cache[self.task.id]
        return reads

    @property
    def delivered(self) -> Paths:
        """The paths that are read from the change."""
        return (*self.paths, *(read.pattern for read in self.reads if read.from_change))

    def files(self, sources: Sources) -> list[Read]:
        """The reads, file by file, without the artifact's own earlier version, which its landing changes."""
        every = sources.once("files", lambda: list(_expanded(self.reads, sources)))
        own = set(self.paths)
        return [read for read in every if read.pattern not in own]

    def sources(self, change: Files | None = None, confirmed: Confirmer = nobody) -> Sources:
        task, rules = self.task, self.rules
        return Sources(
            task=task.id,
            inputs=task.inputs,
            tables=task.tables,
            claim=task.claim,
            base=rules.files,
            change=change or rules.files,
            where=rules.where,
            limits=rules.limits,
            confirmed=confirmed,
            cache={},
        )

    def refuse_overlap(self, sources: Sources) -> None:
        """A delivered file replaces the base's. That must not happen to one singled out as trusted."""
        for pattern in (read.pattern for read in self.reads if read.role is Role.SUPPORT):
            for path in (path for path in self.paths if globs.matches(pattern, path)):
                claims = self.task.claim(path) or [path]
                if not any(globs.covers(pattern, claim) for claim in claims):
                    raise sources.broken(
                        f"{path} is both an artifact and one of the command's trusted files ({pattern}), "
                        "so a change could replace it; the task needs an exclude for it or, if it is meant "
                        f"to be replaced, {claims[0]} among the files in place of {pattern}"
                    )

    def unresolved(self) -> Iterator[tuple[Location, str]]:
        """Each named file that is absent, and each schema that does not compile. No input is parsed."""
        sources = self.sources()
        for name, source in self.task.inputs.items():
            try:
                sources.file(source.path)
            except BrokenSource as error:
                yield ("inputs", name, "path"), error.problem
        for index, step in enumerate(self.task.steps):
            try:
                with suppress(ContentMissing):
                    if not (step.check.needs.inputs or step.check.needs.query):
                        step.check.prepare(sources)
            except BrokenSource as error:
                yield ("check", index), error.problem

    def _list_reads(self) -> Iterator[Read]:
        sources = self.sources()
        yield from (Read(source.path, Role.INPUT, source.from_change) for source in self.task.inputs.values())
        for step in self.task.steps:
            yield from step.check.reads(sources)


class Readers:
    """The plans of all tasks, turned round: who reads a path."""

    def __init__(self, rules: Rulebook[Files]) -> None:
        self.reads = [(task, read) for task in rules.tasks.values() for read in Plan(rules, task.id).reads]
        self._index = globs.PatternIndex((read.pattern, (task, read)) for task, read in self.reads)

    def of(self, path: str) -> list[tuple[Task, Read]]:
        return self._index.owners(path)

    def ruled_by(self, path: str) -> list[Task]:
        """The tasks for which the base's copy of `path` is part of the rules."""
        return list(dict.fromkeys(task for task, read in self.of(path) if _is_rule(task, read, path)))


def _is_rule(task: Task, read: Read, path: str) -> bool:
    """A task's own artifact is no rule, unless the task judges other files by it too."""
    if read.from_change:
        return False
    return not task.claim(path) or (read.role is not Role.SUPPORT and task.artifacts != (path,))


def _expanded(reads: Iterable[Read], sources: Sources) -> Iterator[Read]:
    for read in reads:
        if read.role is Role.SUPPORT:
            yield from (read._replace(pattern=path) for path in sources.matching(read.pattern))
        else:
            yield read
