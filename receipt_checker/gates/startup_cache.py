"""Letting a commit that concerns no task through, without parsing every manifest.

What the base's rules look at is cached in the git folder. Only what judges the staged change reads it.
The push gate, the audit and CI never do, so tampering with it gains no more than --no-verify would.
"""

import contextlib
import json
from typing import NamedTuple

from receipt_checker import globs
from receipt_checker.engine.trailers import assigned_by_environment
from receipt_checker.files import sha256, write_atomically
from receipt_checker.git.snapshots import Store, is_link
from receipt_checker.trust import base as bases
from receipt_checker.trust.boundary import Trust
from receipt_checker.version import __version__

_RULES = globs.RULES_DIR.removesuffix("/")


class Summary(NamedTuple):
    """All that a base's rules look at outside our own folders."""

    patterns: list[str]
    bases: list[str]
    guards_agents: bool


def commit_trust(store: Store) -> tuple[Trust, Summary | None]:
    """The trust for the commit being made, and its summary unless its rules are broken."""

    def releases(default: Trust) -> list[str]:
        summary = _summary(default)
        return summary.bases if summary else list(default.releases())

    trust = bases.for_checkout(store, releases=releases)
    return trust, _summary(trust)


def concerns_no_task(trust: Trust, summary: Summary | None) -> bool:
    staged = trust.store.staged
    if (
        summary is None
        or assigned_by_environment()
        or any(entry and is_link(entry) for entry in staged.values())
    ):
        return False
    watched = globs.PatternIndex((pattern, True) for pattern in summary.patterns)
    if any(path.startswith(globs.OWN_DIRS) or watched.owners(path) for path in staged):
        return False
    return not _branch_edits_rules(trust)


def _watched_patterns(trust: Trust) -> list[str]:
    policy = trust.rules.policy
    claimed = (pattern for task in trust.rules.tasks.values() for pattern in task.artifacts)
    read = (read.pattern for _, read in trust.readers.reads)
    return sorted({*claimed, *read, *policy.require_task, *policy.agents.patterns})


def _branch_edits_rules(trust: Trust) -> bool:
    repo, objects = trust.store.repo, trust.store.objects
    if repo.head is None or trust.base is None:
        return False
    ours = objects.id_at(repo.head, _RULES)
    if ours == objects.id_at(trust.base.commit, _RULES):
        return False
    return all(objects.id_at(fork, _RULES) != ours for fork in trust.head_forks)


def _summary(trust: Trust) -> Summary | None:
    rules = trust.base and trust.store.objects.id_at(trust.base.commit, _RULES)
    if rules is None:
        return Summary([], [], False)
    # A schema elsewhere may gain a $ref under the same key. That costs one note, and no verdict.
    key = f"{__version__} {rules} ".encode()
    path = trust.store.repo.state_dir / "cache" / ("release" if trust.default else "default")
    with contextlib.suppress(OSError, ValueError, TypeError):
        seal, _, body = path.read_bytes().partition(b"\n")
        if seal == sha256(key + body).encode():
            return Summary(*json.loads(body))
    if trust.rules.broken:
        return None
    policy = trust.rules.policy
    summary = Summary(_watched_patterns(trust), list(policy.bases), bool(policy.agents.patterns))
    body = json.dumps(summary).encode()
    with contextlib.suppress(OSError):
        write_atomically(path, sha256(key + body).encode() + b"\n" + body)
    return summary
