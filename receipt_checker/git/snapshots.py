"""The files of a commit or of the index, by object id."""

import posixpath
from collections.abc import Iterable, Iterator, Mapping
from functools import cached_property, lru_cache

from receipt_checker.core.errors import CannotCheck
from receipt_checker.core.files import File, Obstacle
from receipt_checker.core.globs import parents
from receipt_checker.git import lfs
from receipt_checker.git.listing import SUBMODULE, SYMLINK, Changes, Committed, Listing
from receipt_checker.git.objects import Objects
from receipt_checker.git.repo import Repo
from receipt_checker.git.scratch import CONFLICT, DIFF_INDEX, Entry, read_changes

_LINKS = {SYMLINK: "a symbolic link", SUBMODULE: "a submodule"}
_LONGEST_LINK = 4096


def is_link(entry: Entry) -> bool:
    mode, _ = entry
    return mode in _LINKS


class Snapshot:
    """One tree of files. `unstored` are those with no blob, such as one on disk that is too large."""

    def __init__(
        self,
        objects: Objects,
        entries: Listing,
        unstored: Mapping[str, File | Obstacle] | None = None,
    ) -> None:
        self.objects = objects
        self.entries = entries
        self._unstored = unstored or {}

    def paths(self, folder: str = "") -> Iterable[str]:
        return self.entries.under(folder) if folder else self.entries

    def under(self, folder: str) -> list[str]:
        return list(self.entries.under(folder))

    def get(self, path: str) -> File | Obstacle | None:
        if path in self._unstored:
            return self._unstored[path]
        if (entry := self.entries.get(path)) is None:
            return self._obstacle(path)
        mode, oid = entry
        if mode == CONFLICT:
            raise CannotCheck(f"{path} has an unresolved conflict.", "Resolve it, and stage the file.")
        if mode in _LINKS:
            return Obstacle(f"{path} is {_LINKS[mode]}")
        return self._file(path, oid, executable=mode == "100755")

    @cached_property
    def in_lfs(self) -> set[str]:
        return lfs.tracked_paths(self.objects.repo, self.entries, self.entries)

    def _file(self, path: str, oid: str, executable: bool) -> File:
        size = self.objects.size(oid)
        # A small blob may be an LFS pointer, and the file's size is then that of the content.
        if size < lfs.MAX_POINTER:
            return self._resolved(path, self.objects.read(oid), executable)

        def read() -> bytes:
            return self._resolved(path, self.objects.read(oid), executable).read()

        return File(size, read, executable)

    def _resolved(self, path: str, blob: bytes, executable: bool) -> File:
        if lfs.starts_like_pointer(blob) and path in self.in_lfs:
            return lfs.content(self.objects.repo, path, blob, executable)
        return File(len(blob), lambda: blob, executable)

    def mode(self, path: str) -> str:
        mode, _ = self.entries.get(path, ("", ""))
        return str(mode)

    def is_stored(self, path: str) -> bool:
        return self.mode(path).isdigit()

    def stored_size(self, paths: Iterable[str]) -> int:
        return sum(map(self.objects.size, self._blobs(paths)))

    def may_hide_folder(self, path: str) -> bool:
        """Whether `path` is a submodule, or a symbolic link that does not lead straight to a file."""
        mode, oid = self.entries.get(path, ("", ""))
        if mode != SYMLINK or self.objects.size(oid) > _LONGEST_LINK:
            return mode in _LINKS
        target = posixpath.join(posixpath.dirname(path), self.objects.read(oid).decode(errors="replace"))
        return self.mode(posixpath.normpath(target)) in ("", *_LINKS)

    def links(self, paths: Iterable[str]) -> list[str]:
        return [path for path in paths if self.mode(path) in _LINKS]

    def differing(self, other: "Snapshot") -> set[str]:
        if other is self:
            return set()
        return self.entries.differing(other.entries)

    def with_changes(
        self, changes: Changes, unstored: Mapping[str, File | Obstacle] | None = None
    ) -> "Snapshot":
        return Snapshot(self.objects, self.entries.with_changes(changes), unstored)

    def with_paths_from(self, other: "Snapshot", paths: Iterable[str]) -> "Snapshot":
        changes = {path: other.entries.get(path) for path in paths}
        unstored = {path: file for path, file in other._unstored.items() if path in changes}
        return self.with_changes(changes, unstored)

    def with_files(self, contents: Mapping[str, bytes]) -> "Snapshot":
        """A file that was executable stays so."""
        changes = {}
        for path, data in contents.items():
            oid = self.objects.repo.run("hash-object", "-w", "--no-filters", "--stdin", stdin=data)
            mode = "100755" if self.mode(path) == "100755" else "100644"
            changes[path] = (mode, oid.decode().strip())
        return self.with_changes(changes)

    def prefetch(self, paths: Iterable[str]) -> None:
        self.objects.prefetch(self._blobs(paths))

    def read_ahead(self, paths: Iterable[str]) -> None:
        self.objects.read_ahead(self._blobs(paths))

    def _blobs(self, paths: Iterable[str]) -> Iterator[str]:
        """The ids of those paths that are regular files."""
        for path in paths:
            mode, oid = self.entries.get(path, ("", ""))
            if mode.startswith("100"):
                yield oid

    def _obstacle(self, path: str) -> Obstacle | None:
        if links := self.links(parents(path)):
            return Obstacle(f"{links[0]} is {_LINKS[self.mode(links[0])]}")
        if any(self.entries.under(f"{path}/")):
            return Obstacle(f"{path} is a folder")
        return None


class Store:
    """A repository's snapshots. Only a process that is ours alone `may_fork` to judge them."""

    def __init__(self, repo: Repo, may_fork: bool = False) -> None:
        self.repo = repo
        self.may_fork = may_fork
        self.objects = Objects(repo)
        self.at = lru_cache(maxsize=4)(self._list)

    def __enter__(self) -> "Store":
        self.objects.start()
        return self

    def __exit__(self, *exception: object) -> None:
        self.objects.close()

    @cached_property
    def staged(self) -> Changes:
        """How the index differs from HEAD. Inside a commit, that is the index being committed."""
        self.repo.require_work_tree()
        head = self.repo.head or self.repo.empty_tree
        return read_changes(self.repo.run(*DIFF_INDEX, head, "--"))

    @cached_property
    def index(self) -> Snapshot:
        return self.at(self.repo.head).with_changes(self.staged)

    def _list(self, commit: str | None) -> Snapshot:
        return Snapshot(self.objects, Listing(Committed(self.objects, commit), {}))
