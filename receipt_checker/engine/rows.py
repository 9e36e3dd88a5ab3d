"""There is one question: does this tree pass these rules? A change has to pass it three times.

    row       method             rules                  tree
    first     own                the base's             the change's own
    second    merged             the base's             as it would land
    third     under_new_rules    as they would land     as it would land

Rows that read the same rules and files are worked out once, so a branch that is up to date and edits no rule
pays for one.
"""

from collections.abc import Callable, Hashable, Iterator, Sequence
from functools import cache, cached_property, partial
from itertools import chain
from typing import TYPE_CHECKING, NamedTuple, TypeAlias

from receipt_checker.core import globs
from receipt_checker.core.errors import CannotCheck
from receipt_checker.core.files import BaseFiles, Files
from receipt_checker.core.results import Result, Settled
from receipt_checker.engine import parallel
from receipt_checker.engine.change import Change, Occasion
from receipt_checker.engine.lifetimes import BaseReceipts, held_to_claim
from receipt_checker.engine.merge_preview import MergePreview
from receipt_checker.engine.selection import plans_in
from receipt_checker.git.snapshots import Snapshot
from receipt_checker.inputs.sources import Artifact, Confirmed, Confirmer, Sources
from receipt_checker.receipts.store import ReceiptStore
from receipt_checker.tasks.checker import Bound, Checker, Judged
from receipt_checker.tasks.delivery import changed_files
from receipt_checker.tasks.plan import Plan
from receipt_checker.tasks.task import Step, Task
from receipt_checker.trust.boundary import Trust

if TYPE_CHECKING:
    from receipt_checker.engine.questions import Questions

Answer: TypeAlias = Judged[Files] | CannotCheck

# What a worker hands back for a plan, which itself cannot cross to another process.
_FromWorker: TypeAlias = tuple[Result, tuple[Bound, ...]] | Settled | CannotCheck


class FirstRow(NamedTuple):
    """Each plan is judged, is settled by a receipt on the base, or could not be checked."""

    judged: list[Judged[BaseFiles]]
    settled: list[Settled]
    errors: list[str]


