"""A private index, for having git convert files without touching the user's."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

from receipt_checker.git.repo import Repo, configured, joined

# A mode and an object id. A plain tuple, since there is one for each tracked file.
Entry = tuple[str, str]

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

    def put(self, entries: Mapping[str, Entry]) -> None:
        self.run("update-index", "--add", "-z", "--index-info", stdin=index_info(entries))


@contextmanager
def scratch_index(
    repo: Repo, parent: Path | None = None, work_tree: Path | None = None
) -> Iterator[ScratchIndex]:
    import tempfile

    with tempfile.TemporaryDirectory(prefix="receipt-checker-", dir=parent) as folder:
        yield ScratchIndex(repo, Path(folder), work_tree)


def index_info(entries: Mapping[str, Entry]) -> bytes:
    return joined(f"{mode} {oid}\t{path}" for path, (mode, oid) in entries.items())
