"""Recognising an edit after a rebase or a squash has made it to other bytes."""

from collections import Counter
from collections.abc import Iterable, Iterator

from receipt_checker.files import sha256
from receipt_checker.limits import MAX_OWN_FILE
from receipt_checker.results import EditMark
from receipt_checker.trees import Trees


def edit_marks(paths: Iterable[str], trees: Trees) -> Iterator[EditMark]:
    """For each file that git could merge with someone else's edit."""
    for path in paths:
        old, new = trees.fork.get(path), trees.own.get(path)
        if old and new and not (old.digest or new.digest) and max(old.size, new.size) <= MAX_OWN_FILE:
            yield _mark(path, old.read(), new.read())


def _mark(path: str, old: bytes, new: bytes) -> EditMark:
    before, after = Counter(old.split(b"\n")), Counter(new.split(b"\n"))
    lines = [b"-" + line for line in (before - after).elements()]
    lines += (b"+" + line for line in (after - before).elements())
    return EditMark(path, sha256(old)[:12], sha256(b"\n".join(sorted(lines)))[:16])
