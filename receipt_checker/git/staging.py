"""Adding our own files to the index and the work tree, so that no crash loses or half-writes one."""

import contextlib
import os
from collections.abc import Collection, Mapping
from pathlib import Path

from receipt_checker.core.errors import CannotCheck
from receipt_checker.core.files import read_file, write_atomically
from receipt_checker.core.globs import RECEIPT_ATTRIBUTES, RECEIPTS_DIR, parents
from receipt_checker.git.repo import GitFailed, Repo, joined, split
from receipt_checker.git.scratch import Entry, ScratchIndex, index_info, scratch_index
from receipt_checker.git.snapshots import Store

_NO_FILTER = b"* -filter !diff !merge\n"
_LONGEST_NAME = 255


def add(store: Store, files: Mapping[str, bytes], overwrite: Collection[str] = ()) -> None:
    """Stage `files`, and put on disk those that are not there.

    A hook passes no `overwrite`: if it changed a tracked file, pre-commit could drop unstaged work.
    Disk comes before the index, so a crash leaves at most a whole, untracked file.
    """
    if not files:
        return
    repo = store.repo
    _refuse_obstacles(store, files)
    if RECEIPT_ATTRIBUTES not in files:
        _keep_filters_off(store, files)
    try:
        with scratch_index(repo, parent=repo.git_dir) as scratch:
            entries = _store_blobs(repo, scratch, files)
            # Checked out, so that each has the line endings that git would give it.
            scratch.put(entries)
            scratch.run("checkout-index", "--all", f"--prefix={scratch.folder}/out/")
            for path in files:
                _place(scratch.folder / "out" / path, repo.root / path, path in overwrite)
    except OSError as error:
        problem = f"Cannot write under .receipts/: {error.strerror} ({error.filename})."
        raise CannotCheck(problem, "Nothing was lost. Remove the cause, and try again.") from error
    for index in _indexes(repo):
        _update(repo, index, "--add", "-z", "--index-info", stdin=index_info(entries))
        with contextlib.suppress(GitFailed):
            repo.run("add", "--refresh", "--", RECEIPTS_DIR, env=index)


def remove(repo: Repo, paths: Collection[str], from_disk: Collection[str]) -> None:
    _update(repo, {}, "--force-remove", "-z", "--stdin", stdin=joined(paths))
    for path in from_disk:
        (repo.root / path).unlink(missing_ok=True)
        with contextlib.suppress(OSError):
            for folder in parents(path):
                (repo.root / folder).rmdir()


def _refuse_obstacles(store: Store, files: Mapping[str, bytes]) -> None:
    root = store.repo.root
    folders: set[str] = set()
    for path in files:
        folders.update(parents(path))
        if len(os.fsencode(path.rpartition("/")[2])) > _LONGEST_NAME:
            raise CannotCheck(
                f"Cannot write {path}: its name is too long.", "Give the artifact a shorter name."
            )
        if os.path.isdir(root / path) and not os.path.islink(root / path):
            raise CannotCheck(f"Cannot write a receipt: {path} is a folder.", "Move it away, and try again.")
    for folder in sorted(folders):
        location = root / folder
        if folder in store.index.entries or os.path.islink(location) or os.path.isfile(location):
            problem = f"Cannot write a receipt: {folder} is a link or a file, and should be a folder."
            raise CannotCheck(problem, f"Move {folder} away, stage that, and try again.")


def _keep_filters_off(store: Store, paths: Collection[str]) -> None:
    """Through a filter such as LFS's, a receipt always looks edited, and pre-commit loses its stash."""
    repo = store.repo
    attributes = repo.root / RECEIPT_ATTRIBUTES
    is_on_disk = attributes.is_file() and not attributes.is_symlink()
    is_filtered = _has_filter(repo, paths)
    if RECEIPT_ATTRIBUTES not in store.index.entries and (is_on_disk or is_filtered):
        content = read_file(attributes) if is_on_disk else _NO_FILTER
        add(store, {RECEIPT_ATTRIBUTES: content})
        is_filtered = _has_filter(repo, paths)
    if is_filtered:
        advice = f"Turn it off with the line `* -filter` in {RECEIPT_ATTRIBUTES}, and try again."
        raise CannotCheck("Cannot write a receipt: a git filter applies to it.", advice)


def _has_filter(repo: Repo, paths: Collection[str]) -> bool:
    # Three fields for each path: the path, the attribute and its value.
    fields = split(repo.run("check-attr", "-z", "--stdin", "filter", stdin=joined(paths)))
    return not set(fields[2::3]) <= {"unspecified", "unset"}


def _store_blobs(repo: Repo, scratch: ScratchIndex, files: Mapping[str, bytes]) -> dict[str, Entry]:
    lines = []
    for number, data in enumerate(files.values()):
        source = scratch.folder / str(number)
        source.write_bytes(data)
        quoted = str(source).replace("\\", "\\\\").replace('"', '\\"').replace("\n", "\\n")
        lines.append(f'"{quoted}"\n')
    oids = repo.run("hash-object", "-w", "--no-filters", "--stdin-paths", stdin=os.fsencode("".join(lines)))
    return {path: ("100644", oid) for path, oid in zip(files, oids.decode().split(), strict=True)}


def _place(source: Path, target: Path, overwrite: bool) -> None:
    if os.path.lexists(target) and not overwrite:
        return
    target.parent.mkdir(parents=True, exist_ok=True)
    try:
        source.replace(target)
    except OSError:
        # A linked work tree may be on another file system than its git folder.
        write_atomically(target, source.read_bytes())


def _indexes(repo: Repo) -> list[dict[str, str]]:
    """The variables that select each index to update. No variable selects the one being committed."""
    # `git commit -- path` commits a temporary index, and holds the real one's successor as index.lock.
    is_partial_commit = Path(os.environ.get("GIT_INDEX_FILE", "")).name.startswith("next-index-")
    successor = repo.git_dir / "index.lock"
    if is_partial_commit and successor.exists():
        return [{"GIT_INDEX_FILE": str(successor)}, {}]
    return [{}]


def _update(repo: Repo, index: Mapping[str, str], *arguments: str, stdin: bytes) -> None:
    try:
        repo.run("update-index", *arguments, stdin=stdin, env=index)
    except GitFailed as error:
        advice = "Nothing was lost. Wait for any other git process to end, and try again."
        raise CannotCheck(f"Cannot update the index. {error.message}", advice) from error
