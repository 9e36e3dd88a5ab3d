"""CSV and TSV, with whichever delimiter the file was saved with."""

import csv
import io
import re
from array import array
from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property, partial
from itertools import chain, islice
from typing import Any

from receipt_checker.errors import BadData
from receipt_checker.formats import grid
from receipt_checker.formats.bounds import all_but
from receipt_checker.formats.document import Document, Position, line_at
from receipt_checker.formats.normal import compose, is_composed
from receipt_checker.formats.options import ReadOptions, settled_by

_DELIMITERS = ",;\t|"
_SAMPLE = 256 * 1024


def read(text: str, options: ReadOptions) -> Document:
    return _read(text, options, ",")


def read_tabs(text: str, options: ReadOptions) -> Document:
    return _read(text, options, "\t")


def write(value: Any, like: Document) -> str:
    assert isinstance(like, grid.Grid)
    stream = io.StringIO()
    stream.write("\n" * ((like.options.header_row or 1) - 1))
    writer = csv.writer(stream, delimiter=like.options.delimiter or ",", lineterminator="\n")
    writer.writerow(like.columns)
    writer.writerows([grid.cell_text(row.get(name), like.options) for name in like.columns] for row in value)
    return stream.getvalue()


write_tabs = write


def _read(text: str, options: ReadOptions, usual: str) -> Document:
    csv.field_size_limit(2**31 - 1)
    if "\0" in text:
        raise BadData("it holds a NUL byte, so it is not text", line_at(text, text.index("\0")))
    if re.match(r"\s*```", text):
        raise BadData("its first line is not a row", 1)
    # Excel's own way to name the delimiter. Its line stays, empty, so that numbering holds.
    if named := re.match(r'"?sep=([^"\r\n])"?[,;]*(?=[\r\n])', text):
        text, options = text[named.end() :], options._replace(delimiter=options.delimiter or named[1])
    delimiter = options.delimiter or _infer_delimiter(text, options, usual)
    padded = _is_padded(text, delimiter, options) if options.trim is None else options.trim
    table = _table(text, delimiter, options._replace(delimiter=delimiter, trim=padded))
    table.point_may_group = delimiter == ";"
    return table


def _table(text: str, delimiter: str, options: ReadOptions) -> grid.Grid:
    lines, composed = _Lines(text, options), is_composed(text)
    cut = _where_splitting_can_start(text, delimiter, options) if composed else None
    rows = _reader(text[:cut], delimiter, bool(options.trim))
    if not composed:
        # Cell by cell, since one character composes into a semicolon.
        rows = (list(map(compose, row)) for row in rows)
    finish = partial(_split_into, text[cut:], delimiter) if cut else None
    try:
        return grid.build(rows, options, lambda row, column: Position(lines.of(row)), finish)
    except csv.Error as error:
        raise BadData(f"a quoted cell is not closed properly ({error})", lines.of(len(text))) from error


def _where_splitting_can_start(text: str, delimiter: str, options: ReadOptions) -> int | None:
    """With no quoting to undo, a long file can simply be split, once its header is behind."""
    if len(text) < 2 * _SAMPLE or options.trim or '"' in text or not delimiter.isascii():
        return None
    past_header = len(_first_rows(text, delimiter, options)) == grid.HEADER_SEARCH_ROWS
    return (text.find("\n", _SAMPLE) + 1 or None) if past_header else None


def _reader(text: str, delimiter: str, padded: bool = False, strict: bool = True) -> Any:
    padded = padded and delimiter != " "
    return csv.reader(
        chain.from_iterable(io.StringIO(part, newline="") for part in _parts(text)),
        delimiter=delimiter,
        skipinitialspace=padded,
        strict=strict,
    )


def _split_into(text: str, delimiter: str, body: grid.Body) -> None:
    others = all_but(f"{delimiter}\r\n".encode())
    for part in _parts(text):
        width, uniform = len(body.columns), part.replace("\r\n", "\n")
        cells = uniform.replace("\n", delimiter).split(delimiter)[:-1]
        separators = f"{delimiter * (width - 1)}\n".encode()
        even = uniform.encode().translate(None, others) == separators * (len(cells) // width)
        if even and uniform.endswith("\n") and all(map(str.strip, cells[::width])):
            body.add_flat(cells)
        else:
            body.add(list(_reader(part, delimiter)))


def _parts(text: str) -> Iterator[str]:
    """Whole lines, some at a time, since a StringIO takes four bytes for each character."""
    start = 0
    while start < len(text):
        end = text.find("\n", start + _SAMPLE) + 1 or len(text)
        yield text[start:end]
        start = end


class _Lines:
    """The line on which each row starts, found by reading again only as far as is asked."""

    def __init__(self, text: str, options: ReadOptions) -> None:
        self._text = text
        self._options = options
        self._starts = array("I", [1])

    @cached_property
    def _rows(self) -> Any:
        return _reader(self._text, self._options.delimiter or ",", bool(self._options.trim))

    def of(self, row: int) -> int:
        """Past a broken row, that row's line."""
        if '"' not in self._text:
            return row + 1
        with suppress(csv.Error):
            rows = self._rows
            self._starts.extend(rows.line_num + 1 for _ in islice(rows, max(0, row + 1 - len(self._starts))))
        return self._starts[min(row, len(self._starts) - 1)]


def _first_rows(text: str, delimiter: str, options: ReadOptions) -> list[list[str]]:
    rows = islice(_reader(text[:_SAMPLE], delimiter, strict=False), (options.header_row or 1) - 1, None)
    return list(islice(filter(grid.filled, rows), grid.HEADER_SEARCH_ROWS))


def _infer_delimiter(text: str, options: ReadOptions, usual: str) -> str:
    """The delimiter under which the header has the declared columns, or else the rows are even."""
    present = (mark for mark in _DELIMITERS if mark == usual or mark in text[:_SAMPLE])
    scores = {mark: _score(_first_rows(text, mark, options), options) for mark in present}
    best = max(scores.values())
    winners = [delimiter for delimiter, score in scores.items() if score == best]
    if len(winners) > 1 and best[1]:
        choices = " or ".join(map(repr, winners))
        raise BadData(f"its cells could be separated by {choices} ({settled_by('delimiter')})", 1)
    return usual if usual in winners else winners[0]


def _score(rows: list[list[str]], options: ReadOptions) -> tuple[int, int]:
    """How many declared columns the header names, and how many rows from there on are equally wide."""
    named = grid.best_header(rows, options)
    is_header = (grid.names_found(row, options) == named if named else len(row) > 1 for row in rows)
    widths = [len(row) for row in rows[next((index for index, found in enumerate(is_header) if found), 0) :]]
    return named, len(widths) if len(set(widths)) == 1 and widths[0] > 1 else 0


def _is_padded(text: str, delimiter: str, options: ReadOptions) -> bool:
    """Whether the file is typed as `a, b`: a space follows every delimiter in its first rows."""
    rows = [row for row in _first_rows(text, delimiter, options) if grid.filled(row) > 1]
    cells = [*(rows[0][1:] if rows else ()), *(row[1] for row in rows)]
    return any(cells) and all(cell.startswith(" ") for cell in cells if cell)
