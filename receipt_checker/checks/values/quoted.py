"""Figures that are quoted in prose."""

import re
from bisect import bisect_right
from collections.abc import Iterator
from dataclasses import replace
from typing import TYPE_CHECKING, Any, NamedTuple

from receipt_checker.errors import BadData
from receipt_checker.findings import Findings
from receipt_checker.formats.grid import Grid
from receipt_checker.formats.prose_format import Prose
from receipt_checker.patterns import compile_for_lines
from receipt_checker.results import Finding
from receipt_checker.tables import cells, hints, matching
from receipt_checker.tables.columns import NUMERIC, Columns, check_range
from receipt_checker.values import brief, show

if TYPE_CHECKING:
    from receipt_checker.patterns.matching import Match

Span = tuple[int, int]

WRONG_VALUE = "wrong_value"
_UNCHECKED = "unchecked_number"
# A hyphen or a point that follows a word or another number is punctuation.
_NUMBER = re.compile(
    r"(?:(?<![\w%)-])[-\u2212](?:[^\w\s.,()-](?=\d))?)?(?:(?<![\w.%)])\.)?"
    r"(?:(?<!\w)\d{1,3}(?: \d{3}(?!\d))++|\d++)(?:[.,'\u2019]\d++)*+(?:[eE][-+]?\d++\b)?"
)
_CURRENCY_AFTER_SIGN = re.compile(r"(?<=^[-\u2212])[^\w\s.,()-]")


class _Figure(NamedTuple):
    """One place where a column's value is quoted."""

    span: Span
    text: str


class Quoted:
    """The `patterns` of a `values` check."""

    def __init__(self, options: dict[str, Any], columns: Columns) -> None:
        self._patterns = {source: compile_for_lines(source, "patterns") for source in options["patterns"]}
        self._columns = columns
        self._refuses_others = options.get("other_numbers") == "fail"
        groups = {name for pattern in self._patterns.values() for name in pattern.groupindex}
        for name in sorted(groups - columns.keys()):
            raise ValueError(f"patterns: the group {name!r} is not one of the columns")
        for name in sorted(columns.keys() - groups):
            raise ValueError(f"patterns: none has the group (?P<{name}>...), so that column has no value")

    def brief(self) -> Iterator[str]:
        yield from (f"the text must match {source}" for source in self._patterns)
        if self._refuses_others:
            yield "it may hold no other number"

    def inspect(self, prose: Prose, expected: dict[str, Any] | None) -> Findings:
        findings = Findings()
        numbers = [found.span() for found in _NUMBER.finditer(prose.text)]
        figures: dict[str, list[_Figure]] = {name: [] for name in self._columns}
        covered: list[Span] = []
        unmatched: set[str] = set()
        for source, pattern in self._patterns.items():
            matches = list(pattern.finditer(prose.text))
            if not matches:
                message = f"nothing in the text matches {source}"
                findings.add(Finding(WRONG_VALUE, message, expected=source))
                unmatched.update(pattern.groupindex)
            for match in matches:
                covered.append(match.span())
                for name in (name for name in pattern.groupindex if match.start(name) >= 0):
                    figures[name].append(self._figure(prose.text, match, name, numbers))
                    covered.append(figures[name][-1].span)
        for name in figures:
            may_be_absent = self._columns[name].nullable and (expected is None or expected[name] is None)
            if not (figures[name] or name in unmatched or may_be_absent):
                findings.add(Finding(WRONG_VALUE, f"the text gives no value for {name}"))
        self._compare(prose, figures, expected, findings)
        if self._refuses_others:
            _report_uncovered(prose, numbers, covered, findings)
        return findings

    def _figure(self, text: str, match: "Match", name: str, numbers: list[Span]) -> _Figure:
        start, end = match.span(name)
        if self._columns[name].type not in NUMERIC:
            return _Figure((start, end), text[start:end])
        # A match that starts or ends inside a number must not read 1,830 as 830, or -$5 as 5.
        first, last = match.span()
        if (
            (number := _around(first, numbers))
            and number[1] > start
            and not re.search(r"\d", text[first:start])
        ):
            start = number[0]
        if (number := _around(last, numbers)) and number[0] < end and not re.search(r"\d", text[end:last]):
            end = number[1]
        return _Figure((start, end), _CURRENCY_AFTER_SIGN.sub("", text[start:end]).rstrip(".,"))

    def _compare(
        self,
        prose: Prose,
        figures: dict[str, list[_Figure]],
        expected: dict[str, Any] | None,
        findings: Findings,
    ) -> None:
        texts = {
            name: [None if figure.text in column.nulls else figure.text for figure in figures[name]]
            for name, column in self._columns.items()
        }
        # Prose spells its numbers and dates as a table's cells do.
        declared = {name: (column.type, texts[name]) for name, column in self._columns.items()}
        reader = cells.Reader(Grid({}, prose.options), declared)
        for name, column in self._columns.items():
            faults: dict[int, BadData] = {}
            values = reader.convert(texts[name], column.type, column.nullable, faults.__setitem__)
            check_range(values, column, faults.__setitem__)
            sound = (value for index, value in enumerate(values) if index not in faults)
            wanted = next(sound, None) if expected is None else expected[name]
            for index, (figure, value) in enumerate(zip(figures[name], values, strict=True)):
                if index in faults:
                    problem, value = f"is {show(figure.text)}, which {faults[index]}", figure.text
                elif matching.agree(column, value, wanted):
                    continue
                elif expected is None:
                    problem = f"is {show(value)}, but is also given as {show(wanted)}"
                else:
                    problem = hints.difference(prose, column, value, wanted)
                if findings.wants(WRONG_VALUE):
                    finding = _in_sentence(WRONG_VALUE, f"{name} {problem}", prose, figure.span)
                    findings.add(replace(finding, expected=brief(wanted), observed=brief(value)))


def _around(offset: int, spans: list[Span]) -> Span | None:
    """The span that has characters on both sides of `offset`."""
    index = bisect_right(spans, (offset, 0)) - 1
    return spans[index] if index >= 0 and spans[index][1] > offset else None


def _report_uncovered(prose: Prose, numbers: list[Span], covered: list[Span], findings: Findings) -> None:
    inside = bytearray(len(prose.text))
    for start, end in covered:
        inside[start:end] = b"\1" * (end - start)
    for start, end in numbers:
        if 0 in inside[start:end] and findings.wants(_UNCHECKED):
            number = prose.text[start:end]
            finding = _in_sentence(
                _UNCHECKED, f"nothing vouches for the number {number[:40]}", prose, (start, end)
            )
            findings.add(replace(finding, observed=brief(number)))


def _in_sentence(code: str, problem: str, prose: Prose, span: Span) -> Finding:
    return Finding(code, f"in {show(prose.sentence_at(*span))}, {problem}", line=prose.line_at(span[0]))
