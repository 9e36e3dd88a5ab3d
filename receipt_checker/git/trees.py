"""A snapshot as a tree that programs can run in."""

import os
import tempfile
from collections.abc import Collection, Iterable
from functools import cached_property
from pathlib import Path

from receipt_checker.cores import usable_cores
from receipt_checker.errors import CannotCheck, MalformedPointer
from receipt_checker.files import File, sha256
from receipt_checker.git import diffs
from receipt_checker.git.listing import SUBMODULE, Committed, Listing
from receipt_checker.git.repo import configured
from receipt_checker.git.scratch import Entry, index_info, scratch_index
from receipt_checker.git.snapshots import CONFLICT, Snapshot
from receipt_checker.git.worktree import hashed
from receipt_checker.globs import RECEIPTS_DIR
from receipt_checker.trees import Edit


class GitTree:
    """See `trees.Tree`."""

    def __init__(self, snapshot: Snapshot) -> None:
        self._snapshot = snapshot
        self._objects = snapshot.objects

    @cached_property
    def _entries(self) -> dict[str, Entry]:
        entries = self._snapshot.entries.items()
        return {path: entry for path, entry in entries if not path.startswith(RECEIPTS_DIR)}

    @cached_property
    def id(self) -> str:
        return sha256(index_info(dict(sorted(self._entries.items()))))

    def paths(self) -> Collection[str]:
        return self._entries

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
        return File.of(self._objects.read(oid) if oid and mode != SUBMODULE else oid.encode())

    def differing(self, other: "GitTree") -> set[str]:
        return {
            path for path in self._snapshot.differing(other._snapshot) if not path.startswith(RECEIPTS_DIR)
        }

    def edits_since(self, earlier: "GitTree") -> list[Edit]:
        changed = self.differing(earlier)
        return diffs.edits(self._objects.repo, earlier._among(changed), self._among(changed))

    def with_paths_from(self, other: "GitTree", paths: Iterable[str]) -> "GitTree":
        return GitTree(
            self._snapshot.with_changes({path: other._snapshot.entries.get(path) for path in paths})
        )

    def without(self, paths: Iterable[str]) -> "GitTree":
        return GitTree(self._snapshot.with_changes(dict.fromkeys(paths)))

    def lay_out(self, folder: Path) -> None:
        """A checkout, with the line endings that the project's own tools expect. Raises ContentMissing."""
        entries = _stored(self._entries.items())
        self._snapshot.prefetch(entries)
        with scratch_index(self._objects.repo, work_tree=folder) as scratch:
            scratch.put(entries)
            scratch.run(*configured([f"checkout.workers={usable_cores()}"]), "checkout-index", "--all")
        if any(
            b"lfs" in self._objects.read(oid) for path, (_, oid) in entries.items() if _is_attributes(path)
        ):
            self._resolve_pointers(folder)

    def _resolve_pointers(self, folder: Path) -> None:
        """A server or a CI job may have the content, and no filter that checks it out."""
        for path in self._snapshot.in_lfs.intersection(self._entries):
            file, target = self.get(path), folder / path
            if file and file.digest and target.is_file() and target.stat().st_size != file.size:
                target.write_bytes(file.read())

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

    def as_found_in(self, folder: Path, paths: Collection[str]) -> "GitTree":
        found = hashed(self._snapshot, [path for path in paths if os.path.lexists(folder / path)], folder)
        return GitTree(Snapshot(self._objects, Listing(Committed(self._objects, None), found)))

    def _among(self, paths: Iterable[str]) -> dict[str, Entry]:
        entries = self._snapshot.entries
        return _stored((path, entries[path]) for path in paths if path in entries)


def _is_attributes(path: str) -> bool:
    return path.rpartition("/")[2] == ".gitattributes"


def _stored(entries: Iterable[tuple[str, Entry]]) -> dict[str, Entry]:
    """Without what is only on disk, such as a file that is too large to be hashed."""
    stored = {}
    for path, entry in entries:
        mode, oid = entry
        if mode == CONFLICT:
            raise CannotCheck(f"{path} has an unresolved conflict.", "Resolve it, and stage the file.")
        if oid:
            stored[path] = entry
    return stored
