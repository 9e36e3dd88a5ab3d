"""The lines that differ between two sets of files, and the files that hold a text, as git finds them."""

import os
import re
from collections.abc import Collection, Iterable, Iterator, Mapping

from receipt_checker.core.globs import composed
from receipt_checker.core.trees import Edit
from receipt_checker.git.listing import SUBMODULE, Committed, Listing
from receipt_checker.git.objects import Objects
from receipt_checker.git.repo import GitFailed, Repo, split
from receipt_checker.git.scratch import Entry
from receipt_checker.git.writing import write_tree

# Attributes could call any file binary, or have a program rewrite it, and so hide its lines.
_OPTIONS = ("-r", "-z", "--raw", "--patch", "--unified=0", "--find-renames", "--text", "--no-textconv")


def edits(objects: Objects, old: Mapping[str, Entry], new: Mapping[str, Entry]) -> list[Edit]:
    output = objects.repo.run("diff-tree", *_OPTIONS, _tree(objects, old), _tree(objects, new))
    records, _, patches = output.partition(b"\0\0")
    if not records:
        return []
    # Each line of a file has a mark before it, so none can pass for the start of a patch.
    pairs = zip(_paths(records), patches.split(b"\ndiff --git "), strict=True)
    return [_edit(path, patch) for path, patch in pairs]


def holding(repo: Repo, tree: str, texts: Collection[str], among: Iterable[str]) -> list[str]:
    """It looks in the files that these globs match, and perhaps in more."""
    options = ("--fixed-strings", "--files-with-matches", "--full-name", "--no-color", "-z", "-a", "-f", "-")
    wildcards = {"GIT_LITERAL_PATHSPECS": "0", "GIT_NOGLOB_PATHSPECS": "0"}
    process = repo.start(
        "grep", "--no-recurse-submodules", *options, tree, "--", *map(_pathspec, among), env=wildcards
    )
    output, errors = process.communicate("\n".join(texts).encode())
    # Finding nothing is exit 1, with nothing said.
    if process.returncode > 1:
        raise GitFailed(f"git grep failed: {errors.decode(errors='replace').strip()}")
    return [name.removeprefix(f"{tree}:") for name in split(output)]


def _pathspec(pattern: str) -> str:
    """git's `*` crosses folders. It also stands in for whatever git might read otherwise than we do."""
    return re.sub(r"\*\*/|[^A-Za-z0-9/._-]", "*", composed(pattern))


def _tree(objects: Objects, entries: Mapping[str, Entry]) -> str:
    """All with one mode, since git gives two patches for a file that becomes a link."""
    files = {path: ("100644", oid) for path, (mode, oid) in entries.items() if mode != SUBMODULE}
    return write_tree(objects, Listing(Committed(objects, None), files))


def _paths(records: bytes) -> Iterator[str]:
    fields = iter(records.split(b"\0"))
    for record in fields:
        if record.split()[-1].startswith(b"R"):
            next(fields)  # The name that it had.
        yield os.fsdecode(next(fields))


def _edit(path: str, patch: bytes) -> Edit:
    added, removed, number = [], [], None
    for line in patch.split(b"\n"):
        if hunk := re.match(rb"@@ \S+ \+(\d+)", line):
            number = int(hunk[1])
        elif number is not None and line.startswith(b"-"):
            removed.append(line[1:])
        elif number is not None and line.startswith(b"+"):
            added.append((number, line[1:]))
            number += 1
    return Edit(path, added, removed)
