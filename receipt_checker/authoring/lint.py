"""Finding what is wrong or weak in the work tree's manifests and policy, before they land."""

from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from receipt_checker.authoring.workspace import ON_DISK, Workspace
from receipt_checker.errors import BrokenSource, ContentMissing
from receipt_checker.files import Files
from receipt_checker.formats.locations import Location
from receipt_checker.globs import RULES_DIR
from receipt_checker.tasks.delivery import receive
from receipt_checker.tasks.plan import Plan
from receipt_checker.tasks.rulebook import POLICY, TASKS_DIR, Rulebook
from receipt_checker.tasks.rules_file import RulesFile
from receipt_checker.tasks.schemas import task_schema

ERROR, WARNING = "error", "warning"

_MISPLACED = f"this is not read as a task; a manifest is {TASKS_DIR}<id>.toml"
_SELF_CONSISTENT = (
    "this task trusts nothing outside the artifact, so a wrong file that agrees with itself passes; "
    "give a rows check an expect, from an input on the base"
)


class Remark(NamedTuple):
    """An error or a warning, and its place."""

    path: str
    line: int | None
    level: str
    message: str


def lint(workspace: Workspace) -> tuple[int, list[Remark]]:
    """How many files were read, and what there is to say of them."""
    root = workspace.files.root
    found = [path.relative_to(root).as_posix() for path in (root / TASKS_DIR).rglob("*.toml")]
    rules = Rulebook(workspace.files, [*found, POLICY], ON_DISK)
    remarks = [
        Remark(error.path, line, ERROR, text) for error in rules.broken for line, text in error.problems
    ]
    remarks += (Remark(path, None, WARNING, _MISPLACED) for path in _misplaced(root))
    for task in rules.tasks.values():
        plans = workspace.plans(task)
        file = RulesFile(task.path, (root / task.path).read_bytes(), task_schema)
        errors = list(plans[0].unresolved()) or list(_unusable(workspace, plans))
        level, problems = (ERROR, errors) if errors else (WARNING, list(_weaknesses(plans[0])))
        remarks += (Remark(task.path, file.line(place), level, text) for place, text in problems)
    return len(found) + (root / POLICY).exists(), sorted(
        remarks, key=lambda remark: (remark.path, remark.line or 0)
    )


def _misplaced(root: Path) -> list[str]:
    strays = (
        *(root / RULES_DIR).glob("*.toml"),
        *(root / TASKS_DIR).glob("*.y*ml"),
        *(root / TASKS_DIR).glob("*.json"),
    )
    return [path.relative_to(root).as_posix() for path in strays if path != root / POLICY]


def _unusable(workspace: Workspace, plans: list[Plan[Files]]) -> Iterator[tuple[Location, str]]:
    """Inputs are read, and queries run on the first delivered file. No command is."""
    task, sources = plans[0].task, plans[0].sources()
    try:
        for plan in plans:
            plan.refuse_overlap(sources)
    except BrokenSource as error:
        yield ("artifacts",), error.problem
    delivered = receive(task, plans[0].paths[0], workspace.files, sources.limits).artifact
    for index, step in enumerate(task.steps):
        try:
            with suppress(ContentMissing):
                step.check.prepare(sources)
                step.check.rehearse(delivered.document if delivered else None, sources)
        except BrokenSource as error:
            yield ("check", index, *step.check.QUERY_OPTION), error.problem


def _weaknesses(plan: Plan[Files]) -> Iterator[tuple[Location, str]]:
    task, sources = plan.task, plan.sources()
    used = {name for step in task.steps for name in step.check.inputs_used(sources)}
    for name in task.inputs.keys() - used:
        yield ("inputs", name), f"no check reads the input {name}, yet each edit to it makes receipts stale"
    covered = [step.check.coverage for step in task.steps]
    from_base = any(not task.inputs[name].from_change for name in used)
    # Pinned fields vouch for a file of plain fields, and say nothing about rows.
    has_rows = task.tables or any(item.total for item in covered)
    pinned = any(item.pins_fields for item in covered) and not has_rows
    if not (from_base or pinned or any(item.own_truth for item in covered)):
        yield ("check",), _SELF_CONSISTENT
    for index, step in enumerate(task.steps):
        yield from ((("check", index), text) for text in step.check.advice(covered, step.unknown_allowed))
