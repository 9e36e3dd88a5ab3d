"""Rows at a table's end that are not data, such as its totals."""

import re
from collections.abc import Sequence
from decimal import Decimal
from typing import Any

from receipt_checker.core.errors import BadData
from receipt_checker.formats.options import settled_by
from receipt_checker.formats.table import spellings
from receipt_checker.formats.table.headers import Row, filled

_TOTAL = (
    r"(?i)\W*\b(?:grand |sub-?)?(?:total(?:e?s|[eit])?|totaal|sum(?:m?[ae])?|somme|gesamt(?:summe)?|insgesamt"
    r"|razem|celkem|yhteensä|toplam|összesen|итого|всего|合计|合計|总计|總計|総計|합계)\b\W*"
)
# These are common in names, so they count only as a whole label.
_SUMMARY = r"(?i)\W*(?:all(?: \w+s)?|overall|average|avg|mean|median|(?:total )?(?:count|rows|records))\W*"
_UNIT = r"(?![eE][-+]?\d)[^-+\u2212\d.,()]"
_NET = r"(?i)\W*net(?:to)?\b"


def footer_start(rows: Sequence[Row], count: int) -> int:
    """The index of the first of the last `count` rows that are not blank."""
    start = len(rows)
    while count and start:
        start -= 1
        if filled(rows[start]):
            count -= 1
    return start


def names_a_total(label: str) -> bool:
    return bool(re.fullmatch(_TOTAL, label))


def names_a_summary(label: str) -> bool:
    return len(label) < 100 and bool(names_a_total(label) or re.fullmatch(_SUMMARY, label))


def may_name_a_sum(label: str) -> bool:
    """`Total sales` and `Net` may, and so may the product `Total Care kit`: only the figures can tell."""
    return len(label) < 100 and bool(re.search(_TOTAL, label) or re.match(_NET, label))


def is_sum(figure: Any, column: list[Any]) -> bool:
    """Whether the column's numbers add up to this one, to as many places as it has."""
    addends = [cell for cell in column if has_digit(cell)]
    for mark in ".,":
        try:
            stated = _amount(figure, mark)
            total = sum(_amount(cell, mark) for cell in addends)
        except BadData:
            continue
        places = -int(stated.as_tuple().exponent)
        if addends and abs(total - stated) <= Decimal("0.5").scaleb(-places):
            return True
    return False


def has_digit(cell: Any) -> bool:
    return bool(re.search(r"\d", str(cell)))


def _amount(cell: Any, mark: str) -> Decimal:
    """The cell's number, without any currency or unit."""
    if isinstance(cell, int | Decimal):
        return Decimal(cell)
    return spellings.number(re.sub(_UNIT, "", str(cell)), mark)


def totals_hint(row: Row) -> str:
    """The end of a message about this row, if it is labelled as totals."""
    if any(isinstance(cell, str) and re.match(_TOTAL, cell) for cell in row):
        return f" (if it is a row of totals, {settled_by('footer_rows')})"
    return ""
