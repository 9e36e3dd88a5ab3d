"""`rows`: a table has the declared shape, no repeated key, and the expected rows, in order."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any, ClassVar

from receipt_checker.checks.base import Check, Coverage, DocumentCheck, Needs, RowRule
from receipt_checker.checks.data.rows import expectation, input_columns
from receipt_checker.checks.data.rows.differences import Differences
from receipt_checker.checks.data.rows.input_columns import InputColumn
from receipt_checker.core.errors import BadData
from receipt_checker.core.findings import Findings
from receipt_checker.core.option_types import ROWS_LOCATION, TEXT
from receipt_checker.core.values import count, is_number, show
from receipt_checker.formats import locations
from receipt_checker.formats.document import Document
from receipt_checker.formats.normal import compose
from receipt_checker.inputs.sources import Artifact, Sources
from receipt_checker.tables import extras, matching, ordering
from receipt_checker.tables.columns import (
    COLUMNS,
    COPY,
    INHERIT,
    Columns,
    Table,
    extract,
    inheriting,
    parse_columns,
)

_CRITERIA = {"equal": "rows match {}", "subset": "every row is in {}", "superset": "rows include all of {}"}

_NUMBERS_AS_TEXT = {
    "fail": "a number stays a number",
    "allow": "numbers are all numbers, or all text",
    "require": "numbers are written as text",
}


class Rows(DocumentCheck):
    """A check of one table's shape, keys and rows."""

    OPTIONS: ClassVar[dict[str, Any]] = {
        "properties": {
            "at": ROWS_LOCATION,
            "inherit": INHERIT,
            "columns": COLUMNS,
            "key": {
                "type": "array",
                "items": TEXT,
                "uniqueItems": True,
                "description": "The columns that name a row. No key may repeat.",
            },
            "max_rows": {"type": "integer", "minimum": 0, "description": "The most rows allowed."},
            "match": {
                "enum": list(_CRITERIA),
                "description": "`subset` allows lost rows, `superset` added ones, and the default neither.",
            },
            "expect": expectation.SCHEMA,
            "order": {
                "description": '`"expected"` for that of `expect`, or columns: `["units desc", "item"]`.',
                "if": {"type": "string"},
                "then": {"enum": ["expected"]},
                "else": {"type": "array", "items": TEXT, "minItems": 1},
            },
            "extra_columns": extras.SCHEMA,
            "numbers_as_text": {
                "enum": list(_NUMBERS_AS_TEXT),
                "description": "Whether copies keep a table's numbers as text. By default, `fail`.",
            },
        },
    }
    QUERY_OPTION = ("expect", "sql")

    def __init__(self, check_id: str, options: dict[str, Any]) -> None:
        self.at = locations.parse_rows(options.get("at", "$"))
        self._id, self._options = check_id, options
        self.has_inputs_columns = "columns" not in options
        self.columns: Columns = {}
        self.sorted_by: list[ordering.Term] = []
        self.in_expected_order = options.get("order") == "expected"
        has_input = "input" in options.get("expect", ())
        if not self.has_inputs_columns:
            declared = parse_columns(options["columns"], may_copy=has_input)
            self.columns = inheriting(declared, options.get("inherit", ()), self.at)
            if not self.in_expected_order:
                self.sorted_by = ordering.parse_terms(options.get("order", ()), self.columns)
        elif not has_input:
            raise ValueError("it needs columns, or an expect.input to take them from")
        self.key = [compose(name) for name in options.get("key", ())]
        self.max_rows: int | None = None
        if "max_rows" in options:
            self.max_rows = int(options["max_rows"])
        self.match = options.get("match", "equal")
        self._numbers_as_text = options.get("numbers_as_text", "fail")
        self.expect = expectation.parse(options, self.columns)
        self.refuses_extras = (
            options.get("extra_columns", "fail" if self.has_inputs_columns else None) == "fail"
        )
        self._refuse_clashes(options)

        self.evidence = locations.spell(self.at)
        if self.expect:
            self.criterion = _CRITERIA[self.match].format(self.expect.origin)
            self.passed = "the rows are well formed and as expected"
            needs = self.expect.needs
        else:
            self.criterion = "rows are well formed"
            self.passed = "the rows are well formed"
            needs = Needs()
        self.needs = needs._replace(locations=(self.at,), tables={self.at: self.columns})
        rule = RowRule(
            self.at, self.columns, self.key, bool(self.expect), "order" in options, self.refuses_extras
        )
        self.coverage = Coverage(own_truth=bool(self.expect and self.expect.is_inline), rows=rule)

    def _refuse_clashes(self, options: dict[str, Any]) -> None:
        for name in () if self.has_inputs_columns else self.key:
            if name not in self.columns or self.columns[name].is_loose:
                raise ValueError(f"key: {name!r} must be one of the columns, and have no tolerance or places")
        if "match" in options and not self.expect:
            raise ValueError("match has nothing to compare with: add expect")
        if "numbers_as_text" in options and not (self.has_inputs_columns or self._copies):
            raise ValueError("numbers_as_text is for copies, and no column is one")
        if self.in_expected_order and not self.expect:
            raise ValueError('order: "expected" has nothing to compare with: add expect')

    def inputs_used(self, sources: Sources) -> Iterable[str]:
        return self.expect.inputs_used(sources) if self.expect else ()

    def advice(self, task: Sequence[Coverage], unknown_allowed: bool) -> Iterable[str]:
        if self.expect is None:
            return ()
        if self.in_expected_order:
            return self.expect.advice("expected", self.key)
        for check in task:
            if check.rows and check.rows.at == self.at and check.rows.ordered:
                return self.expect.advice("terms", self.key)
        return self.expect.advice(None, self.key)

    def brief(self) -> Iterator[str]:
        yield from self._brief_of_copies()
        if self.key:
            yield f"one row for each {' and '.join(self.key)}"
        if self.max_rows is not None:
            yield f"at most {count(self.max_rows, 'row')}"
        if self.match == "subset":
            yield "rows may be left out"
        if self.match == "superset":
            yield "rows may be added"
        if self.in_expected_order:
            yield "the order of the rows counts"
        if self.sorted_by:
            yield f"sorted by {ordering.spell(self.sorted_by)}"
        if self.refuses_extras:
            yield "no other column is allowed"

    def _brief_of_copies(self) -> Iterator[str]:
        if self.has_inputs_columns:
            yield "it has the input's columns"
            for own, theirs in self._options["expect"].get("rename", {}).items():
                yield f"{theirs} is called {own}"
            if isinstance(order := self._options.get("order"), list):
                yield f"sorted by {', '.join(order)}"
        if self.has_inputs_columns or self._copies:
            yield f"a copied cell says what the input's does, and {_NUMBERS_AS_TEXT[self._numbers_as_text]}"

    @property
    def _copies(self) -> list[str]:
        return [name for name, column in self.columns.items() if column.type == COPY]

    def spelt_out(self, sources: Sources, document: Document | None = None) -> "Rows":
        """Where a column may go by several names, `document` chooses."""
        if not (self.has_inputs_columns and self.expect):
            return self
        expect = self.expect

        def read_columns() -> list[InputColumn]:
            files, at = expect.input_documents(sources)
            source = sources.inputs[str(expect.input)]
            inherited = [InputColumn(name) for name, column in source.columns.items() if column.inherited]
            return inherited + input_columns.columns_of(files.values(), at)

        delivered = input_columns.names_in(document, self.at) if document else ()
        new_names = {theirs: own for own, theirs in expect.renamed.items()}
        named: dict[str, InputColumn] = {}
        for column in sources.shared((self, "columns"), sources.input_paths, read_columns):
            name = new_names.get(column.name) or column.name_among(delivered)
            if name in named and named[name].name != column.name:
                raise expect.broken(sources, f"has a column {name}, and expect.rename makes another")
            if name is not None:
                named[name] = column
        return sources.shared((self, document is None), named, lambda: self._declaring(named, sources))

    def _declaring(self, named: dict[str, InputColumn], sources: Sources) -> "Rows":
        assert self.expect
        columns = {name: {"type": COPY, "nullable": column.is_ragged} for name, column in named.items()}
        rename = {name: column.name for name, column in named.items()} | self.expect.renamed
        options = {"extra_columns": "fail", **self._options, "columns": columns}
        try:
            return Rows(self._id, options | {"expect": options["expect"] | {"rename": rename}})
        except ValueError as error:
            raise self.expect.broken(
                sources, f"has the columns {show(list(named))}, and in {error}"
            ) from error

    def prepare(self, sources: Sources) -> Table | None:
        if self.has_inputs_columns:
            return self.spelt_out(sources).prepare(sources)
        expect = self.expect
        if expect is None:
            return None
        # A subset may leave out whatever breaks a rule.
        if self.match != "subset":
            sources.once(
                (self, "attainable"), lambda: expect.require_attainable(sources, self.key, self.max_rows)
            )
        return expect.table(sources)

    def rehearse(self, document: Document | None, sources: Sources) -> None:
        if self.expect:
            self.expect.rehearse(sources)

    def blame_input(self, others: Sequence[Check], artifacts: Sequence[Artifact], sources: Sources) -> None:
        for other in others:
            if not (isinstance(other, Rows) and other.at == self.at and other.match != "subset"):
                continue
            if other.expect and not other.expect.is_inline and not other.run(artifacts, sources).findings:
                self.spelt_out(sources)._require_of(other.spelt_out(sources), sources)

    def _require_of(self, other: "Rows", sources: Sources) -> None:
        """Hold the rows that another check expects to this one's types, bounds, key and `max_rows`."""
        columns = dict(other.columns)
        for name, column in self.columns.items():
            if name in columns and column.type != COPY and not columns[name].is_loose:
                columns[name] = column
        has_key = all(name in columns and not columns[name].is_loose for name in self.key)
        expect = expectation.Expectation(other._options["expect"], columns)
        expect.require_attainable(sources, self.key if has_key else (), self.max_rows)

    def inspect(self, document: Document, sources: Sources) -> Findings:
        if self.has_inputs_columns:
            return self.spelt_out(sources, document).inspect(document, sources)
        declared = {**sources.tables[self.at], **self.columns}
        table, findings = extract(document, self.at, self.columns, self.max_rows, declared)
        if findings.shown:
            return findings
        expected = self.prepare(sources)
        if expected and self._copies:
            table, expected = self._comparable(document, table, expected, sources)
        differences = Differences(document, self.at, table, self.columns, self.key, findings)
        if expected is None or not (self.key and matching.equal_by_key(table, expected, self.key)):
            differences.report_repeats()
            if expected is not None:
                differences.report_rows(expected, self.match)
        if self.sorted_by:
            rule = f"by {ordering.spell(self.sorted_by)}"
            differences.report_order(ordering.first_unsorted(table, self.sorted_by), rule)
        elif self.in_expected_order and expected is not None and not findings.shown:
            differences.report_order(ordering.first_misplaced(table, expected, self.columns), "as expected")
        if self.refuses_extras:
            any_row = (*self.at, locations.EVERY)
            findings.extend(extras.extra_columns(document, table, any_row, declared, sources.locations))
        return findings

    def _keeps_numbers_as_text(self, table: Table) -> bool:
        if self._numbers_as_text == "allow":
            return not any(any(map(is_number, table.columns[name])) for name in self._copies)
        return bool(self._numbers_as_text == "require")

    def _comparable(
        self, document: Document, table: Table, expected: Table, sources: Sources
    ) -> tuple[Table, Table]:
        from receipt_checker.tables.copies import Cells, comparable

        assert self.expect
        files, _ = self.expect.input_documents(sources)
        # Of several files, one that has no types says how cells are spelt.
        original = max(files.values(), key=lambda file: file.untyped)
        found, wanted = dict(table.columns), dict(expected.columns)
        as_text = original.untyped and not document.untyped and self._keeps_numbers_as_text(table)
        for name in self._copies:
            try:
                wanted[name], found[name] = comparable(
                    Cells(original, wanted[name]), Cells(document, found[name]), as_text
                )
            except BadData as error:
                raise self.expect.broken(sources, f"has a column {name} in which {error}") from error
        return table._replace(columns=found), expected._replace(columns=wanted)
