"""A program's folder, kept between runs so that only what differs has to be laid out again.

Nothing that a run leaves may reach the next. So each file is stamped with its inode and the time of its last
change, which no program can set, and whatever lacks its stamp is removed. While a program runs, the stamps
are only in memory. A folder is taken and put back by renaming it, so no two runs share one, and a kill costs
only the time to lay it out afresh.
"""

import itertools
import marshal
import os
import stat
import sys
import tempfile
import time
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from receipt_checker.core.files import sha256
from receipt_checker.core.globs import parents
from receipt_checker.core.trees import Checkout, Tree
from receipt_checker.run import borrowing
from receipt_checker.version import __version__

_PREFIX = "receipt-checker-"
# A smaller folder is laid out in no time, and is not worth the room.
_FEWEST_FILES = 500
_MOST_KEPT = 4

Stamps = dict[str, tuple[int, int]]
_FITS_NO_FILE = (0, 0)


class RunFolder:
    """One for a single run. The judged files go into `project`, in `top`."""

    def __init__(self, top: Path) -> None:
        self.top = top
        # The borrowed paths that need not be copied again.
        self.borrowed: list[str] = []
        self._folder = top / "project"

    def lay_out(self, tree: Tree, borrow: Sequence[str], alone: bool) -> None:
        tree.lay_out(self._folder, alone)

    def stamp(self, but: Collection[str]) -> None:
        """Say that the folder is as it should be, but for these files."""


class KeptFolder(RunFolder):
    """One that starts with what is intact of the last run's."""

    def __init__(self, top: Path, root: Path, given: object) -> None:
        super().__init__(top)
        self._root = root
        self._resting = top.with_suffix(".kept")
        self._key = repr([__version__, Checkout._fields, sys.version, given])
        self._checkout = Checkout()
        self._stamps: Stamps = {}
        self._altered: set[str] = set()
        self._to_be_copied: list[str] = []

    def lay_out(self, tree: Tree, borrow: Sequence[str], alone: bool) -> None:
        with suppress(OSError, EOFError, ValueError, TypeError), _temporary() as trash:
            self._take(trash, borrow, tree)
        self._checkout = tree.lay_out(self._folder, alone, self._checkout)
        self._altered.update(self._checkout.altered)
        # A submodule that the tree no longer has was removed with all that was in it.
        self.borrowed = [path for path in self.borrowed if (self._folder / path).exists()]
        self._to_be_copied = [path for path in borrow if path not in self.borrowed]

    def stamp(self, but: Collection[str]) -> None:
        """What is in a submodule gets no stamp, since each checkout fills that anew."""
        paths = {"", *self._altered, *self._to_be_copied}
        for path in list(paths):
            paths.update(parents(path))
        for path in paths:
            self._stamps.pop(path, None)
            with suppress(OSError):
                self._stamps[path] = _stamp(os.lstat(f"{self._folder}/{path}"))
        self._stamps.update(dict.fromkeys(but, _FITS_NO_FILE))
        for borrowed in self._to_be_copied:
            if (self._folder / borrowed).is_dir():
                for path, stamp in _walk(self._folder, f"{borrowed}/", self._stamps):
                    self._stamps[path] = stamp
        if len(self._stamps) >= _FEWEST_FILES:
            _wait_for_the_clock(self.top)

    def put_back(self) -> None:
        if len(self._stamps) < _FEWEST_FILES:
            return
        with suppress(OSError), _temporary() as trash:
            packed = trash / "packed"
            packed.mkdir(mode=0o700)
            state: Any = (self._key, self._stamps, *self._checkout._replace(altered=()))
            (packed / "state").write_bytes(marshal.dumps(state))
            self._folder.rename(packed / "project")
            packed.rename(self._resting)
            others = filter(_is_ours, self.top.parent.glob(f"{_PREFIX}*.kept"))
            for old in sorted(others, key=os.path.getmtime)[:-_MOST_KEPT]:
                old.rename(trash / old.name)

    def _take(self, trash: Path, borrow: Sequence[str], judged: Tree) -> None:
        packed = self._resting.rename(trash / "packed")
        if not _is_ours(packed):
            return
        key, stamps, *checkout = marshal.loads((packed / "state").read_bytes())
        folder = packed / "project"
        # Build tools go by dates, so the judged files have to be newer than all that is borrowed.
        if key != self._key or stamps[""] != _stamp(folder.lstat()):
            return
        intact, lost = _sweep(folder, stamps, trash), stamps.keys()
        borrowed = []
        for number, path in enumerate(borrow):
            damaged = [other for other in lost if _overlaps(path, other)]
            if not judged.occupies(path) and borrowing.restore(damaged, self._root, folder):
                borrowed.append(path)
                self._altered.update(damaged)
            elif path in intact:
                (folder / path).rename(trash / f"borrowed-{number}")
                intact = {other: stamp for other, stamp in intact.items() if not _overlaps(path, other)}
        earlier = Checkout(*checkout)._replace(altered=lost)
        # A build that rewrites judged files may go by their dates, so all get those of a new checkout.
        if any(stamps[path] != _FITS_NO_FILE and not _overlaps(path, *borrow) for path in lost):
            earlier = earlier._replace(settings="")
        folder.rename(self._folder)
        self.borrowed, self._stamps, self._checkout = borrowed, intact, earlier


