"""Refusing a query that could give another answer on another machine or day."""

import json
from collections.abc import Collection, Iterator
from typing import Any, NamedTuple

_PURE_TABLE_FUNCTIONS = frozenset(("range", "generate_series", "unnest", "json_each", "json_tree"))
# DuckDB's stability flag marks `now` and `+` alike, so the clock's functions are named here.
_CLOCK = frozenset((
    "now", "today", "ago", "current_date", "current_time", "current_timestamp", "localtime", "localtimestamp",
    "current_localtime", "current_localtimestamp", "get_current_time", "get_current_timestamp",
    "transaction_timestamp",
))  # fmt: skip
_MACHINE = frozenset(
    ("version", "getenv", "getvariable", "txid_current", "in_search_path", "get_block_size", "hash")
)
_MACHINE_PREFIXES = ("current_", "pg_", "inet_", "duckdb_", "json_serialize_")


class Refused(Exception):
    pass


class Outline(NamedTuple):
    """The tables that a query reads, and the columns that it names or defines, in lower case."""

    tables: set[str]
    columns: set[str]
    aliases: set[str]
    has_star: bool


def outline(connection: Any, query: str, tables: Collection[str]) -> Outline:
    """Raises Refused if the query reaches for anything but `tables`."""
    tree = json.loads(connection.execute("select json_serialize_sql(?)", [query]).fetchone()[0])
    if tree["error"] and tree.get("error_type") == "parser":
        raise Refused(f"does not parse: {tree['error_message']}")
    if tree["error"] or len(tree["statements"]) != 1:
        raise Refused("must be one SELECT")
    nodes = list(_nodes(tree))
    volatile = _volatile(connection) if any("function_name" in node for node in nodes) else set()
    for node in nodes:
        _refuse_impure(node, volatile)
    own = {entry["key"].lower() for node in nodes for entry in node.get("cte_map", {}).get("map", ())}
    known = {name.lower(): name for name in tables}
    named = {_table_name(node) for node in nodes if node.get("type") == "BASE_TABLE"}
    if unknown := sorted(named - own - known.keys()):
        offered = ", ".join(sorted(tables)) or "none"
        raise Refused(f"reads {unknown[0]}, but may read no file, only the task's tables: {offered}")
    references = [node for node in nodes if node.get("type") == "COLUMN_REF"]
    columns = {name for node in references for name in node["column_names"]}
    columns.update(name for node in nodes for name in node.get("using_columns", ()))
    aliases = (node["alias"] for node in nodes if "class" in node and node.get("alias"))
    return Outline(
        {known[name] for name in named & known.keys()},
        set(map(str.lower, columns)),
        set(map(str.lower, aliases)),
        any(node.get("class") == "STAR" for node in nodes),
    )


def refuse_rounding(connection: Any, query: str) -> None:
    """To give two decimals one type, DuckDB drops places without a word once one is 38 digits wide."""
    plan = json.loads(connection.execute("select json_serialize_plan(?)", [query]).fetchone()[0])
    if plan["error"]:
        raise Refused(f"failed: {plan['error_message']}")
    for cast in (node for node in _nodes(plan) if node.get("type") == "OPERATOR_CAST"):
        operand = cast.get("child") or cast["children"][0]
        (width, scale), (_, places) = _decimal_type(cast), _decimal_type(operand)
        if width == 38 and scale < places:
            raise Refused(
                f"would round a value from {places} decimal places to {scale}, where it mixes two "
                f"decimals; cast both to one type, such as decimal(30, {places})"
            )


def _decimal_type(expression: dict[str, Any]) -> tuple[int, int]:
    details = (expression.get("return_type") or expression["value"]["type"]).get("type_info") or {}
    return details.get("width", 0), details.get("scale", 0)


def _table_name(node: dict[str, Any]) -> str:
    parts = (node.get("catalog_name"), node.get("schema_name"), node["table_name"])
    return ".".join(filter(None, parts)).lower()


def _volatile(connection: Any) -> set[str]:
    rows = connection.execute("select function_name from duckdb_functions() where stability = 'VOLATILE'")
    return {name for (name,) in rows.fetchall()} - {"error"}


def _nodes(tree: Any) -> Iterator[dict[str, Any]]:
    if isinstance(tree, dict):
        yield tree
    for child in tree.values() if isinstance(tree, dict) else tree if isinstance(tree, list) else ():
        yield from _nodes(child)


def _refuse_impure(node: dict[str, Any], volatile: set[str]) -> None:
    if node.get("sample"):
        raise Refused("takes a sample, which is random")
    if node.get("type") == "SHOW_REF":
        raise Refused("must be one SELECT")
    if node.get("type") == "TABLE_FUNCTION":
        name = node["function"].get("function_name", "").lower()
        if name not in _PURE_TABLE_FUNCTIONS:
            raise Refused(f"calls {name}, but may read no file, only the task's tables")
    # A bare current_date parses as a column.
    if node.get("type") == "COLUMN_REF" and len(node["column_names"]) == 1:
        name = node["column_names"][0].lower()
        if name in _CLOCK and name.startswith(("current_", "local")):
            raise Refused(f"reads the clock through {name}")
    name = node.get("function_name", "").lower()
    if name in _CLOCK or (name == "age" and len(node.get("arguments", node.get("children", ()))) < 2):
        raise Refused(f"reads the clock through {name}()")
    if name in volatile or name in _MACHINE or name.startswith(_MACHINE_PREFIXES):
        raise Refused(f"calls {name}(), which is random or differs between machines")
