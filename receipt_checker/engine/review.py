"""From a change to its report. Every gate comes here. One may add a block, and none can take one away.

`review` asks the three rows of `rows.py` in order, adds the blocks that no check decides, and looks at
receipts last. To land is to be merged into the base.
"""

from collections.abc import Hashable
from functools import cache
from typing import NamedTuple

from receipt_checker.core.errors import CannotCheck
from receipt_checker.core.files import BaseFiles, Files
from receipt_checker.core.results import (
    ALREADY_FAILING,
    FAILS_AFTER_LANDING,
    QUESTIONS,
    Finding,
    Report,
    Result,
    Verdict,
)
from receipt_checker.engine import advice, guards, selection
from receipt_checker.engine.change import Change
from receipt_checker.engine.lifetimes import with_receipt_claims
from receipt_checker.engine.receipt_rules import ReceiptRules, Receipts
from receipt_checker.engine.rows import Answer, Rows
from receipt_checker.engine.rule_edits import RuleEdits
from receipt_checker.engine.selection import WHOLE, Scope, Shard
from receipt_checker.tasks.checker import Judged
from receipt_checker.tasks.plan import Plan
from receipt_checker.tasks.task import Task
from receipt_checker.trust.boundary import Trust

_ALLOWED_ONCE_LANDED = {*QUESTIONS, "unconfirmed", "invalid_confirmation"} - {ALREADY_FAILING}


class Review(NamedTuple):
    """A report, and the judgements from which receipts and checkpoints are made."""

    report: Report
    judged: list[Judged[BaseFiles]]
    # Those of them that a commit should bring a receipt for.
    lacking: list[Judged[BaseFiles]]
    # The right files that the change puts under a task, as the third row judged them.
    adopted: list[Judged[Files]]


class _LaterRow(NamedTuple):
    """What the second or third row says of one artifact, and why that may differ from the first."""

    answers: list[Answer]
    cause: advice.Cause


def review(trust: Trust, change: Change, scope: Scope, receipts: Receipts, shard: Shard = WHOLE) -> Review:
    trust.require_sound(() if change.named else change.touched)
    change = with_receipt_claims(trust, change)
    rows = Rows(trust, change)

    # The first row gives each artifact its verdict: the base's rules, on the change's own tree.
    plans, skipped = selection.select(trust, change, scope)
    first = rows.own(shard.part_of(plans))

    # The later rows judge the tree as it would land: by the base's rules, then by the rules that would land.
    merged_plans = selection.once_merged(trust, rows.preview, scope)
    judged = []
    for own in first.judged:
        merged_plan = merged_plans.get(own.plan.unit)
        second = _second_row(rows, own, merged_plan)
        third = _third_row(rows, own, merged_plan)
        judged.append(_with_later_rows(own, second, third))

    # They also reach files that the first row did not: those that the merge or an edited rule affects.
    blocks = _broken_by_merge(rows, shard.part_of(_only_in_merge(merged_plans, plans)))
    rule_edits = RuleEdits(rows, receipts)

    # Guards add the blocks that no check decides.
    if scope is not Scope.NAMED:
        blocks += guards.of_files(rows, rule_edits.adopted)
        blocks += rule_edits.wrong_deliveries(blocks)
    blocks += guards.of_agents(trust, change, blocks)
    blocks += guards.unknown_tasks(trust, change)

    # Receipts are looked at after the verdicts, and never make one better.
    receipt_rules = ReceiptRules(rows, receipts)
    judged = [advice.with_next_step(rows, item) for item in receipt_rules.applied(judged)]

    results = [item.result for item in judged]
    for block in blocks:
        if shard.holds(block.artifact):
            results.append(block)
    report = Report(
        trust.base,
        tuple(results),
        notes=(*rule_edits.notes(), *skipped, *advice.notes(rows, results), *trust.notes()),
        changed_rules=tuple(rows.preview.edited_rules),
        changed_data=tuple(rule_edits.data),
        effects=tuple(rule_edits.effects),
        errors=tuple(first.errors),
        settled=tuple(first.settled),
        changed_inputs=tuple(sorted(_edited_inputs(rows, scope, judged))),
    )
    return Review(report, judged, receipt_rules.lacking(judged), rule_edits.adopted)


def review_on_base(previous: Trust, change: Change, shard: Shard = WHOLE) -> Report:
    """A commit on the base is a change from the `previous` tip, whose tasks that judge changes run on it."""
    change = with_receipt_claims(previous, change)
    plans = []
    for plan in selection.for_the_whole_change(previous, change):
        if plan.paths[0] in change.touched:
            plans.append(plan)
    first = Rows(previous, change).own(shard.part_of(plans))
    results = tuple(_with_questions_allowed(item.result) for item in first.judged)
    return Report(previous.base, results, errors=tuple(first.errors))


