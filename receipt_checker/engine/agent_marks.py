"""Telling an agent's work from a person's, by the marks that the policy lists."""

import os
from collections.abc import Iterable

from receipt_checker.engine.trailers import trailers
from receipt_checker.git import history
from receipt_checker.git.history import Commit
from receipt_checker.tasks.policy import AgentRules
from receipt_checker.trust.boundary import Trust


def changed_by_agents(trust: Trust, commits: Iterable[Commit]) -> set[str]:
    rules = trust.rules.policy.agents
    if not rules.patterns:
        return set()
    marked = [commit.oid for commit in commits if _is_marked(rules, commit.message, commit.addresses)]
    return history.paths_changed(trust.store.repo, marked) if marked else set()


def agent_is_committing(trust: Trust, message: str) -> bool:
    rules = trust.rules.policy.agents
    if not rules.patterns:
        return False
    in_environment = any(os.environ.get(name) for name in rules.environment)
    return in_environment or _is_marked(rules, message, history.committing_addresses(trust.store.repo))


def _is_marked(rules: AgentRules, message: str, addresses: Iterable[str]) -> bool:
    lines = trailers(message)
    # An address counts as an identity, `Name <address>` or the address alone, and not inside a sentence.
    named = {*addresses, *(value.removesuffix(">").rpartition("<")[2] for _, value in lines)}
    return bool(_lower(rules.addresses) & _lower(named) or _lower(rules.trailers) & {key for key, _ in lines})


def _lower(words: Iterable[str]) -> set[str]:
    return {word.lower() for word in words}
