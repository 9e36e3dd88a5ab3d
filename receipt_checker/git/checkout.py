"""A tree of files as a repository of its own, for a project's programs to run in.

It borrows the project's objects. It gets none of the project's configuration, which in CI
holds a token.
"""

import os
import re
import shutil
from collections.abc import Iterator, Mapping
from contextlib import closing, suppress
from pathlib import Path

from receipt_checker.core.errors import MalformedPointer, NotStarted
from receipt_checker.core.files import sha256
from receipt_checker.core.globs import parents
from receipt_checker.core.processors import usable_cores
from receipt_checker.core.trees import Checkout
from receipt_checker.git import lfs
from receipt_checker.git.listing import SUBMODULE, Changes, Committed
from receipt_checker.git.objects import Objects
from receipt_checker.git.repo import NOBODY, GitFailed, Repo, configured, joined
from receipt_checker.git.scratch import Entry, scratch_index

_CONVERTING = ("core.autocrlf", "core.eol", "core.symlinks", "core.precomposeunicode", "filter.", "lfs.")
_UNINITIALISED = "-"


def check_out(
    objects: Objects, tree: str, base: str | None, folder: Path, alone: bool, earlier: Checkout
) -> Checkout:
    """Make `folder` a repository whose HEAD holds `tree`: `base`, or a commit on top. Raises NotStarted.

    A copy that stands `alone`, as in a sandbox, has that commit's objects to itself, and no history.
    """
    repo = objects.repo
    copy = Repo.create(folder, repo.object_format)
    checkout = _write_files(objects, tree, folder, earlier)
    _set_head(objects, copy, tree, base, alone)
    if alone:
        copy.run("repack", "-a", "-d", "-q", "--window=0")
        (copy.git_dir / "objects/info/alternates").unlink()
    on_base = Committed(objects, base)
    submodules = _submodules(checkout.special)
    for path, entry in submodules.items():
        _fill_submodule(repo, path, entry[1], folder / path, alone, is_edited=on_base.get(path) != entry)
    if submodules:
        copy.run("config", "submodule.active", ".")
    return checkout


def surroundings(repo: Repo) -> list[str]:
    """What a checkout takes from the repository, besides its tree and its history."""
    found = [*_conversion_settings(repo), *repo.tags]
    if (repo.root / ".gitmodules").exists():
        states = repo.attempt("submodule", "status", "--recursive") or ""
        found += [state.partition(" ")[2] for state in states.split("\n") if state.startswith(_UNINITIALISED)]
    return found


def _write_files(objects: Objects, tree: str, folder: Path, earlier: Checkout) -> Checkout:
    """The project's own configuration converts them, so they have the line endings that its tools expect."""
    repo, files = objects.repo, Committed(objects, tree)
    with scratch_index(repo, work_tree=folder) as scratch:
        if earlier.git_index:
            (scratch.folder / "index").write_bytes(earlier.git_index)
        changes = scratch.changes_to(tree)
        special = _special({**earlier.special, **changes})
        attributes = {path: entry for path, entry in special.items() if entry[0] != SUBMODULE}
        rules = {path: os.fsdecode(objects.read(oid)) for path, (_, oid) in sorted(attributes.items())}
        conversions = ascii([rules, _conversion_settings(repo)])
        settings = sha256(conversions.encode())
        stale = [*earlier.altered, *_submodules(special)]
        # Any filter but that of Git LFS may give other bytes each time.
        if earlier.git_index and (settings != earlier.settings or re.search("filter=(?!lfs)", conversions)):
            stale = list(files.every)
        for path in stale:
            if entry := files.get(path):
                changes[path] = entry
        if earlier.git_index:
            for path in sorted(changes):
                _remove(folder, path)
        wanted = {path: entry for path, entry in sorted(changes.items()) if entry}
        objects.prefetch(oid for mode, oid in wanted.values() if mode != SUBMODULE)
        # To update-index, a mode of zero means that the path is removed.
        scratch.put(dict.fromkeys(changes.keys() - wanted.keys(), ("0", tree)) | wanted)
        workers = configured([f"checkout.workers={usable_cores()}"])
        scratch.run(*workers, "checkout-index", "--index", "-z", "--stdin", stdin=joined(wanted))
        index = Path(shutil.move(scratch.folder / "index", folder / ".git/index"))
    if any("lfs" in text for text in rules.values()):
        _resolve_pointers(repo, attributes, wanted, folder)
    return Checkout(index.read_bytes(), special, settings, altered=changes)


