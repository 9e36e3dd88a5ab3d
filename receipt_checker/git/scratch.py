"""A private index, for having git convert files without touching the user's."""

import os
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

from receipt_checker.git.repo import GitFailed, Repo, configured, joined, split

# A mode and an object id. A plain tuple, since there is one for each tracked file.
Entry = tuple[str, str]
CONFLICT = "conflict"

# Porcelain diff would detect renames and obey the user's config.
_RAW = ("--raw", "-z", "--no-renames", "--no-abbrev", "--ita-invisible-in-index", "--ignore-submodules=none")
DIFF_INDEX = ("diff-index", "--cached", *_RAW)

_PLAIN = ("core.splitIndex=false", "core.sparseCheckout=false", "core.fsmonitor=false", "core.safecrlf=false")


class ScratchIndex:
    """An index file in a temporary folder, for the repository's work tree or another."""

    def __init__(self, repo: Repo, folder: Path, work_tree: Path | None) -> None:
        self.folder = folder
        self._repo = repo
        self._variables = {"GIT_INDEX_FILE": str(folder / "index")}
        if work_tree:
            self._variables |= {"GIT_DIR": str(repo.git_dir), "GIT_WORK_TREE": str(work_tree)}

    def run(self, *arguments: str, stdin: bytes = b"") -> bytes:
        return self._repo.run(*configured(_PLAIN), *arguments, stdin=stdin, env=self._variables)

    def ignored(self, paths: Iterable[str]) -> set[str]:
        """By the work tree's own rules, and not the user's."""
        return ignored(self._repo, paths, [f"core.excludesFile={os.devnull}"], self._variables)

    def changes_to(self, tree: str) -> dict[str, Entry | None]:
        """What would make the index hold that tree. None removes a path."""
        return read_changes(self.run(*DIFF_INDEX, "-R", tree, "--"))

    def put(self, entries: Mapping[str, Entry]) -> None:
        self.run("update-index", "--add", "-z", "--index-info", stdin=index_info(entries))


@contextmanager
def scratch_index(
    repo: Repo, parent: Path | None = None, work_tree: Path | None = None
) -> Iterator[ScratchIndex]:
    import tempfile

    with tempfile.TemporaryDirectory(prefix="receipt-checker-", dir=parent) as folder:
        yield ScratchIndex(repo, Path(folder), work_tree)


def ignored(
    repo: Repo, paths: Iterable[str], settings: Iterable[str] = (), variables: Mapping[str, str] | None = None
) -> set[str]:
    # check-ignore refuses to take paths literally, and fails where it finds none.
    variables = {**(variables or {}), "GIT_LITERAL_PATHSPECS": "0"}
    arguments = (*configured(settings), "check-ignore", "--no-index", "-z", "--stdin")
    try:
        found = repo.run(*arguments, stdin=joined(f"./{path}" for path in paths), env=variables)
    except GitFailed:
        return set()
    return {path.removeprefix("./") for path in split(found)}


def read_changes(output: bytes) -> dict[str, Entry | None]:
    """The new side of each path that `DIFF_INDEX` printed. None is for one that is removed."""
    fields = split(output)
    changes: dict[str, Entry | None] = {}
    for record, path in zip(fields[::2], fields[1::2], strict=True):
        _, mode, _, oid, status = record.split(" ")
        if status == "D":
            changes[path] = None
        elif status == "U":
            changes[path] = (CONFLICT, oid)
        else:
            changes[path] = (mode, oid)
    return changes


def index_info(entries: Mapping[str, Entry]) -> bytes:
    return joined(f"{mode} {oid}\t{path}" for path, (mode, oid) in entries.items())
