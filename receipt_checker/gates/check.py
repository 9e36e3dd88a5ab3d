"""`check`: the staged change, the whole index, or a commit as a push or CI would judge it."""

from receipt_checker.errors import CannotCheck
from receipt_checker.gates import shortcut
from receipt_checker.gates.commit import check_staged
from receipt_checker.gates.review import WHOLE, Shard
from receipt_checker.gates.trust import Trust, current_branch, default_trust
from receipt_checker.git import base as bases
from receipt_checker.git import ci, fetch
from receipt_checker.git.base import HEADS
from receipt_checker.git.snapshots import Store
from receipt_checker.results import Base, Report


def check(
    store: Store,
    revision: str | None = None,
    base: str | None = None,
    everything: bool = False,
    fetch_base: bool = False,
    shard: Shard = WHOLE,
) -> Report:
    if revision is None and base is None and not (everything or fetch_base):
        trust, summary = shortcut.commit_trust(store)
        if shortcut.concerns_no_task(trust, summary):
            return Report(trust.base, notes=tuple(trust.notes()))
        return check_staged(trust, shard).report
    target = store.repo.head if revision is None else commit_named(store, revision)
    trust = _trust(store, base, _branch_of(store, revision, target), target, fetch_base)
    if fetch_base and trust.base and target:
        fetch.deepen(store.repo, trust.base, target)
    if revision is None and not everything:
        return check_staged(trust, shard).report
    from receipt_checker.gates import audit, tip

    if revision is None or target is None:
        return audit.audit(trust, shard)
    if trust.base and (target == trust.base.commit or _ci_builds_base(trust, target)):
        return tip.check_whole(Trust(store, Base(trust.base.ref, target)), shard=shard)
    return tip.check_branch(trust, target, everything, shard)


def commit_named(store: Store, revision: str) -> str:
    repo = store.repo
    for ref in (revision, HEADS + revision, bases.REMOTES + revision):
        if ref in repo.refs:
            return repo.refs[ref].oid
    if found := repo.commit_id(revision):
        return found
    raise CannotCheck(f"{revision!r} names no commit in this repository.", "Check its spelling, or fetch it.")


def _branch_of(store: Store, revision: str | None, target: str | None) -> str | None:
    """The branch that is being judged, which may be its own base."""
    for ref in (revision, f"{HEADS}{revision}", f"{bases.REMOTES}{revision}"):
        if revision and ref in store.repo.refs:
            return HEADS + bases.split_ref(store.repo, str(ref))[1]
    return current_branch(store) if target == store.repo.head else None


def _trust(
    store: Store, explicit: str | None, branch: str | None, target: str | None, fetch_base: bool
) -> Trust:
    repo = store.repo
    choice = bases.choose(repo, explicit)
    if fetch_base:
        choice = fetch.remote_choice(repo, choice)
        fetch.fetch_branch(repo, choice.candidates[0])
        repo.lfs_remote = bases.split_ref(repo, choice.candidates[0])[0] or next(iter(repo.remotes), None)
    default = default_trust(store, choice)
    if choice.final or default.base is None:
        return default
    pipeline = ci.pipeline()
    if pipeline.branch and branch == HEADS + pipeline.branch and default.is_release(branch):
        if pipeline.creates_branch:
            return default
        # It exists, since it was pushed. Judging it by the default base would be a guess.
        if (own := bases.sibling(repo, default.base.ref, pipeline.branch)) not in repo.refs:
            if not fetch_base:
                raise bases.not_found(repo, bases.Choice((own,), ""))
            fetch.fetch_branch(repo, own)
    return default.for_work(branch, target)


def _ci_builds_base(trust: Trust, target: str) -> bool:
    """The base may have moved on since the pipeline began. Its commit is still audited whole."""
    built = ci.pipeline().branch
    return bool(
        trust.base and trust.base.ref == f"{bases.REMOTES}origin/{built}" and target == trust.store.repo.head
    )
