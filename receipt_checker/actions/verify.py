"""Judging one whole task from the files on disk."""

from receipt_checker.engine.evaluation import Receipts
from receipt_checker.engine.review import review
from receipt_checker.engine.selection import Scope
from receipt_checker.engine.work_tree import disk_change
from receipt_checker.files import BaseFiles
from receipt_checker.results import Report
from receipt_checker.tasks.runner import Judged
from receipt_checker.trust.boundary import Trust


def verify(trust: Trust, task_id: str) -> tuple[Report, list[Judged[BaseFiles]]]:
    return review(trust, disk_change(trust, [trust.task(task_id).id]), Scope.NAMED, Receipts.IGNORE)
