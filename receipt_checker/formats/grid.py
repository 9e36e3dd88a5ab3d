"""A table of cells with a header, as CSV, Markdown and workbooks hold."""

from collections.abc import Callable, Collection, Iterable, Sequence
from decimal import Decimal
from functools import cached_property
from operator import itemgetter
from typing import Any

from receipt_checker.errors import BadData
from receipt_checker.formats.document import Document, Position
from receipt_checker.formats.locations import Location
from receipt_checker.formats.options import ReadOptions, settled_by
from receipt_checker.values import count, show

HEADER_SEARCH_ROWS = 30

Row = Sequence[Any]


class Grid(Document):
    """Stored by column, which is how checks read it, and far smaller than a dict per row.

    `locate` takes a row's index (-1 for the header) and a column's name, if there is one.
    """

    # A semicolon file comes from a locale in which 1.234 is likely to mean 1234.
    point_may_group = False

    def __init__(
        self,
        columns: dict[str, list[Any]],
        options: ReadOptions,
        locate: Callable[[int, str | None], Position] = lambda row, name: Position(),
    ) -> None:
        super().__init__(None, lambda wanted: {}, options)
        self.columns = columns
        self.length = len(next(iter(columns.values()), ()))
        self.locate = locate

    @cached_property
    def value(self) -> list[dict[str, Any]]:
        return as_rows(self.columns)

    def positions(self, locations: Collection[Location]) -> dict[Location, Position]:
        return {place: self._position(*place[:2]) for place in locations}

    def _position(self, row: str | int = -1, name: str | int | None = None) -> Position:
        known = isinstance(row, int) and row < self.length
        return self.locate(int(row) if known else -1, str(name) if name in self.columns else None)


def as_rows(columns: dict[str, list[Any]]) -> list[dict[str, Any]]:
    return [dict(zip(columns, cells, strict=True)) for cells in zip(*columns.values(), strict=True)]


def fold(name: object) -> str:
    """A name without its case and padding."""
    return " ".join(str(name).split()).casefold()


def names_found(row: Row, options: ReadOptions) -> int:
    return len(set(map(fold, options.names)) & set(map(fold, row)))


def best_header(rows: Iterable[Row], options: ReadOptions) -> int:
    """How many of the declared columns the best of these rows names."""
    return max((names_found(row, options) for row in rows), default=0)


def filled(row: Row) -> int:
    return sum(cell is not None and bool(str(cell).strip()) for cell in row)


def build(rows: list[Any], options: ReadOptions, position: Callable[[int, int | None], Position]) -> Grid:
    """Find the header among `rows` and keep what is under it. `position` takes indexes into `rows`."""
    top = _header_index(rows, options, lambda index: position(index, None).line)
    header = list(rows[top])
    body: Sequence[int] = range(top + 1, len(rows))
    cells = rows[top + 1 :]
    if not _is_regular(cells, len(header)):
        body = [index for index in body if filled(rows[index])]
        cells = [_fit(rows[index], header, lambda: position(index, None).line) for index in body]  # noqa: B023
    indexes = _column_indexes(header, cells, options, lambda: position(top, None).line)

    def locate(row: int, name: str | None) -> Position:
        return position(body[row] if row >= 0 else top, None if name is None else indexes[name])

    columns = {name: list(map(itemgetter(index), cells)) for name, index in indexes.items()}
    if options.trim:
        columns = {name: list(map(_trimmed, column)) for name, column in columns.items()}
    grid = Grid(columns, options, locate)
    if skipped := sum(map(bool, map(filled, rows[:top]))):
        grid.remarks.append(f"{count(skipped, 'row')} above the header read as a title")
    return grid


def _trimmed(cell: Any) -> Any:
    return cell.strip() if isinstance(cell, str) else cell


def _is_regular(rows: list[Any], width: int) -> bool:
    """Whether every row is full width and has text in its first cell, at the speed of C."""
    try:
        return set(map(len, rows)) <= {width} and all(map(str.strip, map(itemgetter(0), rows)))
    except TypeError:
        return False


def _fit(row: Row, header: Row, line: Callable[[], int | None]) -> Row:
    if len(row) == len(header):
        return row
    if filled(row[len(header) :]) or filled(header[len(row) :]):
        raise BadData(f"this row has {count(len(row), 'cell')}, but the header has {len(header)}", line())
    return [*row[: len(header)], *[""] * (len(header) - len(row))]


def _header_index(rows: list[Any], options: ReadOptions, line: Callable[[int], int | None]) -> int:
    if options.header_row:
        if options.header_row > len(rows) or not filled(rows[options.header_row - 1]):
            raise BadData(f"row {options.header_row} should be the header (read.header_row), but is empty")
        return options.header_row - 1
    first = next((index for index, row in enumerate(rows) if filled(row)), None)
    if first is None:
        raise BadData("it is empty: there is no header row", 1)
    near = range(first, min(first + HEADER_SEARCH_ROWS, len(rows)))
    top = max(near, key=lambda index: names_found(rows[index], options))
    if not names_found(rows[top], options):
        top = next((index for index in near if filled(rows[index]) > 1), first)
    for index in range(first, top):
        # Skipping a row as wide as the header could hide data.
        if filled(rows[index]) >= filled(rows[top]):
            problem = "this row is above the header, and as wide as a row of data"
            raise BadData(f"{problem} ({settled_by('header_row')})", line(index))
    return top


def _column_indexes(
    header: Row, rows: list[Any], options: ReadOptions, line: Callable[[], int | None]
) -> dict[str, int]:
    """Each column's index, under the task's spelling of its name where there is one."""
    titles = ["" if cell is None else str(cell).strip() for cell in header]
    declared = {fold(name): name for name in sorted(options.names)}
    indexes: dict[str, int] = {}
    for index, title in enumerate(titles):
        if not title and not any(filled(row[index : index + 1]) for row in rows):
            continue
        name = title if title in options.names else declared.get(fold(title), title or f"column {index + 1}")
        if name in indexes:
            raise BadData(f"the header names the column {show(name)} twice", line())
        indexes[name] = index
    return indexes


def cell_text(cell: Any, options: ReadOptions) -> str:
    """A value as a cell that has only that one reading."""
    if cell is None:
        return next(iter(options.nulls), "")
    if isinstance(cell, Decimal):
        text = format(cell, "f")
        return (text + "0" * (text[-4:-3] == ".")).replace(".", options.decimal or ".")
    return str(cell).lower() if isinstance(cell, bool) else str(cell)
