"""The kinds of check. A kind is one module, which owns its options, and one line in KINDS."""

from receipt_checker.checks.command import Command
from receipt_checker.checks.confirmation import Confirmation
from receipt_checker.checks.diff import Diff
from receipt_checker.checks.generated import Generated
from receipt_checker.checks.mirror import Mirror
from receipt_checker.checks.rows import Rows
from receipt_checker.checks.schema import Schema
from receipt_checker.checks.scope import Scope
from receipt_checker.checks.sql import Sql
from receipt_checker.checks.tests import Tests
from receipt_checker.checks.text import Text
from receipt_checker.checks.total import Total
from receipt_checker.checks.values import Values
from receipt_checker.evidence.check import Check

KINDS: dict[str, type[Check]] = {
    "scope": Scope,
    "schema": Schema,
    "rows": Rows,
    "values": Values,
    "total": Total,
    "text": Text,
    "confirmation": Confirmation,
    "sql": Sql,
    "mirror": Mirror,
    "command": Command,
    "tests": Tests,
    "generated": Generated,
    "diff": Diff,
}
