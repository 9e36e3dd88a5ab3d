"""The kinds of check. A kind is one module, which owns its options, and its name in KINDS."""

from importlib import import_module

from receipt_checker.evidence.check import Check

KINDS = (
    "scope",
    "schema",
    "rows",
    "values",
    "total",
    "text",
    "confirmation",
    "sql",
    "mirror",
    "command",
    "tests",
    "generated",
    "diff",
)


def kind(name: str) -> type[Check]:
    """The class of that name, in the module of that name. It is imported only for a task that uses it."""
    found: type[Check] = getattr(import_module(f"{__name__}.{name}"), name.title())
    return found
