"""Running one query on DuckDB, over what our own readers parsed and nothing else."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import date, datetime, time
from typing import Any

from receipt_checker.errors import BadData, MissingExtra
from receipt_checker.evidence.sources import Sources
from receipt_checker.formats.grid import Grid, fold
from receipt_checker.formats.options import ReadOptions
from receipt_checker.limits import MIB
from receipt_checker.queries import guard
from receipt_checker.queries.relations import Relation, load, relation
from receipt_checker.tables.columns import Columns
from receipt_checker.values import EXACT, is_number

ARTIFACT = "artifact"
_FETCHED_AT_ONCE = 50_000
# About what one fetched cell takes in Python, so that the result counts towards the memory limit.
_CELL_BYTES = 64


class _Overflow(Exception):
    pass


def outline(query: str, sources: Sources, with_artifact: bool) -> guard.Outline:
    """Check the query without running it."""

    def inspect() -> guard.Outline:
        with _connection(sources) as connection:
            return guard.outline(connection, query, [*sources.inputs, *[ARTIFACT] * with_artifact])

    return sources.once(("query", query, with_artifact), inspect)


def select(query: str, sources: Sources, columns: Columns, artifact: Relation | None = None) -> Grid:
    """The query's result. Raises BadData if `artifact` holds what the query cannot work with."""
    # Narrow types leave DuckDB room to mix scales. Wide ones are for products that outgrow 64 bits.
    with suppress(_Overflow):
        return _select(query, sources, columns, artifact, wide=False)
    return _select(query, sources, columns, artifact, wide=True)


def _select(query: str, sources: Sources, columns: Columns, artifact: Relation | None, wide: bool) -> Grid:
    names = outline(query, sources, artifact is not None).tables
    with _connection(sources) as connection:
        for name in sorted(names - {ARTIFACT}):
            try:
                load(connection, name, _input(name, sources), wide)
            except BadData as error:
                raise sources.broken(f"in {sources.inputs[name].path}, {error}") from error
        if artifact is not None:
            load(connection, ARTIFACT, artifact, wide)
        connection.execute("set enable_external_access = false; set lock_configuration = true")
        with _running(connection, sources.limits.sql_seconds, wide, blame_artifact=artifact is not None):
            guard.refuse_rounding(connection, query)
            return _fetch(connection.execute(query), sources, columns)


@contextmanager
def _running(connection: Any, seconds: int, wide: bool, blame_artifact: bool) -> Iterator[None]:
    import duckdb

    alarm = threading.Timer(seconds, connection.interrupt)
    alarm.start()
    try:
        yield
    except duckdb.DataError as error:
        if not wide:
            raise _Overflow from error
        if blame_artifact:
            raise BadData(f"the rule cannot be computed on these values: {_cause(error)}") from error
        raise
    finally:
        alarm.cancel()


def _cause(error: Exception) -> str:
    return " ".join(str(error).partition("LINE")[0].split())[:500]


def _input(name: str, sources: Sources) -> Relation:
    source = sources.inputs[name]
    return sources.once(
        ("relation", name),
        lambda: relation(
            sources.document(name), source.at, sources.table(name, None, source.columns), source.columns, bool
        ),
    )


@contextmanager
def _connection(sources: Sources) -> Iterator[Any]:
    try:
        import duckdb
    except ImportError as error:
        raise MissingExtra.named("sql", "duckdb", f"Task {sources.task} has a query, which") from error
    limits = sources.limits
    settings: dict[str, Any] = {
        # One thread keeps the order of rows, and so the answer, the same everywhere.
        "threads": 1,
        "memory_limit": f"{limits.sql_bytes}B",
        "temp_directory": "",
        "autoinstall_known_extensions": False,
        "autoload_known_extensions": False,
        "python_enable_replacements": False,
    }
    try:
        with duckdb.connect(config=settings) as connection:
            connection.execute(
                "set TimeZone = 'UTC'; set Calendar = 'gregorian'; set enable_progress_bar = false"
            )
            yield connection
    except guard.Refused as error:
        raise sources.broken(f"its query {error}") from error
    except duckdb.InterruptException as error:
        raise sources.broken(f"its query ran past the time limit of {limits.sql_seconds} s") from error
    except (duckdb.OutOfMemoryException, MemoryError) as error:
        raise sources.broken(
            f"its query ran past the memory limit of {limits.sql_bytes // MIB} MiB"
        ) from error
    except duckdb.Error as error:
        raise sources.broken(f"its query failed: {_cause(error)}") from error


def _fetch(cursor: Any, sources: Sources, columns: Columns) -> Grid:
    declared = {fold(name): name for name in columns}
    found: dict[str, list[Any]] = {}
    for title, kind, *_ in cursor.description:
        name = declared.get(fold(title), title)
        if str(kind) in ("DOUBLE", "FLOAT") and (name not in columns or columns[name].tolerance is None):
            raise sources.broken(
                f"its query returns {name} as floating point, which is not exact; "
                "avoid division and avg, or give the column a tolerance"
            )
        found[name if name not in found else f"{name}_{len(found)}"] = []
    fetched = 0
    while rows := cursor.fetchmany(_FETCHED_AT_ONCE):
        fetched += len(rows) * len(found)
        if fetched * _CELL_BYTES > sources.limits.sql_bytes:
            raise MemoryError
        for values, cells in zip(found.values(), zip(*rows, strict=True), strict=True):
            values += map(_plain_value, cells)
    return Grid(found, ReadOptions(nulls=(), decimal="."))


def _plain_value(value: Any) -> Any:
    if isinstance(value, float):
        number = EXACT.create_decimal(repr(value))
        return number if number.is_finite() else repr(value)
    if isinstance(value, datetime) and value.time() == time():
        value = value.date()
    if isinstance(value, date):
        return value.isoformat()
    return value if value is None or is_number(value) or isinstance(value, str | bool) else str(value)
