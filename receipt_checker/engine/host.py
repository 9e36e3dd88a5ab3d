"""A repository as the host of a change's programs: its trees, what it lends, and the runs it remembers."""

import json
import os
from collections.abc import Callable
from contextlib import suppress
from functools import cache, cached_property, partial
from pathlib import Path
from typing import Any

from receipt_checker.core.errors import NotStarted
from receipt_checker.core.files import sha256, write_atomically
from receipt_checker.core.globs import is_receipt
from receipt_checker.core.trees import Trees
from receipt_checker.engine.change import Change, Occasion
from receipt_checker.git import worktree
from receipt_checker.git.snapshots import Snapshot
from receipt_checker.run.host import Host
from receipt_checker.trust.boundary import Trust
from receipt_checker.version import __version__

_RUNS_KEPT = 200


class GitHost(Host):
    """`merge` gives the change merged with the base's tip, or None where they conflict."""

    def __init__(self, trust: Trust, change: Change, merge: Callable[[], Snapshot | None]) -> None:
        repo = trust.store.repo
        super().__init__(repo.root if repo.has_work_tree else None, change.deadline, repo.keyring)
        self._store = trust.store
        self._trees = cache(lambda: _trees(trust, change, merge()))
        self._work_trees = cache(lambda: worktree.work_trees(repo))
        self._is_ignored = cache(lambda path: worktree.is_ignored(trust.store, path))
        # CI reuses no run, since the code that is being judged could have forged the record of one.
        self.remembers = change.occasion is not Occasion.FINAL and not os.environ.get("CI")
        self._runs = repo.state_dir / "runs"

    def work_trees(self) -> list[Path]:
        return self._work_trees()

    def lend(self, path: str) -> Path:
        found = super().lend(path)
        if not self._is_ignored(path):
            raise NotStarted(f"it borrows {path}, but git tracks that or does not ignore it")
        return found

    def trees(self) -> Trees:
        return self._trees()

    def recall(self, key: object) -> Any:
        with suppress(OSError, ValueError):
            path = self._runs / self._name(key)
            seal, _, body = path.read_bytes().partition(b"\n")
            path.touch()
            if seal == sha256(body).encode():
                return json.loads(body)
        return None

    def remember(self, key: object, value: Any) -> None:
        body = json.dumps(value).encode()
        with suppress(OSError):
            write_atomically(self._runs / self._name(key), sha256(body).encode() + b"\n" + body, mode=0o600)
            for old in sorted(self._runs.iterdir(), key=os.path.getmtime)[:-_RUNS_KEPT]:
                old.unlink()

    def _name(self, key: object) -> str:
        return sha256(json.dumps([__version__, self._surroundings, key]).encode())

    @cached_property
    def _surroundings(self) -> list[str]:
        from receipt_checker.git.checkout import surroundings

        return surroundings(self._store.repo)


def _trees(trust: Trust, change: Change, merged: Snapshot | None) -> Trees:
    from receipt_checker.git.trees import GitTree

    tree_of = partial(GitTree, base=trust.base.commit if trust.base else None)
    base, own = tree_of(trust.snapshot), tree_of(change.snapshot)
    paths = frozenset(path for path in change.unlanded if not is_receipt(path))
    fork = base
    if change.forks:
        fork = tree_of(trust.store.at(change.forks[0]))
    if merged:
        before, after = base, tree_of(merged)
    else:
        before, after = fork, own
    return Trees(before, after, base, own, fork, paths)
