"""JSON and JSON Lines, with exact numbers and without duplicate keys, NaN or Infinity."""

import json
import re
import unicodedata
from collections.abc import Collection, Iterator
from decimal import Decimal
from typing import Any

from receipt_checker.errors import BadData
from receipt_checker.formats import bounds
from receipt_checker.formats.document import Document, line_at, lines_at
from receipt_checker.formats.locations import Location
from receipt_checker.formats.normal import RepeatedKey, compose, members, normalise
from receipt_checker.formats.options import ReadOptions
from receipt_checker.values import to_json

_STRING = r'"(?:[^"\\]++|\\.)*+"?'
_GAP = re.compile(r"[ \t\r\n,:]*")
_NOT_STRUCTURE = bounds.all_but(b'[]{}"')


class _NotANumber(BadData):
    pass


def _refuse_constant(name: str) -> None:
    raise _NotANumber(f"{name} is not a JSON number")


_DECODER = json.JSONDecoder(object_pairs_hook=members, parse_float=Decimal, parse_constant=_refuse_constant)
# Steps over a value without keeping it.
_SKIPPER = json.JSONDecoder(object_pairs_hook=len)


def read(text: str, options: ReadOptions) -> Document:
    check_bounds(text)
    return Document(_parse(text), lambda wanted: _find_lines(text, wanted), options)


def read_lines(text: str, options: ReadOptions) -> Document:
    check_bounds(text)
    rows, numbers = [], []
    for number, line in enumerate(re.split(r"\r\n?|\n", text), 1):
        if line.strip():
            try:
                rows.append(_parse(line))
            except BadData as error:
                raise type(error)(error.message, number) from error
            numbers.append(number)
    return Document(rows, lambda wanted: _row_lines(numbers, wanted), options)


def write(value: Any, like: Document) -> str:
    return to_json(value, indent=2) + "\n"


def write_lines(value: Any, like: Document) -> str:
    return "".join(to_json(row) + "\n" for row in value)


def _parse(text: str) -> Any:
    try:
        value = _DECODER.decode(text)
    except json.JSONDecodeError as error:
        problem = (
            f"{error.msg.removesuffix(' at')} at column {error.colno}" if text.strip() else "it is empty"
        )
        raise BadData(problem, error.lineno) from error
    except (RepeatedKey, _NotANumber) as error:
        raise BadData(error.message, _line_of_fault(text)) from error
    except RecursionError as error:
        raise bounds.too_deep() from error
    # Escapes below U+0100 are neither combining marks nor surrogates.
    untouched = unicodedata.is_normalized("NFC", text) and not (
        "\\" in text and re.search(r"\\u(?!00)", text)
    )
    return value if untouched else normalise(value)


def check_bounds(text: str) -> None:
    data = text.encode("utf-8", "surrogatepass")
    if b"\\" in data:
        data = data.replace(b"\\\\", b"").replace(b'\\"', b"")
    if bounds.may_hold_huge_number(data):
        bounds.check_numbers(re.sub(_STRING, " ", text))
    structure = data.translate(None, _NOT_STRUCTURE).replace(b'""', b"")
    bounds.check_depth(re.sub(rb'"[^"]*"?', b"", structure))


def _line_of_fault(text: str) -> int | None:
    """The line of the first repeated key, NaN or Infinity. The decoder does not say."""
    open_objects: list[set[str]] = []
    for token in re.finditer(rf"({_STRING})(\s*:)?|[{{}}]|NaN|Infinity", text):
        if token[0] == "{":
            open_objects.append(set())
        elif token[0] == "}":
            open_objects.pop()
        elif token[1] is None or (token[2] and json.loads(token[1]) in open_objects[-1]):
            return line_at(text, token.start())
        elif token[2]:
            open_objects[-1].add(json.loads(token[1]))
    return None


def _row_lines(numbers: list[int], wanted: Collection[Location]) -> dict[Location, int]:
    rows = (place[0] for place in wanted if len(place) == 1)
    return {(row,): numbers[row] for row in rows if isinstance(row, int) and row < len(numbers)}


def _find_lines(text: str, wanted: Collection[Location]) -> dict[Location, int]:
    offsets: dict[Location, int] = {}
    holders = {place[:-1] for place in wanted if place}
    position = 0

    def skip_gap() -> str:
        nonlocal position
        position = _GAP.match(text, position).end()  # type: ignore[union-attr]
        return text[position]

    def visit(place: Location) -> Iterator[None]:
        nonlocal position
        opening = skip_gap()
        if place in wanted:
            offsets[place] = position
            yield
        if place not in holders or opening not in "[{":
            position = _SKIPPER.raw_decode(text, position)[1]
            return
        position += 1
        index = 0
        while skip_gap() not in "]}":
            step: str | int = index
            if opening == "{":
                key, position = _SKIPPER.raw_decode(text, position)
                step = compose(key)
            yield from visit((*place, step))
            index += 1
        position += 1

    for _ in visit(()):
        if len(offsets) == len(wanted):
            break
    return lines_at(text, offsets)
