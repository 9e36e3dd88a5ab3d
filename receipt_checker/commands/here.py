"""The repository that a command is run in."""

from pathlib import Path

from receipt_checker.git.repo import Repo
from receipt_checker.git.snapshots import Store


def repo() -> Repo:
    return Repo(Path.cwd())


def store() -> Store:
    return Store(Repo(Path.cwd(), read_ahead=True), may_fork=True)
