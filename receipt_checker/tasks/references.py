"""The files that a task reads, and whether they are all there."""

from receipt_checker.checks.schema import Schema
from receipt_checker.errors import BrokenSource, ContentMissing
from receipt_checker.formats.locations import Location
from receipt_checker.tasks.runner import Runner, Setting
from receipt_checker.tasks.task import Task


def trusted_patterns(task: Task, setting: Setting) -> set[str]:
    """Patterns for every file on the base that decides this task's verdicts."""
    patterns = {source.path for source in task.inputs.values() if not source.from_change}
    for step in task.steps:
        patterns.update(step.check.needs.files)
        if isinstance(step.check, Schema):
            patterns.update(step.check.referenced(Runner(task, setting).sources))
    return patterns


def unresolved(task: Task, setting: Setting) -> list[tuple[Location, str]]:
    """Each named file that is absent, and each schema that does not compile. No input is parsed."""
    sources = Runner(task, setting).sources
    problems: list[tuple[Location, str]] = []
    for name, source in task.inputs.items():
        try:
            sources.file(source.path, source.from_change)
        except BrokenSource as error:
            problems.append((("inputs", name, "path"), error.problem))
    for index, step in enumerate(task.steps):
        try:
            if step.check.needs.files or isinstance(step.check, Schema):
                step.check.prepare(sources)
        except ContentMissing:
            continue
        except BrokenSource as error:
            problems.append((("check", index), error.problem))
    return problems
