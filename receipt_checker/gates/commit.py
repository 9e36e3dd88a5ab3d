"""The commit gates: judge the index and stage its receipts, then hold it to the commit message."""

from collections.abc import Sequence
from dataclasses import replace

from receipt_checker.engine import trailers
from receipt_checker.engine.agent_marks import agent_is_committing
from receipt_checker.engine.change import Change, staged_change
from receipt_checker.engine.evaluation import Receipts
from receipt_checker.engine.lifetimes import claimed_by_environment
from receipt_checker.engine.review import WHOLE, Shard, review
from receipt_checker.engine.selection import Scope
from receipt_checker.files import BaseFiles
from receipt_checker.git import staging
from receipt_checker.receipts import checkpoints
from receipt_checker.receipts import store as receipts
from receipt_checker.receipts.statement import receipt_for
from receipt_checker.results import Report, Result
from receipt_checker.tasks.runner import Judged
from receipt_checker.trust.boundary import Trust


def check_staged(
    trust: Trust, claimed: Sequence[str] = (), shard: Shard = WHOLE
) -> tuple[Report, list[Judged[BaseFiles]]]:
    change = _staged(trust, "", [*claimed, *claimed_by_environment(trust)])
    report, judged = review(trust, change, Scope.TOUCHED, Receipts.ADDABLE, shard)
    announced = {*report.changed_rules, *report.changed_inputs}
    if not (report.results or claimed) and announced.isdisjoint(change.touched):
        # The branch's earlier edits to the rules and inputs were announced when they were committed.
        report = Report(trust.base, notes=tuple(trust.notes()), errors=report.errors)
    return report, judged


def gate(trust: Trust, recorded_by: str, claimed: Sequence[str] = ()) -> tuple[Report, int]:
    """The report, and how many receipts were staged. A blocked change gets none."""
    report, judged = check_staged(trust, claimed)
    checkpoints.record(trust.store.repo.state_dir, judged, recorded_by)
    return supply(trust, report, judged, repair=False) if report.accepted else (report, 0)


def supply(
    trust: Trust, report: Report, judged: Sequence[Judged[BaseFiles]], repair: bool
) -> tuple[Report, int]:
    """Stage the receipts that are lacking. Only a command run by hand may `repair` one that is there."""
    lacking = [item for item in judged if _lacks_only_a_receipt(item.result)]
    files = {receipt.path: receipt.to_bytes() for receipt in map(receipt_for, lacking)}
    staging.add(trust.store, files, overwrite=files if repair else ())
    supplied = {(item.result.task, item.result.files): with_receipt(item).result for item in lacking}
    results = tuple(supplied.get((result.task, result.files), result) for result in report.results)
    return replace(report, results=results), len(files)


def with_receipt(judged: Judged[BaseFiles]) -> Judged[BaseFiles]:
    """The judgement as it stands once receipts have been supplied."""
    if not _lacks_only_a_receipt(judged.result):
        return judged
    return judged._replace(result=replace(judged.result, receipt=receipt_for(judged).path, findings=()))


def check_message(trust: Trust, message: str) -> Report:
    """The commit-msg gate. It is too late to stage receipts, so only one that ends a task is asked for."""
    change = _staged(trust, message, trailers.claims(message))
    report, _ = review(trust, change, Scope.NAMED, Receipts.CLOSING)
    note = f"The commit message claims {', '.join(change.claimed)}, so every artifact of that has to PASS."
    return replace(report, notes=(note,) if change.claimed else (), changed_rules=(), effects=())


def _staged(trust: Trust, message: str, claimed: Sequence[str]) -> Change:
    change = staged_change(trust)
    by_agent = change.touched if agent_is_committing(trust, message) else ()
    return change._replace(claimed=claimed, by_agent=by_agent)


def _lacks_only_a_receipt(result: Result) -> bool:
    otherwise_right = all(finding.code in receipts.CODES for finding in result.findings)
    return otherwise_right and not result.receipt and not any(check.blocks for check in result.checks)
