"""The one judging function that every gate shares."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from enum import Enum, auto
from typing import NamedTuple

from receipt_checker.errors import CannotCheck
from receipt_checker.gates import workers
from receipt_checker.gates.selection import Unit
from receipt_checker.gates.trust import Trust
from receipt_checker.git.snapshots import Snapshot
from receipt_checker.receipts import store as receipts
from receipt_checker.receipts.names import slot_of
from receipt_checker.receipts.statement import receipt_for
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
    """`lacks_receipt` says that the checks accept the artifact, and the change has no valid receipt."""

    result: Result
    reads: tuple[Read, ...]
    lacks_receipt: bool = False

    def judged(self, trust: Trust) -> Judged[TrustedTask]:
        return Judged(trust.rules.tasks[str(self.result.task)], self.result, self.reads)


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

    sweeper = workers.Sweeper()

    def rule_batch(batch: Sequence[Unit]) -> list[Ruling | CannotCheck]:
        snapshot.read_ahead(_paths_of(batch, held))
        return list(map(rule, sweeper.between(batch)))

    outcomes = workers.run_all(rule_batch, units, snapshot)
    errors = dict.fromkeys(str(outcome) for outcome in outcomes if isinstance(outcome, CannotCheck))
    return Rulings([outcome for outcome in outcomes if isinstance(outcome, Ruling)], list(errors))


def _rule(judged: Judged[TrustedTask], claimed: bool, need: Receipts, held: receipts.ReceiptStore) -> Ruling:
    result = judged.result
    if any(check.deferred for check in result.checks) and result.verdict is not Verdict.FAIL:
        recorded = held.with_recorded_verdicts(judged)
        if recorded is None:
            return Ruling(_without_stand_in(judged, held), judged.reads)
        judged, result = recorded, recorded.result
    if claimed:
        strict = tuple(replace(check, unknown_allowed=False) for check in result.checks)
        result = replace(result, checks=strict)
    if need is Receipts.IGNORE or not result.accepted:
        return Ruling(result, judged.reads)
    if need is Receipts.ADDABLE and not held.holds_any(judged):
        return Ruling(result, judged.reads, lacks_receipt=True)
    receipt = receipt_for(judged)
    code = held.problem(receipt)
    if code is None:
        result = replace(result, receipt=receipt.path)
    elif code == receipts.INVALID or need is Receipts.REQUIRE:
        result = _with_receipt_problem(result, code, receipt.path)
    return Ruling(result, judged.reads, lacks_receipt=code is not None)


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
    receipt = receipt_for(judged._replace(result=replace(judged.result, checks=hopeful)))
    return _with_receipt_problem(result, held.problem(receipt) or receipts.INVALID, receipt.path)


def _with_receipt_problem(result: Result, code: str, path: str) -> Result:
    message = f"{_RECEIPT_PROBLEMS[code].format(path)} {_SUPPLY}"
    return replace(result, findings=(Finding(code, message, expected=path, path=result.artifact),))


def _paths_of(units: Sequence[Unit], held: receipts.ReceiptStore) -> Iterator[str]:
    for unit in units:
        yield from unit.paths
        yield from held.slots.get(slot_of(unit.task, unit.paths[0]), ())


def _prefetch(trust: Trust, snapshot: Snapshot, units: Sequence[Unit], held: receipts.ReceiptStore) -> None:
    snapshot.prefetch(_paths_of(units, held))
    tasks = {unit.task for unit in units}
    trust.snapshot.prefetch(
        path for path in trust.snapshot.paths() if tasks.intersection(trust.trusted_files.owners(path))
    )
