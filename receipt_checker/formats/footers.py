"""Rows at a table's end that are not data, such as its totals."""

import re
from collections.abc import Iterable, Iterator
from itertools import islice

from receipt_checker.formats.headers import Row, filled
from receipt_checker.formats.options import settled_by

_TOTAL = r"(?i)\W*(?:grand |sub-?)?(?:total[se]?|totaal|sum|summe|gesamt|итого|合计|合計)\b"


def without_footer(rows: Iterable[Row], count: int) -> Iterator[Row]:
    """All but the last `count` rows that are not blank."""
    every = list(rows)
    ends = (index for index in reversed(range(len(every))) if filled(every[index]))
    return islice(every, next(islice(ends, count - 1, None), 0))


def totals_hint(row: Row) -> str:
    """The end of a message about this row, if it is labelled as totals."""
    if any(isinstance(cell, str) and re.match(_TOTAL, cell) for cell in row):
        return f" (if it is a row of totals, {settled_by('footer_rows')})"
    return ""
