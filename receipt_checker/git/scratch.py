"""A private index, for having git convert files without touching the user's."""

import tempfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

from receipt_checker.git.repo import Repo, joined
from receipt_checker.git.snapshots import Entry

_PLAIN = ("core.splitIndex=false", "core.sparseCheckout=false", "core.fsmonitor=false", "core.safecrlf=false")


class ScratchIndex:
    def __init__(self, repo: Repo, folder: Path) -> None:
        self.folder = folder
        self._repo = repo

    def run(self, *arguments: str, stdin: bytes = b"") -> bytes:
        settings = (word for setting in _PLAIN for word in ("-c", setting))
        return self._repo.run(
            *settings, *arguments, stdin=stdin, env={"GIT_INDEX_FILE": str(self.folder / "index")}
        )

    def put(self, entries: Mapping[str, Entry]) -> None:
        self.run("update-index", "--add", "-z", "--index-info", stdin=index_info(entries))


@contextmanager
def scratch_index(repo: Repo, parent: Path | None = None) -> Iterator[ScratchIndex]:
    with tempfile.TemporaryDirectory(prefix="receipt-checker-", dir=parent) as folder:
        yield ScratchIndex(repo, Path(folder))


def index_info(entries: Mapping[str, Entry]) -> bytes:
    return joined(f"{mode} {oid}\t{path}" for path, (mode, oid) in entries.items())
