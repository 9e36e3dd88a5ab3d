"""Damaging an accepted document in the ways that agents do, with the check that would catch each."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

from receipt_checker.authoring import damage, shapes
from receipt_checker.authoring.damage import replaced
from receipt_checker.authoring.shapes import Rows
from receipt_checker.evidence.check import RowRule
from receipt_checker.formats.document import Document
from receipt_checker.formats.grid import Grid
from receipt_checker.formats.locations import Location, find, leaves, spell
from receipt_checker.tables.columns import Column, typed_value
from receipt_checker.tables.matching import agree
from receipt_checker.tasks.task import Task
from receipt_checker.values import is_number, same, show

# A locale has hundreds of like values. Beyond this many, an even sample stands for them.
_MAX_FIELDS = 40


class Mutation(NamedTuple):
    """A whole document with one thing wrong."""

    name: str
    at: Location
    change: str
    value: Any
    remedy: str


@dataclass(frozen=True)
class Mutator:
    """The source of one document's mutations."""

    task: Task
    document: Document

    @cached_property
    def value(self) -> Any:
        return typed_value(self.document, self.task.tables.get((), {}))

    def mutations(self) -> Iterator[Mutation]:
        mirror = next(filter(None, (step.check.coverage.mirror for step in self.task.steps)), None)
        tokens = mirror and mirror.tokens
        found = self._of_translation(tokens) if tokens and not self.task.tables else self._of_data()
        return (mutation for mutation in found if not same(mutation.value, self.value))

    def _of_data(self) -> Iterator[Mutation]:
        stated: set[Location] = set()
        for place, rows in shapes.tables(self.value):
            table = _TableMutator(self, place, rows)
            stated.update(table.totals)
            yield from table.mutations()
        named = {place for step in self.task.steps for place in step.check.needs.locations}
        fields = list(shapes.fields(self.value))
        wanted = {place: value for place, value in fields if place in named | stated}
        for place, value in (dict(_sample(fields)) | wanted).items():
            remedy = f"a {'total' if place in stated else 'scope'} check on {spell(place)}"
            read = any(place[:length] in named for length in range(len(place) + 1))
            yield from self.of_value(place, damage.altered(value), read, remedy)

    def of_value(self, place: Location, other: Any, read: bool, remedy: str) -> Iterator[Mutation]:
        value = find(self.value, place)
        if not read:
            yield self.setting("alter_unread_field", place, other, remedy)
            return
        is_id = place and shapes.looks_like_id(place[-1])
        name = "change_number" if is_number(value) else "alter_value"
        yield self.setting("alter_id" if is_id else name, place, other, remedy)
        yield self.setting(
            "change_type", place, damage.retyped(value, isinstance(self.document, Grid)), remedy
        )
        yield self.setting("blank_value", place, damage.blanked(value, self.document.has_null), remedy)
        if isinstance(value, str):
            yield from (
                self.setting("break_placeholder", place, text, remedy)
                for text in damage.broken_tokens(value, [])
            )

    def setting(self, name: str, place: Location, new: Any, remedy: str) -> Mutation:
        change = f"{show(find(self.value, place))} becomes {show(new)}" if place else "in the text"
        return Mutation(name, place, change, replaced(self.value, place, new), remedy)

    def _of_translation(self, tokens: Callable[[str], Iterable[str]]) -> Iterator[Mutation]:
        """A translation's words are free, so only what `mirror` promises is damaged."""
        texts = [
            (place, text) for place, text in leaves(self.value) if isinstance(text, str) and text.strip()
        ]
        for place, _ in _sample(texts):
            yield self.setting("blank_value", place, "", "a source that has text here")
        broken = [
            (place, new) for place, text in texts for new in damage.broken_tokens(text, list(tokens(text)))
        ]
        for place, new in _sample(broken):
            yield self.setting(
                "break_placeholder", place, new, "a keep pattern for this token, in the mirror check"
            )
        if isinstance(self.value, dict) and self.value:
            fewer = dict(list(self.value.items())[:-1])
            yield Mutation("drop_key", (), "the last key is dropped", fewer, "a mirror check")
            yield Mutation(
                "invent_key", (), "a key is added", {**self.value, "invented": "x"}, "a mirror check"
            )


