"""Blocks that come from no check: files with no task, manifests in the change, and stray receipts."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

from receipt_checker import globs
from receipt_checker.errors import BrokenRules
from receipt_checker.gates.change import Change
from receipt_checker.gates.rule_changes import Landing
from receipt_checker.gates.trust import Trust
from receipt_checker.git.snapshots import Snapshot
from receipt_checker.receipts.names import Slot, parse_name
from receipt_checker.results import Finding, Result, block
from receipt_checker.tasks.manifest import task_id
from receipt_checker.tasks.rulebook import is_manifest


def blocks(trust: Trust, change: Change, landing: Landing) -> list[Result]:
    present = sorted(path for path in change.touched if path in change.snapshot.entries)
    return [
        *(_invalid(error) for error in landing.problems() if error.path in change.touched),
        *_unclaimed(trust, present, landing),
        *_orphans(trust, change, present),
    ]


def no_task(path: str, trust: Trust, who: str = "a file") -> Result:
    message = (
        f"{who} here needs a task, and no task {trust.where} claims this one. Leave it out of the change."
    )
    return block("no_task", path, message)


def _invalid(error: BrokenRules) -> Result:
    findings = tuple(
        Finding("invalid_manifest", text, path=error.path, line=line) for line, text in error.problems
    )
    task = task_id(error.path) if is_manifest(error.path) else None
    return replace(block("invalid_manifest", error.path, "", task), findings=findings)


def _unclaimed(trust: Trust, paths: Iterable[str], landing: Landing) -> Iterator[Result]:
    if not (landing.drafts.tasks or trust.rules.policy.require_task):
        return
    for path in paths:
        if path.startswith(globs.OWN_DIRS) or trust.rules.claiming(path):
            continue
        if drafts := landing.drafts.claiming(path):
            message = (
                f"only {drafts[0].path} claims this file, and that version of it is not {trust.where} yet. "
                "The task has to be merged or pushed there first, without this file."
            )
            yield block("untrusted_manifest", path, message, drafts[0].id)
        elif globs.matches_any(trust.rules.policy.require_task, path):
            yield no_task(path, trust)


def _orphans(trust: Trust, change: Change, paths: Iterable[str]) -> Iterator[Result]:
    for path in paths:
        slot = parse_name(path)
        if slot and path not in trust.snapshot.entries and not is_known(trust, slot, change.snapshot):
            message = f"no task {trust.where} has an artifact for it. Run: receipt-checker prune"
            yield block("orphan_receipt", path, message, slot.task)


def is_known(trust: Trust, slot: Slot, snapshot: Snapshot) -> bool:
    task = trust.rules.tasks.get(slot.task)
    if task is None or task.together != (slot.artifact is None):
        return False
    return any(map(task.claim, snapshot.paths() if slot.artifact is None else [slot.artifact]))
