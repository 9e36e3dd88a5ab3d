"""A plan: a task, the paths that it is to judge as one, and every file that it will read to do so."""

from collections.abc import Collection, Hashable, Iterable, Iterator, Mapping
from contextlib import suppress
from functools import cached_property
from typing import Any, Final, Generic

from receipt_checker.checks.base import Read, Role
from receipt_checker.core import globs
from receipt_checker.core.errors import BrokenSource, ContentMissing
from receipt_checker.core.files import Files
from receipt_checker.core.results import Finding
from receipt_checker.formats.locations import Location
from receipt_checker.inputs.declared import Input, leaves_out
from receipt_checker.inputs.sources import Confirmer, Sources, nobody
from receipt_checker.tasks import units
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
        # Its parameters, or None for a misnamed path. For the task as a whole, each is a wildcard.
        self.values = self.task.values_in(paths[0]) if paths else dict.fromkeys(self.task.params, "*")

    @property
    def unit(self) -> Hashable:
        """The same for two plans that judge one thing, in whichever tree."""
        return self.task, units.key(self.task, self.paths[0])

    @cached_property
    def inputs(self) -> Mapping[str, Input]:
        if not self.values:
            return self.task.inputs
        return {name: source.filled(self.values) for name, source in self.task.inputs.items()}

    @cached_property
    def reads(self) -> tuple[Read, ...]:
        """All that it reads besides its artifacts. A broken schema counts as far as it can be read."""
        if self.values is None:
            return ()
        if self.paths and not self.values:
            shared = self._whole_task.reads
        else:
            sources = self.sources(cache=self.rules.cache)
            shared = sources.once(("reads", self.task), lambda: tuple(self._list_reads(sources)))
        if self.task.reads_earlier:
            return shared + tuple(Read(path, Role.EARLIER) for path in self.paths)
        return shared

    @property
    def delivered(self) -> Paths:
        """Its artifacts, and the inputs from the change that are named without a glob."""
        inputs = [pattern for pattern in self._patterns_from_change if not globs.is_glob(pattern)]
        return (*self.paths, *inputs)

    def changed_inputs(self, changed: Collection[str]) -> list[str]:
        """Those of these paths that its inputs read from the change. Under a glob, a deleted one counts."""
        patterns = self._patterns_from_change
        found = [pattern for pattern in patterns if pattern in changed]
        for pattern in filter(globs.is_glob, patterns):
            for path in changed:
                if globs.matches(pattern, path) and not leaves_out(pattern, self.task.covers(path)):
                    found.append(path)
        return found

    def rests_on(self, changed: Collection[str]) -> bool:
        """Whether it reads any of these paths from the change."""
        return any(path in changed for path in self.paths) or bool(self.changed_inputs(changed))

    @property
    def _patterns_from_change(self) -> list[str]:
        patterns: list[str] = []
        if self.task.has_inputs_from_change:
            for source in self.inputs.values():
                if source.from_change:
                    patterns += source.patterns
        return patterns

    def obstacles(self, sources: Sources) -> Iterator[Finding]:
        """Why no check can run: the artifact's name is wrong, or leads to a file that is not there."""
        if self.values is None:
            yield self._misnamed(self.paths[0])
        if not (self.values or self.task.has_inputs_from_change):
            return
        for read in self.reads:
            files, where = sources.base, sources.where
            if read.from_change:
                files, where = sources.change, "in the change"
            is_named_by_artifact = self.values and read not in self._whole_task.reads
            could_be_absent = read.role is not Role.EARLIER and (is_named_by_artifact or read.from_change)
            if could_be_absent and _is_absent(read, files, sources):
                message = f"it is judged by {read.pattern}, which is not {where}"
                yield Finding("missing_input", message, expected=read.pattern, path=self.paths[0])

    def _misnamed(self, path: str) -> Finding:
        rules = ", ".join(f"{name} matches {pattern}" for name, pattern in self.task.params.items())
        message = f"the name should be {' or '.join(self.task.templates)}, where {rules}"
        return Finding("wrong_path", message, path=path)

    @property
    def _whole_task(self) -> "Plan[F]":
        key = ("whole", self.task)
        if key not in self.rules.cache:
            self.rules.cache[key] = Plan(self.rules, self.task.id)
        plan: Plan[F] = self.rules.cache[key]
        return plan

    def files(self, sources: Sources) -> list[Read]:
        """The reads, file by file, without the artifact's own earlier version, which its landing changes."""
        every = sources.once("files", lambda: list(_expanded(self.reads, sources)))
        own = set(self.paths)
        return [read for read in every if read.pattern not in own]

    def sources(
        self,
        change: Files | None = None,
        confirmed: Confirmer = nobody,
        cache: dict[Hashable, Any] | None = None,
    ) -> Sources:
        task, rules = self.task, self.rules
        return Sources(
            task=task.id,
            inputs=self.inputs,
            tables=task.tables,
            covers=task.covers,
            base=rules.files,
            change=change or rules.files,
            where=rules.where,
            limits=rules.limits,
            confirmed=confirmed,
            cache={} if cache is None else cache,
            params=self.values or {},
            judges_change=task.judges_change,
        )

    def refuse_overlap(self, sources: Sources) -> None:
        """Raise if an artifact is also a command's trusted file, which a change could then replace."""
        if sources.judges_change or not self.task.runs_code:
            return
        trusted = [read.pattern for read in self.reads if read.role is Role.SUPPORT]
        for pattern in trusted:
            for path in self.paths:
                if not globs.matches(pattern, path):
                    continue
                covering = self.task.covers(path) or [path]
                if not any(globs.subsumes(pattern, other) for other in covering):
                    raise sources.broken(
                        f"{path} is both an artifact and one of the command's trusted files ({pattern}), "
                        "so a change could replace it; the task needs an exclude for it or, if it is meant "
                        f"to be replaced, {covering[0]} among the files in place of {pattern}"
                    )

    def unresolved(self) -> Iterator[tuple[Location, str]]:
        """Each named file that is absent, and each schema that does not compile. No input is parsed."""
        sources = self._whole_task.sources()
        for name, source in self.task.inputs.items():
            try:
                _require_files(source, sources)
            except BrokenSource as error:
                yield ("inputs", name, "paths" if source.many else "path"), error.problem
        for index, step in enumerate(self.task.steps):
            varies = _schema_depends_on_params(step.check.reads(sources))
            try:
                with suppress(ContentMissing):
                    for name in step.sealed:
                        sources.file(globs.sealed_path(name))
                    if not (varies or step.check.needs.inputs or step.check.needs.query):
                        step.check.prepare(sources)
            except BrokenSource as error:
                yield ("check", index), error.problem

    def _list_reads(self, sources: Sources) -> Iterator[Read]:
        for source in self.inputs.values():
            for pattern in source.patterns:
                yield Read(pattern, Role.INPUT, source.from_change)
        for step in self.task.steps:
            yield from step.check.reads(sources)
            for name in step.sealed:
                yield Read(globs.sealed_path(name), Role.SEALED)


