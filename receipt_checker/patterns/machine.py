"""Matching in linear time, by following every way through a pattern at once (Pike's virtual machine)."""

from collections.abc import Iterator
from typing import NamedTuple

import regex

from receipt_checker.patterns import sets
from receipt_checker.patterns.budget import Budget
from receipt_checker.patterns.tree import Chain, Character, Choice, Group, Node, Place, Repeat

# Where each group starts and ends, or -1.
Marks = tuple[int, ...]
# A state, and the marks on the way there. A thread with none is known to lead to no match.
_Thread = tuple[int, Marks | None]

_MATCHED = 0


class _State(NamedTuple):
    """Where to go next, best first, and what to take, look at or mark on the way."""

    then: tuple[int, ...] = ()
    takes: regex.Pattern[str] | None = None
    looks: regex.Pattern[str] | None = None
    marks: int | None = None


class Machine:
    """A pattern as states, each of which is visited once at each position."""

    def __init__(self, tree: Node, groups: int) -> None:
        self._states = [_State()]
        self._unmarked = (-1, -1) * (groups + 1)
        self._start = self._compile(Group(tree, 0), _MATCHED)

    def matches(self, text: str, position: int, budget: Budget) -> Iterator[Marks]:
        dead_ends: list[_Thread] = []
        while position <= len(text):
            marks, dead_ends = self._search(text, position, dead_ends, budget)
            if marks is None:
                return
            yield marks
            if marks[0] == marks[1]:
                dead_ends = self._advance(dead_ends, text, marks[1])
            position = after(marks)

    def _search(
        self, text: str, start: int, threads: list[_Thread], budget: Budget
    ) -> tuple[Marks | None, list[_Thread]]:
        """The first match, and the threads that read past its end for nothing.

        Those hold their states in the next search, which would otherwise read the same text again.
        """
        best: Marks | None = None
        dead_ends: list[_Thread] = []
        for position in range(start, len(text) + 1):
            if best is None:
                threads.append((self._start, self._unmarked))
            elif not any(marks for _, marks in threads):
                break
            waiting: list[_Thread] = []
            seen: set[int] = set()
            for state, marks in self._settle(threads, text, position, seen):
                if state == _MATCHED:
                    best, dead_ends = marks, [(better, None) for better, _ in waiting]
                    break
                waiting.append((state, marks))
            budget.spend(len(seen))
            threads = self._advance(waiting, text, position)
        return best, dead_ends

    def _settle(self, threads: list[_Thread], text: str, position: int, seen: set[int]) -> Iterator[_Thread]:
        """Follow each thread until it has matched or needs a character, best first."""
        stack = threads[::-1]
        while stack:
            state, marks = stack.pop()
            if state in seen:
                continue
            seen.add(state)
            then, takes, looks, slot = self._states[state]
            if takes or state == _MATCHED:
                yield state, marks
            elif not looks or looks.match(text, position):
                if marks and slot is not None:
                    marks = (*marks[:slot], position, *marks[slot + 1 :])
                stack += [(following, marks) for following in reversed(then)]

    def _advance(self, waiting: list[_Thread], text: str, position: int) -> list[_Thread]:
        steps = ((self._states[state], marks) for state, marks in waiting)
        return [
            (step.then[0], marks) for step, marks in steps if step.takes and step.takes.match(text, position)
        ]

    def _add(self, state: _State) -> int:
        self._states.append(state)
        return len(self._states) - 1

    def _compile(self, node: Node, then: int) -> int:
        """The state that matches `node` and goes on to `then`."""
        match node:
            case Character(spelling):
                return self._add(_State((then,), takes=sets.compiled(spelling)))
            case Place(spelling):
                return self._add(_State((then,), looks=sets.compiled(spelling)))
            case Chain(parts):
                for part in reversed(parts):
                    then = self._compile(part, then)
                return then
            case Choice(parts):
                return self._add(_State(tuple(self._compile(part, then) for part in parts)))
            case Group(body, number):
                closing = self._add(_State((then,), marks=2 * number + 1))
                return self._add(_State((self._compile(body, closing),), marks=2 * number))
            case Repeat():
                return self._repeat(node, then)

    def _repeat(self, node: Repeat, then: int) -> int:
        def optional(body: int) -> _State:
            return _State((then, body) if node.lazy else (body, then))

        entry, copies = then, node.least
        if node.most is None:
            again = self._add(_State())
            entry = self._compile(node.body, again)
            self._states[again] = optional(entry)
            if copies:
                copies -= 1
            else:
                # RE2 reads x* as (x+)? where x can be empty, and that decides which match is preferred.
                entry = self._add(optional(entry)) if node.body.may_be_empty else again
        else:
            for _ in range(node.most - node.least):
                entry = self._add(optional(self._compile(node.body, entry)))
        for _ in range(copies):
            entry = self._compile(node.body, entry)
        return entry


def after(marks: Marks) -> int:
    """Where to look for the next match."""
    return max(marks[1], marks[0] + 1)
