"""Excel workbooks: one sheet, as the values that Excel last showed."""

import io
import warnings
import zipfile
from collections.abc import Iterator
from datetime import date, datetime, time, timedelta
from decimal import Decimal
from functools import partial
from itertools import islice
from typing import Any

from receipt_checker.errors import BadData, MissingExtra, OverLimit
from receipt_checker.formats import bounds, grid
from receipt_checker.formats.document import Document, Position
from receipt_checker.formats.normal import compose
from receipt_checker.formats.options import ReadOptions, settled_by
from receipt_checker.limits import MAX_SHEET_ROWS, MAX_WORKBOOK_CELLS, MIB
from receipt_checker.values import plain, show


def read(data: bytes, options: ReadOptions) -> Document:
    openpyxl = _library()
    try:
        with warnings.catch_warnings(action="ignore"):
            _check_size(data, options.max_bytes)
            book = openpyxl.load_workbook(io.BytesIO(data), read_only=True, data_only=True)
            sheet = _choose(book, options)
            rows = _padded(list(_rows(sheet)))
            if any(None in row for row in rows):
                formulas = openpyxl.load_workbook(io.BytesIO(data), read_only=True)
                _refuse_uncomputed(sheet, formulas[sheet.title])
    except BadData:
        raise
    except Exception as error:
        # openpyxl lets through whatever its zip, XML and number parsers raise.
        raise BadData(f"it is not a readable workbook ({error})") from error

    def position(row: int, column: int | None) -> Position:
        letter = openpyxl.utils.get_column_letter((column or 0) + 1)
        return Position(row + 1, f"{sheet.title}!{letter}{row + 1}")

    return grid.build(rows, options._replace(sheet=sheet.title), position)


def write(value: Any, like: Document) -> bytes:
    assert isinstance(like, grid.Grid)
    book = _library().Workbook()
    book.active.title = like.options.sheet
    for _ in range((like.options.header_row or 1) - 1):
        book.active.append([None])
    book.active.append(list(like.columns))
    for row in value:
        book.active.append([row.get(name) for name in like.columns])
    stream = io.BytesIO()
    book.save(stream)
    return stream.getvalue()


def _library() -> Any:
    try:
        import openpyxl
    except ImportError as error:
        raise MissingExtra.named("xlsx", "openpyxl", "Reading a workbook") from error
    return openpyxl


def _check_size(data: bytes, limit: int) -> None:
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        # zipfile stops at a member's declared size, so the declaration can be trusted.
        size = sum(member.file_size for member in archive.infolist())
        if size > limit:
            raise OverLimit(f"the workbook unpacks to {size:,} bytes, and the limit is {limit:,}")
        for member in (item for item in archive.infolist() if item.file_size > MAX_SHEET_ROWS):
            # Counting tags is a hundred times faster than reaching the same limit by parsing.
            with archive.open(member) as stream:
                parts = iter(partial(stream.read, MIB), b"")
                if sum(part.count(b"</row>") for part in parts) > MAX_SHEET_ROWS:
                    raise _too_large()


def _choose(book: Any, options: ReadOptions) -> Any:
    sheets = book.worksheets
    if options.sheet is not None:
        named = [sheet for sheet in sheets if grid.fold(compose(sheet.title)) == grid.fold(options.sheet)]
        if not named:
            raise BadData(f"it has no sheet {show(options.sheet)}, only {show(book.sheetnames)}")
        return named[0]
    sheets = [sheet for sheet in sheets if sheet.sheet_state == "visible"] or sheets
    tops = {
        sheet: list(islice(filter(grid.filled, _rows(sheet)), grid.HEADER_SEARCH_ROWS)) for sheet in sheets
    }
    scores = {sheet: (grid.best_header(rows, options), bool(rows)) for sheet, rows in tops.items()}
    best = [sheet for sheet in sheets if scores[sheet] == max(scores.values())]
    if len(best) > 1 and tops[best[0]]:
        titles = show([sheet.title for sheet in best])
        raise BadData(f"the table could be on any of the sheets {titles} ({settled_by('sheet')})")
    return best[0]


def _rows(sheet: Any) -> Iterator[list[Any]]:
    """Each row up to its last value. Formatting alone can reach the sheet's far corner."""
    # The declared dimensions may be wrong, and would then hide rows.
    sheet.reset_dimensions()
    cells = 0
    for number, row in enumerate(sheet.iter_rows(values_only=True), 1):
        cells += len(row)
        if cells > MAX_WORKBOOK_CELLS or number > MAX_SHEET_ROWS:
            raise _too_large()
        values = [] if row.count(None) == len(row) else list(row)
        while values and values[-1] is None:
            values.pop()
        yield [None if cell is None else _value(cell) for cell in values]


def _padded(rows: list[list[Any]]) -> list[list[Any]]:
    width = max(map(len, rows), default=0)
    if width * sum(map(bool, rows)) > MAX_WORKBOOK_CELLS:
        raise _too_large()
    return [row + [None] * (width - len(row)) if row else row for row in rows]


def _too_large() -> OverLimit:
    return OverLimit(f"a sheet spans more than {MAX_SHEET_ROWS:,} rows or {MAX_WORKBOOK_CELLS:,} cells")


def _value(cell: Any) -> Any:
    if isinstance(cell, str):
        return compose(cell.replace("_x000D_", "\r"))
    if isinstance(cell, float):
        # Excel keeps 15 significant digits; what lies beyond them is binary noise.
        number = Decimal(f"{cell:.15g}")
        if not number.is_finite():
            raise bounds.too_long()
        return Decimal(plain(number))
    if isinstance(cell, datetime) and cell.time() == time():
        return cell.date().isoformat()
    if isinstance(cell, date | time | timedelta):
        return str(cell)
    bounds.check_numbers(str(cell))
    return cell


def _refuse_uncomputed(values: Any, formulas: Any) -> None:
    """A formula that no spreadsheet has calculated has no value, which is not the same as empty."""
    formulas.reset_dimensions()
    for shown, written in zip(values.iter_rows(), formulas.iter_rows(), strict=True):
        for result, source in zip(shown, written, strict=True):
            if source.data_type == "f" and result.value is None and result.data_type != "str":
                problem = f"the formula in {source.coordinate} has no saved result"
                raise BadData(f"{problem}: write the value, or open and save the workbook", source.row)