class Readers:
    """An index from a path to the tasks that read it."""

    def __init__(self, rules: Rulebook[Files]) -> None:
        self.reads: list[tuple[Task, Read]] = []
        for task in rules.tasks.values():
            for read in Plan(rules, task.id).reads:
                self.reads.append((task, read))
        self._index = globs.PatternIndex((read.pattern, (task, read)) for task, read in self.reads)

    def of(self, path: str) -> list[tuple[Task, Read]]:
        return self._index.owners(path)

    def ruled_by(self, path: str) -> list[Task]:
        """The tasks for which the base's copy of `path` is part of the rules."""
        tasks = [task for task, read in self.of(path) if _is_rule(task, read, path)]
        return list(dict.fromkeys(tasks))


def _require_files(source: Input, sources: Sources) -> None:
    """Raises BrokenSource if an input lacks a file. A path that holds a parameter cannot be looked up yet."""
    fixed = tuple(pattern for pattern in source.patterns if sources.fill(pattern) == pattern)
    if fixed:
        for path in sources.files_of(source._replace(patterns=fixed)):
            sources.file(path)


def _schema_depends_on_params(reads: Iterable[Read]) -> bool:
    """In the plan for a whole task, each parameter in a schema's path has become a wildcard."""
    return any(read.role is Role.SCHEMA and "*" in read.pattern for read in reads)


def _is_rule(task: Task, read: Read, path: str) -> bool:
    """A task's own artifact is no rule, unless the task judges other files by it too."""
    if read.from_change or (read.role is Role.INPUT and leaves_out(read.pattern, task.covers(path))):
        return False
    if task.judges_change or not task.covers(path):
        return True
    return read.role is not Role.SUPPORT and task.artifacts != (read.pattern,)


def _is_absent(read: Read, files: Files, sources: Sources) -> bool:
    if globs.is_glob(read.pattern):
        return read.role is Role.INPUT and not sources.listed(read.pattern, read.from_change)
    return files.get(read.pattern) is None


def _expanded(reads: Iterable[Read], sources: Sources) -> Iterator[Read]:
    for read in reads:
        if read.role is Role.SUPPORT:
            paths = sources.matching(read.pattern)
        elif read.role is Role.INPUT:
            paths = sources.listed(read.pattern, read.from_change)
        elif read.role is Role.EARLIER:
            continue
        else:
            paths = [read.pattern]
        for path in paths:
            yield read._replace(pattern=path)
