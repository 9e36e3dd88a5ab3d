"""Holding a commit to what it says: a claimed task must be complete, and an agent must keep to its paths."""

from collections.abc import Iterable

from receipt_checker import globs
from receipt_checker.gates import guards
from receipt_checker.gates.selection import Unit, whole_units
from receipt_checker.gates.trust import Trust
from receipt_checker.git.snapshots import Snapshot
from receipt_checker.results import Result, block
from receipt_checker.tasks.rules_file import nearest


def named_units(
    trust: Trust, snapshot: Snapshot, task_ids: Iterable[str], claimed: bool
) -> tuple[list[Unit], list[Result]]:
    """All that these tasks ask for, and a block for each id that the base does not know."""
    tasks, named = trust.rules.tasks, dict.fromkeys(task_ids)
    unknown = [
        block("unknown_task", None, f"there is no task {name!r} {trust.where}; {nearest(name, tasks)}", name)
        for name in named
        if name not in tasks
    ]
    return whole_units(trust, snapshot, (tasks[name] for name in named if name in tasks), claimed), unknown


def agent_blocks(trust: Trust, snapshot: Snapshot, paths: Iterable[str]) -> list[Result]:
    """`paths` are those that an agent changed."""
    rules = trust.rules.policy.agents
    blocks = []
    for path in sorted(paths):
        if globs.matches_any(rules.forbid, path):
            message = (
                "a commit that is marked as an agent's changes this file, which the policy forbids. "
                "Take that edit out of the commit."
            )
            blocks.append(block("forbidden_path", path, message))
        elif (
            globs.matches_any(rules.require_task, path)
            and path in snapshot.entries
            and not trust.rules.claiming(path)
        ):
            blocks.append(guards.no_task(path, trust, "an agent's file"))
    return blocks
