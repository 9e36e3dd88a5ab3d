"""Where each task stands, and what to do next."""

from collections import defaultdict
from typing import NamedTuple

from receipt_checker.gates.disk import disk_snapshot
from receipt_checker.gates.judge import Receipts, judge
from receipt_checker.gates.selection import Unit, whole_units
from receipt_checker.gates.trust import Trust
from receipt_checker.git.snapshots import Snapshot
from receipt_checker.receipts import store as receipts
from receipt_checker.receipts.names import parse_name, slot_of
from receipt_checker.receipts.statement import statement
from receipt_checker.results import Result, Verdict
from receipt_checker.tasks.task import TrustedTask

# Worst first: a task is in the state of its worst artifact.
_STATES = ("failing", "stale", "pending", "accepted_with_unknowns", "accepted")
_RECEIPT_CODES = {receipts.MISSING, receipts.STALE, receipts.INVALID}


class Standing(NamedTuple):
    task: str
    state: str
    reasons: list[str]
    next_step: str


def standings(trust: Trust) -> tuple[list[Standing], list[str]]:
    """Each task's standing, by the files on disk, and the errors of those that cannot be checked."""
    trust.require_sound()
    disk = disk_snapshot(trust)
    uncommitted = disk.differing(trust.store.at(trust.store.repo.head))

    newly_confirmed = set(map(parse_name, uncommitted))

    def need(unit: Unit) -> Receipts:
        settled = uncommitted.isdisjoint((*unit.paths, *unit.task.change_inputs))
        confirmed = slot_of(unit.task, unit.paths[0]) in newly_confirmed
        return Receipts.REQUIRE if settled and not confirmed else Receipts.ADDABLE

    rulings = judge(trust, disk, whole_units(trust, disk, trust.rules.tasks.values()), need)
    held = receipts.ReceiptStore(disk)
    by_task = defaultdict(list)
    for result in rulings.results:
        by_task[result.task].append(result)
    found = [_standing(trust, task, by_task[task.id], held) for task in trust.rules.tasks.values()]
    return found, rulings.errors


def _standing(
    trust: Trust, task: TrustedTask, results: list[Result], held: receipts.ReceiptStore
) -> Standing:
    if not results:
        return Standing(task.id, "error", [], "see the error below")
    states = [
        _state(task, result, held, trust.snapshot, trust.store.at(trust.store.repo.head))
        for result in results
    ]
    state = min(states, key=_STATES.index)
    worst = [result for result, own in zip(results, states, strict=True) if own == state]
    reasons = list(dict.fromkeys(code for result in worst for code in result.reasons))
    return Standing(task.id, state, reasons, _next_step(task, state, worst, reasons))


def _state(
    task: TrustedTask, result: Result, held: receipts.ReceiptStore, base: Snapshot, head: Snapshot
) -> str:
    if result.accepted:
        return "accepted" if result.verdict is Verdict.PASS else "accepted_with_unknowns"
    if result.reasons == ["missing_artifact"]:
        deleted = any(
            digest is None and path in base.entries and path in head.entries for path, digest in result.files
        )
        return "failing" if deleted else "pending"
    subject = statement(result.files, "", {})["subject"]
    once_accepted = any(
        stored.get("subject") == subject for stored in held.statements(slot_of(task, result.files[0][0]))
    )
    return "stale" if once_accepted or set(result.reasons) <= _RECEIPT_CODES else "failing"


def _next_step(task: TrustedTask, state: str, results: list[Result], reasons: list[str]) -> str:
    unknown = [check for result in results for check in result.checks if check.verdict is Verdict.UNKNOWN]
    if state == "pending":
        return "deliver " + ", ".join(
            [path for result in results for path, digest in result.files if not digest][:3]
        )
    if reasons and set(reasons) <= _RECEIPT_CODES:
        return "run receipt-checker stage --all, and commit"
    if reasons and all(result.verdict is Verdict.UNKNOWN for result in results):
        return f"supply the evidence for {unknown[0].id}; see receipt-checker verify {task.id}"
    if reasons:
        verb = "update" if state == "stale" else "fix"
        return f"{verb} {results[0].artifact}; see receipt-checker verify {task.id}"
    if not all(result.receipt for result in results):
        return "commit it"
    return f"supply the evidence for {unknown[0].id}" if unknown else "none"
