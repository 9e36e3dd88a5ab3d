"""Lending ignored files of the work tree to a program, without copying them."""

import os
import shutil
from pathlib import Path

from receipt_checker.evidence.host import NotStarted
from receipt_checker.globs import parents


def lend(path: str, source: Path, root: Path, folder: Path) -> None:
    """Make `source`, which is at `path` under `root`, appear at that path in `folder`."""
    target = folder / path
    if os.path.lexists(target) or any(os.path.islink(folder / step) for step in parents(path)):
        raise NotStarted(f"it borrows {path}, but the judged files hold that path or a link above it")
    target.parent.mkdir(parents=True, exist_ok=True)
    if source.is_dir():
        _link_entries(source, target, root, folder, deeper=True)
    else:
        shutil.copy(source, target)


def _link_entries(source: Path, target: Path, root: Path, folder: Path, deeper: bool) -> None:
    """A new folder of links, so that what a program adds or removes there never reaches the work tree.

    A package manager links a project's own packages into node_modules and its scopes. Those links are
    made anew, so that they lead to the judged files.
    """
    target.mkdir()
    for entry in source.iterdir():
        if entry.is_symlink():
            (target / entry.name).symlink_to(_destination(entry, root, folder))
        elif deeper and entry.is_dir() and any(child.is_symlink() for child in entry.iterdir()):
            _link_entries(entry, target / entry.name, root, folder, deeper=False)
        else:
            (target / entry.name).symlink_to(entry)


def _destination(link: Path, root: Path, folder: Path) -> Path:
    destination = Path(os.path.normpath(link.parent / link.readlink()))
    return folder / destination.relative_to(root) if destination.is_relative_to(root) else destination
