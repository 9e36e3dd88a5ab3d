"""A task, as its manifest describes it."""

from collections.abc import Mapping
from enum import StrEnum
from functools import cached_property
from types import MappingProxyType
from typing import Any, ClassVar, NamedTuple

from receipt_checker.checks.base import Check
from receipt_checker.core import globs
from receipt_checker.core.params import Values, as_glob, bind
from receipt_checker.formats.locations import Location
from receipt_checker.formats.options import ReadOptions
from receipt_checker.inputs.declared import Input
from receipt_checker.inputs.sources import Sources
from receipt_checker.tables.columns import Columns
from receipt_checker.tasks.views import View


class Lifetime(StrEnum):
    """How long a task holds its artifacts to its rules."""

    STANDING = "standing"
    DELIVERY = "delivery"
    ONCE = "once"


class Step(NamedTuple):
    """One `[[check]]`."""

    id: str
    criterion: str
    unknown_allowed: bool
    check: Check
    options: Mapping[str, Any]
    view: View
    # The sealed inputs that it reads. The task's `inputs` have none of them, so no other check can.
    sealed_inputs: Mapping[str, Input] = MappingProxyType({})

    @property
    def sealed(self) -> list[str]:
        """The names of the sealed files that it opens."""
        if "sealed" in self.options:
            return [self.options["sealed"]]
        if not self.sealed_inputs:
            return []
        return sorted({str(source.sealed) for source in self.sealed_inputs.values()})

    def spelt_out(self, sources: Sources) -> Check:
        """Its check, with what that takes from an input. The names of a sealed input's columns are secret."""
        return self.check if self.sealed_inputs else self.check.spelt_out(sources)

    @property
    def is_slow(self) -> bool:
        return bool(self.options.get("slow"))


class _Manifest(NamedTuple):
    """What a manifest says. `digest` is the SHA-256 of how its files are checked.

    `options` and `tables` are those of the checks that have no `read` or `artifact` of their own.
    """

    id: str
    path: str
    description: str
    # The manifest's patterns as it spells them, and each parameter's regular expression.
    templates: tuple[str, ...]
    params: Mapping[str, str]
    exclude: tuple[str, ...]
    together: bool
    lifetime: Lifetime
    may_delete: bool
    # None leaves it to the policy.
    optional_receipts: bool | None
    format: str | None
    options: ReadOptions
    inputs: Mapping[str, Input]
    steps: tuple[Step, ...]
    views: tuple[View, ...]
    tables: Mapping[Location, Columns]
    digest: str


class Task(_Manifest):
    """A task whose checks judge files. Like any object, and unlike a tuple, it equals only itself."""

    judges_change: ClassVar[bool] = False
    __eq__, __ne__, __hash__ = object.__eq__, object.__ne__, object.__hash__

    @cached_property
    def artifacts(self) -> tuple[str, ...]:
        """The templates as globs."""
        return tuple(as_glob(template, self.params) for template in self.templates)

    def values_in(self, path: str) -> Values | None:
        """The parameters of a covered path, or None if it is misnamed."""
        if not self.params:
            return {}
        for template in self.templates:
            if values := bind(template, path, self.params):
                return values
        return None

    def lets_go(self, path: str) -> bool:
        """Whether a change may delete a covered file. A misnamed one could not be put right otherwise."""
        if self.may_delete and all(map(globs.is_glob, self.covers(path))):
            return True
        return self.values_in(path) is None

    def covers(self, path: str) -> list[str]:
        """The patterns by which this task covers `path`."""
        if path.startswith(globs.OWN_DIRS) or globs.matches_any(self.exclude, path):
            return []
        return [pattern for pattern in self.artifacts if globs.matches(pattern, path)]

    def needs_receipts(self, optional_by_policy: bool) -> bool:
        """A receipt is what ends a task that is done once, so that one always needs it."""
        if self.is_once:
            return True
        if self.optional_receipts is None:
            return not optional_by_policy
        return not self.optional_receipts

    @property
    def is_once(self) -> bool:
        return self.lifetime is Lifetime.ONCE

    @property
    def holds_files(self) -> bool:
        """Whether its files have to pass in every change that touches them, and on the base."""
        return not self.is_once

    @property
    def has_one_receipt(self) -> bool:
        return self.together and not self.params

    @cached_property
    def parses(self) -> bool:
        return any(step.check.needs.reads != "bytes" for step in self.steps)

    @cached_property
    def reads_earlier(self) -> bool:
        """Whether a check compares an artifact with its version on the base."""
        return any(step.check.needs.earlier for step in self.steps)

    @cached_property
    def has_inputs_from_change(self) -> bool:
        return any(source.from_change for source in self.inputs.values())

    @cached_property
    def runs_code(self) -> bool:
        return any(step.check.runs_code for step in self.steps)


class ChangeTask(Task):
    """A task that judges a change as a whole. All that it covers is judged together, with one receipt."""

    judges_change = True

    def covers(self, path: str) -> list[str]:
        if not path.startswith(globs.OWN_DIRS):
            return super().covers(path)
        if globs.matches_in_change(self.exclude, path):
            return []
        # `artifacts` cannot name the rules' own files, so a check that guards one brings it into the task.
        patterns = list(self.artifacts)
        for step in self.steps:
            for pattern in step.check.guards:
                if pattern.startswith(globs.OWN_DIRS):
                    patterns.append(pattern)
        return [pattern for pattern in patterns if globs.matches_in_change([pattern], path)]

    def needs_receipts(self, optional_by_policy: bool) -> bool:
        """git reverts and rebases with no hook, so it needs them only if its own manifest says so."""
        return super().needs_receipts(optional_by_policy=True)

    @property
    def holds_files(self) -> bool:
        return False
