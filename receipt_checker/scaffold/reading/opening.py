"""Opening a file as a person would: with its real delimiter, and without its totals and footnotes."""

import csv
import io
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import Any

from receipt_checker import formats
from receipt_checker.core.errors import BadData, CannotCheck
from receipt_checker.core.values import count, show
from receipt_checker.drafts import shapes
from receipt_checker.formats.decoding import decode
from receipt_checker.formats.document import Document
from receipt_checker.formats.markdown.reader import NoTable
from receipt_checker.formats.options import ReadOptions
from receipt_checker.formats.table.footers import names_a_total
from receipt_checker.formats.table.grid import Grid
from receipt_checker.formats.table.headers import filled, is_unnamed
from receipt_checker.formats.table.spellings import is_null_word
from receipt_checker.formats.table.titles import DELIMITERS
from receipt_checker.formats.xlsx.reader import rows_by_sheet
from receipt_checker.scaffold.draft import Draft
from receipt_checker.scaffold.reading import layout, spelling
from receipt_checker.scaffold.reading.found_table import FoundTable
from receipt_checker.scaffold.request import Given, without_format
from receipt_checker.tables.columns import Column

_DELIMITED = ("csv", "tsv")


def parse(data: bytes, given: Given, **options: Any) -> Document:
    """`options` are those that no manifest spells. Raises BadData."""
    if given.format is None or (given.format == "text" and options.get("is_input")):
        raise CannotCheck(
            f"{given.path} is in no format that has rows or messages, so a task could take it only as "
            "one piece of text, and would pass nearly anything.",
            "If its extension hides its format, name that after it, as in --read format=csv. "
            "Otherwise write the task by hand, with a command check that runs a program for that format.",
        )
    read = without_format(given.read)
    return formats.read(data, given.format, ReadOptions.parse(read)._replace(**options))


def unreadable(given: Given, error: BadData) -> CannotCheck:
    """A reader's error, with each manifest option that it names spelt as a `--read` flag."""
    where = f"{given.path}:{error.line}" if error.line else given.path
    problem, flags = re.subn(r"(?:the manifest option |\b)read\.(\w+)", r"--read \1=...", str(error))
    if isinstance(error, NoTable):
        advice = "Only a translation, into another page, is drafted from prose. Write the task by hand."
    elif flags == 0:
        advice = "Repair it, and try again."
    elif flags == 1:
        advice = "Put that flag after the file's name."
    else:
        advice = "Repair that row, or put one of those flags after the file's name."
    return CannotCheck(f"{where} cannot be read as {given.format}: {problem}", advice)


def open_document(draft: Draft, data: bytes, given: Given, **options: Any) -> tuple[Document, dict[str, Any]]:
    """The document, and the `read` options that give it: the user's, and those that are guessed."""
    guesses_footer = "footer_rows" not in given.read
    given = given._replace(read=_layout(draft, data, given, options) | given.read)
    document = parse(data, given, **options)
    if isinstance(document, Grid) and document.length:
        if guesses_footer and document.length > 1 and _ends_in_totals(FoundTable(given.path, document)):
            given = given._replace(read=given.read | {"footer_rows": given.read.get("footer_rows", 0) + 1})
            document = parse(data, given, **options)
        table = FoundTable(given.path, document, (), given.read)
        _refuse_second_header(table)
        _warn_of_layout(draft, table)
    return document, given.read


def _layout(draft: Draft, data: bytes, given: Given, options: dict[str, Any]) -> dict[str, Any]:
    """What a file needs before it can be read at all. If it is broken, reading it will say so."""
    found: dict[str, Any] = {}
    rows: list[list[Any]] = []
    with suppress(BadData, csv.Error):
        if given.format in _DELIMITED:
            rows, found = _delimited_rows(data, given)
        elif given.format == "xlsx":
            sheets = rows_by_sheet(data, ReadOptions.parse(without_format(given.read))._replace(**options))
            if title := layout.only_table(sheets):
                draft.warn(
                    f"only the sheet {show(title)} of {given.path} is read; --read sheet=... names another"
                )
                sheets, found = {title: sheets[title]}, {"sheet": title}
            if len(sheets) == 1:
                # Unlike a CSV's, these rows end where their values do.
                rows = [[*row, None] for row in next(iter(sheets.values()))]
    if "header_row" not in given.read and (header := layout.header_row(rows)):
        draft.warn(
            f"row {header} of {given.path} is taken as its header, and no check reads what is above it"
        )
        found["header_row"] = header
    if notes := layout.notes_at_end(rows):
        found["footer_rows"] = notes
    return found


