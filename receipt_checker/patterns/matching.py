"""A compiled pattern and its matches, with the names that the standard library gives their parts."""

import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from functools import cached_property
from itertools import chain
from typing import NamedTuple

from receipt_checker.patterns import budget, sets
from receipt_checker.patterns.machine import Machine, Marks, after
from receipt_checker.patterns.tree import END, START, Chain, Node, Repeat, children

# Backtracking may take about as long as the machine would. It is the processor's time, so load costs none.
_SECONDS = 0.0001
_SECONDS_PER_CHARACTER = 2e-6
# Starting a search and reading the clock cost more than a short match's characters are allowed.
_SECONDS_PER_MATCH = 2e-5


class Match(NamedTuple):
    """One match. A group that took no part in it has no text, and starts at -1."""

    text: str
    marks: Marks
    names: Mapping[str, int]

    def span(self, group: int | str = 0) -> tuple[int, int]:
        number = self.names[group] if isinstance(group, str) else group
        return self.marks[2 * number], self.marks[2 * number + 1]

    def start(self, group: int | str = 0) -> int:
        return self.span(group)[0]

    def group(self, group: int | str = 0) -> str:
        start, end = self.span(group)
        return self.text[start:end]


class Pattern:
    """A pattern that is ready to match, which may raise OverLimit. `groupindex` numbers its named groups."""

    def __init__(self, tree: Node, names: Sequence[str | None]) -> None:
        self._tree = tree
        self._names = names
        self.groupindex = {name: names.index(name) + 1 for name in names if name}
        self._backtracker = None if _repeats_nothing(tree) else sets.compiled(tree.spelling)

    def search(self, text: str) -> Match | None:
        return next(self.finditer(text), None)

    def fullmatch(self, text: str) -> Match | None:
        return self._whole.search(text)

    def finditer(self, text: str) -> Iterator[Match]:
        return (Match(text, marks, self.groupindex) for marks in self._matches(text))

    def _matches(self, text: str) -> Iterator[Marks]:
        position, seconds = 0, _SECONDS + len(text) * _SECONDS_PER_CHARACTER
        with suppress(TimeoutError, MemoryError):
            while self._backtracker and seconds > 0 and position <= len(text):
                began = time.process_time()
                if not (found := self._backtracker.search(text, position, timeout=seconds)):
                    return
                seconds += _SECONDS_PER_MATCH - (time.process_time() - began)
                yield (marks := tuple(chain.from_iterable(found.regs)))
                position = after(marks)
        if position <= len(text):
            yield from self._machine.matches(text, position, budget.current())

    @cached_property
    def _machine(self) -> Machine:
        return Machine(self._tree, len(self._names))

    @cached_property
    def _whole(self) -> "Pattern":
        return Pattern(Chain((START, self._tree, END)), self._names)


def _repeats_nothing(node: Node) -> bool:
    """Whether a loop can go round without taking a character. Backtracking leaves one in another way."""
    is_one = isinstance(node, Repeat) and node.most != 1 and node.body.may_be_empty
    return is_one or any(map(_repeats_nothing, children(node)))
