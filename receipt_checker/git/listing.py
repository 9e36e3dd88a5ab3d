"""Which object stands at which path. A folder is read when it is first asked about.

So the cost of a small change does not grow with the size of the repository.
"""

import os
import re
from collections.abc import ItemsView, Iterator, Mapping
from functools import cached_property
from typing import Any

from receipt_checker.core.errors import CannotCheck
from receipt_checker.git.objects import Objects
from receipt_checker.git.repo import split
from receipt_checker.git.scratch import Entry

FOLDER = "040000"
SYMLINK = "120000"
SUBMODULE = "160000"

Changes = Mapping[str, Entry | None]

_MODES = {0o04: FOLDER, 0o12: SYMLINK}


class Committed:
    """The files of one commit or tree. With neither, there are none."""

    def __init__(self, objects: Objects, tree: str | None) -> None:
        self._objects = objects
        self._repo = objects.repo
        self._tree = tree
        self._every: dict[str, Entry] | None = None
        self._folders: dict[str, dict[str, Entry]] = {}
        self._differing: dict[str | None, list[str]] = {tree: []}

    def get(self, path: str) -> Entry | None:
        if self._every is not None:
            return self._every.get(path)
        parent, _, name = path.rpartition("/")
        entry = self.folder(parent).get(name)
        if entry is None or entry[0] == FOLDER or path.startswith("/"):
            return None
        return entry

    def under(self, folder: str) -> Iterator[str]:
        """`folder` ends in a slash."""
        for name, (mode, _) in self.folder(folder.removesuffix("/")).items():
            if mode == FOLDER:
                yield from self.under(f"{folder}{name}/")
            else:
                yield folder + name

    def differing(self, other: "Committed") -> list[str]:
        if other._tree not in self._differing:
            trees = (self._tree or self._repo.empty_tree, other._tree or self._repo.empty_tree)
            options = ("-r", "-z", "--name-only", "--no-renames", "--ignore-submodules=none")
            self._differing[other._tree] = split(self._repo.run("diff-tree", *options, *trees, "--"))
        return self._differing[other._tree]

    @property
    def tree_id(self) -> str:
        found = self._objects.id_at(self._tree, "") if self._tree else self._repo.empty_tree
        if found is None:
            raise self._corrupt()
        return found

    @property
    def every(self) -> dict[str, Entry]:
        if self._every is None:
            self._every = self._list_all()
        return self._every

    def _list_all(self) -> dict[str, Entry]:
        if not self._tree:
            return {}
        lines = split(self._repo.run("ls-tree", "-r", "-z", "--full-tree", self._tree))
        entries, id_length = {}, len(self._repo.empty_tree)
        for line in lines:
            # MODE TYPE ID, a tab and the path.
            details, _, path = line.partition("\t")
            entries[path] = (details[:6], details[-id_length:])
        if len(entries) < len(lines):
            raise self._corrupt()
        return entries

    def folder(self, path: str) -> dict[str, Entry]:
        """Its files and subfolders, by name."""
        if path not in self._folders:
            self._folders[path] = self._list_folder(path)
        return self._folders[path]

    def _list_folder(self, path: str) -> dict[str, Entry]:
        if not self._tree:
            return {}
        if not path:
            return self._read(f"{self._tree}^{{tree}}")
        parent, _, name = path.rpartition("/")
        mode, oid = self.folder(parent).get(name, ("", ""))
        return self._read(oid) if mode == FOLDER else {}

    def _read(self, tree: str) -> dict[str, Entry]:
        data, length = self._objects.read(tree), len(self._repo.empty_tree) // 2
        records = re.findall(rb"(?s)([0-7]+) ([^\0]+)\0(.{%d})" % length, data)
        entries = {os.fsdecode(name): (_canonical(mode), oid.hex()) for mode, name, oid in records}
        size = sum(len(mode) + len(name) + 2 + length for mode, name, _ in records)
        if len(entries) < len(records) or size != len(data) or any("/" in name for name in entries):
            raise self._corrupt()
        return entries

    def _corrupt(self) -> CannotCheck:
        # Which file a checkout would put at that path is anyone's guess.
        problem = f"The commit {self._tree} holds one path twice, or a name that git does not allow."
        return CannotCheck(problem, "Its tree is corrupt: see git fsck.")


def _canonical(mode: bytes) -> str:
    """As git itself reads a mode. Its oldest trees hold others, such as 100664."""
    bits = int(mode, 8)
    kind = bits >> 12 & 0o17
    if kind == 0o10:
        return "100755" if bits & 0o100 else "100644"
    return _MODES.get(kind, SUBMODULE)


class Listing(Mapping[str, Entry]):
    """A commit's files, with changes on top. Only going through all of it lists the whole commit."""

    def __init__(self, committed: Committed, changes: Changes) -> None:
        self.committed = committed
        self.changes = changes

    def get(self, path: str, default: Any = None) -> Any:
        entry = self.changes[path] if path in self.changes else self.committed.get(path)
        return entry or default

    def __contains__(self, path: object) -> bool:
        return isinstance(path, str) and self.get(path) is not None

    def __getitem__(self, path: str) -> Entry:
        entry: Entry | None = self.get(path)
        if entry is None:
            raise KeyError(path)
        return entry

    def __iter__(self) -> Iterator[str]:
        return iter(self._every)

    def __len__(self) -> int:
        return len(self._every)

    def items(self) -> ItemsView[str, Entry]:
        return self._every.items()

    def under(self, folder: str) -> Iterator[str]:
        for path in self.committed.under(folder):
            if path not in self.changes:
                yield path
        for path, entry in self.changes.items():
            if entry and path.startswith(folder):
                yield path

    def differing(self, other: "Listing") -> set[str]:
        suspects = {*self.committed.differing(other.committed), *self.changes, *other.changes}
        return {path for path in suspects if self.get(path) != other.get(path)}

    def with_changes(self, changes: Changes) -> "Listing":
        return Listing(self.committed, {**self.changes, **changes})

    @cached_property
    def _every(self) -> dict[str, Entry]:
        if not self.changes:
            return self.committed.every
        changed = {**self.committed.every, **self.changes}
        return {path: entry for path, entry in changed.items() if entry}
