"""A parsed file, and the way back from a location in it to a line."""

from collections.abc import Callable, Collection, Mapping
from typing import Any, NamedTuple

from receipt_checker.formats.locations import Location
from receipt_checker.formats.options import ReadOptions

LineFinder = Callable[[Collection[Location]], Mapping[Location, int]]


class Position(NamedTuple):
    line: int | None = None
    cell: str | None = None


class Document:
    """A parsed file. `remarks` say how the file was read, where that is not the plain way."""

    format = "text"
    has_null = True
    # Known to hold no number that a float would blur.
    short_numbers = False
    text: str | None = None

    def __init__(self, value: Any, find_lines: LineFinder, options: ReadOptions) -> None:
        self._value = value
        self._find_lines = find_lines
        self.options = options
        self.remarks: list[str] = []

    @property
    def value(self) -> Any:
        return self._value

    @property
    def is_object(self) -> bool:
        return isinstance(self._value, dict)

    def positions(self, locations: Collection[Location]) -> dict[Location, Position]:
        """Where each location is or, if it is absent, the nearest thing that would hold it.

        Lines are found on demand and in one pass: most documents pass and never need them.
        """
        lines = self._find_lines({place[:length] for place in locations for length in range(len(place) + 1)})
        nearest = {}
        for place in locations:
            holders = (place[:length] for length in range(len(place), -1, -1))
            nearest[place] = Position(next((lines[holder] for holder in holders if holder in lines), None))
        return nearest


def line_at(text: str, offset: int) -> int:
    return text.count("\n", 0, offset) + 1


def lines_at(text: str, offsets: Mapping[Location, int]) -> dict[Location, int]:
    lines, line, counted = {}, 1, 0
    for location, offset in sorted(offsets.items(), key=lambda item: item[1]):
        line += text.count("\n", counted, offset)
        lines[location], counted = line, offset
    return lines
