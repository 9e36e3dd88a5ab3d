"""Declared columns, and taking a table of typed values out of a document."""

from collections.abc import Callable, Mapping
from contextlib import suppress
from datetime import date
from operator import itemgetter
from typing import Any, NamedTuple

from receipt_checker.errors import BadData, OverLimit
from receipt_checker.findings import Findings
from receipt_checker.formats.document import Document
from receipt_checker.formats.grid import Grid, as_rows
from receipt_checker.formats.locations import ABSENT, Location, find, spell
from receipt_checker.formats.normal import compose
from receipt_checker.results import Finding
from receipt_checker.tables import cells
from receipt_checker.values import Number, brief, count, is_number, show

INVALID_ROWS = "invalid_rows"
NUMERIC = ("integer", "decimal")

_TYPE = {"enum": ["string", "integer", "decimal", "boolean", "date"]}
SCHEMA: dict[str, Any] = {
    "description": "Each column's type, alone or in a table with its limits.",
    "type": "object",
    "minProperties": 1,
    "additionalProperties": {
        "if": {"type": "object"},
        "then": {
            "required": ["type"],
            "additionalProperties": False,
            "properties": {
                "type": _TYPE,
                "min": {"type": ["number", "string"]},
                "max": {"type": ["number", "string"]},
                "nullable": {"type": "boolean"},
                "tolerance": {"type": "number", "minimum": 0},
            },
        },
        "else": _TYPE,
    },
}
COLUMNS = {"$ref": "#/$defs/columns"}


class Column(NamedTuple):
    """A declared column: its type and the limits on its values."""

    type: str
    min: Any = None
    max: Any = None
    nullable: bool = False
    tolerance: Number | None = None


Columns = Mapping[str, Column]


class Table(NamedTuple):
    """Rows of typed values, stored by column."""

    columns: dict[str, list[Any]]
    length: int

    def row(self, index: int) -> dict[str, Any]:
        return {name: values[index] for name, values in self.columns.items()}


def parse_columns(table: Mapping[str, Any]) -> Columns:
    return {compose(name): _parse_column(name, spec) for name, spec in table.items()}


def _parse_column(name: str, spec: str | dict[str, Any]) -> Column:
    if isinstance(spec, str):
        return Column(spec)
    kind, bounds = spec["type"], {key: spec[key] for key in ("min", "max") if key in spec}
    if "tolerance" in spec and kind not in NUMERIC:
        raise ValueError(f"columns.{name}: only a number can have a tolerance")
    if kind == "date" and not any(map(is_number, bounds.values())):
        try:
            bounds = {key: date.fromisoformat(str(bound)) for key, bound in bounds.items()}
        except ValueError as error:
            raise ValueError(f"columns.{name}: min and max must be dates such as 2026-03-31") from error
    elif bounds and not (kind in NUMERIC and all(map(is_number, bounds.values()))):
        raise ValueError(f"columns.{name}: min and max must be numbers on a number, or dates on a date")
    if len(bounds) == 2 and bounds["min"] > bounds["max"]:
        raise ValueError(f"columns.{name}: min is above max, so nothing could pass")
    return Column(
        kind, bounds.get("min"), bounds.get("max"), spec.get("nullable", False), spec.get("tolerance")
    )


def extract(
    document: Document,
    at: Location,
    columns: Columns,
    max_rows: int | None = None,
    beside: Columns | None = None,
) -> tuple[Table, Findings]:
    """The rows at `at`. The table is usable only if there are no findings.

    `beside` are other declared columns, whose cells may show how the file spells numbers and dates.
    """
    findings = Findings()
    raw = _raw_table(document, at, {**(beside or {}), **columns}, columns, findings)
    if max_rows is not None and raw.length > max_rows:
        message = f"{spell(at)} has {count(raw.length, 'row')}, but at most {max_rows:,} are allowed"
        findings.add(Finding(INVALID_ROWS, message, spell(at), max_rows, raw.length))
    if findings.shown:
        return raw, findings
    kinds = {name: column.type for name, column in {**(beside or {}), **columns}.items()}
    reader = cells.Reader(document, {name: (kinds[name], values) for name, values in raw.columns.items()})
    typed = {}
    for name, column in columns.items():
        complain = _complainer(findings, at, name, column, raw.columns[name])
        typed[name] = reader.convert(raw.columns[name], column.type, column.nullable, complain)
        _check_range(typed[name], column, complain)
    return Table(typed, raw.length), findings


