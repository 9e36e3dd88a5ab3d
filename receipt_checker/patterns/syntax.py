"""Reading RE2's syntax."""

import re
import sys

from receipt_checker.patterns import sets
from receipt_checker.patterns.tree import (
    END,
    START,
    Chain,
    Character,
    Choice,
    Group,
    Node,
    Place,
    Repeat,
    children,
)

_MOST_REPEATS = 1000
_NUMBER = "0|[1-9][0-9]{0,8}"
_REPEAT = rf"(?:(?P<sign>[*+?])|\{{(?P<least>{_NUMBER})(?P<range>,(?P<most>{_NUMBER})?)?\}})(?P<lazy>\?)?"
_SIGNS = {"*": (0, None), "+": (1, None), "?": (0, 1)}
_FLAGS = r"\(\?(?P<on>[imsU]*)(?:-(?P<off>[imsU]+))?"
_CONTROLS = dict(zip("aftnrv", "\a\f\t\n\r\v", strict=True))
_WORD = f"[{sets.WORD}]"
_PLACES = {
    "A": START,
    "z": END,
    "b": Place(f"(?:(?<={_WORD})(?!{_WORD})|(?<!{_WORD})(?={_WORD}))"),
    "B": Place(f"(?:(?<={_WORD})(?={_WORD})|(?<!{_WORD})(?!{_WORD}))"),
}
_TEXT_ENDS = {"^": START, "$": END}
_LINE_ENDS = {"^": Place(r"(?<![^\n])"), "$": Place(r"(?![^\n])")}


def parse(pattern: str) -> tuple[Node, list[str | None]]:
    """The tree, and the name of each group in order. Raises ValueError."""
    parser = _Parser(pattern)
    tree = parser.choice()
    if parser.take(r"\)"):
        raise ValueError("unexpected )")
    if _repeats(tree) > _MOST_REPEATS:
        raise ValueError(f"it repeats something more than {_MOST_REPEATS} times")
    return tree, parser.names


def _repeats(node: Node) -> int:
    own = (node.most or node.least or 1) if isinstance(node, Repeat) else 1
    return own * max(map(_repeats, children(node)), default=1)


class _Parser:
    """A position in a pattern, with the flags that hold there."""

    def __init__(self, pattern: str) -> None:
        self.names: list[str | None] = []
        self._rest = pattern
        self._flags: set[str] = set()

    def take(self, token: str) -> re.Match[str] | None:
        if found := re.match(token, self._rest, re.DOTALL):
            self._rest = self._rest[found.end() :]
        return found

    def choice(self) -> Node:
        parts = [self._chain()]
        while self.take(r"\|"):
            parts.append(self._chain())
        return Choice(tuple(parts)) if len(parts) > 1 else parts[0]

    def _chain(self) -> Node:
        parts: list[Node] = []
        while self._rest and self._rest[0] not in "|)":
            if found := self.take(_REPEAT):
                if not parts or self.take(_REPEAT):
                    raise ValueError(f"bad repetition at {found[0]}")
                parts.append(self._repeat(parts.pop(), found))
            elif found := self.take(_FLAGS + r"\)"):
                self._set_flags(found)
            elif found := self.take(r"\\Q(.*?)(?:\\E|\Z)"):
                parts += map(self._literal, found[1])
            else:
                parts.append(self._group() if self._rest[0] == "(" else self._atom())
        return Chain(tuple(parts))

    def _repeat(self, body: Node, found: re.Match[str]) -> Node:
        lazy = bool(found["lazy"]) != ("U" in self._flags)
        if found["sign"]:
            return Repeat(body, *_SIGNS[found["sign"]], lazy)
        least, most = int(found["least"]), found["most"] if found["range"] else found["least"]
        if most and int(most) < least:
            raise ValueError(f"bad repetition at {found[0]}")
        return Repeat(body, least, int(most) if most else None, lazy)

    def _set_flags(self, found: re.Match[str]) -> None:
        self._flags = self._flags.union(found["on"]).difference(found["off"] or "")

    def _group(self) -> Node:
        outer, number = self._flags, None
        if found := self.take(_FLAGS + ":"):
            self._set_flags(found)
        elif found := self.take(r"\((?:\?P?<(\w+)>|(?!\?))"):
            self.names.append(found[1])
            number = len(self.names)
        else:
            raise ValueError(f"invalid group at {self._rest[:4]}")
        body = self.choice()
        if not self.take(r"\)"):
            raise ValueError("missing )")
        self._flags = outer
        return Group(body, number) if number else body

    def _atom(self) -> Node:
        if found := self.take(r"[$^]"):
            return (_LINE_ENDS if "m" in self._flags else _TEXT_ENDS)[found[0]]
        if found := self.take(r"\\([AzbB])"):
            return _PLACES[found[1]]
        if found := self.take(r"\.|\\C"):
            return Character(r"[^\n]" if found[0] == "." and "s" not in self._flags else f"[{sets.ANY}]")
        if found := self.take(r"\[(\^)?"):
            return Character(sets.spell(self._members(), negated=bool(found[1])))
        named = self._named_set()
        return Character(named) if named else self._literal(self._character())

    def _members(self) -> str:
        members = ""
        # A ] that comes first is a member.
        while not (members and self.take(r"\]")):
            if not self._rest:
                raise ValueError("missing ]")
            members += self._posix_set() or self._named_set() or self._range()
        return members

    def _range(self) -> str:
        first = self._character()
        last = self._character() if self.take(r"-(?=[^\]])") else first
        if last < first:
            raise ValueError(f"invalid range {first}-{last}")
        return self._set(f"{sets.literal(first)}-{sets.literal(last)}")

    def _posix_set(self) -> str | None:
        if not (found := self.take(r"\[:(\^)?(.*?):\]")):
            return None
        if found[2] not in sets.POSIX:
            raise ValueError(f"there is no class {found[0]}")
        return self._set(sets.POSIX[found[2]], negated=bool(found[1]))

    def _named_set(self) -> str | None:
        if found := self.take(r"\\([dswDSW])"):
            return self._set(sets.PERL[found[1].lower()], negated=found[1].isupper())
        if found := self.take(r"\\([pP])(?:\{(\^)?(\w+)\}|(\w))"):
            negated = (found[1] == "P") != bool(found[2])
            return self._set(sets.unicode_class(found[3] or found[4]), negated)
        return None

    def _character(self) -> str:
        if found := self.take(r"[^\\]|\\[^0-9A-Za-z\x80-\U0010ffff]"):
            return found[0][-1]
        if found := self.take(r"\\([aftnrv])"):
            return _CONTROLS[found[1]]
        # One digit alone would be a backreference.
        if found := self.take(r"\\([0-7]{2,3}|0)"):
            return chr(int(found[1], 8))
        found = self.take(r"\\x(?:([0-9A-Fa-f]{2})|\{([0-9A-Fa-f]+)\})")
        if found and (code := int(found[1] or found[2], 16)) <= sys.maxunicode:
            return chr(code)
        raise ValueError(f"invalid escape {found[0] if found else self._rest[:2]}")

    def _literal(self, character: str) -> Node:
        return Character(self._set(sets.literal(character)))

    def _set(self, members: str, negated: bool = False) -> str:
        return sets.spell(members, negated, any_case="i" in self._flags)
