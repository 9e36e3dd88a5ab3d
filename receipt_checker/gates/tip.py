"""Judging a commit that already exists. The push gate, the server and `check --commit` all come here."""

from collections.abc import Iterable

from receipt_checker.gates import claims, marks
from receipt_checker.gates.audit import all_units
from receipt_checker.gates.change import Change, forks_of, unlanded_paths
from receipt_checker.gates.judge import Receipts
from receipt_checker.gates.leftovers import leftovers
from receipt_checker.gates.review import WHOLE, Shard, review
from receipt_checker.gates.selection import ordered, touched_units
from receipt_checker.gates.trust import Trust
from receipt_checker.git import history
from receipt_checker.git.history import Commit
from receipt_checker.globs import RULES_DIR
from receipt_checker.results import Report, Result
from receipt_checker.tasks.rulebook import manifest_path


def check_branch(trust: Trust, tip: str, everything: bool = False, shard: Shard = WHOLE) -> Report:
    """A commit that is to be merged into the base."""
    forks = forks_of(trust, tip)
    if forks == [tip] and not everything:
        return Report(trust.base, notes=(f"This commit is already {trust.where}, so it changes nothing.",))
    snapshot = trust.store.at(tip)
    touched = unlanded_paths(trust, snapshot, forks)
    touched -= leftovers(trust, snapshot, touched, [tip])
    change, commits = Change(snapshot, touched, touched), _new_commits(trust, tip)
    return _check(
        trust,
        change,
        _live_claims(trust, change, commits),
        _agent_blocks(trust, change, commits),
        everything,
        shard,
    )


def check_replacement(trust: Trust, tip: str) -> Report:
    """A commit that is to become the base's tip. `trust` is the tip that it replaces."""
    snapshot = trust.store.at(tip)
    touched = snapshot.differing(trust.snapshot)
    touched -= leftovers(trust, snapshot, touched, [tip])
    change, commits = Change(snapshot, touched, touched), _new_commits(trust, tip)
    return _check(trust, change, _live_claims(trust, change, commits), _agent_blocks(trust, change, commits))


def check_whole(trust: Trust, first_push: bool = False, shard: Shard = WHOLE) -> Report:
    """The base's own tip, by its own tasks."""
    assert trust.base is not None
    newest, *older = history.commits(
        trust.store.repo, [trust.base.commit], None, limit=-1 if first_push else 1
    )
    # An imported history may claim tasks that have since been retired.
    claimed = [*_claims([newest]), *(name for name in _claims(older) if name in trust.rules.tasks)]
    rules = trust.snapshot.under(RULES_DIR) if first_push else ()
    report = _check(trust, Change(trust.snapshot, rules, rules), claimed, (), True, shard)
    return Report(report.base, report.results, tuple(trust.notes()), errors=report.errors)


def check_range(trust: Trust, start: str, tip: str) -> Report:
    """What `tip` changed since it left `start`, as `pre-commit run --from-ref` means it."""
    repo, snapshot = trust.store.repo, trust.store.at(tip)
    starts = history.merge_bases(repo, start, tip) or [start]
    in_range = set().union(*(snapshot.differing(trust.store.at(fork)) for fork in starts))
    unlanded = unlanded_paths(trust, snapshot, forks_of(trust, tip))
    current = {
        path
        for path in in_range
        if path in snapshot.entries and snapshot.entries[path] == trust.snapshot.entries.get(path)
    }
    touched = (in_range & unlanded) | current
    change = Change(snapshot, touched - leftovers(trust, snapshot, touched, [tip]), unlanded)
    commits = history.commits(repo, [tip], start)
    return _check(trust, change, _live_claims(trust, change, commits), _agent_blocks(trust, change, commits))


def _new_commits(trust: Trust, tip: str) -> list[Commit]:
    repo = trust.store.repo
    if trust.base and history.is_cut_off(repo, trust.base.commit, tip):
        raise history.too_shallow(repo, trust.base, f"every commit since {trust.base.name}")
    return history.commits(repo, [tip], trust.base.commit if trust.base else None)


def _live_claims(trust: Trust, change: Change, commits: list[Commit]) -> list[str]:
    return [
        name
        for commit in commits
        for name in marks.claims(commit.message)
        if not _is_retired(trust, change, name, commit.oid)
    ]


def _is_retired(trust: Trust, change: Change, task_id: str, commit: str) -> bool:
    """Whether a task that was there to be claimed has ended since. A change cannot end one for itself."""
    path, default = manifest_path(task_id), trust.default
    kept = path in change.snapshot.entries
    if task_id not in trust.rules.tasks:
        brought = kept and path in change.unlanded
        return not brought and trust.store.objects.id_at(commit, path) is not None
    if kept or default is None or default.base is None:
        return False
    return history.is_ancestor(trust.store.repo, commit, default.base.commit)


def _claims(commits: list[Commit]) -> list[str]:
    return [name for commit in commits for name in marks.claims(commit.message)]


def _check(
    trust: Trust,
    change: Change,
    claimed: list[str],
    blocks: Iterable[Result],
    everything: bool = False,
    shard: Shard = WHOLE,
) -> Report:
    trust.require_sound(change.touched)
    units, notes = all_units(trust, change) if everything else (touched_units(trust, change), [])
    asked, unknown = claims.named_units(trust, change.snapshot, claimed, claimed=True)
    units = ordered([*units, *asked])
    return review(
        trust, change, units, lambda unit: Receipts.REQUIRE, [*blocks, *unknown], notes, shard
    ).report


def _agent_blocks(trust: Trust, change: Change, commits: list[Commit]) -> list[Result]:
    """Only what still differs at the tip counts, so a later commit can undo an agent's edit."""
    rules = trust.rules.policy.agents
    marked = [
        item.oid
        for item in commits
        if rules.patterns and marks.is_marked(rules, item.message, item.addresses)
    ]
    paths = history.paths_changed(trust.store.repo, marked).intersection(change.touched) if marked else ()
    return claims.agent_blocks(trust, change.snapshot, paths)