class Rows:
    """The three rows of one change."""

    def __init__(self, trust: Trust, change: Change) -> None:
        self.trust = trust
        self.change = change
        self.preview = MergePreview(trust, change)
        self.base_receipts = BaseReceipts(trust, change)
        self.own_receipts = ReceiptStore(change.snapshot)
        self._own_answers: dict[Hashable, Answer] = {}
        self._later_answers: dict[Hashable, Answer] = {}
        self._broken: dict[Hashable, CannotCheck] = {}
        self._merged_checker = cache(self._new_merged_checker)
        self._plans_under_new_rules = cache(self._index_of_plans)

    @cached_property
    def merged_receipts(self) -> ReceiptStore:
        return ReceiptStore(self.preview.tree)

    @cached_property
    def questions(self) -> "Questions":
        from receipt_checker.engine.questions import Questions

        return Questions(self.trust, self.change, self.preview.host)

    def own(self, plans: Sequence[Plan[BaseFiles]]) -> FirstRow:
        """The first row, which gives each artifact its verdict."""
        row = FirstRow(judged=[], settled=[], errors=[])
        if not plans:
            return row
        snapshot = self.change.snapshot
        snapshot.prefetch(chain.from_iterable(plan.paths for plan in plans))
        self.trust.snapshot.prefetch(_read_from_base(self.trust, plans))
        answers = parallel.in_batches(self._own_batch, plans, self.trust.store, snapshot)
        for plan, answer in zip(plans, answers, strict=True):
            if isinstance(answer, Settled):
                row.settled.append(answer)
            elif isinstance(answer, CannotCheck):
                if str(answer) not in row.errors:
                    row.errors.append(str(answer))
            else:
                judged = Judged(plan, *answer)
                self._own_answers[plan.task, plan.paths] = judged
                row.judged.append(judged)
        return row

    def own_sources(self, plan: Plan[BaseFiles]) -> Sources:
        """What the first row's checks were given, with the runs that they have made."""
        return self._own_checker.sources(plan)

    def merged(self, plan: Plan[Files], run_programs: bool = True) -> Answer:
        """The second row. Where the merge alters nothing that the plan reads, the first's answer holds."""
        key = (plan.task, plan.paths)
        if key in self._own_answers and not self.preview.files_altered(plan):
            return self._own_answers[key]
        may_run = self._may_run if run_programs else _never
        return self._later_answer(plan, self._merged_checker(None, may_run))

    def under_new_rules(self, plan: Plan[Files], run_programs: bool = True) -> Answer:
        """The third row. An edited manifest could name any program, so only the base's programs may run."""
        may_run = self._may_run_under_new_rules if run_programs else _never
        return self._later_answer(plan, self._merged_checker(self.trust.snapshot, may_run))

    def successors(self, plan: Plan[Files]) -> list[Plan[Files]]:
        """The plans by which the same task would hold the same files once the change has landed."""
        by_path = self._plans_under_new_rules(plan.task.id)
        return list(dict.fromkeys(by_path[path] for path in plan.paths if path in by_path))

    def plans_under_new_rules(self, task_id: str) -> list[Plan[Files]]:
        return list(dict.fromkeys(self._plans_under_new_rules(task_id).values()))

    def _index_of_plans(self, task_id: str) -> dict[str, Plan[Files]]:
        by_path = {}
        for plan in plans_in(self.preview.tree, self.preview.rules, task_id):
            by_path.update(dict.fromkeys(plan.paths, plan))
        return by_path

    def _own_batch(self, batch: Sequence[Plan[BaseFiles]]) -> list[_FromWorker]:
        self.change.snapshot.read_ahead(self.base_receipts.paths_to_read(batch))
        return [self.base_receipts.settled(plan) or self._own_answer(plan) for plan in batch]

    def _own_answer(self, plan: Plan[BaseFiles]) -> _FromWorker:
        # A broken input is read once, however many artifacts need it.
        instance = (plan.task, *(plan.values or {}).values())
        if instance not in self._broken:
            try:
                judged = self._own_checker.judge(plan)
                if self.change.is_base_tip:
                    from receipt_checker.engine.base_history import retried_from_earlier_commits

                    judged = retried_from_earlier_commits(self.trust, judged, self._own_checker_against)
                result = judged.result
                if result.is_change:
                    result = self._with_answers(plan, result)
                return self._for_this_gate(result), judged.bound
            except CannotCheck as error:
                self._broken[instance] = error
        return self._broken[instance]

    def _with_answers(self, plan: Plan[BaseFiles], result: Result) -> Result:
        answered = self.questions.with_answers(plan.task, result)
        checks = {step.id: step.check for step in plan.task.steps}
        for before, after in zip(result.checks, answered.checks, strict=True):
            if before.blocks and not after.blocks:
                checks[after.id].no_longer_blocks(self.own_sources(plan))
        return answered

    @cached_property
    def _own_checker(self) -> Checker:
        return self._own_checker_against(self.change.previous)

    def _own_checker_against(self, earlier: Snapshot | None) -> Checker:
        confirmers = partial(self._confirmer, self.own_receipts)
        host = self.preview.host
        return Checker(self.change.snapshot, confirmers, self._may_run, self.trust.on_server, earlier, host)

    def _new_merged_checker(self, earlier: Snapshot | None, may_run: Callable[[Step], bool]) -> Checker:
        confirmers = partial(self._confirmer, self.merged_receipts)
        return Checker(self.preview.tree, confirmers, may_run, True, earlier, self.preview.host)

    def _later_answer(self, plan: Plan[Files], checker: Checker) -> Answer:
        key = (plan.rules, plan.task, plan.paths)
        if key not in self._later_answers:
            try:
                judged = checker.judge(plan)
                self._later_answers[key] = judged._replace(result=self._for_this_gate(judged.result))
            except CannotCheck as error:
                self._later_answers[key] = error
        return self._later_answers[key]

    def _for_this_gate(self, result: Result) -> Result:
        """A claim needs PASS, and a deferred check blocks nothing here, since a later gate runs it."""
        return held_to_claim(self.change, result).without_deferred()

    def _may_run_under_new_rules(self, step: Step) -> bool:
        """A change that could put its own questions to a sealed file would read it from the answers."""
        return not step.sealed and self.trust.vouches_for(step)

    def _may_run(self, step: Step) -> bool:
        if step.sealed and not self.trust.store.repo.keyring.has_key:
            # Where it may not be deferred, it runs, and says that it lacks the key.
            return not (self.change.may_defer_sealed or (self.trust.on_server and self.trust.may_defer))
        return self.trust.may_run(step) and not (step.is_slow and self.change.occasion is Occasion.COMMIT)

    def _confirmer(self, receipts: ReceiptStore, task: Task) -> Confirmer:
        def confirmed(check_id: str, artifacts: Sequence[Artifact], signers: bytes) -> Confirmed:
            from receipt_checker.receipts.confirmations import confirmer

            # A signature is for all that the change brings, whether or not the task covers it.
            if task.judges_change:
                artifacts = changed_files(self.preview.host.trees(), self.trust.rules.limits)
            return confirmer(task, receipts)(check_id, artifacts, signers)

        return confirmed


def _never(step: Step) -> bool:
    return False


def _read_from_base(trust: Trust, plans: Sequence[Plan[BaseFiles]]) -> Iterator[str]:
    patterns: set[str] = set()
    for plan in plans:
        patterns.update(read.pattern for read in plan.reads)
    index = globs.PatternIndex((pattern, True) for pattern in patterns)
    yield from filter(index.owners, trust.snapshot.paths())
