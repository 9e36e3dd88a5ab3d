"""A change, as every gate describes it to the judge."""

from collections.abc import Collection, Iterable
from typing import NamedTuple

from receipt_checker.gates.leftovers import leftovers
from receipt_checker.gates.trust import Trust
from receipt_checker.git import history
from receipt_checker.git.snapshots import Snapshot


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


def staged_change(trust: Trust) -> Change:
    """Index paths that differ from HEAD, and that the branch would bring to the base."""
    store, base = trust.store, trust.snapshot
    touched = {path for path, entry in store.staged.items() if entry != base.entries.get(path)}
    unlanded = unlanded_paths(trust, store.index, trust.head_forks)
    if trust.head_forks:
        touched &= unlanded
    parents = history.committing_parents(store.repo)
    return Change(store.index, touched - leftovers(trust, store.index, unlanded, parents), touched | unlanded)
