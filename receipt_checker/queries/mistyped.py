"""Finding an undeclared column whose delivered type would change what a rule means."""

from collections.abc import Collection, Iterator
from typing import Any

from receipt_checker.queries import casts, relations, syntax
from receipt_checker.queries.syntax import Node, Unbound


def compared_with(tree: Node, name: str) -> Iterator[str]:
    """The names of the columns that the query compares directly with `name`, in lower case."""
    for node in syntax.nodes(tree):
        if name.lower() in map(str.lower, node.get("using_columns", ())) or node.get("ref_type") == "NATURAL":
            yield name.lower()
        if node.get("class") == "COMPARISON":
            for side, other in ((node["left"], node["right"]), (node["right"], node["left"])):
                if side["class"] == other["class"] == "COLUMN_REF" and name.lower() in syntax.column_names(
                    side
                ):
                    yield from syntax.column_names(other)


def read_as_numbers(
    connection: Any, query: str, kinds: dict[str, str], booleans: Collection[str]
) -> list[str]:
    """Those of `booleans` whose true the query would take for 1. May empty the table `artifact`."""

    def conversions(tried: dict[str, str]) -> int:
        relations.create_empty(connection, tried)
        found = casts.implicit(connection, syntax.parse(connection, query))
        return sum(cast.source.name == "BOOLEAN" and cast.target.name != "VARCHAR" for cast in found)

    def is_read_as_number(name: str) -> bool:
        try:
            return conversions({**kinds, name: "integer"}) < conversions(kinds)
        except Unbound:
            return False

    return list(filter(is_read_as_number, booleans))
