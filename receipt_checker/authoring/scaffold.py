"""Writing a commented manifest from an input and a sample."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from receipt_checker.authoring import inference, shapes
from receipt_checker.authoring.inference import Found, Plan
from receipt_checker.errors import CannotCheck
from receipt_checker.formats import format_of
from receipt_checker.formats.document import Document
from receipt_checker.formats.grid import as_rows
from receipt_checker.formats.locations import Location, leaves, spell
from receipt_checker.formats.toml_format import inline, key
from receipt_checker.tables.columns import Column, extract

SCHEMA_FILE = "task.schema.json"

_GAP = "# Not checked: "


@dataclass(frozen=True)
class Brief:
    """`shape` shows the artifact's layout. Its values are used only as far as the two flags say."""

    task: str
    artifact: str
    input_path: str | None
    input: Document | None
    shape: Document | None
    shape_format: str | None
    pin_fields: bool
    pin_rows: bool


def scaffold(brief: Brief) -> str:
    trusted, sample = Found.within(brief.input), Found.within(brief.shape)
    header = [
        f"#:schema ../{SCHEMA_FILE}",
        "# This task counts once it is on the base branch.",
        f"# See what it would miss with: receipt-checker probe {brief.task}",
        "version = 1",
        f"artifacts = [{inline(brief.artifact)}]",
    ]
    _require_rows(brief, trusted, sample)
    if format_of(brief.artifact) is None and (trusted or sample):
        header.append(f"format = {inline(_format(brief))}")
    if brief.input and not trusted:
        sections = [_input(brief, []), _mirror(brief, brief.input)]
    elif trusted or sample:
        sections = list(_table_sections(brief, trusted, sample))
    else:
        sections = [_scope(brief, set(), {})] if brief.pin_fields else []
    if not any("[[check]]" in section for section in sections):
        raise CannotCheck("There is nothing to infer a check from.", "Pass --input, --like, or both.")
    return "\n\n".join("\n".join(section) for section in (header, *sections) if section) + "\n"


def gaps(manifest: str) -> list[str]:
    """What a scaffolded manifest's comments say that it leaves unchecked."""
    return [line.removeprefix(_GAP) for line in manifest.split("\n") if line.startswith(_GAP)]


def _require_rows(brief: Brief, trusted: Found | None, sample: Found | None) -> None:
    if brief.input and brief.input.value == []:
        raise CannotCheck(
            f"{brief.input_path} has no rows to infer types from.", "Add a row, or write the task by hand."
        )
    if trusted and brief.pin_fields and not sample:
        raise CannotCheck("The sample has no rows, so it does not show where they go.", "Add one row to it.")


def _format(brief: Brief) -> str:
    if brief.shape_format is None:
        advice = "Give it an extension such as .json, or pass --like a sample that has one."
        raise CannotCheck(f"The name {brief.artifact} does not say which format it is in.", advice)
    return brief.shape_format


def _table_sections(brief: Brief, trusted: Found | None, sample: Found | None) -> Iterator[list[str]]:
    # A word such as NULL is no value, unless the sample keeps it as text.
    kept = (
        {cell for row in sample.rows for cell in row.values() if isinstance(cell, str)} if sample else set()
    )
    nulls = [word for word in trusted.null_words() if word not in kept] if trusted else []
    plan = inference.plan(trusted and trusted.reading_nulls(nulls), sample)
    if not plan.columns:
        raise CannotCheck(
            "The sample and the input have no column in common.", "Write this one by hand, with expect.sql."
        )
    at = sample.at if sample else ()
    totals = shapes.totals(sample.document.value, sample.rows) if sample else {}
    yield _input(brief, nulls)
    yield _scope(brief, set(totals), _counts(sample, trusted))
    yield [*_rows(plan, at, guessed=sample is None), *_expectation(brief, plan, trusted, sample)]
    for number, (place, column) in enumerate(totals.items(), 1):
        named = [f'id = "total-{number}"'] if len(totals) > 1 else []
        options = [
            f"rows = {inline(spell(at))}",
            f"sum = {inline(column)}",
            f"equals = {inline(spell(place))}",
        ]
        yield [
            "# The stated total is the exact sum of its column.",
            "[[check]]",
            'kind = "total"',
            *named,
            *options,
        ]


def _input_name(brief: Brief) -> str:
    stem = re.sub(r"[^A-Za-z0-9_]", "_", str(brief.input_path).rpartition("/")[2].partition(".")[0])
    return stem if stem[:1].isalpha() and stem.lower() != "artifact" else "source"


