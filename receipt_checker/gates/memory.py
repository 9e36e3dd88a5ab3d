"""Recording checkpoints of what a gate saw."""

import contextlib
from collections import defaultdict
from collections.abc import Collection, Iterable

from receipt_checker.gates.judge import Ruling
from receipt_checker.gates.trust import Trust
from receipt_checker.receipts import checkpoints
from receipt_checker.receipts.checkpoints import Checkpoint
from receipt_checker.tasks.runner import Judged
from receipt_checker.tasks.task import TrustedTask


def capture(
    trust: Trust, rulings: Iterable[Ruling], by: str, whole: Collection[str] = ()
) -> dict[str, Checkpoint]:
    seen: dict[str, list[Judged[TrustedTask]]] = defaultdict(list)
    for ruling in rulings:
        seen[str(ruling.result.task)].append(ruling.judged(trust))
    return {name: checkpoints.capture(judged, by, name in whole) for name, judged in seen.items()}


def record(trust: Trust, rulings: Iterable[Ruling], by: str, whole: Collection[str] = ()) -> None:
    for name, checkpoint in capture(trust, rulings, by, whole).items():
        # History that cannot be kept is no reason to block anyone.
        with contextlib.suppress(OSError):
            checkpoints.save(checkpoints.path_in(trust.store.repo.state_dir, name), checkpoint)
