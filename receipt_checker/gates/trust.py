"""The trust boundary: the base, resolved once a run, and the rules that it holds."""

from collections.abc import Collection
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

from receipt_checker import globs
from receipt_checker.errors import CannotCheck
from receipt_checker.git import base as bases
from receipt_checker.git import history
from receipt_checker.git.base import HEADS, Choice
from receipt_checker.git.snapshots import Snapshot, Store
from receipt_checker.results import Base

if TYPE_CHECKING:
    from receipt_checker.tasks.rulebook import Rulebook
    from receipt_checker.tasks.runner import Setting
    from receipt_checker.tasks.task import TrustedTask


@dataclass(frozen=True, eq=False)
class Trust:
    """With no commit yet there is no base, and nothing is trusted."""

    store: Store
    base: Base | None
    on_server: bool = False
    # The default base, where this one is a release branch.
    default: "Trust | None" = None

    @property
    def where(self) -> str:
        return f"on {self.base.name}" if self.base else "on the base"

    @cached_property
    def snapshot(self) -> Snapshot:
        return self.store.at(self.base.commit if self.base else None)

    @cached_property
    def rules(self) -> "Rulebook[TrustedTask]":
        # Imported here: a commit that touches no artifact should not pay for loading the checks.
        from receipt_checker.tasks.rulebook import Rulebook
        from receipt_checker.tasks.task import TrustedTask

        paths = self.snapshot.under(globs.RULES_DIR)
        self.snapshot.prefetch(paths)
        return Rulebook(TrustedTask, self.snapshot, paths)

    @cached_property
    def head_forks(self) -> list[str]:
        """HEAD's merge bases with the base, as far as this clone has them."""
        repo = self.store.repo
        parents = history.committing_parents(repo)
        return history.merge_bases(repo, self.base.commit, *parents) if self.base and parents else []

    def require_sound(self, touched: Collection[str] = ()) -> None:
        """Broken rules stop everything but a change that could be their repair."""
        repairing = touched and all(path.startswith(globs.RULES_DIR) for path in touched)
        if self.rules.broken and not repairing:
            problems = "\n".join(error.message for error in self.rules.broken)
            advice = f"Their owner has to repair them, in a change that touches only {globs.RULES_DIR}"
            raise CannotCheck(f"The rules {self.where} are broken:\n{problems}", advice)

    def task(self, task_id: str) -> "TrustedTask":
        self.require_sound()
        if task_id not in self.rules.tasks and task_id in self.waiting():
            advice = "Commit it, and merge or push it there. Until then, verify --manifest FILE tries it."
            raise CannotCheck(f"Task {task_id} is in the work tree, but is not {self.where} yet.", advice)
        return self.rules.named(task_id, self.where)

    def waiting(self) -> list[str]:
        """The ids of the manifests on disk that the base does not have."""
        from receipt_checker.tasks.rulebook import TASKS_DIR

        found = sorted((self.store.repo.root / TASKS_DIR).glob("*.toml"))
        return [path.stem for path in found if TASKS_DIR + path.name not in self.snapshot.entries]

    def setting(self, change: Snapshot) -> "Setting":
        from receipt_checker.receipts.confirmations import confirmer
        from receipt_checker.receipts.store import ReceiptStore
        from receipt_checker.tasks.runner import Setting

        receipts = ReceiptStore(change)
        return Setting(
            base=self.snapshot,
            change=change,
            where=self.where,
            limits=self.rules.policy.limits,
            confirmer=lambda task: confirmer(task, receipts),
            defer_code=self.on_server and not self.store.repo.flag("receipt-checker.allowCommands"),
            defer_missing_content=self.on_server,
        )

    @cached_property
    def trusted_files(self) -> "globs.PatternIndex[TrustedTask]":
        """Which tasks read each of the base's files."""
        from receipt_checker.tasks.references import trusted_patterns

        setting = self.setting(self.snapshot)
        tasks = self.rules.tasks.values()
        return globs.PatternIndex(
            (pattern, task) for task in tasks for pattern in trusted_patterns(task, setting)
        )

    def is_release(self, ref: str | None, patterns: Collection[str] | None = None) -> bool:
        patterns = self.rules.policy.bases if patterns is None else patterns
        return (
            ref is not None and ref.startswith(HEADS) and globs.matches_any(patterns, ref.removeprefix(HEADS))
        )

    def for_work(self, ref: str | None, tip: str | None, patterns: Collection[str] | None = None) -> "Trust":
        """The base for a commit on `ref`, given that this one is the default.

        A release branch is its own base once it exists. A tag or side branch belongs to the base that it
        grew from, and is judged again by whichever base it is merged into.
        """
        patterns = self.rules.policy.bases if patterns is None else patterns
        if self.base is None or not patterns:
            return self
        repo = self.store.repo
        prefix = bases.sibling(repo, self.base.ref, "")
        known = {
            HEADS + name.removeprefix(prefix): Base(name, found.oid)
            for name, found in repo.refs.items()
            if name.startswith(prefix)
        }
        releases = {name: base for name, base in known.items() if self.is_release(name, patterns)}
        if ref and self.is_release(ref, patterns):
            chosen = releases.get(ref, self.base)
        elif tip is None or not releases or ref == self.base.ref or known.get(ref or "") == self.base:
            return self
        else:
            chosen = min(
                [self.base, *releases.values()], key=lambda base: history.distance(repo, tip, base.commit)
            )
        return self if chosen == self.base else Trust(self.store, chosen, self.on_server, self)

    def notes(self) -> list[str]:
        if self.base is None or self.on_server:
            return []
        notes = [bases.fork_hint(self.store.repo, self.base)]
        if self.base.ref == self.store.repo.head_ref and self.store.repo.has_work_tree:
            notes.append(
                f"The base is {self.base.name}, the branch being committed to, so its tasks are unprotected."
            )
        return list(filter(None, notes))


def default_trust(store: Store, choice: Choice) -> Trust:
    repo = store.repo
    base = bases.resolve(repo, choice)
    if base is None and (repo.refs or repo.head or choice.final):
        raise bases.not_found(repo, choice)
    return Trust(store, base)


def local_trust(store: Store, explicit: str | None = None) -> Trust:
    """The trust for what is checked out."""
    choice = bases.choose(store.repo, explicit)
    trust = default_trust(store, choice)
    return trust if choice.final else trust.for_work(current_branch(store), store.repo.head)


def current_branch(store: Store) -> str | None:
    """CI checks a branch out detached, and names it in the environment."""
    from receipt_checker.git.ci import pipeline

    built = pipeline().branch
    return store.repo.head_ref or (HEADS + built if built else None)
