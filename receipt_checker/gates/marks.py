"""What a commit says about itself: the tasks that it claims, and whether an agent made it."""

import os
import re
from collections.abc import Iterable

from receipt_checker.tasks.policy import AgentRules

CLAIM = "completes-task"


def trailers(message: str) -> list[tuple[str, str]]:
    """Every `Key: value` line, and not only those in the last paragraph as git would have it.

    Agents append their own paragraph of trailers, which would hide a claim just above it, and a
    squash indents the messages that it gathers.
    """
    found = re.findall(r"(?m)^[ \t]*(?:[-*] )?([A-Za-z][\w-]*)[ \t]*:(.*)", message)
    return [(key.lower(), value.strip()) for key, value in found]


def without_scissors(draft: str) -> str:
    """`git commit --verbose` appends the diff to the message file."""
    return re.split(r"(?m)^\S+ -{24} >8 -{24}", draft)[0]


def claims(message: str) -> list[str]:
    values = (value.partition("(")[0] for key, value in trailers(message) if key == CLAIM)
    return [word for value in values for word in value.replace(",", " ").split() or [""]]


def is_marked(rules: AgentRules, message: str, addresses: Iterable[str]) -> bool:
    lines = trailers(message)
    # An address counts as an identity, `Name <address>` or the address alone, and not inside a sentence.
    named = {*addresses, *(value.removesuffix(">").rpartition("<")[2] for _, value in lines)}
    return bool(_lower(rules.addresses) & _lower(named) or _lower(rules.trailers) & {key for key, _ in lines})


def runs_under_agent(rules: AgentRules) -> bool:
    return any(os.environ.get(name) for name in rules.environment)


def _lower(words: Iterable[str]) -> set[str]:
    return {word.lower() for word in words}
