"""The push gate, on the client: every ref of a push, against the base."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from typing import NamedTuple

from receipt_checker.errors import CannotCheck
from receipt_checker.gates import tip as tips
from receipt_checker.gates.trust import Trust
from receipt_checker.git import base as bases
from receipt_checker.git.base import HEADS, REMOTES, Choice
from receipt_checker.git.snapshots import Store
from receipt_checker.results import Base, Report


class Update(NamedTuple):
    """One ref of a push. `old` is None if the push creates it, and `new` if it deletes it."""

    ref: str
    old: str | None
    new: str | None


def check_push(store: Store, remote: str, updates: Sequence[Update]) -> Report:
    updates = [update for update in updates if update.new]
    if not updates:
        return Report(None)
    repo = store.repo
    choice = bases.choose(repo)
    base = bases.resolve(repo, choice) or _base_in_push(store, remote, choice, updates)
    default = Trust(store, base)

    def check(update: Update, tip: str) -> Report:
        trust = default if choice.final else default.for_work(update.ref, tip)
        assert trust.base is not None
        if not _is_push_to(store, trust.base.ref, remote, update.ref):
            return tips.check_branch(trust, tip)
        replaced = update.old or (
            repo.refs[trust.base.ref].oid if _is_tracked(store, trust.base.ref) else None
        )
        if replaced is None:
            return tips.check_whole(Trust(store, Base(trust.base.ref, tip)), first_push=True)
        if replaced != trust.base.commit:
            trust = replace(trust, base=Base(trust.base.ref, _present(store, replaced, remote)))
        return tips.check_replacement(trust, tip)

    return each_ref(store, base, updates, check)


def each_ref(
    store: Store, base: Base | None, updates: Iterable[Update], check: Callable[[Update, str], Report]
) -> Report:
    """One report for a push. A tag of a blob or a tree is no commit, and delivers nothing."""
    reports = []
    for update in updates:
        if update.new and (tip := store.objects.commit_of(update.new)):
            report = check(update, tip)
            reports.append(
                replace(report, results=tuple(replace(item, ref=update.ref) for item in report.results))
            )
    reports = [report for report in reports if report.results or report.changed_rules or report.errors]
    return Report(
        reports[0].base if reports else base,
        tuple(result for report in reports for result in report.results),
        tuple(dict.fromkeys(note for report in reports for note in report.notes)),
        tuple(dict.fromkeys(path for report in reports for path in report.changed_rules)),
        tuple(dict.fromkeys(effect for report in reports for effect in report.effects)),
        tuple(dict.fromkeys(error for report in reports for error in report.errors)),
    )


def _is_tracked(store: Store, ref: str) -> bool:
    return ref.startswith(REMOTES) and ref in store.repo.refs


def _is_push_to(store: Store, base_ref: str, remote: str, pushed_ref: str) -> bool:
    """`remote` is a name or, for a push to an address, that address."""
    owner, branch = bases.split_ref(store.repo, base_ref)
    addresses = (store.repo.config.get(f"remote.{owner}.{key}") for key in ("url", "pushurl"))
    return pushed_ref == HEADS + branch and (owner in (None, remote) or remote in addresses)


def _base_in_push(store: Store, remote: str, choice: Choice, updates: Sequence[Update]) -> Base:
    """This clone has no base. The push may create it, or name the tip that it replaces."""
    for ref in choice.candidates:
        for update in updates:
            if update.new and _is_push_to(store, ref, remote, update.ref):
                return Base(ref, _present(store, update.old or update.new, remote))
    raise bases.not_found(store.repo, choice)


def _present(store: Store, oid: str, remote: str) -> str:
    if commit := store.objects.commit_of(oid):
        return commit
    problem = f"The base branch on {remote} is at {oid[:12]}, which this clone does not have."
    raise CannotCheck(problem, f"Run git fetch {remote}, and push again.")
