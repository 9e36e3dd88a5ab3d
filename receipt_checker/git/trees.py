"""A snapshot as a tree that programs can run in."""

import tempfile
from collections.abc import Collection, Iterable, Mapping
from functools import cached_property
from pathlib import Path

from receipt_checker.core.errors import CannotCheck, MalformedPointer
from receipt_checker.core.files import File
from receipt_checker.core.globs import RECEIPTS_DIR, is_receipt, parents
from receipt_checker.core.trees import Checkout, Edit
from receipt_checker.git import checkout, diffs
from receipt_checker.git.listing import SUBMODULE, Changes, Listing
from receipt_checker.git.scratch import CONFLICT, Entry, scratch_index
from receipt_checker.git.snapshots import Snapshot
from receipt_checker.git.worktree import hashed
from receipt_checker.git.writing import write_tree


class GitTree:
    """See `trees.Tree`. A checkout of it has the commit `base` for its history."""

    def __init__(self, snapshot: Snapshot, base: str | None = None) -> None:
        self._snapshot = snapshot
        self._base = base
        self._objects = snapshot.objects

    @cached_property
    def _entries(self) -> Listing:
        receipts = filter(is_receipt, self._snapshot.under(RECEIPTS_DIR))
        return self._snapshot.entries.with_changes(dict.fromkeys(receipts))

    @cached_property
    def id(self) -> str:
        self._refuse_conflicts(self._snapshot.entries.changes)
        return write_tree(self._objects, self._entries)

    def paths(self) -> Collection[str]:
        return self._entries

    def occupies(self, path: str) -> bool:
        is_in_the_way = any(step in self._entries for step in (path, *parents(path)))
        return is_in_the_way or any(self._entries.under(f"{path}/"))

    def get(self, path: str) -> File | None:
        if path not in self._snapshot.entries:
            return None
        mode, oid = self._snapshot.entries[path]
        try:
            found = self._snapshot.get(path)
        except MalformedPointer:
            found = None
        if isinstance(found, File):
            return found
        if oid and mode != SUBMODULE:
            return File.of(self._objects.read(oid))
        return File.of(oid.encode())

    def differing(self, other: "GitTree") -> set[str]:
        return {path for path in self._snapshot.differing(other._snapshot) if not is_receipt(path)}

    def edits_since(self, earlier: "GitTree") -> list[Edit]:
        changed = self.differing(earlier)
        return diffs.edits(self._objects, earlier._among(changed), self._among(changed))

    def holding(self, texts: Collection[str], among: Iterable[str] = ()) -> list[str]:
        if not texts:
            return []
        return diffs.holding(self._objects.repo, self.id, texts, among)

    def with_paths_from(self, other: "GitTree", paths: Iterable[str]) -> "GitTree":
        return self._with({path: other._snapshot.entries.get(path) for path in paths})

    def without(self, paths: Iterable[str]) -> "GitTree":
        return self._with(dict.fromkeys(paths))

    def with_files(self, contents: Mapping[str, bytes]) -> "GitTree":
        return GitTree(self._snapshot.with_files(contents), self._base)

    def lay_out(self, folder: Path, alone: bool, earlier: Checkout | None = None) -> Checkout:
        return checkout.check_out(self._objects, self.id, self._base, folder, alone, earlier or Checkout())

    def ignored(self, paths: Collection[str]) -> set[str]:
        rules = self._among(path for path in self._entries if path.rpartition("/")[2] == ".gitignore")
        if not (rules and paths):
            return set()
        with (
            tempfile.TemporaryDirectory(prefix="receipt-checker-") as folder,
            scratch_index(self._objects.repo, work_tree=Path(folder)) as scratch,
        ):
            scratch.put(rules)
            scratch.run("checkout-index", "--all")
            return scratch.ignored(paths)

    def differing_in(self, folder: Path, paths: Collection[str]) -> set[str]:
        found = hashed(self._snapshot, list(paths), folder)
        differing = set()
        for path, (_, oid) in found.items():
            if path not in self._entries or self._entries[path][1] != oid:
                differing.add(path)
        return differing

    def _with(self, changes: Changes) -> "GitTree":
        if not changes:
            return self
        return GitTree(self._snapshot.with_changes(changes), self._base)

    def _among(self, paths: Iterable[str]) -> dict[str, Entry]:
        """Without what is only on disk, such as a file that is too large to be hashed."""
        paths = list(paths)
        self._refuse_conflicts(paths)
        return {path: self._snapshot.entries[path] for path in paths if self._snapshot.is_stored(path)}

    def _refuse_conflicts(self, paths: Iterable[str]) -> None:
        for path in paths:
            if self._snapshot.mode(path) == CONFLICT:
                raise CannotCheck(f"{path} has an unresolved conflict.", "Resolve it, and stage the file.")
