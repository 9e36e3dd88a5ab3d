"""The files that merging a change into the base would give."""

from collections.abc import Collection, Sequence

from receipt_checker.git.repo import NOBODY, GitFailed
from receipt_checker.git.snapshots import Snapshot, Store
from receipt_checker.git.writing import write_tree


def merged(
    store: Store, base: str, change: Snapshot, paths: Collection[str], forks: Sequence[str]
) -> Snapshot | None:
    """The base with the change's `paths`, or None if they conflict with what it has gained since `forks`."""
    tip = store.at(base)
    if not any(_differ_at(store.at(fork), tip, paths) for fork in forks if fork != base):
        return tip.with_paths_from(change, paths)
    unstored = [path for path in paths if path in change.entries and not change.is_stored(path)]
    try:
        ours = commit_of(store, change, forks)
        tree = store.repo.text("merge-tree", "--write-tree", "--no-messages", base, ours)
    except GitFailed:
        return None
    return store.at(tree).with_paths_from(change, unstored)


def _differ_at(one: Snapshot, other: Snapshot, paths: Collection[str]) -> bool:
    return any(one.entries.get(path) != other.entries.get(path) for path in paths)


def commit_of(store: Store, files: Snapshot, parents: Sequence[str]) -> str:
    """A commit that no ref leads to. It lacks the files that have no blob."""
    tree = write_tree(store.objects, files.entries)
    options = []
    for parent in parents:
        options += ["-p", parent]
    return store.repo.run("commit-tree", "--no-gpg-sign", *options, tree, env=NOBODY).decode().strip()
