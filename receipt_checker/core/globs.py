"""Path patterns: `*` stays within a folder, `**` crosses folders, and nothing else is special."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cache
from itertools import product
from typing import Generic, TypeVar

RULES_DIR = ".receipt-checker/"
RECEIPTS_DIR = ".receipts/"
SEALED_DIR = RULES_DIR + "sealed/"
OWN_DIRS = (RULES_DIR, RECEIPTS_DIR)

RECEIPT_NAME = re.compile(r"\.receipts/([^/]+)/(?:(.+)\.)?[0-9a-f]{12}\.(json|dsse)", re.DOTALL)
RECEIPT_ATTRIBUTES = RECEIPTS_DIR + ".gitattributes"

T = TypeVar("T")

_WILDCARD = re.compile(r"((?<![^/])\*\*/|\*\*|\*)")
_RULES_FILE = (
    r"\.receipt-checker/(tasks/[^/]+\.toml|sealed/[^/]+\.age|policy\.toml|signers|\w+\.schema\.json)"
)
# Windows reads a backslash as a separator, a colon as a drive or a stream, and "git~1" or ".git." as .git.
_UNSAFE_STEP = re.compile(r"[. ]*|\.git[. ]*(:.*)?|git~1", re.IGNORECASE)


def is_receipt(path: str) -> bool:
    """Whether the path is named like a file that the hooks add."""
    return path.startswith(RECEIPTS_DIR) and bool(path == RECEIPT_ATTRIBUTES or RECEIPT_NAME.fullmatch(path))


def sealed_path(name: str) -> str:
    return f"{SEALED_DIR}{name}.age"


def is_safe_to_write(path: str) -> bool:
    """Whether it stays inside a folder, and out of its .git, on every system."""
    return not (re.match("[A-Za-z]:", path) or any(map(_UNSAFE_STEP.fullmatch, re.split(r"[/\\]", path))))


def is_glob(pattern: str) -> bool:
    return "*" in pattern


def composed(path: str) -> str:
    """The path in NFC. Some disks store an accent apart from its letter, which must not make another name."""
    return path if path.isascii() else unicodedata.normalize("NFC", path)


def matches(pattern: str, path: str) -> bool:
    if _matches(pattern, path):
        return True
    return not (pattern + path).isascii() and _matches(composed(pattern), composed(path))


def _matches(pattern: str, path: str) -> bool:
    if not is_glob(pattern):
        return pattern == path
    # A wildcard reaches into our own two folders only if the pattern spells the folder out.
    if path.startswith(OWN_DIRS) and not pattern.startswith(OWN_DIRS):
        return False
    return _compiled(pattern).fullmatch(path) is not None


def matches_any(patterns: Iterable[str], path: str) -> bool:
    return any(matches(pattern, path) for pattern in patterns)


def matches_in_change(patterns: Iterable[str], path: str) -> bool:
    """As `matches_any`, but in our own two folders only receipts and rules are safe from a wildcard."""
    if not path.startswith(OWN_DIRS) or re.fullmatch(_RULES_FILE, path):
        return matches_any(patterns, path)
    return not is_receipt(path) and any(_compiled(pattern).fullmatch(path) for pattern in patterns)


def subsumes(outer: str, inner: str) -> bool:
    """Whether `outer` matches every path that `inner` can."""
    # Try `outer` on the shallowest and the deepest paths that `inner` matches. A NUL stands for any name,
    # since no path holds one, and so only a wildcard can match it.
    deep = "\0/" * (outer.count("/") + 1)
    extremes = {"**/": ("", deep), "**": ("\0", deep + "\0"), "*": ("\0",)}
    choices = [extremes.get(part, (part,)) for part in _WILDCARD.split(inner)]
    return all(matches(outer, "".join(parts)) for parts in product(*choices))


def overlap(left: str, right: str) -> bool:
    """Whether two patterns could match one path, as far as their fixed starts and ends tell."""
    if not is_glob(left):
        return matches(right, left)
    if not is_glob(right):
        return matches(left, right)
    if "**" not in left + right and left.count("/") != right.count("/"):
        return False
    left_parts, right_parts = _WILDCARD.split(composed(left)), _WILDCARD.split(composed(right))
    short_start, long_start = sorted([left_parts[0], right_parts[0]], key=len)
    short_end, long_end = sorted([left_parts[-1], right_parts[-1]], key=len)
    return long_start.startswith(short_start) and long_end.endswith(short_end)


def parents(path: str) -> Iterator[str]:
    """The folders above a path, nearest first."""
    while path := path.rpartition("/")[0]:
        yield path


def could_hold(folder: str, pattern: str) -> bool:
    """Whether a match could lie inside `folder`. A pattern that starts with `**` points to no folder."""
    wanted = pattern.split("/")
    for depth, (part, name) in enumerate(zip(wanted, folder.split("/"), strict=False)):
        if "**" in part:
            return depth > 0
        if not matches(part, name):
            return False
    return len(wanted) > folder.count("/") + 1


class PatternIndex(Generic[T]):
    """Finds what matches a path in time that does not grow with the number of unrelated patterns."""

    def __init__(self, entries: Iterable[tuple[str, T]]) -> None:
        self._by_stem: dict[str, list[tuple[str, T]]] = defaultdict(list)
        for pattern, owner in entries:
            stem = pattern.partition("*")[0].rpartition("/")[0] if is_glob(pattern) else pattern
            self._by_stem[composed(stem)].append((pattern, owner))

    def owners(self, path: str) -> list[T]:
        found = {}
        name = composed(path)
        for stem in (name, *parents(name), ""):
            for pattern, owner in self._by_stem.get(stem, ()):
                if matches(pattern, path):
                    found[owner] = True
        return list(found)


@cache
def _compiled(pattern: str) -> re.Pattern[str]:
    wildcards = {"**/": "(?:.*/)?", "**": ".*", "*": "[^/]*"}
    parts = _WILDCARD.split(pattern)
    return re.compile("".join(wildcards.get(part) or re.escape(part) for part in parts), re.DOTALL)
