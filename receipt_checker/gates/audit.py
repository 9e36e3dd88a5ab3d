"""The audit: every artifact in the index and its receipt, and every unstaged copy."""

from dataclasses import replace

from receipt_checker.gates import commit, memory
from receipt_checker.gates.change import Change, forks_of, unlanded_paths
from receipt_checker.gates.disk import disk_snapshot
from receipt_checker.gates.judge import Receipts, judge
from receipt_checker.gates.leftovers import leftovers
from receipt_checker.gates.review import WHOLE, Review, Shard, review
from receipt_checker.gates.selection import Unit, delivered, touched_units
from receipt_checker.gates.trust import Trust
from receipt_checker.git import history
from receipt_checker.results import Report


def audit(trust: Trust, shard: Shard = WHOLE) -> Report:
    report = audit_index(trust, shard).report
    index = trust.store.index
    disk = disk_snapshot(trust, untracked=False)
    # A file that is only deleted on disk has no unstaged copy.
    edited = {path for path in disk.differing(index) if path in disk.entries and path in index.entries}
    change = Change(index.with_paths_from(disk, edited), edited, ())
    units = [unit for unit in touched_units(trust, change) if shard.holds(unit.paths[0])]
    copies = judge(trust, change.snapshot, units, lambda unit: Receipts.IGNORE)
    results = (*report.results, *(replace(result, unstaged=True) for result in copies.results))
    return replace(report, results=results, errors=tuple(dict.fromkeys((*report.errors, *copies.errors))))


def audit_index(trust: Trust, shard: Shard = WHOLE) -> Review:
    trust.require_sound()
    store = trust.store
    forks_of(trust, store.repo.head)
    unlanded = unlanded_paths(trust, store.index, trust.head_forks)
    inert = leftovers(trust, store.index, unlanded, history.committing_parents(store.repo))
    change = Change(store.index, unlanded - inert, unlanded)
    units, notes = all_units(trust, change)

    def need(unit: Unit) -> Receipts:
        uncommitted = any(path in store.staged for path in (*unit.paths, *unit.task.change_inputs))
        return Receipts.ADDABLE if uncommitted else Receipts.REQUIRE

    return review(trust, change, units, need, notes=notes, shard=shard)


def stage_all(trust: Trust) -> tuple[Report, int]:
    found = audit_index(trust)
    report, staged = commit.supply(trust, found.report, found.rulings, repair=True)
    settled = [
        ruling._replace(result=result) for ruling, result in zip(found.rulings, report.results, strict=False)
    ]
    memory.record(trust, settled, "stage")
    return report, staged


def all_units(trust: Trust, change: Change) -> tuple[list[Unit], list[str]]:
    """Every artifact, but for those that the branch has not touched and the base has since replaced."""
    snapshot, base = change.snapshot, trust.snapshot
    present = delivered(trust, snapshot)
    replaced: set[str] = set()
    for paths in present.values():
        behind = {
            path
            for path in paths
            if path not in change.touched and snapshot.entries.get(path) != base.entries.get(path)
        }
        replaced |= behind
        paths -= behind
    units = touched_units(trust, change, {task: paths for task, paths in present.items() if paths})
    units = [unit for unit in units if not _is_behind(unit, replaced, change)]
    skipped = sorted(replaced.difference(*(unit.paths for unit in units)))
    return units, [
        f"Skipped {path}: this branch has not touched it, and it has changed {trust.where}."
        for path in skipped
    ]


def _is_behind(unit: Unit, replaced: set[str], change: Change) -> bool:
    """Files that are judged together are skipped together."""
    own = (*unit.paths, *unit.task.change_inputs)
    return (
        unit.task.together
        and not replaced.isdisjoint(unit.paths)
        and not any(path in change.touched for path in own)
    )
