"""Measuring a task: how much damage to an accepted artifact does it catch?"""

from typing import Any, NamedTuple

from receipt_checker import formats
from receipt_checker.authoring.mutations import Mutator
from receipt_checker.authoring.workspace import Workspace
from receipt_checker.errors import BadData, CannotCheck
from receipt_checker.files import Files, InMemory, Overlay
from receipt_checker.formats.document import Document
from receipt_checker.formats.locations import spell
from receipt_checker.progress import Progress
from receipt_checker.results import Result, Verdict
from receipt_checker.tasks.delivery import format_name
from receipt_checker.tasks.plan import Plan
from receipt_checker.tasks.task import Task


class Trial(NamedTuple):
    """One mutant, and what became of it. `remedy` is the check that would catch a survivor."""

    name: str
    artifact: str
    at: str
    change: str
    caught: bool
    reasons: list[str]
    remedy: str | None


def probe(workspace: Workspace, task: Task, artifact: str | None = None) -> list[Trial]:
    plan = _accepted_plan(workspace, task, artifact)
    trials = [trial for path in plan.paths for trial in _probe_file(workspace, plan, path)]
    if not trials:
        raise CannotCheck(
            f"{plan.paths[0]} holds no data that probe knows how to damage.",
            "It works on structured formats.",
        )
    return trials


def _probe_file(workspace: Workspace, plan: Plan[Files], path: str) -> list[Trial]:
    name = format_name(plan.task, path) or "text"
    document = _document(plan, path, name)
    if document is None:
        return []

    def judge(value: Any) -> Result:
        return workspace.runner.try_out(
            plan, Overlay(workspace.files, InMemory({path: formats.write(value, name, document)}))
        )

    mutator = Mutator(plan.task, document)
    # If merely saving it anew fails, every mutant would count as caught.
    if failures := _failures(judge(mutator.value)):
        raise CannotCheck(
            f"The task rejects {path} once it is saved anew ({', '.join(failures)}), so it cannot be probed."
        )
    trials = []
    with Progress(f"Probing {plan.task.id}", sum(1 for _ in mutator.mutations())) as progress:
        for mutation in mutator.mutations():
            reasons = _failures(judge(mutation.value))
            remedy = None if reasons else mutation.remedy
            trials.append(
                Trial(
                    mutation.name, path, spell(mutation.at), mutation.change, bool(reasons), reasons, remedy
                )
            )
            progress.done += 1
    return trials


def _document(plan: Plan[Files], path: str, name: str) -> Document | None:
    try:
        document = formats.read(plan.sources().file(path).read(), name, plan.task.options)
    except BadData:
        return None
    return None if isinstance(document.value, str) and not plan.task.parses else document


def _failures(result: Result) -> list[str]:
    """Only a FAIL is a catch. Every mutant lacks a confirmation, and so may the original."""
    failed = (check for check in result.checks if check.verdict is Verdict.FAIL)
    return list(dict.fromkeys(finding.code for check in failed for finding in check.findings))


def _accepted_plan(workspace: Workspace, task: Task, artifact: str | None) -> Plan[Files]:
    rejected = []
    for plan in workspace.plans(task):
        if artifact is None or artifact in plan.paths:
            result = workspace.runner.judge(plan).result
            if not (
                codes := _failures(result) or set(result.reasons) - {"unconfirmed", "invalid_confirmation"}
            ):
                return plan
            rejected.append(f"{plan.paths[0]} has {', '.join(sorted(codes))}")
    why = "; ".join(rejected[:3]) or f"{artifact} is not one of its artifacts"
    advice = "Put a right delivery at the artifact's path. It need not be committed."
    raise CannotCheck(f"probe needs an artifact on disk that task {task.id} accepts, but {why}.", advice)
