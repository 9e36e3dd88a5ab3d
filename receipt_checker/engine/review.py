"""From a change to its report. Every gate comes here, and nothing else leads to a verdict."""

from functools import cache
from typing import NamedTuple

from receipt_checker.engine import effects, guards, whole_change
from receipt_checker.engine.both_ways import BothWays
from receipt_checker.engine.change import Change
from receipt_checker.engine.evaluation import Receipts, evaluate
from receipt_checker.engine.landing import Landing
from receipt_checker.engine.lifetimes import with_receipt_claims
from receipt_checker.engine.moved_base import MovedBase
from receipt_checker.engine.selection import Scope, select
from receipt_checker.files import BaseFiles, sha256
from receipt_checker.receipts.names import parse_name
from receipt_checker.receipts.store import ReceiptStore
from receipt_checker.results import Report, Result
from receipt_checker.tasks.runner import Judged
from receipt_checker.tasks.task import Lifetime, Task
from receipt_checker.trust.boundary import Trust

_PRUNE = "A receipt names a file that is not there. If it is not wanted, run: receipt-checker prune"


class Shard(NamedTuple):
    """One job's part of an audit. It goes by a path's hash, so that jobs agree even if the base moves."""

    number: int = 1
    of: int = 1

    def holds(self, path: str | None) -> bool:
        return self.of == 1 or int(sha256(ascii(path).encode())[:8], 16) % self.of == self.number - 1


WHOLE = Shard()


def review(
    trust: Trust, change: Change, scope: Scope, receipts: Receipts, shard: Shard = WHOLE
) -> tuple[Report, list[Judged[BaseFiles]]]:
    """The report, and the judgements in it, from which receipts and checkpoints are made."""
    trust.require_sound(() if change.named else change.touched)
    change = with_receipt_claims(trust, change)
    landing = Landing(trust, change)
    plans, notes = select(trust, change, scope)
    found = evaluate(trust, change, landing, [plan for plan in plans if shard.holds(plan.paths[0])], receipts)
    judged = list(map(BothWays(trust, change, landing).amended, found.judged))
    judged, refused = MovedBase(trust, change, landing).amended(judged, scope, shard.holds)
    refused += [] if scope is Scope.NAMED else guards.of_files(trust, change, landing)
    refused += [*guards.of_agents(trust, change, refused), *guards.unknown_tasks(trust, change)]
    results = (*(item.result for item in judged), *(item for item in refused if shard.holds(item.artifact)))
    if _has_stray_receipt(trust, change, results):
        notes.append(_PRUNE)
    report = Report(
        trust.base,
        results,
        (*notes, *whole_change.notes(trust, landing, results), *trust.notes()),
        errors=tuple(found.errors),
        settled=tuple(found.settled),
        changed_inputs=tuple(sorted(_edited_inputs(trust, change, scope, judged))),
    )
    return effects.announced(trust, change, landing, report), judged


def _edited_inputs(trust: Trust, change: Change, scope: Scope, judged: list[Judged[BaseFiles]]) -> set[str]:
    """An input can be bent in one request and used in the next, so an edit counts with nothing delivered."""
    if not any(task.has_inputs_from_change for task in trust.rules.tasks.values()):
        return set()
    used = {path for item in judged if item.bound for path in item.plan.changed_inputs(change.unlanded)}
    landed = ReceiptStore(trust.snapshot)

    @cache
    def counts(task: Task) -> bool:
        is_done = task.lifetime is Lifetime.ONCE and landed.closing(task.id)
        return not is_done and (scope is not Scope.NAMED or task.id in change.named)

    def is_read(path: str) -> bool:
        return any(read.from_change and counts(task) for task, read in trust.readers.of(path))

    return used | {path for path in change.unlanded if path in trust.snapshot.entries and is_read(path)}


def _has_stray_receipt(trust: Trust, change: Change, results: tuple[Result, ...]) -> bool:
    absent = {result.artifact for result in results if result.is_missing} - trust.snapshot.entries.keys()
    return bool(absent) and any(slot and slot.artifact in absent for slot in map(parse_name, change.touched))