def _delimited_rows(data: bytes, given: Given) -> tuple[list[list[str]], dict[str, Any]]:
    """The rows, and the delimiter if the reader could not tell it."""
    text = decode(data, given.read.get("encoding"))
    lines = [line for line in text[:200_000].splitlines()[:50] if line.strip()]
    candidates = given.read.get("delimiter") or DELIMITERS
    widths = {mark: _median_width(lines, mark) for mark in candidates}
    delimiter = max(widths, key=lambda mark: widths[mark])
    if widths[delimiter] < 2:
        return [], {}
    rows = list(csv.reader(io.StringIO(text, newline=""), delimiter=delimiter))
    is_uneven = len({len(row) for row in rows if filled(row)}) > 1
    if is_uneven or sum(mark in lines[0] for mark in candidates) > 1:
        return rows, {"delimiter": delimiter}
    return rows, {}


def _median_width(lines: list[str], delimiter: str) -> int:
    widths = sorted(map(filled, csv.reader(lines, delimiter=delimiter)))
    return widths[len(widths) // 2] if widths else 0


def _ends_in_totals(table: FoundTable) -> bool:
    """A row that starts with "Total" is one of totals. Any other must prove it by its figures."""
    *above, last = zip(*table.own_columns.values(), strict=True)
    labels = [index for index, cell in enumerate(last) if _is_total_label(cell)]
    if labels:
        # A "Total" that rows above have too is a category.
        unique = [index for index in labels if not _occurs_in(above, index, last[index])]
        if not unique:
            return False
        if not filled(last[: unique[0]]):
            return True
    elif filled(last) == len(last) and "total" not in str(last).lower():
        return False
    return table.length > 3 and _last_row_is_sum(table)


def _is_total_label(cell: Any) -> bool:
    return isinstance(cell, str) and names_a_total(cell)


def _occurs_in(rows: list[tuple[Any, ...]], column: int, cell: Any) -> bool:
    return any(row[column] == cell for row in rows)


def _last_row_is_sum(table: FoundTable) -> bool:
    """Whether, in some column, the last row is the sum of those above it."""
    table = spelling.with_guessed_options(table)
    for name in table.names:
        if shapes.looks_like_id(name):
            continue
        values = table.values(name, Column("decimal", nullable=True))
        if not values:
            continue
        *above, last = values
        addends = list(filter(None, above))
        if len(addends) > 2 and min(addends) > 0 and last == sum(addends):
            return True
    return False


def _refuse_second_header(table: FoundTable) -> None:
    if "header_row" not in table.read and (name := _column_with_second_header(table)):
        line = table.document.positions([(0,)])[0,].line or 2
        cell = table.describe_cell(name, str(table.cells(name)[0]).strip())
        raise CannotCheck(
            f"{cell}, so that row could be a second header.",
            f"After the file's name, pass --read header_row={line} if it names the columns, "
            f"or --read header_row={line - 1} if it is data.",
        )


def _warn_of_layout(draft: Draft, table: FoundTable) -> None:
    """Say which rows are left out, and what looks out of place."""
    first = table.names[0]
    if footer := table.read.get("footer_rows"):
        draft.warn(f"{table.path} ends in {count(footer, 'row')} of totals or notes, which no check reads")
    for name, text in _total_labels_in_data(table):
        draft.warn(f"{table.describe_cell(name, text)}, which is taken as a row of data, and not as a total")
    if len(table.names) == 1 and "delimiter" not in table.read and _is_spaced(first, table.texts(first)):
        draft.warn(f"{table.path} is taken as one column; --read 'delimiter= ' splits it at each space")
    is_mostly_numbers = sum(map(spelling.is_number_text, table.names)) * 2 > len(table.names)
    if is_mostly_numbers and spelling.is_number_text(first):
        draft.warn(f"the first row of {table.path} is taken as its header, though it has {show(first)}")


def _total_labels_in_data(table: FoundTable) -> Iterator[tuple[str, str]]:
    """Each "Total" in the first column, or that only the last row has, with its column."""
    first, *others = table.names
    for text in table.texts(first):
        if names_a_total(text) and not text.islower():
            yield first, text
    for name in others:
        *above, last = table.cells(name)
        if _is_total_label(last) and last not in above:
            yield name, last.strip()


def _is_spaced(name: str, texts: Iterable[str]) -> bool:
    """Whether every cell has as many words as the name, which has several."""
    width = len(name.split())
    return width > 1 and all(len(text.split()) == width for text in texts)


def _column_with_second_header(table: FoundTable) -> str | None:
    """A column whose first cell looks like its name or unit, if no cell of that row looks like data."""
    if table.length < 2:
        return None
    labelled, unnamed = [], []
    for index, (name, (top, *rest)) in enumerate(table.own_columns.items()):
        if not _has_value(top):
            continue
        if index > 0 and is_unnamed(name):
            unnamed.append(name)
        below = list(filter(_has_value, rest[:200]))
        if below and all(map(spelling.is_figure, below)):
            is_year_heading = index > 0 and re.fullmatch(r"(19|20)\d\d", str(top))
            if not spelling.is_figure(top):
                labelled.append(name)
            elif not is_year_heading:
                return None
    suspects = labelled or unnamed
    return suspects[0] if suspects else None


def _has_value(cell: Any) -> bool:
    return bool(filled([cell])) and not is_null_word(cell)
