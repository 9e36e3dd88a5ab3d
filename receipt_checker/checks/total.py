"""`total`: a stated total is the exact sum of a column."""

from collections.abc import Iterator, Sequence
from decimal import localcontext
from typing import Any, ClassVar

from receipt_checker.evidence.check import LOCATION, TEXT, Coverage, DocumentCheck, Needs, Sum
from receipt_checker.evidence.sources import Sources
from receipt_checker.findings import Findings
from receipt_checker.formats import locations
from receipt_checker.formats.document import Document
from receipt_checker.formats.grid import Grid
from receipt_checker.formats.locations import ABSENT
from receipt_checker.formats.normal import compose
from receipt_checker.results import Finding
from receipt_checker.tables.columns import Column, Table, extract
from receipt_checker.values import EXACT, brief, is_number, show


class Total(DocumentCheck):
    """A check that one stated number is the sum of a column."""

    OPTIONS: ClassVar[dict[str, Any]] = {
        "required": ["sum", "equals"],
        "properties": {
            "rows": LOCATION,
            "sum": {**TEXT, "description": "The column to add up."},
            "equals": LOCATION,
        },
    }
    criterion = "total matches the rows"
    passed = "the rows add up to the total"

    def __init__(self, check_id: str, options: dict[str, Any]) -> None:
        self.rows = locations.parse(options.get("rows", "$"))
        self.column = compose(options["sum"])
        self.equals = locations.parse(options["equals"])
        self.evidence = f"{locations.spell(self.rows)}; {locations.spell(self.equals)}"
        names = {self.column, *(step for step in self.equals[1:2] if isinstance(step, str))}
        self.needs = Needs(locations=(self.rows, self.equals), names=frozenset(names))
        self.coverage = Coverage(total=Sum(self.rows, self.column, self.equals))

    def advice(self, task: Sequence[Coverage], unknown_allowed: bool) -> Iterator[str]:
        compared = [item.rows for item in task if item.rows and item.rows.expected]
        if compared and not any(rows.at == self.rows and self.column in rows.columns for rows in compared):
            yield f"no expect covers {self.column}, so any values pass if the total follows them"

    def inspect(self, document: Document, sources: Sources) -> Findings:
        table, findings = self._addends(document, sources)
        if findings.shown:
            return findings
        with localcontext(EXACT):
            total = sum(filter(None, table.columns[self.column]))
        stated = self._stated(document, sources)
        if not is_number(stated) or stated != total:
            at, seen = locations.spell(self.equals), "missing" if stated is ABSENT else show(stated)
            message = f"{at} is {seen}, but the rows add up to {show(total)}"
            findings.add(
                Finding("wrong_total", message, at, total, None if stated is ABSENT else brief(stated))
            )
        return findings

    def _addends(self, document: Document, sources: Sources) -> tuple[Table, Findings]:
        declared = sources.tables.get(self.rows, {})
        own = declared.get(self.column, Column("decimal"))
        # The declared type goes first, since 1.000 may be a thousand in a column of whole numbers.
        for kind in ("integer", "decimal") if own.type == "integer" else ("decimal",):
            asked = {self.column: Column(kind, nullable=own.nullable)}
            table, findings = extract(document, self.rows, asked, beside=declared)
            if not findings.shown:
                break
        return table, findings

    def _stated(self, document: Document, sources: Sources) -> Any:
        stated = locations.find(document.value, self.equals)
        if isinstance(document, Grid) and isinstance(stated, str):
            row, name = int(self.equals[0]), str(self.equals[1])
            beside = {**sources.tables.get((), {}), self.column: Column("decimal")}
            table, _ = extract(document, (), {name: Column("decimal", nullable=True)}, beside=beside)
            return table.columns[name][row] if is_number(table.columns[name][row]) else stated
        return stated
