"""The pre-receive gate. Trust comes from the refs as they were before the push."""

import os
from collections.abc import Sequence
from dataclasses import replace

from receipt_checker.errors import CannotCheck
from receipt_checker.gates import tip as tips
from receipt_checker.gates.push import Update, each_ref
from receipt_checker.gates.rule_changes import rule_files
from receipt_checker.gates.trust import Trust
from receipt_checker.git import base as bases
from receipt_checker.git import history
from receipt_checker.git.repo import Repo
from receipt_checker.git.snapshots import Store
from receipt_checker.results import Base, Report, Result, block

RULE_SIGNERS = "receipt-checker.ruleSigners"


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
            return _with(report, _unsigned(trust, tip, replacing=False) if becomes_base else [])
        if existing is None and trust is default:
            return tips.check_whole(trust, first_push=True)
        return _with(tips.check_replacement(trust, tip), _unsigned(trust, tip, replacing=True))

    report = each_ref(store, default.base, updates, check)
    return _with(
        report,
        [_deleted(update.ref) for update in updates if not update.new and _is_kept(default, update.ref)],
    )


def rule_signers(repo: Repo) -> str | None:
    configured = repo.config.get(RULE_SIGNERS.lower())
    if configured is None:
        return None
    path = repo.git_dir / os.path.expanduser(configured)
    if not path.is_file():
        raise CannotCheck(
            f"{RULE_SIGNERS} names {path}, which is not a file.", "The server's owner has to correct it."
        )
    return str(path)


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


def _unsigned(trust: Trust, tip: str, replacing: bool) -> list[Result]:
    assert trust.base is not None
    repo = trust.store.repo
    changed = rule_files(trust, trust.store.at(tip).differing(trust.snapshot))
    if not changed or (signers := rule_signers(repo)) is None:
        return []
    if not history.is_signed_by(repo, tip, signers):
        problem = "this changes the rules, so a rule signer has to sign the pushed tip (git commit -S)."
    # Otherwise anyone could bring weaker rules back by pushing a commit that a signer once signed.
    elif replacing and history.merge_bases(repo, trust.base.commit, tip) != [trust.base.commit]:
        problem = "this changes the rules by force. A signed change to them has to build on the current tip."
    else:
        return []
    return [block("unsigned_rule_change", path, problem) for path in changed]


def _with(report: Report, blocks: list[Result]) -> Report:
    return replace(report, results=(*report.results, *blocks))