def typed_value(document: Document, columns: Columns) -> Any:
    """The document's value, in which a table's declared cells have their types where they fit them."""
    if not isinstance(document, Grid):
        return document.value
    present = {name: column for name, column in columns.items() if name in document.columns}
    converted = extract(document, (), present)[0].columns
    for name, values in converted.items():
        pairs = zip(values, document.columns[name], strict=True)
        converted[name] = [cell if value is cells.BAD else _as_json(value) for value, cell in pairs]
    return as_rows(document.columns | converted)


def _as_json(value: Any) -> Any:
    return value.isoformat() if isinstance(value, date) else value


def _raw_table(
    document: Document, at: Location, wanted: Columns, needed: Columns, findings: Findings
) -> Table:
    if isinstance(document, Grid) and not at:
        for name in needed:
            if name not in document.columns:
                message = f"there is no column {show(name)}; the header has {show(list(document.columns))}"
                findings.add(Finding(INVALID_ROWS, message, "$", name, brief(list(document.columns))))
        return Table(
            {name: document.columns[name] for name in wanted if name in document.columns}, document.length
        )
    rows = find(document.value, at)
    if not isinstance(rows, list):
        seen = "is missing" if rows is ABSENT else f"is {show(rows)}"
        observed = None if rows is ABSENT else brief(rows)
        message = f"{spell(at)} {seen}, but should be an array of rows"
        findings.add(Finding(INVALID_ROWS, message, spell(at), "an array of rows", observed))
        return Table({}, 0)
    if set(map(type, rows)) <= {dict}:
        try:
            return Table({name: list(map(itemgetter(name), rows)) for name in needed}, len(rows))
        except KeyError:
            pass
    required = [name for name, column in needed.items() if document.has_null or not column.nullable]
    _check_members(rows, at, required, findings)
    return Table(
        {} if findings.shown else {name: [row.get(name) for row in rows] for name in needed}, len(rows)
    )


def _check_members(rows: list[Any], at: Location, required: list[str], findings: Findings) -> None:
    for index, row in enumerate(rows):
        lacking = [name for name in required if name not in row] if isinstance(row, dict) else None
        if lacking != [] and findings.wants(INVALID_ROWS):
            place = spell((*at, index))
            problem = (
                f"has no {', '.join(map(show, lacking))}" if lacking else f"is {show(row)}, not an object"
            )
            findings.add(Finding(INVALID_ROWS, f"{place} {problem}", place, required, brief(row)))


def _complainer(
    findings: Findings, at: Location, name: str, column: Column, raw: list[Any]
) -> Callable[[int, BadData], None]:
    def complain(index: int, error: BadData) -> None:
        code = "over_limit" if isinstance(error, OverLimit) else INVALID_ROWS
        if findings.wants(code):
            place = spell((*at, index, name))
            joint = "and" if code == "over_limit" else "which"
            message = f"{place} is {show(raw[index])}, {joint} {error}"
            findings.add(Finding(code, message, place, _describe(column), brief(raw[index])))

    return complain


def _describe(column: Column) -> str:
    bounds = (("at least", column.min), ("at most", column.max))
    return ", ".join([column.type, *(f"{word} {bound}" for word, bound in bounds if bound is not None)])


def _check_range(values: list[Any], column: Column, complain: Callable[[int, BadData], None]) -> None:
    if column.min is None and column.max is None:
        return

    def fault(value: Any) -> str | None:
        if column.min is not None and value < column.min:
            return f"is below the minimum of {column.min}"
        if column.max is not None and value > column.max:
            return f"is above the maximum of {column.max}"
        return None

    # A null or a bad cell cannot be ordered, and then each value is looked at.
    with suppress(TypeError, ValueError):
        if not (fault(min(values)) or fault(max(values))):
            return
    for index, value in enumerate(values):
        if value is not None and value is not cells.BAD and (problem := fault(value)):
            complain(index, BadData(problem))
