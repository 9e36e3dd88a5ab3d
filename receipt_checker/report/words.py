"""Sentences and labels that the formats share. They are raw text: each format escapes them."""

from collections.abc import Iterator

from receipt_checker.results import NOT_EVALUATED, CheckResult, Effect, Finding, Report, Result, Verdict
from receipt_checker.values import count

RULES_HEADING = "This change edits the rules"

_EFFECTS = {
    "fail": "would fail",
    "stale": "would need a new receipt",
    "unclaimed": "would no longer be checked",
    "unchecked": "could not be checked at all",
}


def label(result: Result) -> str:
    """The verdict, unless something other than a check is what blocks."""
    return (
        "BLOCKED"
        if result.findings and not any(check.blocks for check in result.checks)
        else result.verdict.value
    )


def subject(result: Result) -> str:
    name = result.artifact or (f"task {result.task}" if result.task is not None else str(result.ref))
    if len(result.files) > 1:
        name += f" and {count(len(result.files) - 1, 'more file')}"
    return name + (" (unstaged copy)" if result.unstaged else "")


def context(result: Result) -> list[str]:
    task = [f"task {result.task}"] if result.task and result.artifact else []
    return task + ([f"pushed to {result.ref}"] if result.ref else [])


def place(finding: Finding) -> str:
    if finding.cell:
        return f"{finding.path} {finding.cell}"
    return f"{finding.path}:{finding.line}" if finding.line else finding.path or ""


def codes(check: CheckResult) -> str:
    return ", ".join(dict.fromkeys(finding.code for finding in check.findings))


def was_skipped(check: CheckResult) -> bool:
    return check.verdict is Verdict.UNKNOWN and check.findings[0].code == NOT_EVALUATED


def all_findings(result: Result) -> Iterator[tuple[Finding, bool]]:
    """Each finding worth reporting, and whether it blocks."""
    for check in result.checks:
        if not was_skipped(check):
            yield from ((finding, check.blocks) for finding in check.findings)
    yield from ((finding, True) for finding in result.findings)


def effect(item: Effect) -> str:
    reasons = f" ({', '.join(item.reasons)})" if item.reasons else ""
    return f"{item.artifact} (task {item.task}) {_EFFECTS[item.effect]}{reasons}"


def rule_change(report: Report) -> list[str]:
    """The sentences that every format starts with when the change edits the rules."""
    if not report.changed_rules:
        return []
    effects = [f"Once it lands, {effect(item)}." for item in report.effects]
    return [f"{RULES_HEADING}: {', '.join(report.changed_rules)}", *effects]


def remarks(report: Report) -> list[str]:
    deferred = [
        f"{subject(result)}: {check.id} is deferred to CI."
        for result in report.results
        for check in result.checks
        if check.deferred
    ]
    return [*report.notes, *deferred]


def tally(report: Report) -> str:
    artifacts = [result for result in report.results if result.checks]
    failed = sum(not result.accepted for result in artifacts)
    others = len(report.results) - len(artifacts)
    unknown = sum(result.accepted and result.verdict is Verdict.UNKNOWN for result in artifacts)
    parts = [f"{failed:,} of {len(artifacts):,} artifacts failed"] if failed else []
    if artifacts and not failed:
        parts.append(
            count(len(artifacts), "accepted artifact" if others or report.errors else "artifact")
            + (f", {unknown:,} with unknowns" if unknown else "")
        )
    if others:
        parts.append(count(others, "other problem" if artifacts else "problem"))
    if report.errors:
        parts.append(count(len(report.errors), "error"))
    return ", ".join(parts) or "no artifact to judge"


def headline(report: Report) -> str:
    if report.errors:
        return "Could not check"
    return "Accepted" if report.accepted else "Blocked"
