"""Refusing a query that could give another answer on another machine or day."""

import json
from collections.abc import Collection, Iterator
from typing import Any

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


def tables_read(connection: Any, query: str, tables: Collection[str]) -> set[str]:
    """The tables among `tables` that the query reads. Raises Refused if it reaches for anything else."""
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
    return {known[name] for name in named & known.keys()}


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
