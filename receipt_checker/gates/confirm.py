"""Signing a confirmation of a task's staged artifacts."""

from pathlib import Path
from typing import NamedTuple

from receipt_checker.checks.confirmation import Confirmation
from receipt_checker.errors import CannotCheck
from receipt_checker.evidence.sources import Artifact
from receipt_checker.files import File, InMemory
from receipt_checker.gates.selection import whole_units
from receipt_checker.gates.trust import Trust
from receipt_checker.git import staging
from receipt_checker.receipts import confirmations
from receipt_checker.receipts.store import ReceiptStore
from receipt_checker.tasks.rules_file import nearest
from receipt_checker.tasks.runner import Runner
from receipt_checker.tasks.task import TrustedTask


class Signed(NamedTuple):
    """`signers` is empty if the base does not list the key, so that the confirmations will not count."""

    paths: list[str]
    signers: tuple[str, ...]


def confirm(trust: Trust, task: TrustedTask, check_id: str, key: Path) -> Signed:
    check = _confirmation(task, check_id)
    index = trust.store.index
    allowed = check.prepare(Runner(task, trust.setting(index)).sources) or b""
    groups = [[_staged(trust, path) for path in unit.paths] for unit in whole_units(trust, index, [task])]
    digests = (tuple((artifact.path, artifact.sha256) for artifact in group) for group in groups)
    envelopes = dict(confirmations.sign(task, check_id, files, key) for files in digests)
    staging.add(trust.store, envelopes, overwrite=envelopes)
    confirmed = confirmations.confirmer(task, ReceiptStore(InMemory(envelopes)))(check_id, groups[0], allowed)
    return Signed(list(envelopes), confirmed.signers)


def _confirmation(task: TrustedTask, check_id: str) -> Confirmation:
    checks = {step.id: step.check for step in task.steps if isinstance(step.check, Confirmation)}
    if check_id not in checks:
        raise CannotCheck(
            f"Task {task.id} has no confirmation check {check_id!r}; {nearest(check_id, checks)}"
        )
    if checks[check_id].signers is None:
        raise CannotCheck(
            f"The check {check_id} of task {task.id} names no signers, so no confirmation can count."
        )
    return checks[check_id]


def _staged(trust: Trust, path: str) -> Artifact:
    file = trust.store.index.get(path)
    if not isinstance(file, File) or file.size > trust.rules.policy.limits.max_bytes:
        raise CannotCheck(
            f"{path} is not staged as a regular file within the size limit.", "Stage it, then confirm."
        )
    return Artifact(path, file, file.sha256(), None)
