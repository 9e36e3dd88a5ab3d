"""A parsed pattern. Each node can spell itself for the `regex` library."""

from typing import NamedTuple


class Character(NamedTuple):
    """One character of a set."""

    spelling: str

    @property
    def may_be_empty(self) -> bool:
        return False


class Place(NamedTuple):
    """A condition on a position, such as the start of a line."""

    spelling: str

    @property
    def may_be_empty(self) -> bool:
        return True


class Chain(NamedTuple):
    """Parts that follow one another."""

    parts: tuple["Node", ...]

    @property
    def spelling(self) -> str:
        return "".join(part.spelling for part in self.parts)

    @property
    def may_be_empty(self) -> bool:
        return all(part.may_be_empty for part in self.parts)


class Choice(NamedTuple):
    """Alternatives, of which the first that leads to a match wins."""

    parts: tuple["Node", ...]

    @property
    def spelling(self) -> str:
        return f"(?:{'|'.join(part.spelling for part in self.parts)})"

    @property
    def may_be_empty(self) -> bool:
        return any(part.may_be_empty for part in self.parts)


class Group(NamedTuple):
    """A part whose text is captured."""

    body: "Node"
    number: int

    @property
    def spelling(self) -> str:
        return f"({self.body.spelling})"

    @property
    def may_be_empty(self) -> bool:
        return self.body.may_be_empty


class Repeat(NamedTuple):
    """A part, between `least` and `most` times. A `most` of None is no limit."""

    body: "Node"
    least: int
    most: int | None
    lazy: bool

    @property
    def spelling(self) -> str:
        most = "" if self.most is None else self.most
        return f"(?:{self.body.spelling}){{{self.least},{most}}}{'?' if self.lazy else ''}"

    @property
    def may_be_empty(self) -> bool:
        return not self.least or self.body.may_be_empty


Node = Character | Place | Chain | Choice | Group | Repeat

START, END = Place(r"\A"), Place(r"\Z")


def children(node: Node) -> tuple[Node, ...]:
    if isinstance(node, Chain | Choice):
        return node.parts
    return (node.body,) if isinstance(node, Group | Repeat) else ()
