"""Finding what is wrong or weak in the work tree's manifests and policy, before they land."""

from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from receipt_checker.authoring.workspace import Workspace
from receipt_checker.checks.confirmation import Confirmation
from receipt_checker.checks.rows import Rows
from receipt_checker.checks.scope import Scope
from receipt_checker.checks.sql import Sql
from receipt_checker.checks.total import Total
from receipt_checker.errors import BrokenSource, ContentMissing
from receipt_checker.evidence.check import Check
from receipt_checker.formats.locations import Location
from receipt_checker.globs import RULES_DIR
from receipt_checker.tasks import references
from receipt_checker.tasks.delivery import receive
from receipt_checker.tasks.rulebook import POLICY, TASKS_DIR, Rulebook
from receipt_checker.tasks.rules_file import RulesFile
from receipt_checker.tasks.runner import Runner
from receipt_checker.tasks.schemas import task_schema
from receipt_checker.tasks.task import DraftTask

ERROR, WARNING = "error", "warning"

_MISPLACED = f"this is not read as a task; a manifest is {TASKS_DIR}<id>.toml"


class Remark(NamedTuple):
    path: str
    line: int | None
    level: str
    message: str


def lint(workspace: Workspace) -> tuple[int, list[Remark]]:
    """How many files were read, and what there is to say of them."""
    root = workspace.files.root
    found = [path.relative_to(root).as_posix() for path in (root / TASKS_DIR).rglob("*.toml")]
    rules = Rulebook(DraftTask, workspace.files, [*found, POLICY])
    remarks = [
        Remark(error.path, line, ERROR, text) for error in rules.broken for line, text in error.problems
    ]
    remarks += (Remark(path, None, WARNING, _MISPLACED) for path in _misplaced(root))
    for task in rules.tasks.values():
        runner = Runner(task, workspace.setting)
        file = RulesFile(task.path, (root / task.path).read_bytes(), task_schema)
        errors = references.unresolved(task, workspace.setting) or list(_unusable(workspace, runner))
        level, problems = (ERROR, errors) if errors else (WARNING, list(_weaknesses(runner)))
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


def _unusable(workspace: Workspace, runner: Runner[DraftTask]) -> Iterator[tuple[Location, str]]:
    """Inputs are read and queries run. No command is."""
    task = runner.task
    for index, step in enumerate(task.steps):
        place: Location = ("check", index)
        try:
            with suppress(ContentMissing):
                step.check.prepare(runner.sources)
                for paths in workspace.units(task):
                    step.check.bound_files(runner.sources, paths)
                if isinstance(step.check, Sql):
                    _rehearse(step.check, workspace, runner)
        except BrokenSource as error:
            yield (*place, *(("query",) if isinstance(step.check, Sql) else ("expect", "sql"))), error.problem


def _rehearse(check: Sql, workspace: Workspace, runner: Runner[DraftTask]) -> None:
    """Run the query on a delivered file or, with none, on no rows of the declared columns."""
    setting = workspace.setting
    delivery = receive(runner.task, workspace.units(runner.task)[0][0], setting.change, setting.limits)
    check.rehearse(delivery.artifact.document if delivery.artifact else None, runner.sources)


def _weaknesses(runner: Runner[DraftTask]) -> Iterator[tuple[Location, str]]:
    task = runner.task
    checks = [step.check for step in task.steps]
    used = {name for check in checks for name in _inputs_read(check, runner)}
    for name in task.inputs.keys() - used:
        yield ("inputs", name), f"no check reads the input {name}, yet each edit to it makes receipts stale"
    from_base = any(not task.inputs[name].from_change for name in used)
    # A scope check vouches for a file of plain fields, and says nothing about rows.
    kinds = set(map(type, checks))
    pinned = Scope in kinds and not kinds & {Rows, Sql, Total}
    if not (from_base or pinned or any(map(_brings_own_truth, checks))):
        yield ("check",), (
            "this task trusts nothing outside the artifact, so a wrong file that agrees with itself passes; "
            "give a rows check an expect, from an input on the base"
        )  # fmt: skip
    compared = {
        (check.at, name)
        for check in checks
        if isinstance(check, Rows) and check.expect
        for name in check.columns
    }
    for index, check in enumerate(checks):
        if isinstance(check, Total) and compared and (check.rows, check.column) not in compared:
            yield (
                ("check", index),
                f"no expect covers {check.column}, so any values pass if the total follows them",
            )
        if isinstance(check, Confirmation) and not check.signers and not task.steps[index].unknown_allowed:
            yield ("check", index), "with no signers this is always UNKNOWN, so no delivery can be accepted"


def _inputs_read(check: Check, runner: Runner[DraftTask]) -> set[str]:
    if not (query := check.needs.query):
        return set(check.needs.inputs)
    from receipt_checker.queries.database import outline

    return outline(query, runner.sources, isinstance(check, Sql)).tables & runner.task.inputs.keys()


def _brings_own_truth(check: Check) -> bool:
    if isinstance(check, Rows):
        return check.expect is not None and not (check.expect.input or check.expect.sql)
    return check.runs_code or (isinstance(check, Confirmation) and check.signers is not None)
