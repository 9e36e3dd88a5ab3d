"""YAML 1.2 values, built from PyYAML's events.

PyYAML's own loader reads `no` as false and 0.1 as a float, and keeps the last of two equal keys.
"""

import re
from collections.abc import Collection, Iterator
from decimal import Decimal
from typing import Any

import yaml

from receipt_checker.errors import BadData, OverLimit
from receipt_checker.formats import bounds
from receipt_checker.formats.document import Document
from receipt_checker.formats.locations import Location
from receipt_checker.formats.normal import compose, repeated_key
from receipt_checker.formats.options import ReadOptions
from receipt_checker.limits import MAX_ALIAS_TEXT, MAX_ALIAS_VALUES, MAX_DEPTH
from receipt_checker.values import show, to_json

_LOADER = getattr(yaml, "CBaseLoader", yaml.BaseLoader)
_TAG = "tag:yaml.org,2002:"
_TAGGED_TYPES = {"int": (int,), "float": (int, Decimal), "bool": (bool,), "null": (type(None),)}
_WORDS = {
    **dict.fromkeys(("", "~", "null", "Null", "NULL")),
    **dict.fromkeys(("true", "True", "TRUE"), True),
    **dict.fromkeys(("false", "False", "FALSE"), False),
}
_NUMBER = re.compile(
    r"(?P<integer>[-+]?[0-9]++)|(?P<radix>0o[0-7]++|0x[0-9a-fA-F]++)"
    r"|(?P<decimal>[-+]?(?:\.[0-9]++|[0-9]++(?:\.[0-9]*+)?)(?:[eE][-+]?[0-9]++)?)"
    r"|(?P<special>[-+]?\.(?:inf|Inf|INF)|\.(?:nan|NaN|NAN))"
)


def read(text: str, options: ReadOptions) -> Document:
    def find_lines(wanted: Collection[Location]) -> dict[Location, int]:
        builder = _Builder(text, wanted)
        builder.document()
        return builder.lines

    try:
        return Document(_Builder(text, ()).document(), find_lines, options)
    except yaml.MarkedYAMLError as error:
        mark = error.problem_mark
        raise BadData(str(error.problem), mark.line + 1 if mark else None) from error
    except yaml.YAMLError as error:
        raise BadData(str(error).partition("\n")[0]) from error


def write(value: Any, like: Document) -> str:
    """JSON is YAML, except that YAML writes an astral character as one escape, not two."""
    text = to_json(value, indent="  ") + "\n"
    pair = r"\\\\|(\\ud[89ab]..\\ud[c-f]..)"
    return re.sub(pair, lambda found: _astral(found[1]) if found[1] else found[0], text)


def _astral(escapes: str) -> str:
    return bytes.fromhex(escapes.replace("\\u", "")).decode("utf-16-be")


def _line(event: Any) -> int:
    return int(event.start_mark.line) + 1


