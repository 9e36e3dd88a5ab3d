"""Numbers, dates and booleans as people type them. What has two readings is refused, not guessed."""

import re
import unicodedata
from collections.abc import Callable, Iterable
from datetime import UTC, date, datetime, time, timedelta
from decimal import Decimal
from typing import TypeVar

from receipt_checker.core.errors import BadData
from receipt_checker.core.values import plain
from receipt_checker.formats.bounds import check_numbers
from receipt_checker.formats.options import settled_by

T = TypeVar("T", Decimal, date)

MIXED = "mixed"

# Words that change the size of the number beside them.
_MAGNITUDE_WORD = (
    r"(?:hundred|thousand|[a-z]{1,8}illi(?:on|ard))(?:th)?s?|tenths?|dozens?|grand|lakhs?|lacs?|crores?"
    r"|[mb]il+[ij]?(?:[oó]n|ard|oen)(?:e[nrs]?|[aioy])?|[mb]ilh(?:ão|ões)|tausend|mille|mila"
    r"|тыс\w*|миллион\w*|миллиард\w*|млн|млрд|трлн"
    r"|mn|bn|tn|mln|bln|trn|mil|bil|tril|[mb]ill(?=\.)|thou|mio|mrd|mds?|tsd|cr|mm|[kmt](?:eur|usd)"
)
# A lone letter may start a word, as in T-shirts and B2B, or be a name, as in k=3.
MAGNITUDE = rf"(?:{_MAGNITUDE_WORD}|[kmbt](?![-&']\w|\d[a-z]| ?=))"
SCALE_SIGNS = "%‰‱¢\u066a十百千万萬億亿兆割"
SHARE = (
    rf"per[ -]?(?:cent|{_MAGNITUDE_WORD})|percentage(?: points?)?|basis points?|pct|pp[mb]?|bps?"
    r"|prozent|promille|pour ?cent|por ?ci?ento|процент\w*"
)

_TRUE = frozenset(("true", "t", "yes", "y", "1"))
_FALSE = frozenset(("false", "f", "no", "n", "0"))
_MONTHS = "january february march april may june july august september october november december"
_MIDNIGHT = r"(?:(?:[T ]|, )(?:0?0:00(?::00(?:[.,]0+)?)? ?(?:Z|UTC|[+-]00:?00)?|12:00(?::00)? ?AM))?"
_YEAR_FIRST = rf"([0-9]{{4}})([-/.])([0-9]{{1,2}})\2([0-9]{{1,2}}){_MIDNIGHT}"
_YEAR_LAST = rf"([0-9]{{1,2}})([-/.]) ?([0-9]{{1,2}})\2 ?([0-9]{{4}}){_MIDNIGHT}"
_DAY = r"(?P<day>[0-9]{1,2})(?:st|nd|rd|th|\.)?"
_MONTH = r"(?P<month>[A-Za-z]{3,9})\.?"
_YEAR = rf",?[ -](?P<year>[0-9]{{4}}){_MIDNIGHT}"
_TIME_OF_DAY = (
    r"(?i)(?:T|,? +)(?P<hour>[0-9]{1,2}):(?P<minute>[0-9]{2})"
    r"(?::(?P<second>[0-9]{2})(?:[.,](?P<fraction>[0-9]{1,9}))?)?(?: ?(?P<half>[AP])M)?"
    r" ?(?P<utc>Z|UTC|GMT)?(?:(?P<sign>[-+])(?P<hours>[01][0-9])(?::?(?P<minutes>[0-5][0-9]))?(?: UTC)?)?\Z"
)
_LONGEST_TIME = 100

# What programs write for no value.
USUAL_NULLS = frozenset(
    ("NA", "N/A", "n/a", "#N/A", "<NA>", "NULL", "null", "\\N", "NaN", "nan", "None", "(blank)")
)
_NULL_WORD = (
    r"(?i)n[./]?a\.?|nan|null|none|nil|\\n|<na>|\(blank\)|#[a-z/0]+[!?]?|n\.?d\.?|missing|unknown"
    r"|[-\u2013\u2014?.*:_]{1,3}"
)
# A leading zero, or the plus of a telephone number, which no number would keep.
CODE = re.compile(r"0[0-9][0-9 -]*|\+[0-9 ]{7,}")


