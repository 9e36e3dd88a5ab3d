"""What a document looks like: its tables, its other fields, its totals and its placeholders."""

import re
from collections.abc import Iterator
from decimal import localcontext
from typing import Any

from receipt_checker.formats.locations import Location
from receipt_checker.values import EXACT, Number, is_number

# Patterns that Python and RE2 read alike.
PLACEHOLDERS = (
    r"\{\{[^{}]+\}\}",
    r"\{[A-Za-z0-9_]+\}",
    r"%(?:[0-9]+\$|\(\w+\))?[sd]",
    r"</?[A-Za-z][A-Za-z0-9]*>",
)
MARKDOWN_KEEPS = (
    r"(?s)```.*?```|~~~.*?~~~",
    r"\]\([^)]*\)",
    r"https?://[^\s<>]*[\w/]",
    r"(?m)^\[[^\]\n]+\]: *\S+",
)

Rows = list[dict[str, Any]]


def is_table(value: Any) -> bool:
    return isinstance(value, list) and bool(value) and all(isinstance(row, dict) for row in value)


def tables(value: Any, place: Location = ()) -> Iterator[tuple[Location, Rows]]:
    if is_table(value):
        yield place, value
    elif isinstance(value, dict):
        for key, item in value.items():
            yield from tables(item, (*place, key))


def fields(value: Any, place: Location = ()) -> Iterator[tuple[Location, Any]]:
    """The scalars that are in no table."""
    if not isinstance(value, dict | list):
        yield place, value
    elif not is_table(value):
        for step, item in value.items() if isinstance(value, dict) else enumerate(value):
            yield from fields(item, (*place, step))


def column_names(rows: Rows) -> list[str]:
    return list(dict.fromkeys(name for row in rows for name in row))


def column_sum(rows: Rows, name: str) -> Number | None:
    values = [row.get(name) for row in rows if row.get(name) is not None]
    with localcontext(EXACT):
        return sum(values) if values and all(map(is_number, values)) else None  # type: ignore[arg-type]


def looks_like_id(name: object) -> bool:
    words = re.sub(r"(?<=[a-z])(?=[A-Z])", "_", str(name)).lower()
    return bool(re.search(r"(^|[^a-z])(id|key|sku|code|rev|revision|version)$", words))


def totals(value: Any, rows: Rows) -> dict[Location, str]:
    """The fields that state the sum of a column of `rows`, judging by their value or else their name."""
    sums = {
        name: total
        for name in column_names(rows)
        if not looks_like_id(name) and (total := column_sum(rows, name)) is not None
    }
    found = {}
    for place, stated in fields(value):
        if not place or not is_number(stated) or looks_like_id(place[-1]):
            continue
        title = str(place[-1]).lower()
        called_total = "total" in title or "sum" in title
        by_name = [name for name in sums if called_total and name.lower() in title]
        by_value = [
            name for name, total in sums.items() if total == stated and (called_total or len(rows) > 1)
        ]
        only = list(sums) if title in ("total", "sum") and len(sums) == 1 else []
        if columns := by_name or by_value or only:
            found[place] = columns[0]
    return found
