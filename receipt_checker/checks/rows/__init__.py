"""`rows`: a table has the declared shape, no repeated key, and the expected rows."""

from collections.abc import Iterable
from dataclasses import replace
from typing import Any, ClassVar

from receipt_checker.checks.rows import expectation
from receipt_checker.evidence.check import LOCATION, TEXT, Coverage, DocumentCheck, Needs, RowRule
from receipt_checker.evidence.sources import Sources
from receipt_checker.findings import Findings
from receipt_checker.formats import locations
from receipt_checker.formats.document import Document
from receipt_checker.formats.normal import compose
from receipt_checker.results import Finding
from receipt_checker.tables import matching
from receipt_checker.tables.columns import COLUMNS, Table, extract, parse_columns
from receipt_checker.values import brief, show

_WRONG = "wrong_rows"
_CRITERIA = {"equal": "rows match {}", "subset": "every row is in {}", "superset": "rows include all of {}"}


class Rows(DocumentCheck):
    """A check of one table's shape, keys and rows."""

    OPTIONS: ClassVar[dict[str, Any]] = {
        "required": ["columns"],
        "properties": {
            "at": LOCATION,
            "columns": COLUMNS,
            "key": {"type": "array", "items": TEXT, "uniqueItems": True, "description": "What names a row."},
            "max_rows": {"type": "integer", "minimum": 0},
            "match": {"enum": list(_CRITERIA), "description": "subset: none invented. superset: none lost."},
            "expect": expectation.SCHEMA,
        },
    }
    QUERY_OPTION = ("expect", "sql")

    def __init__(self, check_id: str, options: dict[str, Any]) -> None:
        self.at = locations.parse(options.get("at", "$"))
        self.columns = parse_columns(options["columns"])
        self.key = [compose(name) for name in options.get("key", ())]
        self.max_rows = int(options["max_rows"]) if "max_rows" in options else None
        self.match = options.get("match", "equal")
        self.expect = (
            expectation.Expectation(options["expect"], self.columns) if "expect" in options else None
        )
        for name in self.key:
            if name not in self.columns or self.columns[name].tolerance:
                raise ValueError(f"key: {name!r} must be one of the columns, and have no tolerance")
        if "match" in options and not self.expect:
            raise ValueError("match has nothing to compare with: add expect")
        self.evidence = locations.spell(self.at)
        self.criterion = (
            _CRITERIA[self.match].format(self.expect.origin) if self.expect else "rows are well formed"
        )
        self.passed = "the rows are well formed" + (" and as expected" if self.expect else "")
        inputs = {}
        if self.expect and self.expect.input:
            inputs[self.expect.input] = frozenset(self.expect.input_names.values())
        query = self.expect.sql if self.expect else None
        self.needs = Needs(locations=(self.at,), tables={self.at: self.columns}, inputs=inputs, query=query)
        self.coverage = Coverage(
            own_truth=self.expect is not None and not (inputs or query),
            rows=RowRule(self.at, self.columns, self.key, expected=self.expect is not None),
        )

    def inputs_used(self, sources: Sources) -> Iterable[str]:
        if not self.needs.query:
            return self.needs.inputs
        from receipt_checker.queries.database import outline

        return outline(self.needs.query, sources, with_artifact=False).tables & sources.inputs.keys()

    def prepare(self, sources: Sources) -> Table | None:
        expect = self.expect
        if expect is None:
            return None
        return sources.shared(
            self, sources.params if expect.sql else sources.input_paths, lambda: expect.load(sources)
        )

    def inspect(self, document: Document, sources: Sources) -> Findings:
        table, findings = extract(document, self.at, self.columns, self.max_rows, sources.tables[self.at])
        if findings.shown:
            return findings
        expected = self.prepare(sources)
        if expected is not None and self.key and matching.equal_by_key(table, expected, self.key):
            return findings
        if self.key:
            self._report_repeats(table, findings)
        if expected is not None:
            self._compare(table, expected, findings)
        return findings

    def _report_repeats(self, table: Table, findings: Findings) -> None:
        for index, first in matching.repeats(table, self.key):
            if findings.wants("duplicate_item"):
                row = table.row(index)
                message = f"{self._name(row)} is listed again, after {self._place(first)}"
                key = brief({name: row[name] for name in self.key})
                findings.add(Finding("duplicate_item", message, self._place(index), "one row per key", key))

    def _compare(self, table: Table, expected: Table, findings: Findings) -> None:
        extra, missing = matching.unmatched(table, expected, self.columns)
        changed = matching.pair_by_key(table, extra, expected, missing, self.key)
        for index, partner in changed.items():
            if findings.wants(_WRONG):
                self._report_changed(index, table.row(index), expected.row(partner), findings)
        if self.match != "subset":
            partners = set(changed.values())
            self._report_missing(expected, (index for index in missing if index not in partners), findings)
        if self.match != "superset":
            self._report_extra(table, (index for index in extra if index not in changed), findings)

    def _report_changed(
        self, index: int, row: dict[str, Any], wanted: dict[str, Any], findings: Findings
    ) -> None:
        for name, column in self.columns.items():
            if not matching.agree(column, row[name], wanted[name]):
                within = f" give or take {column.tolerance}" if column.tolerance else ""
                problem = f"{name} is {show(row[name])}, but should be {show(wanted[name])}{within}"
                message = f"{self._name(row)}: {problem}"
                finding = Finding(
                    _WRONG, message, self._place(index, name), brief(wanted[name]), brief(row[name])
                )
                findings.add(replace(finding, expected_row=_brief_row(wanted), observed_row=_brief_row(row)))

    def _report_missing(self, expected: Table, indexes: Iterable[int], findings: Findings) -> None:
        for index in indexes:
            if findings.wants(_WRONG):
                row = _brief_row(expected.row(index))
                message = f"missing row{self._label(row)}: {show(row)}"
                findings.add(Finding(_WRONG, message, self._place(), expected=row, expected_row=row))

    def _report_extra(self, table: Table, indexes: Iterable[int], findings: Findings) -> None:
        for index in indexes:
            if findings.wants(_WRONG):
                row = _brief_row(table.row(index))
                message = f"extra row{self._label(row)}: {show(row)}"
                findings.add(Finding(_WRONG, message, self._place(index), observed=row, observed_row=row))

    def _place(self, *steps: str | int) -> str:
        return locations.spell((*self.at, *steps))

    def _name(self, row: dict[str, Any]) -> str:
        return ", ".join(f"{name} {show(row[name])}" for name in self.key)

    def _label(self, row: dict[str, Any]) -> str:
        return f" for {self._name(row)}" if self.key else ""


def _brief_row(row: dict[str, Any]) -> dict[str, Any]:
    return {name: brief(value) for name, value in row.items()}
