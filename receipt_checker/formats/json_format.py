"""JSON and JSON Lines, with exact numbers and without duplicate keys, NaN or Infinity."""

import json
import re
from collections.abc import Collection, Generator
from decimal import Decimal
from functools import partial
from itertools import chain
from typing import Any, NamedTuple

from receipt_checker.core.errors import BadData
from receipt_checker.core.values import to_json
from receipt_checker.formats import bounds
from receipt_checker.formats.document import Document, LineFinder, line_at, lines_at
from receipt_checker.formats.locations import Location
from receipt_checker.formats.normal import compose, is_composed, normalise, repeated_key
from receipt_checker.formats.options import ReadOptions

_STRING = r'"(?>[^"\\]++|\\.)*+"?'
_GAP = re.compile(r"[ \t\r\n,:]*")


class _NotANumber(Exception):
    """NaN or Infinity, which Python's decoder would accept."""


class _Outline(NamedTuple):
    """What the raw text tells without parsing: how many keys it writes, and whether floats would do."""

    members: int
    short_numbers: bool


def _refuse_constant(name: str) -> None:
    raise _NotANumber


_DECODER = json.JSONDecoder(parse_float=Decimal, parse_constant=_refuse_constant)
# Steps over a value without keeping it.
_SKIPPER = json.JSONDecoder(object_pairs_hook=len)


def read(text: str, options: ReadOptions) -> Document:
    outline = check_bounds(text)
    (value,) = _checked([_parse(text)], text, outline)
    return _document(value, outline, partial(_find_lines, text), options)


def read_lines(text: str, options: ReadOptions) -> Document:
    outline = check_bounds(text)
    rows, numbers = [], []
    for number, line in enumerate(re.split(r"\r\n?|\n", text), 1):
        if line.strip(" \t"):
            try:
                rows.append(_parse(line))
            except BadData as error:
                raise type(error)(error.message, number) from error
            numbers.append(number)
    return _document(_checked(rows, text, outline), outline, partial(_row_lines, numbers), options)


def write(value: Any, like: Document) -> str:
    return to_json(value, indent="  ") + "\n"


def write_lines(value: Any, like: Document) -> str:
    return "".join(to_json(row) + "\n" for row in value)


def check_bounds(text: str) -> _Outline:
    """Enforce the limits on nesting and numbers, before anything is built."""
    data = text.encode("utf-8", "surrogatepass")
    if b"\\" in data:
        data = data.replace(b"\\\\", b"").replace(b'\\"', b"")
    shapes = bounds.shapes(data)
    short = bounds.has_only_short_numbers(shapes)
    if not short and bounds.may_hold_huge_number(data):
        bounds.check_source(re.sub(_STRING, " ", text))
    structure = shapes.translate(None, b"0e,").replace(b'""', b"")
    if b'"' in structure:
        structure = re.sub(rb'"[^"]*"?', b"", structure)
    brackets = structure.translate(None, b":")
    bounds.check_depth(brackets)
    return _Outline(len(structure) - len(brackets), short)


def _parse(text: str) -> Any:
    try:
        return _DECODER.decode(text)
    except json.JSONDecodeError as error:
        if not text.strip(" \t\r\n"):
            raise BadData("it is empty", error.lineno) from error
        problem = f"{error.msg.removesuffix(' at')} at column {error.colno}"
        raise BadData(problem, error.lineno) from error
    except _NotANumber as error:
        raise _first_fault(text) from error
    except RecursionError as error:
        raise bounds.too_deep() from error


def _checked(values: list[Any], text: str, outline: _Outline) -> list[Any]:
    """The values that `text` parsed to, composed and known to repeat no key."""
    if not _has_members(values, outline.members):
        raise _first_fault(text)
    # An escape below U+0100 is neither a combining mark nor a surrogate, but a raw mark may follow it.
    escaped = "\\" in text and re.search(r"\\u(?!00..[\x00-\u02ff])", text)
    if not escaped and is_composed(text):
        return values
    return [normalise(value) for value in values]


def _document(value: Any, outline: _Outline, lines: LineFinder, options: ReadOptions) -> Document:
    document = Document(value, lines, options)
    document.short_numbers = outline.short_numbers
    return document


def _has_members(level: list[Any], written: int) -> bool:
    """Whether as many members were kept as were written, which is so unless a key is repeated.

    A hook that looked at each object as it was parsed would double the time that parsing takes.
    """
    while level:
        objects = level
        if set(map(type, level)) != {dict}:
            objects = [item for item in level if type(item) is dict]
        written -= sum(map(len, objects))
        if not written:
            break
        arrays = (item for item in level if type(item) is list)
        level = [*chain.from_iterable(map(dict.values, objects)), *chain.from_iterable(arrays)]
    return written == 0


def _first_fault(text: str) -> BadData:
    """The first repeated key, NaN or Infinity, with its line. The decoder does not say."""
    open_objects: list[set[str]] = []
    for token in re.finditer(rf"({_STRING})(\s*:)?|[{{}}]|NaN|-?Infinity", text):
        if token[0] == "{":
            open_objects.append(set())
        elif token[0] == "}":
            open_objects.pop()
        elif token[1] is None:
            return BadData(f"{token[0]} is not a JSON number", line_at(text, token.start()))
        elif token[2]:
            key = json.loads(token[1])
            if key in open_objects[-1]:
                return repeated_key(key, line_at(text, token.start()))
            open_objects[-1].add(key)
    return BadData("a key appears twice in one object")


def _row_lines(numbers: list[int], wanted: Collection[Location]) -> dict[Location, int]:
    lines: dict[Location, int] = {}
    for place in wanted:
        if len(place) == 1 and isinstance(place[0], int) and place[0] < len(numbers):
            lines[place] = numbers[place[0]]
    return lines


def _find_lines(text: str, wanted: Collection[Location]) -> dict[Location, int]:
    offsets: dict[Location, int] = {}
    holders = {place[:-1] for place in wanted if place}
    for place, offset in _walk(text, 0, (), holders):
        if place in wanted:
            offsets[place] = offset
        if len(offsets) == len(wanted):
            break
    return lines_at(text, offsets)


def _walk(
    text: str, position: int, place: Location, holders: set[Location]
) -> Generator[tuple[Location, int], None, int]:
    """Where the next value starts and, if it is one of the `holders`, those in it. Returns where it ends."""
    position = _after_gap(text, position)
    yield place, position
    opening = text[position]
    if place not in holders or opening not in "[{":
        return _SKIPPER.raw_decode(text, position)[1]
    position = _after_gap(text, position + 1)
    index = 0
    while text[position] not in "]}":
        step: str | int = index
        if opening == "{":
            key, position = _SKIPPER.raw_decode(text, position)
            step = compose(key)
        end = yield from _walk(text, position, (*place, step), holders)
        position = _after_gap(text, end)
        index += 1
    return position + 1


def _after_gap(text: str, position: int) -> int:
    gap = _GAP.match(text, position)
    return gap.end() if gap else position
