"""Questions about commits: merge bases, messages, touched paths and signatures."""

from collections.abc import Iterable
from typing import NamedTuple

from receipt_checker.errors import CannotCheck
from receipt_checker.git.base import HEADS, split_ref
from receipt_checker.git.repo import Repo, split
from receipt_checker.results import Base


class Commit(NamedTuple):
    oid: str
    addresses: tuple[str, ...]
    message: str


def merge_bases(repo: Repo, one: str, other: str) -> list[str]:
    return [one] if one == other else (repo.attempt("merge-base", "--all", one, other) or "").split()


def required_merge_bases(repo: Repo, base: Base, tip: str) -> list[str]:
    """Empty for an unrelated history. A shallow clone cannot tell one from a cut-off history."""
    found = merge_bases(repo, base.commit, tip)
    if not found and repo.shallow:
        remote, branch = split_ref(repo, base.ref)
        refspec = f" {remote} +{HEADS}{branch}:{base.ref}" if remote else ""
        raise CannotCheck(
            f"This clone is too shallow to hold a merge base with {base.name}.",
            f"Deepen it with: git fetch --unshallow{refspec}\nIn CI, pass --fetch to check.",
        )
    return found


def distance(repo: Repo, tip: str, base: str) -> int:
    """How many commits of its own line `tip` has that `base` lacks."""
    return int(repo.text("rev-list", "--count", "--first-parent", tip, f"^{base}", "--"))


def commits(repo: Repo, tip: str, since: str | None, limit: int = -1) -> list[Commit]:
    """Those that `tip` has and `since` lacks, newest first."""
    layout = "--format=%x00%H%x00%ae%x00%ce%x00%B%x00"
    span = [tip, f"^{since}"] if since else [tip]
    output = repo.run("rev-list", "--encoding=UTF-8", f"--max-count={limit}", layout, *span, "--")
    fields = output.decode(errors="replace").split("\0")
    return [
        Commit(fields[n], (fields[n + 1], fields[n + 2]), fields[n + 3]) for n in range(1, len(fields), 5)
    ]


def paths_changed(repo: Repo, oids: Iterable[str]) -> set[str]:
    """What these commits changed. A merge changed only what differs from all of its parents."""
    options = ("--stdin", "-r", "-c", "--root", "--name-only", "-z", "--no-renames", "--no-commit-id")
    return set(split(repo.run("diff-tree", *options, stdin="".join(f"{oid}\n" for oid in oids).encode())))


def committing_addresses(repo: Repo) -> tuple[str, ...]:
    """The author and committer of the commit being made."""
    identities = (repo.attempt("var", name) or "" for name in ("GIT_AUTHOR_IDENT", "GIT_COMMITTER_IDENT"))
    return tuple(identity.partition("<")[2].partition(">")[0] for identity in identities)


def is_signed_by(repo: Repo, commit: str, allowed_signers: str) -> bool:
    # A PGP or X.509 signature would be checked against the machine's keyring, not against this file.
    settings = ("gpg.program=false", "gpg.x509.program=false", "gpg.minTrustLevel=fully")
    options = (
        word for item in (*settings, f"gpg.ssh.allowedSignersFile={allowed_signers}") for word in ("-c", item)
    )
    return repo.attempt(*options, "verify-commit", commit) is not None
