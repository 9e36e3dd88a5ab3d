"""Which artifacts a gate has to judge."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from receipt_checker import globs
from receipt_checker.gates.change import Change
from receipt_checker.gates.trust import Trust
from receipt_checker.git.snapshots import Snapshot
from receipt_checker.receipts.names import parse_name
from receipt_checker.tasks import units
from receipt_checker.tasks.task import TrustedTask


class Unit(NamedTuple):
    """One judgement to make. A `claimed` one has to PASS: an allowed UNKNOWN is not enough."""

    task: TrustedTask
    paths: tuple[str, ...]
    claimed: bool = False


Selection = dict[TrustedTask, set[str]]


def delivered(trust: Trust, snapshot: Snapshot, paths: Iterable[str] | None = None) -> Selection:
    """The artifacts among `paths`, or in the whole snapshot, by task."""
    paths = list(snapshot.paths() if paths is None else paths)
    found: Selection = defaultdict(set)
    for path in paths:
        for task in trust.rules.claiming(path):
            found[task].add(path)
    for link in snapshot.links(paths):
        for task in trust.rules.tasks.values():
            if hidden := set(_hidden_by(link, task, snapshot)):
                found[task] |= hidden
    return found


def touched_units(trust: Trust, change: Change, also: Selection | None = None) -> list[Unit]:
    """The artifacts that a change touches, itself or through a receipt or an input, and those in `also`."""
    snapshot = change.snapshot
    selected = delivered(trust, snapshot, change.touched)
    for task, paths in (also or {}).items():
        selected[task] |= paths
    entire = {
        task
        for task in trust.rules.tasks.values()
        if any(path in change.touched for path in task.change_inputs)
    }
    for task, path in _named_by_receipts(trust, change):
        if path is None:
            entire.add(task)
        else:
            selected[task].add(path)
    entire |= {task for task in selected if task.together}
    everything = delivered(trust, snapshot) if entire else {}
    for task in entire:
        selected[task] |= everything.get(task, set())
        if task.together and selected[task]:
            selected[task] |= units.lacking(units.named_paths(task), selected[task])
    return ordered(
        Unit(task, paths) for task, found in selected.items() for paths in units.grouped(task, found)
    )


def whole_units(
    trust: Trust, snapshot: Snapshot, tasks: Iterable[TrustedTask], claimed: bool = False
) -> list[Unit]:
    """Everything that these tasks ask for, delivered or not."""
    tasks = list(tasks)
    present = delivered(trust, snapshot) if tasks else {}
    return [
        Unit(task, paths, claimed) for task in tasks for paths in units.whole(task, present.get(task, ()))
    ]


def ordered(found: Iterable[Unit]) -> list[Unit]:
    """Each once, task by task. Where one is both claimed and not, the claim counts."""
    unique = {(unit.task.id, unit.paths): unit for unit in sorted(found, key=lambda unit: unit.claimed)}
    return [unique[key] for key in sorted(unique)]


def _named_by_receipts(trust: Trust, change: Change) -> Iterator[tuple[TrustedTask, str | None]]:
    for path in change.touched:
        slot = parse_name(path)
        task = trust.rules.tasks.get(slot.task) if slot else None
        if slot is None or task is None:
            continue
        if slot.artifact is None and task.together:
            yield task, None
        # Removing the receipt of a file that is not there claims nothing.
        elif (
            slot.artifact
            and task.claim(slot.artifact)
            and change.snapshot.entries.keys() & {path, slot.artifact}
        ):
            yield task, slot.artifact


def _hidden_by(link: str, task: TrustedTask, snapshot: Snapshot) -> Iterator[str]:
    """What a symbolic link or submodule stands above: the claimed path or, for a glob, the link itself."""
    for pattern in task.artifacts:
        if not globs.could_hold(link, pattern):
            continue
        if not globs.is_glob(pattern):
            if task.claim(pattern):
                yield pattern
        elif snapshot.may_hide_folder(link) and not any(
            globs.matches_any(task.exclude, path) for path in (link, link + "/")
        ):
            yield link