def _remove(folder: Path, path: str) -> None:
    """With the folders that it leaves empty."""
    target = folder / path
    # A crafted tree may hold any name. git will refuse to write this one, and we must not follow it.
    if target.name == ".." or os.path.realpath(target.parent) != str(target.parent):
        return
    if target.is_dir() and not target.is_symlink():
        shutil.rmtree(target)
    target.unlink(missing_ok=True)
    for parent in parents(path):
        with suppress(OSError):
            (folder / parent).rmdir()


def _special(entries: Changes) -> dict[str, Entry]:
    found = {}
    for path, entry in entries.items():
        if entry and (entry[0] == SUBMODULE or lfs.holds_attributes(path, entry)):
            found[path] = entry
    return found


def _submodules(entries: Mapping[str, Entry]) -> dict[str, Entry]:
    return {path: entry for path, entry in entries.items() if entry[0] == SUBMODULE}


def _conversion_settings(repo: Repo) -> list[str]:
    """What decides the bytes of a checkout, besides the tree's own attributes."""
    settings = [f"{key} {value}" for key, value in repo.config.items() if key.startswith(_CONVERTING)]
    users = os.path.join(os.environ.get("XDG_CONFIG_HOME") or "~/.config", "git/attributes")
    for path in (repo.common_dir / "info/attributes", Path(repo.config.get("core.attributesfile", users))):
        with suppress(OSError, RuntimeError):
            settings.append(os.fsdecode(path.expanduser().read_bytes()))
    return settings


def _set_head(objects: Objects, copy: Repo, tree: str, base: str | None, alone: bool) -> None:
    repo = objects.repo
    (copy.git_dir / "objects/info/alternates").write_bytes(b"\n".join(map(os.fsencode, repo.object_folders)))
    head = base
    if base is None or tree != objects.id_at(base, ""):
        parents = ["-p", base] if base and not alone else []
        made = copy.run("commit-tree", "--no-gpg-sign", "-m", "The judged files", *parents, tree, env=NOBODY)
        head = made.decode().strip()
    updates = [f"update HEAD {head}"]
    if alone:
        (copy.git_dir / "shallow").write_text(f"{head}\n")
    else:
        # A build may take its version from the tags.
        updates += [f"update {tag}" for tag in repo.tags]
        if repo.shallow:
            shutil.copy(repo.common_dir / "shallow", copy.git_dir)
    lines = os.fsencode("\n".join(updates) + "\n")
    copy.run("-c", f"core.hooksPath={os.devnull}", "update-ref", "--stdin", stdin=lines)


def _resolve_pointers(
    repo: Repo, attributes: Mapping[str, Entry], entries: Mapping[str, Entry], folder: Path
) -> None:
    """A server or a CI job may have Git LFS content, and no filter that checks it out."""
    for path in lfs.tracked_paths(repo, attributes, entries):
        target = folder / path
        mode, _ = entries[path]
        is_regular_file = mode.startswith("100")
        if is_regular_file and target.stat().st_size < lfs.MAX_POINTER:
            with suppress(MalformedPointer):
                target.write_bytes(lfs.content(repo, path, target.read_bytes(), False).read())


def _fill_submodule(repo: Repo, path: str, commit: str, folder: Path, alone: bool, is_edited: bool) -> None:
    """A submodule that this clone lacks stays empty, as in a plain checkout, unless the change moves it."""
    for source in _submodule_clones(repo, path):
        if repo.lfs_remote and source.root == repo.root / path and not source.commit_id(commit):
            with suppress(GitFailed):
                source.run("fetch", "--quiet", "--no-tags", "--no-write-fetch-head", "origin", commit)
        if source.commit_id(commit):
            with closing(Objects(source)) as objects:
                check_out(objects, Committed(objects, commit).tree_id, commit, folder, alone, Checkout())
            return
    if is_edited or (repo.root / path / ".git").exists():
        raise NotStarted(
            f"the submodule {path} is to be at {commit[:12]}, which this clone does not have. "
            "Run: git submodule update --init --recursive && git submodule foreach git fetch"
        )


def _submodule_clones(repo: Repo, path: str) -> Iterator[Repo]:
    """The one at that path, then those that git keeps for submodules which were moved or removed."""
    if (repo.root / path / ".git").exists():
        yield Repo(repo.root / path, {})
    for parent, folders, files in os.walk(repo.common_dir / "modules"):
        if "HEAD" in files:
            folders.clear()
            yield Repo(Path(parent), {"GIT_DIR": parent, "GIT_WORK_TREE": parent})
