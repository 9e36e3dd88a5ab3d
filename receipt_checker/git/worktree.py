"""Files on disk, with the bytes that `git add` would store."""

import os
from collections.abc import Callable, Iterable
from enum import Enum, auto
from pathlib import Path

from receipt_checker.core.files import File, Folder, Obstacle
from receipt_checker.core.globs import parents
from receipt_checker.git.listing import SUBMODULE
from receipt_checker.git.repo import Repo, joined, split
from receipt_checker.git.scratch import Entry, ignored, scratch_index
from receipt_checker.git.snapshots import Snapshot, Store


class Rest(Enum):
    """What becomes of the changed files that are not wanted by name."""

    LEFT_OUT = auto()
    LISTED = auto()  # New ones are not hashed, which would copy them into git.
    STORED = auto()


def on_disk(
    store: Store,
    wanted: Callable[[str], bool],
    max_bytes: int,
    named: Iterable[str] = (),
    rest: Rest = Rest.LEFT_OUT,
) -> Snapshot:
    """The index, with each wanted path as it is on disk. An ignored file counts only if it is `named`."""
    repo, index = store.repo, store.index
    tags = _tags(repo)
    outside_checkout = {path for path, tag in tags.items() if tag in "Ss"}
    may_differ = (path for path in {*tags, *named} if tags.get(path) != "H" or path not in index.entries)
    chosen = set(filter(wanted, may_differ))
    looked_at = set(chosen)
    if rest is not Rest.LEFT_OUT:
        looked_at.update(path for path, tag in tags.items() if tag in "C?")
    folder = Folder(repo.root)
    changes: dict[str, Entry | None] = {}
    unstored: dict[str, File | Obstacle] = {}
    hashable = []
    for path in looked_at:
        found = folder.get(path)
        if index.mode(path) == SUBMODULE or (found is None and path in outside_checkout):
            continue
        fits = isinstance(found, File) and found.size <= max_bytes
        is_needed = fits and (path in chosen or index.mode(path))
        if found is None:
            changes[path] = None
        elif is_needed or (rest is Rest.STORED and (fits or _is_link(repo.root, path))):
            hashable.append(path)
        else:
            unstored[path] = found
            changes[path] = _unhashed(store, path)
    return index.with_changes(changes | hashed(index, hashable), unstored)


def _tags(repo: Repo) -> dict[str, str]:
    """git's letter for each path: H is as it was staged, C is changed, ? is new, and S is not checked out.

    A file that git was told not to look at has a small letter.
    """
    listing = repo.run("ls-files", "-z", "-v", "--cached", "--others", "--modified", "--exclude-standard")
    # A changed file is listed twice, and last as changed.
    tags = {line[2:].removesuffix("/"): line[0] for line in split(listing)}
    # git follows a new link that stands in the place of a folder, and may find the same bytes behind it.
    if new := {path for path, tag in tags.items() if tag == "?"}:
        for path, tag in tags.items():
            if tag == "H" and not new.isdisjoint(parents(path)):
                tags[path] = "C"
    return tags


def visible_paths(repo: Repo) -> list[str]:
    """The files on disk that git does not ignore."""
    listing = split(repo.run("ls-files", "-z", "--cached", "--others", "--exclude-standard"))
    return [path for path in dict.fromkeys(listing) if os.path.lexists(repo.root / path)]


def _is_link(root: Path, path: str) -> bool:
    return os.path.islink(root / path) and not any(os.path.islink(root / step) for step in parents(path))


def _unhashed(store: Store, path: str) -> Entry:
    """An entry for what has no blob. A link that is staged as it stands on disk keeps its own."""
    location, index = store.repo.root / path, store.index
    if index.links([path]) and location.is_symlink():
        staged = index.entries[path]
        if store.objects.read(staged[1]) == os.fsencode(os.readlink(location)):
            return staged
    return ("on disk", "")


def hashed(tracked: Snapshot, paths: list[str], folder: Path | None = None) -> dict[str, Entry]:
    """Store files of the work tree as `git add` would over the `tracked` ones.

    Those of another `folder` are only hashed: a program wrote them, and may have put a secret there.
    """
    if not paths:
        return {}
    with scratch_index(tracked.objects.repo, work_tree=folder) as scratch:
        # Line-ending conversion looks at the blob that is staged. With no stat data, git rereads every file.
        scratch.put({path: tracked.entries[path] for path in paths if tracked.is_stored(path)})
        options = ["--add", "--replace"]
        if folder:
            options.append("--info-only")
        scratch.run("update-index", *options, "-z", "--stdin", stdin=joined(sorted(paths)))
        entries = {}
        for line in split(scratch.run("ls-files", "--stage", "-z")):
            details, _, path = line.partition("\t")
            mode, oid, _stage = details.split(" ")
            entries[path] = (mode, oid)
        return entries


def is_ignored(store: Store, path: str) -> bool:
    """Whether git ignores a path, and tracks nothing at or under it."""
    is_tracked = path in store.index.entries or store.index.under(f"{path}/")
    # A virtual environment ignores itself from within, which git sees only if it is asked with the slash.
    return not is_tracked and bool(ignored(store.repo, [path]) or ignored(store.repo, [f"{path}/"]))


def work_trees(repo: Repo) -> list[Path]:
    """This one, and the others of the same repository."""
    roots = [repo.root]
    for field in split(repo.run("worktree", "list", "--porcelain", "-z")):
        if field.startswith("worktree "):
            roots.append(Path(field.removeprefix("worktree ")))
    return list(dict.fromkeys(roots))
