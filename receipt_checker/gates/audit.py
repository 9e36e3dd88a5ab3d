"""The audit: every artifact in the index and its receipt, and every unstaged copy."""

from collections.abc import Sequence
from dataclasses import replace

from receipt_checker.engine.change import Change, Occasion, forks_of, unlanded_paths
from receipt_checker.engine.evaluation import Receipts
from receipt_checker.engine.leftovers import leftovers
from receipt_checker.engine.lifetimes import claimed_by_environment
from receipt_checker.engine.review import WHOLE, Shard, review
from receipt_checker.engine.selection import Scope
from receipt_checker.engine.work_tree import unstaged_change
from receipt_checker.files import BaseFiles
from receipt_checker.gates import commit
from receipt_checker.git import history
from receipt_checker.receipts import checkpoints
from receipt_checker.results import Report
from receipt_checker.tasks.runner import Judged
from receipt_checker.trust.boundary import Trust


def audit(trust: Trust, claimed: Sequence[str] = (), shard: Shard = WHOLE) -> Report:
    report, _ = audit_index(trust, Receipts.REQUIRE, claimed, shard, Occasion.FINAL)
    unstaged, judged = review(trust, unstaged_change(trust), Scope.TOUCHED, Receipts.IGNORE, shard)
    results = (*report.results, *(replace(item.result, unstaged=True) for item in judged))
    return replace(report, results=results, errors=tuple(dict.fromkeys((*report.errors, *unstaged.errors))))


def audit_index(
    trust: Trust,
    receipts: Receipts,
    claimed: Sequence[str] = (),
    shard: Shard = WHOLE,
    occasion: Occasion = Occasion.COMMIT,
) -> tuple[Report, list[Judged[BaseFiles]]]:
    trust.require_sound()
    store = trust.store
    forks_of(trust, store.repo.head)
    unlanded = unlanded_paths(trust, store.index, trust.head_forks)
    tips = history.committing_parents(store.repo)
    inert = leftovers(trust, store.index, unlanded, tips)
    change = Change(
        store.index,
        unlanded - inert,
        unlanded,
        claimed=claimed,
        uncommitted=store.staged,
        forks=trust.head_forks,
        tips=tips,
        occasion=occasion,
    )
    return review(trust, change, Scope.EVERYTHING, receipts, shard)


def stage_all(trust: Trust, claimed: Sequence[str]) -> tuple[Report, int]:
    """The report, and how many receipts were staged."""
    report, judged = audit_index(trust, Receipts.CURRENT, [*claimed, *claimed_by_environment(trust)])
    supplied = [commit.with_receipt(item) for item in judged]
    checkpoints.record(trust.store.repo.state_dir, supplied, "stage")
    return commit.supply(trust, report, judged, repair=True)
