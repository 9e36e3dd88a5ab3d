"""Telling an artifact's title and footer from data, which must not be skipped as either."""

import re
from collections.abc import Iterator
from functools import cached_property
from typing import Any

from receipt_checker.formats.options import ReadOptions
from receipt_checker.formats.table import spellings
from receipt_checker.formats.table.footers import (
    has_digit,
    is_sum,
    may_name_a_sum,
    names_a_summary,
    names_a_total,
)
from receipt_checker.formats.table.headers import Row, filled, is_judged, names_found, words

DELIMITERS = ",;\t|"
# A name and its figure, however they are set apart: `bolt: 99`, `- bolt = $99`, `bolt 99 kg`.
_ENTRY = (
    r"\W*+(?P<label>\w.{0,99}?)(?P<gap>\W{1,9})"
    r"(?P<figure>\d++(?>[,.' ]\d{3})*+(?:[.,]\d++)?)(?P<rest>\D*|[,;] .*)"
)
_SENTENCE = r": |(?: \S+){3}"


class Margins:
    """A test of the rows above and below a table, from the top down, against that table."""

    def __init__(self, header: Row, columns: list[list[Any]], options: ReadOptions) -> None:
        self._header = header
        self._columns = columns
        self._options = options
        # Each delimiter that split the line above into cells, and into how many.
        self._last_splits: set[tuple[str, int]] = set()

    def objection_to_title(self, row: Row) -> str | None:
        """Why this row is no title, if it is not."""
        if self._is_header(row):
            return "names its columns too"
        if self._options.header_row or self.is_dated_title(row):
            return None
        if self._has_entry(row) or self._fits_table(row):
            return "could be a row of data"
        for line in _lines(row):
            if self._is_in_another_table(line):
                return "could belong to a table with another delimiter"
        return None

    def is_dated_title(self, row: Row) -> bool:
        """Whether the row is a label and a date, as `Stock, March 2026` is, where data has a number."""
        if filled(row) != 2 or filled(row[:2]) != 2 or 1 not in self._figure_columns:
            return False
        label, date = str(row[0]).strip(), str(row[1])
        if has_digit(label) or label.casefold() in self._names:
            return False
        if not spellings.is_date(date) or spellings.is_number(date):
            return False
        figures = [str(cell) for cell in set(self._columns[1]) if has_digit(cell)]
        return all(map(spellings.is_number, figures)) and not any(map(spellings.is_date, figures))

    def could_be_footer(self, row: Row) -> bool:
        if self._is_totals(row):
            return True
        if self._has_entry(row) or (filled(row[:1]) and row[0] in self._columns[0]):
            return False
        if filled(row) == 1 and len(self._header) > 1 and re.search(_SENTENCE, str(row[0])):
            return True
        return not self._fits_table(row) and not any(map(self._is_in_another_table, _lines(row)))

    def _is_totals(self, row: Row) -> bool:
        """Whether the row is labelled as totals, or has only figures where every row of data has a name."""
        labels = {}
        for index, cell in enumerate(row):
            if filled([cell]) and not _is_figure(cell):
                labels[index] = str(cell)
        if not labels:
            return not filled(row[:1]) and filled(self._columns[0]) == len(self._columns[0])
        for index, label in labels.items():
            if index < len(self._columns) and label in self._columns[index]:
                continue
            if names_a_total(label) or (index == min(labels) and self._starts_totals(row, index)):
                return True
        return False

    def _starts_totals(self, row: Row, start: int) -> bool:
        """Whether the label at `start` can only mean totals, or may mean them and has the sums beside it."""
        label = str(row[start])
        entry = re.fullmatch(_ENTRY, label)
        if names_a_summary(entry["label"] if entry else label):
            return True
        if not may_name_a_sum(label):
            return False
        figures = [index for index, cell in enumerate(row) if index != start and has_digit(cell)]
        # Where figures follow the label, one before it is a key, such as a year.
        figures = [index for index in figures if index > start] or figures
        if figures:
            is_in_table = figures[-1] < len(self._columns)
            return is_in_table and all(is_sum(row[index], self._columns[index]) for index in figures)
        return entry is not None and any(is_sum(entry["figure"], column) for column in self._columns)

    def _fits_table(self, row: Row) -> bool:
        return not self._is_prose(row) and self._is_data(row, len(row) >= len(self._header))

    def _has_entry(self, row: Row) -> bool:
        text = " ".join(str(cell) for cell in row if filled([cell]))
        return any(map(self._is_entry, text.splitlines()))

    def _is_entry(self, line: str) -> bool:
        """Whether the line gives a figure for a name in the table, or for any name as `name: 99` does."""
        entry = re.fullmatch(_ENTRY, line.strip())
        if not entry:
            return False
        label, gap, figure, rest = entry.groups()
        is_time = gap == ":" and label[-1].isdigit()
        is_year = re.fullmatch(r"(19|20)\d\d", figure)
        is_assigned = re.search("[:=]", gap) and not (is_time or is_year or len(words(rest)) > 1)
        if is_assigned and self._figure_columns:
            return True
        is_date = re.match(r", \d{4}", rest) or (is_year and gap.strip() in ("", ","))
        return not is_date and label.casefold() in self._names

    def _is_header(self, row: Row) -> bool:
        """Whether the row has two declared names as cells, or is all of them whatever separates them."""
        if names_found(row, self._options) > 1:
            return True
        text = " ".join(str(cell) for cell in row if cell is not None)
        names = sorted(words(" ".join(self._options.names)))
        return len(self._options.names) > 1 and sorted(words(text)) == names

    def _is_in_another_table(self, line: str) -> bool:
        before, self._last_splits = self._last_splits, set()
        for mark in DELIMITERS:
            if mark not in line:
                continue
            cells = line.replace('"', "").split(mark)
            is_data = self._is_data(cells, full_width=False)
            # One line such as `Stock, 2026` is prose, and only a second makes it a table.
            if self._is_header(cells) or (is_data and ", " not in line):
                return True
            if is_data or f"{mark} " not in line:
                self._last_splits.add((mark, len(cells)))
        return bool(before & self._last_splits)

    def _is_prose(self, row: Row) -> bool:
        """Whether the row is a label such as `Date:` with its value, or a sentence cut at its comma."""
        if isinstance(row[0], str) and row[0].rstrip().endswith(":"):
            return filled(row) <= 2
        is_cut = self._options.delimiter == "," and not self._options.trim and len(row) < len(self._header)
        return is_cut and all(cell.startswith(" ") for cell in row[1:])

    def _is_data(self, row: Row, full_width: bool) -> bool:
        """Whether the row has figures where the table has them, and enough cells to be one of its rows."""
        used = {index for index, cell in enumerate(row[: len(self._columns)]) if filled([cell])}
        under_figures = used & self._figure_columns
        if not all(_is_figure(row[index]) for index in under_figures):
            return False
        if len(used) > 1:
            return full_width or bool(under_figures)
        return full_width and bool(used) and self._needed_columns <= used

    @cached_property
    def _figure_columns(self) -> set[int]:
        found = set()
        for index, column in enumerate(self._columns):
            cells = [cell for cell in set(column) - set(self._options.nulls) if filled([cell])]
            if cells and all(map(_is_figure, cells)):
                found.add(index)
        return found

    @cached_property
    def _names(self) -> set[str]:
        found: set[str] = set()
        for index, column in enumerate(self._columns):
            if index not in self._figure_columns:
                found.update(map(str.casefold, map(str, column)))
        return found

    @cached_property
    def _needed_columns(self) -> set[int]:
        """The judged columns that no row leaves empty."""
        empty = {None, "", *self._options.nulls}
        needed = set()
        for index, column in enumerate(self._columns):
            if is_judged(self._header[index], self._options) and empty.isdisjoint(column):
                needed.add(index)
        return needed


def _lines(row: Row) -> Iterator[str]:
    for cell in row:
        if isinstance(cell, str):
            yield from filter(str.strip, cell.splitlines())


def _is_figure(cell: Any) -> bool:
    """Whether this is a number or a date in digits."""
    return has_digit(cell) and not re.search(r"[^\W\deETZ]", str(cell))