@contextmanager
def fresh_folder() -> Iterator[RunFolder]:
    with _temporary() as top:
        yield RunFolder(top)


@contextmanager
def kept_folder(root: Path, borrow: Sequence[str], given: object) -> Iterator[KeptFolder]:
    """It has the same path each time, which compilers' caches go by. It starts anew once `given` differs."""
    name = _PREFIX + sha256(repr([os.getuid(), root, borrow]).encode())[:12]
    for number in itertools.count():
        top = Path(tempfile.gettempdir()).resolve() / f"{name}-{number}"
        with suppress(FileExistsError):
            top.mkdir(mode=0o700)
            break
    try:
        kept = KeptFolder(top, root, given)
        yield kept
        kept.put_back()
    finally:
        with suppress(OSError), _temporary() as trash:
            top.rename(trash / "top")


@contextmanager
def _temporary() -> Iterator[Path]:
    """What is moved here is removed, whatever its permissions."""
    with tempfile.TemporaryDirectory(prefix=_PREFIX, ignore_cleanup_errors=True) as name:
        yield Path(name).resolve()


def _sweep(folder: Path, stamps: Stamps, trash: Path) -> Stamps:
    """Remove all that is not as it was stamped. The stamps of the rest are moved into the result."""
    intact = {"": stamps.pop("")}
    for number, (path, stamp) in enumerate(_walk(folder, "", intact)):
        if stamps.get(path) == stamp:
            intact[path] = stamps.pop(path)
        else:
            os.rename(folder / path, trash / str(number))
    return intact


def _walk(folder: Path, start: str, accepted: Stamps) -> Iterator[tuple[str, tuple[int, int]]]:
    """Each path with its stamp. It enters only the folders that the caller then puts into `accepted`."""
    waiting = [start]
    while waiting:
        prefix = waiting.pop()
        for entry in list(os.scandir(f"{folder}/{prefix}")):
            path = prefix + entry.name
            yield path, _stamp(entry.stat(follow_symlinks=False))
            if entry.is_dir(follow_symlinks=False) and path in accepted:
                waiting.append(f"{path}/")


def _stamp(status: os.stat_result) -> tuple[int, int]:
    """A folder's time changes with what is in it, so its mode stands for that."""
    return status.st_ino, status.st_mode if stat.S_ISDIR(status.st_mode) else status.st_ctime_ns


def _wait_for_the_clock(top: Path) -> None:
    """A file system's clock moves in steps, and an edit within the stamp's own step would not show."""
    top.touch()
    stamped = top.stat().st_ctime_ns
    while top.stat().st_ctime_ns == stamped:
        time.sleep(0.001)
        top.touch()


def _overlaps(path: str, *others: str) -> bool:
    """Whether any of the others is that path, or lies above or below it."""
    return any(f"{path}/".startswith(f"{other}/") or other.startswith(f"{path}/") for other in others)


def _is_ours(folder: Path) -> bool:
    status = folder.lstat()
    return stat.S_ISDIR(status.st_mode) and status.st_uid == os.getuid()