@dataclass(frozen=True)
class _TableMutator:
    owner: Mutator
    at: Location
    rows: Rows

    @cached_property
    def checks(self) -> list[RowRule]:
        rules = (step.check.coverage.rows for step in self.owner.task.steps)
        return [rule for rule in rules if rule and rule.at == self.at]

    @cached_property
    def totals(self) -> dict[Location, str]:
        sums = (step.check.coverage.total for step in self.owner.task.steps)
        declared = {total.equals: total.column for total in sums if total and total.rows == self.at}
        return shapes.totals(self.owner.value, self.rows) | declared

    def mutations(self) -> Iterator[Mutation]:
        yield from self._of_list()
        for name in shapes.column_names(self.rows):
            column = self.owner.task.tables.get(self.at, {}).get(name)
            holding = [index for index, row in enumerate(self.rows) if name in row]
            for index in dict.fromkeys((holding[0], holding[-1])):
                yield from self._of_cell(index, name, column)
            if column:
                yield from self._swap(name, column)

    def _of_list(self) -> Iterator[Mutation]:
        rows, remedy = self.rows, self._remedy(None)
        lists = [
            ("drop_row", "the first row is dropped", rows[1:]),
            ("duplicate_row", "the last row is repeated", [*rows, rows[-1]]),
            ("invent_row", "a row is invented", [*rows, self._invented()]),
            ("truncate_list", "the second half is cut off", rows[: len(rows) // 2]),
        ]
        for name, change, new in lists:
            yield Mutation(name, self.at, change, replaced(self.owner.value, self.at, new), remedy)
            if self.totals:
                yield Mutation(
                    f"{name}_and_rebalance",
                    self.at,
                    f"{change}, and the total follows",
                    self._rebalanced(new),
                    remedy,
                )

    def _of_cell(self, index: int, name: str, column: Column | None) -> Iterator[Mutation]:
        place, remedy = (*self.at, index, name), self._remedy(name)
        value = self.rows[index][name]
        # Staying inside the declared range keeps a mere bound from hiding what the task misses.
        at_top = any(name in check.columns and check.columns[name].max == value for check in self.checks)
        other = damage.altered(value, (column and column.tolerance) or 0, downwards=at_top)
        yield from self.owner.of_value(
            place, other, column is not None or name in self.totals.values(), remedy
        )
        if name in self.totals.values() and is_number(value):
            balanced = self._rebalanced(replaced(self.rows, (index, name), other))
            change = f"{show(value)} becomes {show(other)}, and the total follows"
            yield Mutation("change_number_and_rebalance_total", place, change, balanced, remedy)

    def _swap(self, name: str, column: Column) -> Iterator[Mutation]:
        first = self.rows[0]
        for index, row in enumerate(self.rows):
            # Between rows that are otherwise alike, a swap only reorders them.
            comparable = (
                name in first and name in row and not same({**first, name: None}, {**row, name: None})
            )
            if comparable and not agree(column, first[name], row[name]):
                swapped = replaced(replaced(self.rows, (0, name), row[name]), (index, name), first[name])
                change = f"{name} is swapped between rows 0 and {index}"
                yield Mutation(
                    "swap_values",
                    self.at,
                    change,
                    replaced(self.owner.value, self.at, swapped),
                    self._remedy(name),
                )
                return

    def _invented(self) -> dict[str, Any]:
        """The last row, under a key that no row has."""
        row = dict(self.rows[-1])
        for name in next((check.key for check in self.checks if check.key), list(row))[:1]:
            alike = [
                other[name]
                for other in self.rows
                if name in other and type(other[name]) is type(row.get(name))
            ]
            greatest = (
                max(alike) if isinstance(row.get(name), str) or is_number(row.get(name)) else row.get(name)
            )
            other = damage.altered(greatest)
            row[name] = f"{greatest}x" if isinstance(other, str) and other in alike else other
        return row

    def _rebalanced(self, rows: Rows) -> Any:
        value = replaced(self.owner.value, self.at, rows)
        for place, name in self.totals.items():
            if place[: len(self.at)] != self.at:
                value = replaced(value, place, shapes.column_sum(rows, name) or 0)
        return value

    def _remedy(self, name: str | None) -> str:
        where = spell(self.at)
        if not self.checks:
            return f"a rows check at {where}, with columns, a key and an expect"
        expecting = [check for check in self.checks if check.expected]
        if not expecting:
            return f"an expect in the rows check at {where}, from a trusted input"
        if name and not any(name in check.columns for check in expecting):
            return f"{name} among the columns of the rows check at {where}"
        return f'match = "equal" in the rows check at {where}, or a sql rule for what it leaves open'


def _sample(items: list[tuple[Location, Any]]) -> list[tuple[Location, Any]]:
    return items[:: -(-len(items) // _MAX_FIELDS) or 1]
