"""Files on disk, with the bytes that `git add` would store."""

import os
from collections.abc import Callable, Iterable

from receipt_checker.files import File, Folder, Obstacle
from receipt_checker.git.repo import Repo, joined, split
from receipt_checker.git.scratch import Entry, scratch_index
from receipt_checker.git.snapshots import CONFLICT, SUBMODULE, Snapshot, Store


def on_disk(
    store: Store, wanted: Callable[[str], bool], max_bytes: int, named: Iterable[str] = (), rest: bool = False
) -> Snapshot:
    """The index, with each wanted path as it is on disk. An ignored file counts only if it is `named`.

    With `rest`, other changed files count too. New ones are not hashed, which would copy them into git.
    """
    repo, index = store.repo, store.index
    asked = ("--cached", "--others", "--modified") if rest else ("--cached", "--others")
    lines = split(repo.run("ls-files", "-z", "-t", *asked, "--exclude-standard"))
    listing = [(line[0], line[2:].removesuffix("/")) for line in lines]
    outside_checkout = {path for tag, path in listing if tag == "S"}
    chosen = set(filter(wanted, {*(path for _, path in listing), *named}))
    folder = Folder(repo.root)
    changes: dict[str, Entry | None] = {}
    unstored: dict[str, File | Obstacle] = {}
    hashable = []
    for path in chosen.union(path for tag, path in listing if rest and tag in "C?"):
        found = folder.get(path)
        if index.mode(path) == SUBMODULE or (found is None and path in outside_checkout):
            continue
        if found is None:
            changes[path] = None
        elif isinstance(found, File) and found.size <= max_bytes and (path in chosen or index.mode(path)):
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
    index = store.index
    with scratch_index(store.repo) as scratch:
        # Line-ending conversion looks at the blob that is staged. With no stat data, git rereads every file.
        scratch.put({path: index.entries[path] for path in paths if index.mode(path) not in ("", CONFLICT)})
        scratch.run("update-index", "--add", "--replace", "-z", "--stdin", stdin=joined(sorted(paths)))
        lines = (line.partition("\t") for line in split(scratch.run("ls-files", "--stage", "-z")))
        return {path: (details[:6], details.split(" ")[1]) for details, _, path in lines}
