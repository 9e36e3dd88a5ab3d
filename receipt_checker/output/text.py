"""The report for a terminal: what, where, why, and what to do, on one screen."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from receipt_checker.core.results import ALREADY_FAILING, CheckResult, Finding, Report, Result, Verdict
from receipt_checker.output import safe, words

_COLOURS = {"PASS": "32", "FAIL": "1;31", "BLOCKED": "1;31", "UNKNOWN": "33", "RULES": "1;35"}
_LISTED = 20
_WITH_OUTPUT = ("command_failed", "test_failed", ALREADY_FAILING, "no_test_report", "not_regenerated")


class Ending(NamedTuple):
    """How a gate names a block, and how to try again once a file is fixed."""

    blocked: str = "Blocked"
    retry: str = "check again"


def paint(word: str, colour: bool, like: str | None = None) -> str:
    return f"\x1b[{_COLOURS[like or word]}m{word}\x1b[0m" if colour else word


def render(report: Report, colour: bool = False, ending: Ending | None = None) -> str:
    passes: list[Result] = []
    detailed: list[Result] = []
    for result in report.results:
        if _is_plain_pass(result):
            passes.append(result)
        else:
            detailed.append(result)
    paragraphs = [
        questions(report, colour, words.QUESTIONS_LISTED),
        _rules(report, colour),
        _inputs(report, colour),
        _settled(report),
        _passes(report, passes, colour),
    ]
    for result in detailed:
        # Joined at once, since the separate lines of an audit's failures would take twice the memory.
        paragraphs.append(["\n".join([_title(report, result, colour), *_details(result, colour)])])
    paragraphs.append([f"note: {safe.line(note)}" for note in report.notes])
    for error in report.errors:
        paragraphs.append(safe.lines(f"error: {error}"))
    paragraphs.append([_summary(report, ending or Ending())])
    return "\n\n".join("\n".join(paragraph) for paragraph in paragraphs if paragraph) + "\n"


def _passes(report: Report, passes: list[Result], colour: bool) -> list[str]:
    lines = [_title(report, result, colour) for result in passes[:_LISTED]]
    if len(passes) > _LISTED:
        lines.append(f"... and {len(passes) - _LISTED:,} more that pass")
    return lines


def _settled(report: Report) -> list[str]:
    lines = [f"{item.state.upper()}  {item.artifact}  (task {item.task})" for item in report.settled]
    return list(map(safe.line, _capped(lines, 5)))


def _is_plain_pass(result: Result) -> bool:
    """A deferred check is UNKNOWN."""
    return result.verdict is Verdict.PASS and not result.findings


def questions(report: Report, colour: bool, most: int | None) -> list[str]:
    asked = words.questions(report)
    if not asked:
        return []
    lines = [f"{paint('REVIEW', colour, 'RULES')}  {words.QUESTIONS_HEADING}:"]
    for finding, _ in asked[:most]:
        lines += _finding(finding, f"  [{finding.code}]  ")
    if most and len(asked) > most:
        lines.append(f"  ... and {len(asked) - most:,} more, which --format json lists")
    return lines + _indented(words.reasons_for_review(report))


def _rules(report: Report, colour: bool) -> list[str]:
    if not report.changed_rules:
        return []
    label, title = words.edit_heading(report)
    heading = f"{paint(label, colour, 'RULES')}  {title}:"
    effects = map(words.effect, report.effects)
    return [heading, *_capped(_indented(report.changed_rules)), *_capped(_indented(effects))]


def _inputs(report: Report, colour: bool) -> list[str]:
    if not report.changed_inputs:
        return []
    heading = f"{paint('INPUT', colour, 'RULES')}  {words.INPUTS_HEADING}:"
    return [heading, *_capped(_indented(report.changed_inputs))]


def _indented(lines: Iterable[str]) -> list[str]:
    return [safe.line(f"  {line}") for line in lines]


def _capped(lines: list[str], most: int = _LISTED) -> list[str]:
    if len(lines) <= most:
        return lines
    return [*lines[:most], f"  ... and {len(lines) - most:,} more"]


def _title(report: Report, result: Result, colour: bool) -> str:
    context = words.context(result)
    if result.checks:
        if report.base and not result.ref:
            context.append(f"trusted from {report.base.name}")
        first = result.checks[0]
        # What follows a semicolon in the first check's reason is a remark about the whole file.
        if first.verdict is Verdict.PASS and ";" in first.reason:
            context.append(first.reason.partition("; ")[2])
    title = words.subject(result)
    if context:
        title += f"  ({', '.join(context)})"
    return f"{paint(words.label(result), colour)}  {safe.line(title)}"


def _details(result: Result, colour: bool) -> Iterator[str]:
    for check in result.checks:
        yield f"  {paint(check.verdict.value, colour)}  {safe.line(check.criterion + _suffix(check))}"
        if check.deferred:
            continue
        for finding in words.findings_under(check):
            yield from _finding(finding, " " * 8)
        if check.omitted:
            yield f"        ... and {check.omitted:,} more"
    for finding in result.findings:
        yield from _finding(finding, f"  [{finding.code}]  ", located=bool(finding.line))
    if result.advice:
        yield safe.line(f"  next: {result.advice}")


def _suffix(check: CheckResult) -> str:
    if check.deferred:
        return "  [deferred to CI]"
    if not check.findings:
        return ""
    if check.blocks or words.was_skipped(check):
        return f"  [{words.codes(check)}]"
    if check.request:
        return f"  [{words.codes(check)}, left for review]"
    return f"  [{words.codes(check)}, allowed by the task]"


def _finding(finding: Finding, indent: str, located: bool = True) -> Iterator[str]:
    message = finding.message
    output: list[str] = []
    # Only a program's output has lines of its own. Anywhere else, a line break came from a name.
    if finding.code in _WITH_OUTPUT:
        message, *output = message.split("\n")
    if located and (place := words.place(finding)):
        message = f"{place}  {message}"
    yield safe.line(indent + message)
    for line in output:
        yield f"{' ' * 10}| {safe.line(line)}"


def _summary(report: Report, ending: Ending) -> str:
    if report.errors or report.accepted:
        return f"{words.headline(report)}: {words.tally(report)}."
    return f"{ending.blocked}: {words.tally(report)}. {_next_step(report)}, then {ending.retry}."


def _next_step(report: Report) -> str:
    unadvised_verdicts = set()
    for result in report.results:
        if not result.advice and any(check.blocks for check in result.checks):
            unadvised_verdicts.add(result.verdict)
    if not unadvised_verdicts:
        return "Do as it says above"
    if Verdict.FAIL not in unadvised_verdicts:
        return "Wait for the missing evidence"
    failing = [result for result in report.results if result.checks and not result.accepted]
    if all(result.is_change for result in failing):
        return "Fix the change"
    return "Fix the file"
