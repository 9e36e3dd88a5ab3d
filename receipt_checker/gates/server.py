"""The pre-receive gate. Trust comes from the refs as they were before the push."""

from collections.abc import Sequence
from dataclasses import replace

from receipt_checker.errors import CannotCheck
from receipt_checker.gates import tip as tips
from receipt_checker.gates.push import Update, each_ref
from receipt_checker.gates.rule_signers import rule_signers, unsigned_changes
from receipt_checker.gates.trust import Trust
from receipt_checker.git import base as bases
from receipt_checker.git import lfs
from receipt_checker.git.snapshots import Store
from receipt_checker.results import Base, Report, Result, block


def check_receive(store: Store, updates: Sequence[Update]) -> Report:
    repo = store.repo
    choice = bases.choose_on_server(repo)
    # A push to a symbolic ref moves the branch that it points to.
    updates = [
        item._replace(ref=repo.refs[item.ref].target) if item.ref in repo.refs else item for item in updates
    ]
    existing = bases.resolve(repo, choice)
    if existing is None and not any(update.new for update in updates):
        return Report(None)
    default = Trust(store, existing or _created(store, choice.candidates[0], updates), on_server=True)

    def check(update: Update, tip: str) -> Report:
        trust = default.for_work(update.ref, tip)
        assert trust.base is not None
        if update.ref != trust.base.ref:
            report = tips.check_branch(trust, tip)
            becomes_base = default.is_release(update.ref)
            return _with(report, unsigned_changes(trust, tip, replacing=False) if becomes_base else [])
        if existing is None and trust is default:
            return tips.check_whole(trust, first_push=True)
        report = tips.check_replacement(trust, tip)
        return _with(
            report, [*unsigned_changes(trust, tip, replacing=True), *_new_to_lfs(trust, tip, report)]
        )

    report = each_ref(store, default.base, updates, check)
    return _with(
        report,
        [_deleted(update.ref) for update in updates if not update.new and _is_kept(default, update.ref)],
    )


def _created(store: Store, ref: str, updates: Sequence[Update]) -> Base:
    for update in updates:
        if update.ref == ref and update.new and (tip := store.objects.commit_of(update.new)):
            return Base(ref, tip)
    raise CannotCheck(
        f"The server's base, {ref}, does not exist yet.",
        f"Push that branch first, or name another on the server with: git config {bases.CONFIG_KEY} BRANCH",
    )


def _is_kept(default: Trust, ref: str) -> bool:
    """Deleting a base and pushing it anew would be a way to choose its rules."""
    assert default.base is not None
    return ref == default.base.ref or (
        default.is_release(ref) and rule_signers(default.store.repo) is not None
    )


def _deleted(ref: str) -> Result:
    return replace(block("base_deleted", None, f"{ref} is a base, which a push cannot delete."), ref=ref)


def _new_to_lfs(trust: Trust, tip: str, report: Report) -> list[Result]:
    """An artifact must not go unread because the same push says that it is in Git LFS."""
    unread = [result for result in report.results if result.checks and result.checks[0].deferred]
    if not unread:
        return []
    pointers = {path for result in unread for path, _ in result.files} & trust.store.at(tip).in_lfs
    known = lfs.tracked_paths(trust.store.repo, trust.snapshot.entries, pointers)
    message = (
        f"its content is not on this server, and no .gitattributes {trust.where} puts it in Git LFS. "
        "Push that line first, without this file."
    )
    return [block("lfs_content_missing", path, message) for path in sorted(pointers - known)]


def _with(report: Report, blocks: list[Result]) -> Report:
    return replace(report, results=(*report.results, *blocks))