def is_null_word(cell: object) -> bool:
    """Whether, among numbers, this would mean no value."""
    return isinstance(cell, str) and bool(re.fullmatch(_NULL_WORD, cell.strip()))


def boolean(text: str) -> bool:
    word = text.strip().lower()
    if word not in _TRUE and word not in _FALSE:
        raise BadData("is not true or false")
    return word in _TRUE


def number(text: str, mark: str | None) -> Decimal:
    """`mark` is the file's decimal mark, if that is known."""
    readings = _number_readings(text)
    if not readings:
        raise BadData("is not a number")
    value = _one_reading(readings, mark, "decimal", "numbers with both decimal marks", plain)
    if value is None:
        raise BadData(f"is not a number with the decimal mark {mark!r}")
    return value


def without_units(text: str, units: Iterable[str]) -> str:
    """`-$5`, `($5)` and `5 %` with only the number and its sign."""
    unit = "|".join(re.escape(_tidy(unit)) for unit in sorted(units, key=len, reverse=True))
    text = re.sub(rf"\A([-+(]?) ?(?:{unit}) ?", r"\1", _tidy(text))
    return re.sub(rf" ?(?:{unit})([-)]?)\Z", r"\1", text)


def has_unit(text: str) -> bool:
    """Whether this is one number with a currency or a unit beside it."""
    unit = r"[^\d\s.,()+-]{1,4}"
    number = r"[-+(]?[0-9][0-9., ']{0,40}"
    return bool(re.fullmatch(rf"[-+(]?{unit} ?{number}\)?|{number}{unit}\)?", _tidy(text)))


def names_a_scale(text: str) -> bool:
    """Whether this text, beside a number, would change its size, as k, million and % do."""
    return bool(re.search(rf"(?i)[{SCALE_SIGNS}]|(?<![\w/])(?:{MAGNITUDE}|{SHARE})(?![\w/])", _tidy(text)))


def decimal_mark(cells: Iterable[str]) -> str | None:
    """The mark that these cells prove, as 12,5 and 1,234.5 do and 1,234 does not."""
    return _proven(_number_readings(cell) for cell in cells if "," in cell or "." in cell)


def day(text: str, order: str | None) -> date:
    """`order` is the file's order of day and month, if that is known."""
    readings = _date_readings(text)
    if not readings:
        raise BadData("is not a date such as 2026-03-31")
    value = _one_reading(readings, order, "date_order", "dates in both orders", str)
    if value is None:
        raise BadData(f"is not a date in {order} order")
    return value


def timestamp(text: str, order: str | None) -> datetime:
    """A day alone is its midnight. A time with a zone is given in UTC."""
    text_of_day, found = _day_and_time(text)
    try:
        if not _date_readings(text_of_day):
            raise ValueError
        midnight = datetime.combine(day(text_of_day, order), time())
        return _at_time_of_day(midnight, found) if found else midnight
    except (ValueError, OverflowError) as error:
        raise BadData("is not a time such as 2026-03-31T07:21:51") from error


def from_milliseconds(count: int) -> datetime:
    """pandas counts them from 1970 for a time with no zone."""
    try:
        return datetime.combine(date(1970, 1, 1), time()) + timedelta(milliseconds=count)
    except OverflowError as error:
        raise BadData("is not a time such as 2026-03-31T07:21:51") from error


def _day_and_time(text: str) -> tuple[str, re.Match[str] | None]:
    text = _tidy(text)
    found = re.search(_TIME_OF_DAY, text) if len(text) <= _LONGEST_TIME else None
    return (text[: found.start()] if found else text), found


def _at_time_of_day(midnight: datetime, found: re.Match[str]) -> datetime:
    hour = int(found["hour"])
    if found["half"]:
        if not 1 <= hour <= 12:
            raise ValueError
        hour = hour % 12 + (12 if found["half"] in "Pp" else 0)
    microsecond = int((found["fraction"] or "").ljust(6, "0")[:6])
    local = datetime.combine(
        midnight, time(hour, int(found["minute"]), int(found["second"] or 0), microsecond)
    )
    if not (found["utc"] or found["sign"]):
        return local
    offset = timedelta(hours=int(found["hours"] or 0), minutes=int(found["minutes"] or 0))
    return (local + offset if found["sign"] == "-" else local - offset).replace(tzinfo=UTC)


