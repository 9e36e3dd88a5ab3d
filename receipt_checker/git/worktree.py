"""Files on disk, with the bytes that `git add` would store."""

import os
from collections.abc import Callable, Iterable

from receipt_checker.files import File, Folder, Obstacle
from receipt_checker.git.repo import Repo, joined, split
from receipt_checker.git.scratch import Entry, scratch_index
from receipt_checker.git.snapshots import CONFLICT, SUBMODULE, Snapshot, Store


def on_disk(
    store: Store, wanted: Callable[[str], bool], max_bytes: int, named: Iterable[str] = ()
) -> Snapshot:
    """The index, with each wanted path as it is on disk. An ignored file counts only if it is `named`."""
    repo, index = store.repo, store.index
    listing = split(repo.run("ls-files", "-z", "-t", "--cached", "--others", "--exclude-standard"))
    outside_checkout = {line[2:] for line in listing if line[0] == "S"}
    folder = Folder(repo.root)
    changes: dict[str, Entry | None] = {}
    unstored: dict[str, File | Obstacle] = {}
    hashable = []
    for path in filter(wanted, {*(line[2:].removesuffix("/") for line in listing), *named}):
        found = folder.get(path)
        if index.entries.get(path, ("",))[0] == SUBMODULE or (found is None and path in outside_checkout):
            continue
        if found is None:
            changes[path] = None
        elif isinstance(found, File) and found.size <= max_bytes:
            hashable.append(path)
        else:
            unstored[path] = found
            changes[path] = _unhashed(store, path)
    return index.with_changes(changes | _hashed(store, hashable), unstored)


def visible_paths(repo: Repo) -> list[str]:
    """The files on disk that git does not ignore."""
    listing = split(repo.run("ls-files", "-z", "--cached", "--others", "--exclude-standard"))
    return [path for path in dict.fromkeys(listing) if os.path.lexists(repo.root / path)]


def _unhashed(store: Store, path: str) -> Entry:
    """An entry for what has no blob. A link that is staged as it stands on disk keeps its own."""
    location, index = store.repo.root / path, store.index
    if index.links([path]) and location.is_symlink():
        staged = index.entries[path]
        if store.objects.read(staged[1]) == os.fsencode(os.readlink(location)):
            return staged
    return ("on disk", "")


def _hashed(store: Store, paths: list[str]) -> dict[str, Entry]:
    if not paths:
        return {}
    staged = {path: store.index.entries[path] for path in paths if path in store.index.entries}
    with scratch_index(store.repo) as scratch:
        # Line-ending conversion looks at the blob that is staged. With no stat data, git rereads every file.
        scratch.put({path: entry for path, entry in staged.items() if entry[0] != CONFLICT})
        scratch.run("update-index", "--add", "--replace", "-z", "--stdin", stdin=joined(sorted(paths)))
        lines = (line.partition("\t") for line in split(scratch.run("ls-files", "--stage", "-z")))
        return {path: (details[:6], details.split(" ")[1]) for details, _, path in lines}
