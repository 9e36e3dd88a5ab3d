"""Whether the receipts of a task that judges changes name every file of this change.

No one receipt has to: commits are stacked, squashed and merged, and each brings its own.
"""

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence

from receipt_checker.engine.change import Change
from receipt_checker.git import history
from receipt_checker.git.scratch import Entry
from receipt_checker.git.snapshots import Snapshot
from receipt_checker.git.trees import GitTree
from receipt_checker.receipts.names import Slot
from receipt_checker.receipts.statement import Receipt
from receipt_checker.receipts.store import ReceiptStore
from receipt_checker.results import Result
from receipt_checker.tasks.task import Lifetime, Task
from receipt_checker.trust.boundary import Trust


class Coverage:
    """One task's receipts in one change. `receipts` are those that have been found to name a file."""

    def __init__(self, trust: Trust, change: Change, task: Task, held: ReceiptStore) -> None:
        self._trust = trust
        self._change = change
        self._task = task
        self._held = held
        self._naming: dict[tuple[str, str | None], list[str]] = defaultdict(list)
        self._combined: set[tuple[str, Entry | None]] = set()
        self.receipts: list[str] = []

    def unnamed(self, result: Result) -> list[str]:
        """The result's paths that no receipt speaks for. The landed ones are many, so they are read last."""
        slot, files = Slot(self._task.id, None), list(result.files)
        brought = set(self._change.unlanded)
        for among in (brought, set(self._held.names(slot)) - brought):
            for receipt in self._counting(slot, among):
                for subject in receipt.subjects:
                    self._naming[subject].append(receipt.path)
                if receipt.path in brought:
                    self._note_moved_edits(receipt, result)
            self.receipts += (name for file in files for name in self._naming[file])
            files = [file for file in files if not self._naming[file]]
            if files and self._held.names(slot):
                files = self._uncombined(files)
            if not files or self._task.lifetime is Lifetime.ONCE:
                break
        return [path for path, _ in files]

    def _note_moved_edits(self, receipt: Receipt, result: Result) -> None:
        """A rebase or a squash makes the same edit to a file that the base has changed since."""
        earlier, digests = {edit.path: edit for edit in receipt.edits}, dict(result.files)
        for edit in (edit for edit in result.edits if edit.path in earlier):
            if earlier[edit.path].lines == edit.lines and earlier[edit.path].start != edit.start:
                self._naming[edit.path, digests[edit.path]].append(receipt.path)

    def _counting(self, slot: Slot, among: Collection[str]) -> Iterator[Receipt]:
        for receipt in self._held.well_formed(slot, among):
            closes = receipt.statement["predicate"].get("lifetime") == "once"
            if closes or self._task.lifetime is not Lifetime.ONCE:
                yield receipt

    def _uncombined(self, files: list[tuple[str, str | None]]) -> list[tuple[str, str | None]]:
        store, base, change = self._trust.store, self._trust.base, self._change
        if base and change.tips:
            paths = [path for path, _ in files]
            for commit, *parents in history.merges(store.repo, change.tips, base.commit):
                self._note_merge(store.at(commit), parents, paths)
            self._note_merge(change.snapshot, change.tips, paths)
        return [
            file for file in files if (file[0], change.snapshot.entries.get(file[0])) not in self._combined
        ]

    def _note_merge(self, merged: Snapshot, parents: Sequence[str], paths: list[str]) -> None:
        """A file is combined where the parents differ in it, and each has a version that is accounted for."""
        sides = [self._trust.store.at(parent) for parent in parents]
        contested = [path for path in paths if len({side.entries.get(path) for side in sides}) > 1]
        for parent, side in zip(parents, sides, strict=True):
            contested = self._accounted_for(contested, parent, side)
        self._combined.update((path, merged.entries.get(path)) for path in contested)

    def _accounted_for(self, paths: list[str], commit: str, side: Snapshot) -> list[str]:
        store, base = self._trust.store, self._trust.base
        if not paths or base is None:
            return []
        forks = [store.at(fork) for fork in history.merge_bases(store.repo, base.commit, commit)]
        tree, accounted = GitTree(side), []
        for path in paths:
            entry, file = side.entries.get(path), tree.get(path)
            has_landed = any(fork.entries.get(path) == entry for fork in forks)
            receipts = [] if has_landed else self._naming[path, file.sha256() if file else None]
            self.receipts += receipts
            if has_landed or receipts or (path, entry) in self._combined:
                accounted.append(path)
        return accounted
