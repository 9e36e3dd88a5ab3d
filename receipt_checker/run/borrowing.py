"""A check's `borrow`: ignored paths of the work tree, such as node_modules, that its program needs.

They are copied and never linked, since through a link the program could damage the originals.
"""

import os
import shutil
from collections.abc import Collection
from itertools import product
from pathlib import Path

from receipt_checker.core.errors import NotStarted
from receipt_checker.core.globs import parents

# vitest rewrites these whenever it runs, and needs nothing from them.
_CACHES = (".vite", ".vite-temp")


def copy_borrowed(path: str, root: Path, folder: Path) -> None:
    """Copy what is at `path` under `root` to that path in `folder`."""
    source, target = root / path, folder / path
    if os.path.lexists(target) or any(os.path.islink(folder / step) for step in parents(path)):
        raise NotStarted(f"it borrows {path}, but the judged files hold that path or a link above it")
    target.parent.mkdir(parents=True, exist_ok=True)
    _copy(source.resolve(), target, {source.resolve(): target, root.resolve(): folder})
    if (target / "pyvenv.cfg").is_file():
        _relocate_scripts(target / "bin", source, target)
    elif target.name == "node_modules":
        _relocate_scripts(target / ".bin", root.resolve(), folder)


def restore(paths: Collection[str], root: Path, folder: Path) -> bool:
    """Copy these borrowed paths again, if each is a file that was copied as it is."""
    for path in paths:
        source = root / path
        if source.is_symlink() or not source.is_file() or source.parent.name in ("bin", ".bin"):
            return False
    for path in paths:
        shutil.copy2(root / path, folder / path)
    return True


def fingerprint(source: Path, root: Path) -> int:
    """The sum of the times of change of all that a copy would hold, but for Python's own caches."""
    total = source.stat().st_ctime_ns
    waiting = [str(source.resolve())]
    # A link into one of these is copied as a link.
    seen: tuple[str, ...] = (f"{root.resolve()}{os.sep}", f"{waiting[0]}{os.sep}")
    while waiting:
        if not os.path.isdir(folder := waiting.pop()):
            continue
        for entry in os.scandir(folder):
            if entry.name == "__pycache__" or _is_cache(entry):
                continue
            total += entry.stat(follow_symlinks=False).st_ctime_ns
            if entry.is_dir(follow_symlinks=False):
                waiting.append(entry.path)
            elif entry.is_symlink() and os.path.exists(destination := os.path.realpath(entry)):
                inside = os.path.join(destination, "")
                if not (inside.startswith(seen) or seen[0].startswith(inside)):
                    total += os.stat(destination).st_ctime_ns
                    waiting.append(destination)
                    seen += (inside,)
    return total


def _copy(source: Path, target: Path, copies: dict[Path, Path]) -> None:
    """`copies` says where the folders that a link may lead into are to be found in the program's folder."""
    if source.is_file():
        shutil.copy2(source, target)
    elif source.is_dir():
        target.mkdir()
        for entry in os.scandir(source):
            if entry.is_symlink():
                _copy_link(Path(entry), target / entry.name, copies)
            elif not _is_cache(entry):
                _copy(Path(entry), target / entry.name, copies)


def _is_cache(entry: os.DirEntry[str]) -> bool:
    return entry.name in _CACHES and Path(entry).parent.name == "node_modules"


def _copy_link(link: Path, target: Path, copies: dict[Path, Path]) -> None:
    """A package manager links a project's own packages into node_modules. Those lead to the judged files."""
    destination = Path(os.path.realpath(link))
    # What it names may be another link, which the judged files may have lead elsewhere.
    named = Path(os.path.normpath(link.parent / link.readlink()))
    for place, (original, copy) in product((named, destination), copies.items()):
        if place.is_relative_to(original):
            target.symlink_to(os.path.relpath(copy / place.relative_to(original), target.parent))
            return
    if any(place.is_relative_to(destination) for place in (*copies, target)):
        raise NotStarted(f"it borrows the link {link}, which leads to a folder that holds the project")
    # An installed program, such as a virtual environment's Python, finds its libraries by where it lies.
    is_installed = link.parent.name in ("bin", ".bin") and os.access(destination, os.X_OK)
    if is_installed or not destination.exists():
        target.symlink_to(destination)
    else:
        _copy(destination, target, {**copies, destination: target})


def _relocate_scripts(scripts: Path, original: Path, copy: Path) -> None:
    """These name their folder: a copy's pip would install into the original, and pnpm's load from it."""
    if scripts.is_symlink():
        return
    for script in scripts.glob("*"):
        if script.is_symlink() or not script.is_file():
            continue
        text = script.read_bytes()
        if text.startswith(b"#"):
            script.write_bytes(text.replace(os.fsencode(original), os.fsencode(copy)))
