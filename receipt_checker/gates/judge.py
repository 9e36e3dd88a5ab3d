"""The one judging function that every gate shares."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from enum import Enum, auto
from itertools import chain
from typing import NamedTuple

from receipt_checker.errors import CannotCheck
from receipt_checker.gates import workers
from receipt_checker.gates.selection import Unit
from receipt_checker.gates.trust import Trust
from receipt_checker.git.snapshots import Snapshot
from receipt_checker.receipts import store as receipts
from receipt_checker.receipts.names import slot_of
from receipt_checker.receipts.statement import Receipt, receipt_for
from receipt_checker.results import Finding, Result, Verdict
from receipt_checker.tasks.runner import Judged, Read, Runner
from receipt_checker.tasks.task import TrustedTask

_SUPPLY = "Run receipt-checker stage --all, and commit what it stages."
_RECEIPT_PROBLEMS = {
    receipts.INVALID: "{} is unreadable, or says something other than what was recomputed.",
    receipts.STALE: "its receipts are for other bytes, rules or inputs.",
    receipts.MISSING: "it has no receipt.",
}


class Receipts(Enum):
    """What a gate asks of an accepted artifact's receipt."""

    IGNORE = auto()
    ADDABLE = auto()  # It may be absent, but no wrong one may sit at its name.
    REQUIRE = auto()


class Ruling(NamedTuple):
    """`receipt` is what an accepted artifact's receipt says, whether or not the change holds it."""

    result: Result
    reads: tuple[Read, ...]
    receipt: Receipt | None = None


class Rulings(NamedTuple):
    """A task that cannot be checked gives an error, and the others are still judged."""

    made: list[Ruling]
    errors: list[str]

    @property
    def results(self) -> list[Result]:
        return [ruling.result for ruling in self.made]


def judge(
    trust: Trust, snapshot: Snapshot, units: Sequence[Unit], need: Callable[[Unit], Receipts]
) -> Rulings:
    if not units:
        return Rulings([], [])
    setting, held = trust.setting(snapshot), receipts.ReceiptStore(snapshot)
    _prefetch(trust, snapshot, units, held)
    # Units come task by task, so only the latest task's inputs are kept in memory.
    latest: dict[TrustedTask, Runner[TrustedTask] | CannotCheck] = {}

    def rule(unit: Unit) -> Ruling | CannotCheck:
        if unit.task not in latest:
            latest.clear()
            latest[unit.task] = Runner(unit.task, setting)
        runner = latest[unit.task]
        if isinstance(runner, CannotCheck):
            return runner
        try:
            return _rule(runner.judge(unit.paths), unit.claimed, need(unit), held)
        except CannotCheck as error:
            latest[unit.task] = error
            return error

    outcomes = workers.run_all(rule, units, snapshot)
    errors = dict.fromkeys(str(outcome) for outcome in outcomes if isinstance(outcome, CannotCheck))
    return Rulings([outcome for outcome in outcomes if isinstance(outcome, Ruling)], list(errors))


def _rule(judged: Judged[TrustedTask], claimed: bool, need: Receipts, held: receipts.ReceiptStore) -> Ruling:
    result = judged.result
    if any(check.deferred for check in result.checks) and result.verdict is not Verdict.FAIL:
        recorded = held.with_recorded_verdicts(judged)
        if recorded is None:
            return Ruling(_without_stand_in(judged, held), judged.reads)
        judged, result = recorded, recorded.result
    receipt = receipt_for(judged) if result.accepted and need is not Receipts.IGNORE else None
    if claimed:
        result = replace(
            result, checks=tuple(replace(check, unknown_allowed=False) for check in result.checks)
        )
    if receipt is None or not result.accepted:
        return Ruling(result, judged.reads)
    code = held.problem(receipt)
    if code is None:
        result = replace(result, receipt=receipt.path)
    elif code == receipts.INVALID or need is Receipts.REQUIRE:
        result = _with_receipt_problem(result, code, receipt.path)
    return Ruling(result, judged.reads, receipt)


def _without_stand_in(judged: Judged[TrustedTask], held: receipts.ReceiptStore) -> Result:
    """No receipt speaks for the deferred checks. Unless another check blocks, the receipt is the reason."""
    hopeful = tuple(
        replace(check, verdict=Verdict.PASS) if check.deferred else check for check in judged.result.checks
    )
    waiting = tuple(
        replace(check, unknown_allowed=True) if check.deferred else check for check in judged.result.checks
    )
    result = replace(judged.result, checks=waiting)
    if not result.accepted:
        return result
    receipt = receipt_for(replace(judged, result=replace(judged.result, checks=hopeful)))
    return _with_receipt_problem(result, held.problem(receipt) or receipts.INVALID, receipt.path)


def _with_receipt_problem(result: Result, code: str, path: str) -> Result:
    message = f"{_RECEIPT_PROBLEMS[code].format(path)} {_SUPPLY}"
    return replace(result, findings=(Finding(code, message, expected=path, path=result.artifact),))


def _prefetch(trust: Trust, snapshot: Snapshot, units: Sequence[Unit], held: receipts.ReceiptStore) -> None:
    slots = (slot_of(unit.task, unit.paths[0]) for unit in units)
    snapshot.prefetch(
        chain(
            (path for unit in units for path in unit.paths),
            (path for slot in slots for path in held.slots.get(slot, ())),
        )
    )
    tasks = {unit.task for unit in units}
    trust.snapshot.prefetch(
        path for path in trust.snapshot.paths() if tasks.intersection(trust.trusted_files.owners(path))
    )
