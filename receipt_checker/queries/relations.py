"""Turning parsed rows into SQL tables whose types hold every value exactly."""

import tempfile
from collections.abc import Callable
from decimal import Decimal
from pathlib import Path
from typing import Any, NamedTuple

from receipt_checker.errors import BadData
from receipt_checker.formats.document import Document
from receipt_checker.formats.grid import Grid
from receipt_checker.formats.locations import Location, find
from receipt_checker.limits import MIB
from receipt_checker.tables.columns import Columns, Table
from receipt_checker.values import plain, show, to_json

_PRECISION = 38
_SQL_TYPES = {"string": "VARCHAR", "boolean": "BOOLEAN", "date": "DATE"}


class Relation(NamedTuple):
    table: Table
    kinds: dict[str, str]


def relation(
    document: Document, at: Location, table: Table, columns: Columns, wanted: Callable[[str], bool]
) -> Relation:
    """`table` with its rows' other `wanted` columns, as text or, in a typed format, as what they hold."""
    kinds = {name: column.type for name, column in columns.items()}
    if isinstance(document, Grid):
        rest = {name: cells for name, cells in document.columns.items() if wanted(name)}
        nulls = {None, *document.options.nulls}
        rest = {
            name: [None if cell in nulls else str(cell) for cell in cells] for name, cells in rest.items()
        }
    else:
        rows = find(document.value, at)
        names = dict.fromkeys(name for row in rows for name in row if name not in columns)
        names = dict.fromkeys(filter(wanted, names))
        if len(names) > 1000:
            raise BadData("the rows have more than 1,000 different columns")
        rest = {name: [row.get(name) for row in rows] for name in names}
    # DuckDB ignores case in names, so a look-alike must not stand beside a declared column.
    taken = {name.lower() for name in columns} | {""}
    found = dict(table.columns)
    for name, values in rest.items():
        if name.lower() not in taken and "\0" not in name:
            taken.add(name.lower())
            kinds[name], found[name] = _inferred(values)
    return Relation(Table(found, table.length), kinds)


def _inferred(values: list[Any]) -> tuple[str, list[Any]]:
    types = set(map(type, values)) - {type(None)}
    for kind, native in (
        ("string", {str}),
        ("boolean", {bool}),
        ("integer", {int}),
        ("decimal", {int, Decimal}),
    ):
        if types <= native:
            return kind, values
    return "string", [
        value if value is None or isinstance(value, str) else to_json(value) for value in values
    ]


def load(connection: Any, name: str, loaded: Relation, wide: bool) -> None:
    """Through a file of our own writing, since DuckDB takes Python values one slow row at a time."""
    table = loaded.table
    if not table.columns:
        raise BadData("there are no rows and no declared columns, so there is no table to query")
    encoded = [
        _encode(column, loaded.kinds[column], values, wide) for column, values in table.columns.items()
    ]
    definitions = (
        f"{_quoted(column)} {kind}" for column, (kind, _) in zip(table.columns, encoded, strict=True)
    )
    connection.execute(f"create table {_quoted(name)} ({', '.join(definitions)})")
    if not table.length:
        return
    lines = list(map(",".join, zip(*(cells for _, cells in encoded), strict=True)))
    with tempfile.TemporaryDirectory(prefix="receipt-checker-") as folder:
        path = Path(folder, "rows.csv")
        path.write_bytes("\n".join([*lines, ""]).encode())
        connection.execute(
            f"insert into {_quoted(name)} from read_csv(?, columns = ?, max_line_size = ?, "
            "header = false, delim = ',', quote = '\"', escape = '\"', new_line = '\\n', nullstr = 'N', "
            "auto_detect = false, allow_quoted_nulls = false, parallel = false)",
            [
                str(path),
                {f"c{n}": kind for n, (kind, _) in enumerate(encoded)},
                max(map(len, lines)) * 4 + MIB,
            ],
        )


def _encode(name: str, kind: str, values: list[Any], wide: bool) -> tuple[str, list[str]]:
    """The column's SQL type and its cells as CSV text, with a bare N for null."""
    distinct = set(values) - {None}
    if kind == "string":
        spelled = {value: '"' + value.replace('"', '""') + '"' for value in distinct}
    else:
        spelled = {value: plain(value) if type(value) is Decimal else str(value) for value in distinct}
    sql_type = _SQL_TYPES.get(kind) or _numeric_type(name, kind, list(spelled.values()), wide)
    return sql_type, list(map({**spelled, None: "N"}.__getitem__, values))


def _numeric_type(name: str, kind: str, numbers: list[str], wide: bool) -> str:
    """A type that holds every value exactly: DuckDB rounds silently when it casts."""
    parts = [number.lstrip("-").partition(".") for number in numbers]
    whole = max((len(part[0]) for part in parts), default=1)
    scale = max((len(part[2]) for part in parts), default=0)
    if whole + scale > _PRECISION:
        raise BadData(f"the column {show(name)} needs more than the {_PRECISION} digits that SQL keeps exact")
    if kind == "integer":
        return "BIGINT" if whole <= 18 and not wide else "HUGEINT"
    return f"DECIMAL({max(whole + scale, 19 * wide)}, {scale})"


def _quoted(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'
