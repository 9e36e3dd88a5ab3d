"""What a check may ask of the machine that it runs on."""

import math
from pathlib import Path
from typing import Any

from receipt_checker.core.errors import CannotCheck, NotStarted
from receipt_checker.core.trees import Trees
from receipt_checker.sealing.keyring import Keyring


class Host:
    """A plain folder or, with no `root`, nothing but memory. It has no change, and remembers no run."""

    remembers = False

    def __init__(
        self, root: Path | None = None, deadline: float = math.inf, keyring: Keyring | None = None
    ) -> None:
        self.root = root
        # On the monotonic clock. A program that runs past it is stopped, and raises PastDeadline.
        self.deadline = deadline
        self.keyring = keyring or Keyring()
        # Of each borrowed path, taken once: every run asks, and node_modules is large.
        self.fingerprints: dict[str, int] = {}

    def work_trees(self) -> list[Path]:
        """The folders that hold a copy of the project which is not the one being judged."""
        return [self.root] if self.root else []

    def lend(self, path: str) -> Path:
        """Where a path in a check's `borrow` is in the work tree, to be copied from. Raises NotStarted."""
        if self.root is None or not (self.root / path).exists():
            raise NotStarted(f"it borrows {path}, which is not in the work tree; install or build it there")
        return self.root / path

    def trees(self) -> Trees:
        raise CannotCheck(
            'A task with judge = "change" judges a branch against its base, and there is none here.',
            "In a repository, run: receipt-checker verify",
        )

    def recall(self, key: object) -> Any:
        """Where it `remembers`: what was remembered under a key, or None. Both are plain JSON values."""
        return None

    def remember(self, key: object, value: Any) -> None:
        return
