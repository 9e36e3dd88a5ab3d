"""A change's full report: its guards, its artifacts, and what it does to the rules."""

from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

from receipt_checker.files import sha256
from receipt_checker.gates import guards
from receipt_checker.gates.change import Change
from receipt_checker.gates.judge import Receipts, Ruling, judge
from receipt_checker.gates.rule_changes import Landing
from receipt_checker.gates.selection import Unit
from receipt_checker.gates.trust import Trust
from receipt_checker.receipts.names import parse_name
from receipt_checker.results import Report, Result


class Shard(NamedTuple):
    """By a hash of the path, so that jobs agree even if the base moves between them."""

    number: int = 1
    of: int = 1

    def holds(self, path: str | None) -> bool:
        return self.of == 1 or int(sha256(ascii(path).encode())[:8], 16) % self.of == self.number - 1


WHOLE = Shard()


class Review(NamedTuple):
    report: Report
    rulings: list[Ruling]


def review(
    trust: Trust,
    change: Change,
    units: Sequence[Unit],
    need: Callable[[Unit], Receipts],
    blocks: Iterable[Result] = (),
    notes: Iterable[str] = (),
    shard: Shard = WHOLE,
) -> Review:
    landing = Landing(trust, change)
    refused = guards.blocks(trust, change, landing)
    # A file that is refused for having no task is refused once, whoever added it.
    named = {result.artifact for result in refused}
    refused += [result for result in blocks if result.reasons != ["no_task"] or result.artifact not in named]
    rulings = judge(trust, change.snapshot, [unit for unit in units if shard.holds(unit.paths[0])], need)
    results = (*rulings.results, *(result for result in refused if shard.holds(result.artifact)))
    absent = {result.artifact for result in results if result.reasons == ["missing_artifact"]}
    slots = filter(None, map(parse_name, change.touched if absent else ()))
    if any(slot.artifact in absent and slot.artifact not in trust.snapshot.entries for slot in slots):
        notes = [
            *notes,
            "A receipt names a file that is not there. If it is not wanted, run: receipt-checker prune",
        ]
    report = Report(trust.base, results, (*notes, *trust.notes()), errors=tuple(rulings.errors))
    return Review(landing.announced_in(report), rulings.made)