def is_time(text: str) -> bool:
    """Whether this is a day, with or without a time of day."""
    return bool(_date_readings(_day_and_time(text)[0]))


def is_date(text: str) -> bool:
    """Whether this is a day, or a month such as March 2026."""
    return bool(_date_readings(text) or _date_readings(f"1 {text.strip()}"))


def is_number(text: str) -> bool:
    return bool(_number_readings(text))


def date_order(cells: Iterable[str]) -> str | None:
    """The order that these cells prove, as 13/04/2026 does and 03/04/2026 does not."""
    return _proven(_date_readings(_day_and_time(cell)[0]) for cell in cells)


def _one_reading(
    readings: dict[str, T], convention: str | None, option: str, mixture: str, spell: Callable[[T], str]
) -> T | None:
    """The value under the file's convention, or None if it has none. Two values are refused."""
    if convention == MIXED and len(readings) == 1:
        raise BadData(f"is among {mixture} ({settled_by(option)})")
    values = {value for under, value in readings.items() if convention in (None, MIXED, under)}
    if len(values) > 1:
        raise BadData(f"could be {' or '.join(map(spell, sorted(values)))} ({settled_by(option)})")
    return next(iter(values), None)


def _proven(readings: Iterable[dict[str, Decimal] | dict[str, date]]) -> str | None:
    """The convention under which some cell has its only reading, or MIXED if cells prove both."""
    proven: set[str] = set()
    for reading in readings:
        if len(reading) == 1:
            proven.update(reading)
    if len(proven) > 1:
        return MIXED
    return next(iter(proven), None)


def _tidy(text: str) -> str:
    if not text.isascii():
        # Only full-width forms and spaces: NFKC on the whole would read 2³ as 23.
        wide = "[\uff01-\uff5e\u00a0\u2007\u2009\u202f\u3000]"
        text = re.sub(wide, lambda found: unicodedata.normalize("NFKC", found[0]), text)
        text = text.replace("\u2212", "-").replace("\u2019", "'")
    return text.strip()


def _number_readings(text: str) -> dict[str, Decimal]:
    text = _tidy(text)
    if accounting := re.fullmatch(r"\(([0-9.][^()]*)\)|([0-9.][^-]*)-", text):
        text = "-" + (accounting[1] or accounting[2])
    readings = {}
    for mark, group in (".,", ",."):
        grouped = rf"[1-9][0-9]{{0,2}}(?P<group>[{group} '])[0-9]{{3}}(?>(?P=group)[0-9]{{3}})*+"
        lakhs = "|[1-9][0-9]?(?:,[0-9]{2})+,[0-9]{3}" if group == "," else ""
        whole = rf"(?:{grouped}{lakhs}|[0-9]++)"
        if re.fullmatch(rf"[-+]?(?:{whole}(?:[{mark}][0-9]*+)?|[{mark}][0-9]++)(?:[eE][-+]?[0-9]++)?", text):
            bare = re.sub(f"[{group} ']", "", text).replace(",", ".")
            check_numbers(bare)
            readings[mark] = Decimal(bare)
    return readings


def _date_readings(text: str) -> dict[str, date]:
    text = _tidy(text)
    if found := re.fullmatch(_YEAR_LAST, text):
        first, _, second, year = found.groups()
        orders = {"dmy": (year, second, first), "mdy": (year, first, second)}
    elif parts := _unambiguous_date(text):
        orders = {"dmy": parts, "mdy": parts}
    else:
        return {}
    readings = {}
    for order, fields in orders.items():
        try:
            readings[order] = date(*map(int, fields))
        except ValueError:
            continue
    return readings


def _unambiguous_date(text: str) -> tuple[str, str, str] | None:
    if found := re.fullmatch(_YEAR_FIRST, text):
        return found[1], found[3], found[4]
    if found := re.fullmatch(r"([12][0-9]{3})([0-9]{2})([0-9]{2})", text):
        return found[1], found[2], found[3]
    found = re.fullmatch(f"{_DAY}[ -]{_MONTH}{_YEAR}", text) or re.fullmatch(f"{_MONTH} {_DAY}{_YEAR}", text)
    if not found:
        return None
    for number, month in enumerate(_MONTHS.split(), 1):
        if found["month"].lower() in (month, month[:3], month[:4]):
            return found["year"], str(number), found["day"]
    return None
