"""The ways in which one value goes wrong."""

import re
from collections.abc import Iterator
from datetime import date, timedelta
from decimal import Decimal
from typing import Any

from receipt_checker.authoring.shapes import MARKDOWN_KEEPS, PLACEHOLDERS
from receipt_checker.formats.locations import Location
from receipt_checker.values import EXACT, Number, is_number, plain


def replaced(value: Any, place: Location, new: Any) -> Any:
    """A copy with one value replaced. It shares everything else."""
    if not place:
        return new
    copy = value.copy()
    copy[place[0]] = replaced(value[place[0]], place[1:], new)
    return copy


def altered(value: Any, tolerance: Number = 0, downwards: bool = False) -> Any:
    """A nearby value of the same type. A number moves by its last digit, and just past any tolerance."""
    if isinstance(value, bool):
        return not value
    if is_number(value):
        exponent = min(0, int(Decimal(value).as_tuple().exponent))
        step = EXACT.add(Decimal(1).scaleb(exponent), int(tolerance) if type(value) is int else tolerance)
        moved = EXACT.subtract(value, step) if downwards else EXACT.add(value, step)
        return int(moved) if type(value) is int else moved
    if not isinstance(value, str):
        return "x"
    if re.fullmatch(r"2[0-9]{3}-(0[1-9]|1[0-2])-(0[1-9]|[12][0-9])", value) and value[5:] != "02-29":
        return (date.fromisoformat(value) + timedelta(days=1)).isoformat()
    return value[:-1] + str((int(value[-1]) + 1) % 10) if value[-1:] in tuple("0123456789") else value + "x"


def retyped(value: Any, untyped: bool) -> Any:
    """The value as another type. In a table of text, only a number or a flag can have the wrong one."""
    if untyped:
        return value if isinstance(value, str) or value is None else "some"
    if isinstance(value, bool):
        return int(value)
    if is_number(value):
        return plain(value)
    return 0 if isinstance(value, str) else value


def blanked(value: Any, has_null: bool) -> Any:
    return "" if isinstance(value, str) or (value is not None and not has_null) else None


def broken_tokens(text: str, kept: list[str]) -> Iterator[str]:
    """The text with one token of each kind misspelled, as a translator would."""
    usual = (
        match[0]
        for pattern in (*PLACEHOLDERS, *MARKDOWN_KEEPS)
        if (match := re.search(pattern, text[:100_000]))
    )
    for token in dict.fromkeys([*kept[:3], *usual]):
        letter = re.search(r"\w(?!.*\w)", token, re.DOTALL)
        middle = letter.start() if letter else len(token) // 2
        yield text.replace(token, token[:middle] + "X" + token[middle + 1 :], 1)
