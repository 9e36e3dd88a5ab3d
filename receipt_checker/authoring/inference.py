"""Working out a rows check from a trusted table, a sample of the artifact, or both."""

import re
from dataclasses import dataclass, replace
from itertools import combinations
from typing import Any, NamedTuple

from receipt_checker.authoring import shapes
from receipt_checker.formats.document import Document
from receipt_checker.formats.grid import Grid, fold
from receipt_checker.formats.locations import Location
from receipt_checker.tables.columns import Column, extract
from receipt_checker.values import is_number

_NULL_WORDS = ("NULL", "null", "NA", "N/A", "n/a", "\\N")


@dataclass(frozen=True)
class Found:
    """The largest table in a document."""

    document: Document
    at: Location
    rows: shapes.Rows

    @classmethod
    def within(cls, document: Document | None) -> "Found | None":
        found = document and max(shapes.tables(document.value), key=lambda item: len(item[1]), default=None)
        return cls(document, *found) if document and found else None

    @property
    def names(self) -> list[str]:
        return shapes.column_names(self.rows)

    @property
    def untyped(self) -> bool:
        return isinstance(self.document, Grid)

    def cells(self, name: str) -> list[Any]:
        return [row.get(name) for row in self.rows]

    def values(self, name: str, column: Column) -> list[Any] | None:
        """The column under this type, or None if it does not fit."""
        table, findings = extract(self.document, self.at, {name: column})
        return None if findings.shown else table.columns[name]

    def null_words(self) -> list[str]:
        return [
            word for word in _NULL_WORDS if self.untyped and any(word in row.values() for row in self.rows)
        ]

    def reading_nulls(self, words: list[str]) -> "Found":
        if not isinstance(self.document, Grid) or not words:
            return self
        grid = Grid(self.document.columns, self.document.options._replace(nulls=("", *words)))
        grid.point_may_group = self.document.point_may_group
        return replace(self, document=grid)


class Plan(NamedTuple):
    """`sources` maps each of the artifact's columns to the input's. `unchecked` have no counterpart."""

    columns: dict[str, Column]
    sources: dict[str, str]
    key: list[str]
    unchecked: list[str]


def plan(trusted: Found | None, sample: Found | None) -> Plan:
    shape = sample or trusted
    assert shape is not None
    sources = _counterparts(trusted, sample) if trusted and sample else {name: name for name in shape.names}
    columns = {}
    for name, source in sources.items():
        sides = [side for side in ((sample, name), (trusted, source)) if side[0]]
        if column := _common_type(sides):
            columns[name] = column
    truth = trusted or shape
    values = {name: truth.values(sources[name], column) or [] for name, column in columns.items()}
    return Plan(
        columns, sources, _key(columns, values), [name for name in shape.names if name not in columns]
    )


def _counterparts(trusted: Found, sample: Found) -> dict[str, str]:
    """By name, and for what is left, by holding the same values."""

    def bare(name: str) -> str:
        return re.sub(r"[\W_]", "", fold(name))

    by_name = {bare(name): name for name in trusted.names}
    sources = {name: name if name in trusted.names else by_name.get(bare(name), "") for name in sample.names}
    for name in (name for name, source in sources.items() if not source):
        free = [other for other in trusted.names if other not in sources.values()]
        alike = [other for other in free if _holds_values_of(trusted, other, sample, name)]
        sources[name] = alike[0] if len(alike) == 1 else ""
    return {name: source for name, source in sources.items() if source}


def _holds_values_of(trusted: Found, source: str, sample: Found, name: str) -> bool:
    column = _common_type([(sample, name), (trusted, source)])
    return column is not None and set(sample.values(name, column) or ()) <= set(
        trusted.values(source, column) or ()
    )


def _common_type(sides: list[tuple[Any, str]]) -> Column | None:
    """The narrowest type that fits every side."""
    cells = [(cell, table.untyped) for table, name in sides for cell in table.cells(name) if cell is not None]
    texts = [cell for cell, untyped in cells if untyped and isinstance(cell, str)]
    typed = [cell for cell, untyped in cells if not (untyped and isinstance(cell, str))]
    for column in (
        Column(kind, nullable=nullable) for kind in _plausible(texts, typed) for nullable in (False, True)
    ):
        fitted = [table.values(name, column) for table, name in sides]
        if None not in fitted and (column.type == "string" or any(set(values) - {None} for values in fitted)):
            return column
    return None


def _plausible(texts: list[str], typed: list[Any]) -> list[str]:
    # A leading zero or plus marks a code, which a number would not keep.
    if any(re.match(r"0[0-9]+$|\+", text) for text in texts) and not any(map(is_number, typed)):
        return ["string"]
    words = {text.lower() for text in texts} & {"true", "false", "yes", "no"}
    evident = {
        "integer": not any("." in text for text in texts),
        "decimal": True,
        "boolean": bool(words) or any(isinstance(cell, bool) for cell in typed),
        "date": any(re.search(r"[-/. ]", str(cell)) for cell in (*texts, *typed)),
        "string": True,
    }
    return [kind for kind, possible in evident.items() if possible]


def _key(columns: dict[str, Column], values: dict[str, list[Any]]) -> list[str]:
    """The first column, or two or three, that tell the rows apart. Names and ids are tried before amounts."""
    usable = [name for name, column in columns.items() if not column.nullable]
    naming = [
        name for name in usable if shapes.looks_like_id(name) or columns[name].type in ("string", "date")
    ]
    naming = sorted(naming, key=lambda name: not shapes.looks_like_id(name))[:6] or usable[:1]
    for size in (1, 2, 3):
        for names in combinations(naming, size):
            rows = list(zip(*(values[name] for name in names), strict=True))
            if len(set(rows)) == len(rows):
                return list(names)
    return []
