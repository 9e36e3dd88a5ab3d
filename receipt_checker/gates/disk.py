"""Judging work that is still on disk: one whole task, or whatever an agent has changed."""

from collections.abc import Sequence

from receipt_checker import globs
from receipt_checker.gates import claims, memory
from receipt_checker.gates.change import Change, forks_of, unlanded_paths
from receipt_checker.gates.judge import Receipts, judge
from receipt_checker.gates.review import Review
from receipt_checker.gates.rule_changes import Landing, rule_files
from receipt_checker.gates.selection import ordered, touched_units, whole_units
from receipt_checker.gates.trust import Trust
from receipt_checker.git.snapshots import Snapshot
from receipt_checker.git.worktree import on_disk
from receipt_checker.results import Report
from receipt_checker.tasks import units
from receipt_checker.tasks.task import TrustedTask


def disk_snapshot(
    trust: Trust, tasks: Sequence[TrustedTask] | None = None, untracked: bool = True
) -> Snapshot:
    """The index, with the artifacts of `tasks`, their confirmations and the rules as they are on disk."""
    chosen = set(trust.rules.tasks.values() if tasks is None else tasks)
    named = {path for task in chosen for path in (*units.named_paths(task), *task.change_inputs)}

    def wanted(path: str) -> bool:
        if not untracked and path not in trust.store.index.entries:
            return False
        if path.startswith(globs.OWN_DIRS):
            return untracked and (path.endswith(".dsse") or path.startswith(globs.RULES_DIR))
        readers = trust.trusted_files.owners(path) if untracked else []
        return (
            path in named
            or path.endswith(".gitattributes")
            or not chosen.isdisjoint((*trust.rules.claiming(path), *readers))
        )

    return on_disk(trust.store, wanted, trust.rules.policy.limits.max_bytes, named)


def verify(trust: Trust, task: TrustedTask) -> Review:
    snapshot = disk_snapshot(trust, [task])
    rulings = judge(trust, snapshot, whole_units(trust, snapshot, [task]), lambda unit: Receipts.IGNORE)
    unlanded = unlanded_paths(trust, snapshot, trust.head_forks)
    report = Report(trust.base, tuple(rulings.results), tuple(trust.notes()), errors=tuple(rulings.errors))
    return Review(Landing(trust, Change(snapshot, unlanded, unlanded)).announced_in(report), rulings.made)


def check_work(trust: Trust, assigned: Sequence[str]) -> Report:
    """Each artifact that the branch or the work tree changed, and the whole of each assigned task."""
    snapshot = disk_snapshot(trust)
    unlanded = unlanded_paths(trust, snapshot, forks_of(trust, trust.store.repo.head))
    trust.require_sound(() if assigned else unlanded)
    # A leftover receipt is for the commit gate to raise: it is no delivery.
    touched = {path for path in unlanded if not path.startswith(globs.RECEIPTS_DIR)}
    asked, unknown = claims.named_units(trust, snapshot, assigned, claimed=False)
    found = ordered([*touched_units(trust, Change(snapshot, touched, unlanded)), *asked])
    rulings = judge(trust, snapshot, found, lambda unit: Receipts.IGNORE)
    memory.record(trust, rulings.made, "agent-stop", whole=assigned)
    return Report(
        trust.base,
        (*rulings.results, *unknown),
        tuple(trust.notes()),
        changed_rules=tuple(rule_files(trust, unlanded)),
        errors=tuple(rulings.errors),
    )