def _with_questions_allowed(result: Result) -> Result:
    """What waits for a signature is shown and does not block, since it has landed. A red suite is red."""
    checks = []
    for check in result.checks:
        codes = {finding.code for finding in check.findings}
        if check.verdict is Verdict.UNKNOWN and codes <= _ALLOWED_ONCE_LANDED:
            check = check._replace(unknown_allowed=True)
        checks.append(check)
    return result._replace(checks=tuple(checks))


def _second_row(rows: Rows, own: Judged[BaseFiles], merged_plan: Plan[BaseFiles] | None) -> _LaterRow | None:
    """None where the merge alters nothing that the artifact's checks read."""
    # A task that judges changes has already run in the tree that would land.
    if own.result.is_change or merged_plan is None:
        return None
    files = sorted({*rows.preview.files_altered(own.plan), *rows.preview.files_altered(merged_plan)})
    if not files:
        return None
    return _LaterRow([rows.merged(merged_plan)], advice.MovedBase(rows, files))


def _third_row(rows: Rows, own: Judged[BaseFiles], merged_plan: Plan[BaseFiles] | None) -> _LaterRow | None:
    """None unless the change both answers for the artifact and edits a rule that judges it."""
    if own.result.is_change or not rows.preview.edited_rules:
        return None
    if not rows.base_receipts.answers_for(own.plan):
        return None
    plan = merged_plan or own.plan
    rules = rows.preview.rules_altered(plan)
    if not rules:
        return None
    answers = [rows.under_new_rules(successor) for successor in rows.successors(plan)]
    return _LaterRow(answers, advice.EditedRules(rows, rules))


def _with_later_rows(own: Judged[BaseFiles], *later: _LaterRow | None) -> Judged[BaseFiles]:
    """A later row can block what the first accepted. To what the first blocked, it can only add advice."""
    result = own.result
    for row in later:
        if row is None:
            continue
        if result.accepted:
            if problem := _problem(row.answers):
                return own._replace(result=_failing(result, row.cause, problem))
        elif row.answers and all(map(_passes, row.answers)):
            return own._replace(result=result._replace(advice=row.cause.would_pass(own.plan)))
    return own


def _only_in_merge(
    merged_plans: dict[Hashable, Plan[BaseFiles]], own_plans: list[Plan[BaseFiles]]
) -> list[Plan[BaseFiles]]:
    own_units = {plan.unit for plan in own_plans}
    return [plan for unit, plan in merged_plans.items() if unit not in own_units]


def _broken_by_merge(rows: Rows, plans: list[Plan[BaseFiles]]) -> list[Result]:
    """A block for each file that the change breaks, though only the merged tree shows that."""
    blocks = []
    for plan in plans:
        files = rows.preview.files_altered(plan)
        if not files:
            continue
        if problem := _problem([rows.merged(plan)]):
            without_checks = Result(plan.task.id, ((plan.paths[0], None),))
            blocks.append(_failing(without_checks, advice.MovedBase(rows, files), problem))
    return blocks


def _passes(answer: Answer) -> bool:
    if isinstance(answer, CannotCheck):
        return False
    return answer.result.accepted and not any(check.deferred for check in answer.result.checks)


def _problem(answers: list[Answer]) -> str | None:
    for answer in answers:
        if isinstance(answer, CannotCheck):
            return f"it could not be checked. {answer.message}"
        findings = [f"[{finding.code}] {finding.message}" for finding in answer.result.blocking]
        if findings:
            return f"it would fail: {'; '.join(findings[:3])}"
    return None


def _failing(result: Result, cause: advice.Cause, problem: str) -> Result:
    finding = Finding(FAILS_AFTER_LANDING, cause.would_fail(problem), path=result.artifact)
    return result._replace(findings=(finding,), advice=cause.next_step)


def _edited_inputs(rows: Rows, scope: Scope, judged: list[Judged[BaseFiles]]) -> set[str]:
    """The edited inputs that tasks read from the change.

    One request could falsify an input and the next rely on it, so an edit counts with nothing delivered.
    """
    trust, change = rows.trust, rows.change
    if not trust.rules.has_inputs_from_change:
        return set()

    @cache
    def counts(task: Task) -> bool:
        is_done = task.is_once and rows.base_receipts.all.closing(task.id)
        return not is_done and (scope is not Scope.NAMED or task.id in change.named)

    edited = set()
    for item in judged:
        if item.bound:
            edited.update(item.plan.changed_inputs(change.unlanded))
    for path in change.unlanded:
        if path not in trust.snapshot.entries:
            continue
        if any(read.from_change and counts(task) for task, read in trust.readers.of(path)):
            edited.add(path)
    return edited
