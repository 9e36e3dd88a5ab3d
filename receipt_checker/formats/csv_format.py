"""CSV and TSV, with whichever delimiter the file was saved with."""

import csv
import io
import re
from collections.abc import Iterator
from functools import cache
from itertools import islice
from typing import Any

from receipt_checker.errors import BadData
from receipt_checker.formats import grid
from receipt_checker.formats.document import Document, Position
from receipt_checker.formats.normal import compose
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
    text = compose(text)
    if "\0" in text:
        raise BadData("it holds a NUL byte, so it is not text", text.count("\n", 0, text.index("\0")) + 1)
    if text.lstrip().startswith("```"):
        raise BadData("its first line is not a row", 1)
    # Excel's own way to name the delimiter. Its line stays, empty, so that numbering holds.
    if named := re.match(r'"?sep=([^"\r\n])"?[,;]*(?=[\r\n])', text):
        text, options = text[named.end() :], options._replace(delimiter=options.delimiter or named[1])
    delimiter = options.delimiter or _infer_delimiter(text, options, usual)
    padded = _is_padded(text, delimiter, options) if options.trim is None else options.trim
    options = options._replace(delimiter=delimiter, trim=padded)

    @cache
    def lines() -> list[int]:
        return list(_start_lines(text, options))

    try:
        rows = list(_reader(text, delimiter, padded))
    except csv.Error as error:
        raise BadData(f"a quoted cell is not closed properly ({error})", lines()[-1]) from error
    table = grid.build(rows, options, lambda row, column: Position(lines()[row]))
    table.point_may_group = delimiter == ";"
    return table


def _reader(text: str, delimiter: str, padded: bool = False, strict: bool = True) -> Any:
    padded = padded and delimiter != " "
    return csv.reader(
        io.StringIO(text, newline=""), delimiter=delimiter, skipinitialspace=padded, strict=strict
    )


def _start_lines(text: str, options: ReadOptions) -> Iterator[int]:
    """The line on which each row starts, ending with a broken row's if there is one."""
    reader = _reader(text, options.delimiter or ",", bool(options.trim))
    yield 1
    try:
        for _ in reader:
            yield reader.line_num + 1
    except csv.Error:
        return


def _first_rows(text: str, delimiter: str, options: ReadOptions) -> list[list[str]]:
    rows = islice(_reader(text[:_SAMPLE], delimiter, strict=False), (options.header_row or 1) - 1, None)
    return list(islice(filter(grid.filled, rows), grid.HEADER_SEARCH_ROWS))


def _infer_delimiter(text: str, options: ReadOptions, usual: str) -> str:
    """The delimiter under which the header has the declared columns, or else the rows are even."""
    scores = {}
    for delimiter in _DELIMITERS:
        if delimiter == usual or delimiter in text[:_SAMPLE]:
            rows = _first_rows(text, delimiter, options)
            widths = [len(row) for row in rows]
            under_title = widths[next((index for index, width in enumerate(widths) if width > 1), 0) :]
            even = len(set(under_title)) == 1 and under_title[0] > 1
            scores[delimiter] = (grid.best_header(rows, options), even, even and len(under_title))
    best = max(scores.values())
    winners = [delimiter for delimiter, score in scores.items() if score == best]
    if len(winners) > 1 and best[1]:
        choices = " or ".join(map(repr, winners))
        raise BadData(f"its cells could be separated by {choices} ({settled_by('delimiter')})", 1)
    return usual if usual in winners else winners[0]


def _is_padded(text: str, delimiter: str, options: ReadOptions) -> bool:
    """Whether the file is typed as `a, b`: a space follows every delimiter in its first rows."""
    rows = [row for row in _first_rows(text, delimiter, options) if len(row) > 1]
    return (
        bool(rows)
        and all(row[1].startswith(" ") for row in rows)
        and all(cell.startswith(" ") or not cell for cell in rows[0][1:])
    )
