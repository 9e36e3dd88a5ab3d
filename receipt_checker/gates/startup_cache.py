"""Judging a commit without parsing the manifests that it does not concern.

What the base's rules look at is cached in the git folder. Only what judges the staged change reads it.
The push gate, the audit and CI never do, so tampering with it gains no more than --no-verify would.
"""

import contextlib
import marshal
import zlib
from typing import NamedTuple

from receipt_checker.core import globs
from receipt_checker.core.files import write_atomically
from receipt_checker.engine.trailers import assigned_by_environment
from receipt_checker.git.snapshots import Store, is_link
from receipt_checker.trust import base as bases
from receipt_checker.trust.boundary import Trust
from receipt_checker.version import __version__

_RULES = globs.RULES_DIR.removesuffix("/")
# The layout of the cache, which may change without the version.
_LAYOUT = 3
# No task has this id. It stands for the policy.
_POLICY = ""


class Summary(NamedTuple):
    """All that a base's rules look at. `patterns` has those of each task, by its id."""

    patterns: dict[str, list[str]]
    bases: list[str]
    guards_agents: bool

    def watchers(self) -> globs.PatternIndex[str]:
        pairs = []
        for task, patterns in self.patterns.items():
            for pattern in patterns:
                pairs.append((pattern, task))
        return globs.PatternIndex(pairs)


def commit_trust(store: Store) -> tuple[Trust, Summary | None]:
    """The trust for the commit being made, and its summary unless its rules are broken."""

    def releases(default: Trust) -> list[str]:
        summary = _summary(default)
        if summary is None:
            return list(default.releases())
        return summary.bases

    trust = bases.for_checkout(store, releases=releases)
    summary = _summary(trust)
    _tell_message_hook(store, has_no_agent_rules=summary is not None and not summary.guards_agents)
    return trust, summary


def concerns_no_task(trust: Trust, summary: Summary | None) -> bool:
    if summary is None or _may_concern_any(trust):
        return False
    watchers = summary.watchers()
    if any(path.startswith(globs.OWN_DIRS) or watchers.owners(path) for path in trust.store.staged):
        return False
    return not _branch_edits_rules(trust)


def narrowed(trust: Trust, summary: Summary | None) -> Trust:
    """The same trust, with only the tasks that the branch's files or receipts concern."""
    from receipt_checker.engine.change import unlanded_paths
    from receipt_checker.receipts.names import parse_name

    if summary is None or len(summary.patterns.keys() - {_POLICY}) < 2 or _may_concern_any(trust):
        return trust
    paths = {*trust.store.staged, *unlanded_paths(trust, trust.store.index, trust.head_forks)}
    for path in paths:
        may_edit_rules = path.startswith(globs.OWN_DIRS) and not globs.is_receipt(path)
        if may_edit_rules or path.endswith(".gitattributes"):
            return trust
    watchers = summary.watchers()
    tasks: set[str] = set()
    for path in paths:
        tasks.update(watchers.owners(path))
        if slot := parse_name(path):
            tasks.add(slot.task)
    return trust.narrowed(tasks - {_POLICY})


def _tell_message_hook(store: Store, has_no_agent_rules: bool) -> None:
    """The commit-msg script looks for this file to decide whether it has to start Python."""
    sign = store.repo.state_dir / "cache" / "no-agent-rules"
    with contextlib.suppress(OSError):
        if not has_no_agent_rules:
            sign.unlink(missing_ok=True)
        elif not sign.exists():
            write_atomically(sign, b"")


def _may_concern_any(trust: Trust) -> bool:
    """A link may stand above any task's files."""
    has_link = any(entry and is_link(entry) for entry in trust.store.staged.values())
    return has_link or bool(assigned_by_environment())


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
        return Summary({}, [], False)
    # A schema elsewhere may gain a $ref under the same key. That costs one note, and no verdict.
    key = f"{__version__} {_LAYOUT} {rules}".encode()
    path = trust.store.repo.state_dir / "cache" / ("release" if trust.default else "default")
    with contextlib.suppress(OSError, EOFError, ValueError, TypeError):
        seal, _, body = path.read_bytes().partition(b"\n")
        if seal == _seal(key, body):
            return Summary(*marshal.loads(body))
    if trust.rules.broken:
        return None
    summary = _summarised(trust)
    body = marshal.dumps(tuple(summary))
    with contextlib.suppress(OSError):
        write_atomically(path, _seal(key, body) + b"\n" + body)
    return summary


def _seal(key: bytes, body: bytes) -> bytes:
    return b"%b %d" % (key, zlib.crc32(body))


def _summarised(trust: Trust) -> Summary:
    policy = trust.rules.policy
    patterns = {task.id: list(task.artifacts) for task in trust.rules.tasks.values()}
    for task, read in trust.readers.reads:
        patterns[task.id].append(read.pattern)
    patterns[_POLICY] = [*policy.require_task, *policy.agents.patterns]
    if policy.reviewers:
        patterns[_POLICY].append(policy.reviewers)
    return Summary(patterns, list(policy.bases), bool(policy.agents.patterns))