def _input(brief: Brief, nulls: list[str]) -> list[str]:
    if brief.input_path is None:
        return []
    lines = ["# Read from the base, where the agent cannot edit it.", f"[inputs.{_input_name(brief)}]"]
    return [
        *lines,
        f"path = {inline(brief.input_path)}",
        *([f"read.nulls = {inline(['', *nulls])}"] if nulls else []),
    ]


def _counts(sample: Found | None, trusted: Found | None) -> dict[Location, int]:
    """A field that counts the sample's rows has to count the input's."""
    if sample is None or trusted is None:
        return {}
    counting = (place for place, value in shapes.fields(sample.document.value) if value == len(sample.rows))
    return {
        place: len(trusted.rows)
        for place in counting
        if re.search("(?i)count$|^total$|rows$", str(place[-1]))
    }


def _scope(brief: Brief, totals: set[Location], counts: dict[Location, int]) -> list[str]:
    fields = shapes.fields(brief.shape.value) if brief.shape else ()
    found = [
        (spell(place), counts.get(place, value))
        for place, value in fields
        if place and place not in totals and value is not None
    ]
    if not found:
        return []
    if not brief.pin_fields:
        stubs = [f"# equals.{inline(at)} = ..." for at, _ in found]
        return [
            f"{_GAP}no check reads {', '.join(at for at, _ in found)}; pin them, or pass --like",
            "# [[check]]",
            '# kind = "scope"',
            *stubs,
        ]
    # A timestamp differs in every right delivery.
    lines = [f"{'# ' * _is_timestamp(value)}equals.{inline(at)} = {inline(value)}" for at, value in found]
    if all(line.startswith("#") for line in lines):
        return []
    return [
        "# The values that the sample has. Remove any that may differ.",
        "[[check]]",
        'kind = "scope"',
        *lines,
    ]


def _is_timestamp(value: Any) -> bool:
    return isinstance(value, str) and bool(re.match(r"\d{4}-\d\d-\d\d[T ]\d\d:", value))


def _rows(plan: Plan, at: Location, guessed: bool) -> Iterator[str]:
    yield from (
        "# The rows, in any order. Only the declared columns are compared.",
        "[[check]]",
        'kind = "rows"',
    )
    yield f"at = {inline(spell(at))}" + (
        "  # or, say, $.rows if they are inside an object" if guessed else ""
    )
    if plan.key:
        yield f"key = {inline(plan.key)}"
    yield from (f"columns.{key(name)} = {_column(column)}" for name, column in plan.columns.items())
    if plan.unchecked:
        yield f"{_GAP}these columns have no like column in the input: {inline(plan.unchecked)}"


def _column(column: Column) -> str:
    return inline({"type": column.type, "nullable": True} if column.nullable else column.type)


def _expectation(brief: Brief, plan: Plan, trusted: Found | None, sample: Found | None) -> Iterator[str]:
    if trusted:
        yield f"expect.input = {inline(_input_name(brief))}"
        if trusted.at:
            yield f"expect.at = {inline(spell(trusted.at))}"
        if renamed := {name: plan.sources[name] for name in plan.columns if plan.sources[name] != name}:
            yield f"expect.rename = {inline(renamed)}"
        if dropped := [name for name in trusted.names if name not in plan.sources.values()]:
            yield f"{_GAP}these columns of the input are not asked of the artifact: {inline(dropped)}"
    elif sample and brief.pin_rows:
        rows = as_rows(extract(sample.document, sample.at, plan.columns)[0].columns)
        yield "expect.rows = ["
        yield from (
            f"  {inline({name: value for name, value in row.items() if value is not None})}," for row in rows
        )
        yield "]"
    else:
        yield f"{_GAP}with no input to expect rows from, only their shape is checked"


def _mirror(brief: Brief, source: Document) -> list[str]:
    texts = [text for _, text in leaves(source.value) if isinstance(text, str)]
    is_page = format_of(str(brief.input_path)) == "markdown"
    keep = [pattern for pattern in shapes.PLACEHOLDERS if any(re.search(pattern, text) for text in texts)]
    keep = [*shapes.MARKDOWN_KEEPS, *keep] if is_page else keep
    lines = [
        "# The source's keys, no blanks, and the same matches of each pattern.",
        "[[check]]",
        'kind = "mirror"',
    ]
    return [
        *lines,
        f"of = {inline(_input_name(brief))}",
        "keep = [" + ", ".join(f"'{item}'" for item in keep) + "]",
    ]
