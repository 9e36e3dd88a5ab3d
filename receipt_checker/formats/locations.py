"""Singular JSONPath: `$`, `$.a.b`, `$.a[0]` and `$['a b']`."""

import re
import unicodedata
from collections.abc import Iterator
from typing import Any

Location = tuple[str | int, ...]

ABSENT: Any = object()

_NAME = r"[^\W\d][\w-]*"
_STEP = re.compile(
    rf"""\.({_NAME})|\[([0-9]{{1,18}})\]|\['((?:[^'\\]|\\.)*)'\]|\["((?:[^"\\]|\\.)*)"\]""", re.S
)


def parse(text: str) -> Location:
    text = unicodedata.normalize("NFC", text)
    steps: list[str | int] = []
    position = 1
    while match := _STEP.match(text, position):
        name, index, single, double = match.groups()
        quoted = single if double is None else double
        steps.append(int(index) if index else name or re.sub(r"(?s)\\(.)", r"\1", quoted))
        position = match.end()
    if not text.startswith("$") or position != len(text):
        raise ValueError(f"{text!r} is not a location; write $, $.name, $.name[0] or $['a name']")
    return tuple(steps)


def spell(location: Location) -> str:
    return "$" + "".join(map(_spell_step, location))


def find(value: Any, location: Location) -> Any:
    """The value at a location, or ABSENT."""
    for step in location:
        if isinstance(step, int):
            if not isinstance(value, list) or step >= len(value):
                return ABSENT
        elif not isinstance(value, dict) or step not in value:
            return ABSENT
        value = value[step]
    return value


def leaves(value: Any, location: Location = ()) -> Iterator[tuple[Location, Any]]:
    """Every scalar and empty container, in document order."""
    if isinstance(value, dict | list) and (value or not location):
        for step, item in value.items() if isinstance(value, dict) else enumerate(value):
            yield from leaves(item, (*location, step))
    else:
        yield location, value


def _spell_step(step: str | int) -> str:
    if isinstance(step, int):
        return f"[{step}]"
    if re.fullmatch(_NAME, step):
        return f".{step}"
    return "['" + step.replace("\\", "\\\\").replace("'", "\\'") + "']"