class _Builder:
    def __init__(self, text: str, wanted: Collection[Location]) -> None:
        self.lines: dict[Location, int] = {}
        self._events: Iterator[Any] = iter(_LOADER(text).get_event, None)
        self._wanted = wanted
        # Per anchor: its value, and the values, characters and levels that it stands for.
        self._anchors: dict[str, tuple[Any, int, int, int]] = {}
        self._values = self._characters = self._deepest = 0
        self._aliased_values = self._aliased_characters = 0

    def document(self) -> Any:
        documents: list[Any] = []
        for event in self._events:
            if isinstance(event, yaml.DocumentStartEvent):
                if documents:
                    raise BadData("it holds more than one YAML document", _line(event))
                documents.append(self._node(next(self._events), ()))
        if not documents:
            raise BadData("it is empty", 1)
        return documents[0]

    def _node(self, event: Any, place: Location) -> Any:
        if place in self._wanted:
            self.lines.setdefault(place, _line(event))
        if isinstance(event, yaml.AliasEvent):
            return self._alias(event, len(place))
        if event.anchor is None:
            return self._content(event, place)
        values, characters, deepest = self._values, self._characters, self._deepest
        self._deepest = len(place)
        value = self._content(event, place)
        weight = (self._values - values, self._characters - characters, self._deepest - len(place))
        self._anchors[event.anchor] = (value, *weight)
        self._deepest = max(deepest, self._deepest)
        return value

    def _content(self, event: Any, place: Location) -> Any:
        self._values += 1
        if isinstance(event, yaml.ScalarEvent):
            self._characters += len(event.value)
            return _scalar(event)
        if event.tag not in (None, "!", _TAG + "map", _TAG + "seq"):
            raise BadData(f"the tag {event.tag} is not plain data", _line(event))
        self._reach(len(place) + 1, event)
        if isinstance(event, yaml.MappingStartEvent):
            return self._mapping(place)
        items: list[Any] = []
        while not isinstance(item := next(self._events), yaml.SequenceEndEvent):
            items.append(self._node(item, (*place, len(items))))
        return items

    def _mapping(self, place: Location) -> dict[str, Any]:
        found: dict[str, Any] = {}
        merged: dict[str, Any] = {}
        while not isinstance(event := next(self._events), yaml.MappingEndEvent):
            if not isinstance(event, yaml.ScalarEvent):
                raise BadData("a key must be plain text", _line(event))
            key = compose(event.value)
            if key in found or (key == "<<" and merged):
                raise repeated_key(key, _line(event))
            if (*place, key) in self._wanted:
                self.lines[(*place, key)] = _line(event)
            value = self._node(next(self._events), (*place, key))
            if key == "<<" and event.implicit[0]:
                merged = _merge(value, _line(event))
            else:
                found[key] = value
        return merged | found if merged else found

    def _alias(self, event: Any, depth: int) -> Any:
        if event.anchor not in self._anchors:
            raise BadData(f"the alias *{event.anchor} has no finished anchor above it", _line(event))
        value, values, characters, height = self._anchors[event.anchor]
        self._reach(depth + height, event)
        self._values += values
        self._characters += characters
        self._aliased_values += values
        self._aliased_characters += characters
        if self._aliased_values > MAX_ALIAS_VALUES or self._aliased_characters > MAX_ALIAS_TEXT:
            limit = f"{MAX_ALIAS_VALUES:,} values or {MAX_ALIAS_TEXT:,} characters"
            raise OverLimit(f"aliases expand to more than {limit}", _line(event))
        return value

    def _reach(self, depth: int, event: Any) -> None:
        if depth > MAX_DEPTH:
            raise bounds.too_deep(_line(event))
        self._deepest = max(self._deepest, depth)


def _merge(value: Any, line: int) -> dict[str, Any]:
    sources = value if isinstance(value, list) else [value]
    if not all(isinstance(source, dict) for source in sources):
        raise BadData("<< merges mappings only", line)
    return {key: item for source in reversed(sources) for key, item in source.items()}


def _scalar(event: Any) -> Any:
    if event.tag is None and event.implicit[0]:
        return _plain(event)
    if event.tag in (None, "!", _TAG + "str", _TAG + "timestamp"):
        return compose(event.value)
    value = _plain(event)
    if type(value) not in _TAGGED_TYPES.get(event.tag.removeprefix(_TAG), ()):
        raise BadData(f"{show(event.value)} with the tag {event.tag} is not plain data", _line(event))
    return value


def _plain(event: Any) -> Any:
    text = event.value
    if text in _WORDS:
        return _WORDS[text]
    number = _NUMBER.fullmatch(text)
    if number is None:
        return compose(text)
    if number.lastgroup == "special":
        raise BadData(f"{text} is not a number", _line(event))
    if number.lastgroup == "radix":
        bounds.check_numbers("0" * len(text), _line(event))
        return int(text, 0)
    if len(text) > 5:
        bounds.check_numbers(text, _line(event))
    return int(text) if number.lastgroup == "integer" else Decimal(text)
