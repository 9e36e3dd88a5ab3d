"""A task, as its manifest describes it."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from receipt_checker import globs
from receipt_checker.evidence.check import Check
from receipt_checker.evidence.sources import Input
from receipt_checker.formats.locations import Location
from receipt_checker.formats.options import ReadOptions
from receipt_checker.tables.columns import Columns


class Step(NamedTuple):
    """One `[[check]]`."""

    id: str
    criterion: str
    unknown_allowed: bool
    check: Check


@dataclass(frozen=True, eq=False)
class Task:
    """A parsed manifest. `digest` is its rules', and `tables` are all the declared columns, by location."""

    id: str
    path: str
    description: str
    artifacts: tuple[str, ...]
    exclude: tuple[str, ...]
    together: bool
    format: str | None
    options: ReadOptions
    inputs: Mapping[str, Input]
    steps: tuple[Step, ...]
    tables: Mapping[Location, Columns]
    digest: str

    def claim(self, path: str) -> list[str]:
        """The patterns by which this task claims `path`."""
        if path.startswith(globs.OWN_DIRS) or globs.matches_any(self.exclude, path):
            return []
        return [pattern for pattern in self.artifacts if globs.matches(pattern, path)]

    @cached_property
    def names_root_member(self) -> bool:
        places = (place for step in self.steps for place in step.check.needs.locations)
        return any(place and isinstance(place[0], str) for place in places)

    @cached_property
    def parses(self) -> bool:
        return any(step.check.needs.reads != "bytes" for step in self.steps)

    @cached_property
    def runs_code(self) -> bool:
        return any(step.check.runs_code for step in self.steps)
