"""`sql`: a query over the artifact and the inputs finds no row that breaks a rule."""

from typing import TYPE_CHECKING, Any, ClassVar

from receipt_checker.errors import BadData
from receipt_checker.evidence.check import LOCATION, TEXT, DocumentCheck, Needs
from receipt_checker.evidence.sources import Sources
from receipt_checker.findings import Findings
from receipt_checker.formats import locations
from receipt_checker.formats.document import Document
from receipt_checker.formats.grid import Grid
from receipt_checker.formats.normal import compose
from receipt_checker.results import Finding
from receipt_checker.tables.columns import COLUMNS, Columns, extract, parse_columns
from receipt_checker.values import brief, show

if TYPE_CHECKING:
    from receipt_checker.queries.guard import Outline


class Sql(DocumentCheck):
    """A check by a query, each of whose rows is a violation."""

    OPTIONS: ClassVar[dict[str, Any]] = {
        "required": ["query"],
        "properties": {
            "query": {**TEXT, "description": "One SELECT. Each row that it returns is a violation."},
            "at": LOCATION,
            "columns": COLUMNS,
        },
    }
    QUERY_OPTION = ("query",)
    criterion = "no row breaks the task's rule"
    passed = "the query returned no rows"

    def __init__(self, check_id: str, options: dict[str, Any]) -> None:
        self.query = compose(options["query"])
        self.at = locations.parse(options.get("at", "$"))
        self.columns = parse_columns(options.get("columns", {}))
        self.evidence = locations.spell(self.at)
        self.needs = Needs(locations=(self.at,), tables={self.at: self.columns}, query=self.query)

    def prepare(self, sources: Sources) -> "Outline":
        from receipt_checker.queries.database import outline

        return outline(self.query, sources, with_artifact=True)

    def inputs_used(self, sources: Sources) -> set[str]:
        return self.prepare(sources).tables & sources.inputs.keys()

    def inspect(self, document: Document, sources: Sources) -> Findings:
        from receipt_checker.queries import rule

        columns = self._declared(sources)
        table, findings = extract(document, self.at, columns)
        if findings.shown:
            return findings
        try:
            artifact = rule.artifact_rows(self.query, sources, columns, document, self.at, table)
            violations = rule.violations(
                self.query, sources, columns, artifact, not isinstance(document, Grid)
            )
        except BadData as error:
            findings.add(Finding("invalid_rows", f"{self.evidence}: {error}", self.evidence))
            return findings
        for index in range(violations.length):
            if findings.wants("rule_violation"):
                findings.add(self._violation(violations, index, artifact.table.columns))
        return findings

    def rehearse(self, document: Document | None, sources: Sources) -> None:
        """Run the query on a delivered file or, with none, on no rows. Raises CannotCheck if it is broken."""
        from receipt_checker.queries import relations, rule

        columns = self._declared(sources)
        undeclared = rule.undeclared(self.query, sources, columns)
        if document is None:
            rule.run_on_nothing(self.query, sources, columns)
            if columns and undeclared:
                raise sources.broken(
                    f"its query uses {undeclared[0]}; correct the name, or declare the column"
                )
        elif not extract(document, self.at, columns)[1].shown:
            try:
                relations.named_cells(document, self.at, undeclared)
            except BadData as error:
                raise sources.broken(f"in the delivered file, {error}") from error
            self.inspect(document, sources)

    def _declared(self, sources: Sources) -> Columns:
        """Columns that another check declares for these rows need not be declared again."""
        return {**sources.tables[self.at], **self.columns}

    def _violation(self, violations: Grid, index: int, artifact: dict[str, list[Any]]) -> Finding:
        row = {name: values[index] for name, values in violations.columns.items()}
        at = locations.spell((*self.at, *_source_row(row, artifact)))
        return Finding(
            "rule_violation", f"this row breaks the rule: {show(row)}", at, "no such row", brief(row)
        )


def _source_row(row: dict[str, Any], artifact: dict[str, list[Any]]) -> list[int]:
    """The index of the one artifact row that agrees with a returned row, if there is just one."""
    candidates: list[int] | None = None
    for name in row.keys() & artifact.keys():
        cells, wanted = artifact[name], row[name]
        rest = range(len(cells)) if candidates is None else candidates
        candidates = [index for index in rest if cells[index] == wanted or str(cells[index]) == wanted]
    return candidates if candidates and len(candidates) == 1 else []
