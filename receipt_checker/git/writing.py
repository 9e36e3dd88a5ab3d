"""Storing a listing as a tree of git's. Only the folders that it changes are read and written."""

import os
from collections import defaultdict
from collections.abc import Mapping
from typing import Any

from receipt_checker.core.errors import CannotCheck
from receipt_checker.core.globs import parents
from receipt_checker.git.listing import FOLDER, SUBMODULE, Listing
from receipt_checker.git.objects import Objects
from receipt_checker.git.repo import GitFailed, joined
from receipt_checker.git.scratch import Entry

_TYPES = {FOLDER: "tree", SUBMODULE: "commit"}


def write_tree(objects: Objects, listing: Listing) -> str:
    """The tree's id. It lacks the files that have no blob, such as one on disk that is too large."""
    if not listing.changes:
        return listing.committed.tree_id
    files: dict[str, dict[str, Entry | None]] = defaultdict(dict)
    for path, entry in listing.changes.items():
        folder, _, name = path.rpartition("/")
        files[folder][name] = entry if entry and entry[0].isdigit() else None
    changed = {"", *files}
    for folder in files:
        changed.update(parents(folder))
    subfolders: dict[str, dict[str, Entry | None]] = defaultdict(dict)
    with objects.repo.start("mktree", "-z", "--missing", "--batch") as git:
        # Each folder comes before the one that holds it, and the root comes last.
        for folder in sorted(changed, reverse=True):
            entries = _edited(folder, listing.committed.folder(folder), files[folder], subfolders[folder])
            tree = _stored(git, entries) if entries else objects.repo.empty_tree
            # mktree gives the id even of a tree that it could not write.
            if not objects.id_at(tree, ""):
                raise CannotCheck(
                    "git cannot write to this repository.", "Check its permissions and its disk."
                )
            parent, _, name = folder.rpartition("/")
            subfolders[parent][name] = (FOLDER, tree) if entries else None
    return tree


def _edited(
    folder: str,
    committed: Mapping[str, Entry],
    files: Mapping[str, Entry | None],
    subfolders: Mapping[str, Entry | None],
) -> dict[str, Entry]:
    """Removing a file does not remove a folder of that name, nor the other way round."""
    entries = {}
    for name, entry in committed.items():
        if name not in (subfolders if entry[0] == FOLDER else files):
            entries[name] = entry
    for name, new in (*files.items(), *subfolders.items()):
        if new and name in entries:
            path = f"{folder}/{name}".lstrip("/")
            advice = "Merge the base into the branch, and give one of the two another name."
            raise CannotCheck(f"{path} would be both a file and a folder.", advice)
        if new:
            entries[name] = new
    return entries


def _stored(git: Any, entries: Mapping[str, Entry]) -> str:
    lines = [f"{mode} {_TYPES.get(mode, 'blob')} {oid}\t{name}" for name, (mode, oid) in entries.items()]
    git.stdin.write(joined([*lines, ""]))
    git.stdin.flush()
    if tree := git.stdout.readline().strip():
        return str(tree, "ascii")
    raise GitFailed(f"git mktree failed: {os.fsdecode(git.stderr.read()).strip()}")
