"""A change, as every gate describes it to the judge."""

from collections.abc import Collection, Iterable
from typing import NamedTuple

from receipt_checker.gates.trust import Trust
from receipt_checker.git import history
from receipt_checker.git.snapshots import Snapshot
from receipt_checker.receipts.names import parse_name


class Change(NamedTuple):
    """`touched` is what this gate answers for. `unlanded` is all that the branch would bring to the base."""

    snapshot: Snapshot
    touched: Collection[str]
    unlanded: Collection[str]


def unlanded_paths(trust: Trust, snapshot: Snapshot, forks: Iterable[str]) -> set[str]:
    """What differs from both the base's tip and a merge base. With none, whatever the snapshot holds."""
    differing = snapshot.differing(trust.snapshot)
    if not differing:
        return differing
    starts = [trust.store.at(fork) for fork in forks] or [trust.store.at(None)]
    return {
        path
        for path in differing
        if any(start.entries.get(path) != snapshot.entries.get(path) for start in starts)
    }


def forks_of(trust: Trust, tip: str | None) -> list[str]:
    return history.required_merge_bases(trust.store.repo, trust.base, tip) if trust.base and tip else []


def without_leftovers(trust: Trust, snapshot: Snapshot, paths: set[str], tip: str | None) -> set[str]:
    """Hooks delete nothing, so a file that the branch added and dropped leaves a receipt. It is inert."""
    slots = {path: parse_name(path) for path in paths if path in snapshot.entries}
    widowed = {
        path: slot.artifact
        for path, slot in slots.items()
        if slot and slot.artifact and slot.artifact not in snapshot.entries and slot.task in trust.rules.tasks
    }
    if not widowed or tip is None or trust.base is None:
        return paths
    repo = trust.store.repo
    once_there = history.paths_changed(
        repo, (item.oid for item in history.commits(repo, tip, trust.base.commit))
    )
    return paths - {path for path, artifact in widowed.items() if artifact in once_there}


def staged_change(trust: Trust) -> Change:
    """Index paths that differ from both HEAD and the base's tip. It needs no merge base."""
    store, base = trust.store, trust.snapshot
    touched = {path for path, entry in store.staged.items() if entry != base.entries.get(path)}
    return Change(store.index, touched, touched | unlanded_paths(trust, store.index, trust.head_forks))
