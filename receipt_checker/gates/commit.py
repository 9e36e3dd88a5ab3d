"""The commit gate: judge the index, and stage a receipt for each accepted artifact."""

from collections.abc import Sequence
from dataclasses import replace

from receipt_checker.gates import claims, marks, memory
from receipt_checker.gates.change import Change, staged_change
from receipt_checker.gates.judge import Receipts, Ruling, judge
from receipt_checker.gates.review import WHOLE, Review, Shard, review
from receipt_checker.gates.selection import touched_units
from receipt_checker.gates.trust import Trust
from receipt_checker.git import history, staging
from receipt_checker.receipts.statement import receipt_for
from receipt_checker.results import Report, Result


def check_staged(trust: Trust, shard: Shard = WHOLE) -> Review:
    change = staged_change(trust)
    trust.require_sound(change.touched)
    units = touched_units(trust, change)
    found = review(
        trust, change, units, lambda unit: Receipts.ADDABLE, _agent_blocks(trust, change, ""), shard=shard
    )
    if not found.report.results and not set(found.report.changed_rules).intersection(change.touched):
        # The branch's earlier edits to the rules were announced when they were committed.
        return Review(Report(trust.base, notes=tuple(trust.notes()), errors=found.report.errors), [])
    return found


def gate(trust: Trust, recorded_by: str) -> tuple[Report, int]:
    """The report, and how many receipts were staged. A blocked change gets none."""
    report, rulings = check_staged(trust)
    memory.record(trust, rulings, recorded_by)
    return supply(trust, report, rulings, repair=False) if report.accepted else (report, 0)


def supply(trust: Trust, report: Report, rulings: Sequence[Ruling], repair: bool) -> tuple[Report, int]:
    """Stage the receipts that are lacking. Only a command run by hand may `repair` one that is there."""
    lacking = {id(item.result): receipt_for(item.judged(trust)) for item in rulings if item.lacks_receipt}
    files = {receipt.path: receipt.to_bytes() for receipt in lacking.values()}
    staging.add(trust.store, files, overwrite=files if repair else ())
    results = tuple(
        replace(result, receipt=lacking[id(result)].path, findings=()) if id(result) in lacking else result
        for result in report.results
    )
    return replace(report, results=results), len(files)


def check_message(trust: Trust, message: str) -> Report:
    """The commit-msg gate. It is too late to stage a receipt here, so none is asked for."""
    change = staged_change(trust)
    claimed = marks.claims(message)
    trust.require_sound(() if claimed else change.touched)
    units, unknown = claims.named_units(trust, change.snapshot, claimed, claimed=True)
    rulings = judge(trust, change.snapshot, units, lambda unit: Receipts.IGNORE)
    results = (*rulings.results, *unknown, *_agent_blocks(trust, change, message))
    notes = [f"The commit message claims {', '.join(claimed)}, so every artifact of that has to PASS."]
    return Report(trust.base, results, tuple(notes if claimed else ()), errors=tuple(rulings.errors))


def _agent_blocks(trust: Trust, change: Change, message: str) -> list[Result]:
    rules = trust.rules.policy.agents
    if not rules.patterns:
        return []
    marked = marks.runs_under_agent(rules) or marks.is_marked(
        rules, message, history.committing_addresses(trust.store.repo)
    )
    return claims.agent_blocks(trust, change.snapshot, change.touched) if marked else []
