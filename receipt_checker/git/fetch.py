"""`--fetch`: bringing the base into a shallow or single-branch checkout."""

import re

from receipt_checker.errors import CannotCheck
from receipt_checker.git import base as bases
from receipt_checker.git.base import HEADS, REMOTES, Choice
from receipt_checker.git.history import is_cut_off
from receipt_checker.git.repo import GitFailed, Repo
from receipt_checker.results import Base

_STEPS = ("--deepen=50", "--deepen=1000", "--unshallow")


def remote_choice(repo: Repo, choice: Choice) -> Choice:
    """With nothing to name the base, ask the remote for its default branch."""
    first = choice.candidates[0]
    guessed_local = len(choice.candidates) > 1 and first == HEADS + "main" and "origin" in repo.remotes
    if not (guessed_local or (first.startswith(REMOTES) and first.endswith("/HEAD"))):
        return choice
    remote = bases.split_ref(repo, first)[0] or "origin"
    try:
        found = re.match(rf"ref: {HEADS}(\S+)\t", repo.text("ls-remote", "--symref", "--", remote, "HEAD"))
    except GitFailed as error:
        raise _failed(remote, error) from error
    return Choice((f"{REMOTES}{remote}/{found[1]}",), f"it is {remote}'s default branch") if found else choice


def fetch_branch(repo: Repo, ref: str) -> None:
    # A depth would cut history off a branch that is already here.
    shallow = ["--depth=1"] if repo.shallow and ref not in repo.refs else []
    _fetch(repo, ref, shallow)


def deepen(repo: Repo, base: Base, tip: str) -> None:
    for step in _STEPS:
        if not is_cut_off(repo, base.commit, tip):
            return
        try:
            _fetch(repo, base.ref, [step], tip)
        except CannotCheck:
            # The tip may be a merge that was made here, which the remote does not have.
            _fetch(repo, base.ref, [step], *_shallow_ends(repo))


def _shallow_ends(repo: Repo) -> list[str]:
    return (repo.common_dir / "shallow").read_text().split()


def _fetch(repo: Repo, ref: str, options: list[str], *commits: str) -> None:
    remote, branch = bases.split_ref(repo, ref)
    if remote is None:
        return
    try:
        quiet = ("--quiet", "--no-tags", "--no-write-fetch-head", "--recurse-submodules=no")
        repo.run("fetch", *quiet, *options, "--", remote, f"+{HEADS}{branch}:{ref}", *commits)
    except GitFailed as error:
        raise _failed(f"{branch} from {remote}", error) from error
    repo.forget_refs()


def _failed(what: str, error: GitFailed) -> CannotCheck:
    advice = "Check that the job can reach the remote, or name the base with --base."
    return CannotCheck(f"Cannot fetch {what}. {error.message}", advice)
