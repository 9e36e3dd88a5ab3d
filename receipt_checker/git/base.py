"""Which ref is the base, and why."""

import re
from typing import NamedTuple

from receipt_checker.errors import CannotCheck
from receipt_checker.git import ci
from receipt_checker.git.repo import Repo
from receipt_checker.results import Base

CONFIG_KEY = "receipt-checker.base"
HEADS = "refs/heads/"
REMOTES = "refs/remotes/"

_USUAL = ("main", "master")


class Choice(NamedTuple):
    """Full ref names, best first. A `final` choice is not replaced by a release branch."""

    candidates: tuple[str, ...]
    why: str
    final: bool = False


def choose(repo: Repo, explicit: str | None = None) -> Choice:
    if explicit is not None:
        return Choice(_spellings(repo, explicit), "--base names it", final=True)
    if configured := repo.config.get(CONFIG_KEY):
        return Choice(_spellings(repo, configured), f"git config {CONFIG_KEY} names it")
    if not repo.has_work_tree and repo.flag("core.bare"):
        return choose_on_server(repo)
    pipeline = ci.pipeline()
    if pipeline.target:
        return Choice((f"{REMOTES}origin/{pipeline.target}",), "CI names it as the target", final=True)
    if pipeline.default:
        return Choice((f"{REMOTES}origin/{pipeline.default}",), "CI names it as the default branch")
    if any(name.startswith(REMOTES) for name in repo.refs):
        return Choice(_default_of("origin"), "it is origin's default branch")
    return Choice(tuple(HEADS + name for name in _USUAL), "this clone has no remote-tracking branch")


def choose_on_server(repo: Repo) -> Choice:
    """Never a guess: a push could create whichever branch would be guessed."""
    if configured := repo.config.get(CONFIG_KEY):
        name = configured if configured.startswith("refs/") else HEADS + configured
        return Choice((name,), f"git config {CONFIG_KEY} names it")
    if repo.head_ref is None:
        raise CannotCheck(
            "HEAD names no branch, so there is no base.", f"Run: git config {CONFIG_KEY} BRANCH"
        )
    return Choice((repo.head_ref,), "HEAD points to it")


def resolve(repo: Repo, choice: Choice) -> Base | None:
    for name in choice.candidates:
        # A remote's HEAD is symbolic. A plain ref of that name came from a branch that someone called HEAD.
        if name in repo.refs and not repo.refs[name].target.endswith("/HEAD"):
            return Base(repo.refs[name].target, repo.refs[name].oid)
        if commit := _other(repo, name):
            return Base(name, commit)
    return None


def split_ref(repo: Repo, ref: str) -> tuple[str | None, str]:
    """A branch's remote, if it has one, and its own name."""
    if not ref.startswith(REMOTES):
        return None, ref.removeprefix(HEADS)
    rest = ref.removeprefix(REMOTES)
    remote = max(
        (name for name in repo.remotes if rest.startswith(name + "/")), key=len, default=rest.split("/")[0]
    )
    return remote, rest.removeprefix(remote + "/")


def sibling(repo: Repo, base_ref: str, branch: str) -> str:
    """The ref of `branch` in the place where the base lives."""
    remote, _ = split_ref(repo, base_ref)
    return f"{REMOTES}{remote}/{branch}" if remote else HEADS + branch


def not_found(repo: Repo, choice: Choice) -> CannotCheck:
    refs = [name for name in choice.candidates if not name.endswith("/HEAD")] or list(choice.candidates)
    remote, branch = split_ref(repo, refs[0])
    steps = [f"Name it with: git config {CONFIG_KEY} {_likely_base(repo)}"]
    if branch == "HEAD":
        steps.insert(0, f"Set it with: git remote set-head {remote} --auto")
    elif re.search(r"[~^:@]", branch):
        steps = ["A base is a branch, a full ref or a commit id, and no other kind of revision."]
    elif remote is None and choice.final and repo.remotes:
        steps = [f"For the remote's branch, pass: --base {repo.remotes[0]}/{branch}"]
    elif remote in repo.remotes:
        steps.insert(0, f"Fetch it with: git fetch {remote} +{HEADS}{branch}:{refs[0]}")
        if HEADS + branch in repo.refs:
            steps.append(f"If {remote} does not have it yet: git push {remote} {branch}")
    return CannotCheck(f"The base branch was not found. Looked for {', '.join(refs)}.", "\n".join(steps))


def adopt_lone_branch(repo: Repo) -> list[str]:
    """Make a lone branch the base, if its name would leave the second commit with none. Says what it did."""
    branch = repo.head_ref
    if branch is None or CONFIG_KEY in repo.config or repo.refs.keys() - {branch}:
        return []
    if (name := branch.removeprefix(HEADS)) in _USUAL:
        return []
    repo.set_config(CONFIG_KEY, name)
    return [f"Set git config {CONFIG_KEY} to {name}. Once you push it, set that to origin/{name}."]


def fork_hint(repo: Repo, base: Base) -> str | None:
    """In a fork, origin's tasks are only as new, and as protected, as the fork."""
    if (
        "upstream" not in repo.remotes
        or CONFIG_KEY in repo.config
        or not base.ref.startswith(f"{REMOTES}origin/")
    ):
        return None
    command = f"git config {CONFIG_KEY} upstream"
    if resolve(repo, Choice(_default_of("upstream"), "")) is None:
        command += " && git fetch upstream"
    return f"This looks like a fork. To trust upstream's tasks instead of {base.name}'s, run: {command}"


def _default_of(remote: str) -> tuple[str, ...]:
    return tuple(f"{REMOTES}{remote}/{name}" for name in ("HEAD", *_USUAL))


def _spellings(repo: Repo, name: str) -> tuple[str, ...]:
    if (
        name.startswith(("refs/", "HEAD~", "HEAD^"))
        or name == "HEAD"
        or re.fullmatch("[0-9a-f]{40,64}", name)
    ):
        return (name,)
    if name in repo.remotes:
        return _default_of(name)
    if any(name.startswith(remote + "/") for remote in (*repo.remotes, "origin")):
        return (REMOTES + name,)
    abbreviated = (name,) if re.fullmatch("[0-9a-f]{7,}", name) else ()
    return (HEADS + name, *abbreviated)


def _other(repo: Repo, name: str) -> str | None:
    """A base that is not a branch: a commit id, a place relative to HEAD, or a tag by its full name."""
    if name.startswith((HEADS, REMOTES)):
        return None
    if name.startswith("refs/"):
        oid = repo.attempt("show-ref", "--verify", "--hash", name)
        return oid and repo.commit_id(oid)
    commit = repo.commit_id(name)
    return commit if commit and (name.startswith("HEAD") or commit.startswith(name)) else None


def _likely_base(repo: Repo) -> str:
    tracking = [name.removeprefix(REMOTES) for name in repo.refs if name.startswith(REMOTES)]
    return next((name for name in tracking if name.rpartition("/")[2] in _USUAL), "BRANCH")
