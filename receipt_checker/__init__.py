"""Verify what coding agents deliver. docs/api.md describes these names, and everything else is private."""

from receipt_checker.api import check_repository, judge
from receipt_checker.errors import CannotCheck
from receipt_checker.results import CheckResult, Finding, Report, Result, Verdict
from receipt_checker.version import __version__

__all__ = [
    "CannotCheck",
    "CheckResult",
    "Finding",
    "Report",
    "Result",
    "Verdict",
    "__version__",
    "check_repository",
    "judge",
]
