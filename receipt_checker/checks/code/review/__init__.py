"""`review`: what the change adds gives no cause to ask a person. It runs nothing."""

import re
from collections.abc import Iterator, Sequence
from typing import Any, ClassVar

from receipt_checker.checks.base import SIGNERS, Check, Coverage, Needs
from receipt_checker.checks.code.exercised import Exercised
from receipt_checker.checks.code.tests import Tests
from receipt_checker.core import globs
from receipt_checker.core.findings import Outcome
from receipt_checker.core.option_types import PATHS
from receipt_checker.core.results import NEEDS_REVIEW, Finding
from receipt_checker.core.trees import Trees
from receipt_checker.inputs.sources import Artifact, Sources

_ACTION_VERSION = re.compile(rb"(?m)^([ -]*uses: +[\w./-]+)@[\w.-]+( +#[ \w.-]*)?(?=\r?$)")


class Review(Check):
    """A check by heuristics, so it may ask and never fails. It looks at every path, covered or not."""

    OPTIONS: ClassVar[dict[str, Any]] = {
        "properties": {
            "paths": {**PATHS, "description": "Globs for what a person has to see whenever it is touched."},
            "signers": SIGNERS,
        }
    }
    judges = ("change",)
    coverage = Coverage(own_truth=True)
    criterion = "nothing that it adds calls for a person"
    evidence = "the diff against the base"

    def __init__(self, check_id: str, options: dict[str, Any]) -> None:
        self.guards = options.get("paths", ())
        self.signers = options.get("signers")
        self.needs = Needs(reads="bytes")
        self._tests: list[str] = []
        self._source: list[str] = []

    def meet(self, checks: Sequence[Check]) -> None:
        for check in checks:
            if isinstance(check, Tests):
                self._tests += check.patterns
            elif isinstance(check, Exercised):
                self._source += check.source

    def brief(self) -> Iterator[str]:
        if self.guards:
            yield f"a person has to see any edit to {', '.join(self.guards)}"
        yield "a stub, a silenced checker, or code that is made to fit the tests needs a person"

    def run(self, artifacts: Sequence[Artifact], sources: Sources) -> Outcome:
        from receipt_checker.checks.code.review.added import Added
        from receipt_checker.checks.code.review.fitted import fitted_to_tests
        from receipt_checker.checks.code.review.suspect import suspect_edits

        trees = sources.host.trees()
        added = Added(trees, self._tests, self._source, sources.limits.max_bytes)
        questions = [*self._guarded(trees), *suspect_edits(added), *fitted_to_tests(added)]
        return Outcome.asking(questions, "nothing does")._replace(notes=tuple(added.unread()))

    def _guarded(self, trees: Trees) -> Iterator[Finding]:
        for path in sorted(trees.after.differing(trees.before)):
            if globs.matches_in_change(self.guards, path) and not _only_bumps_actions(path, trees):
                what = "changed" if trees.after.get(path) else "deleted"
                message = f"it is {what}, and the task has a person see that"
                yield Finding(NEEDS_REVIEW, message, path, path=path, about=(path,))


def _only_bumps_actions(path: str, trees: Trees) -> bool:
    """Bots do that every week. A workflow that runs this tool may hold its key, so it is never free."""
    before, after = trees.before.get(path), trees.after.get(path)
    if not (path.startswith(".github/") and before and after):
        return False
    old, new = before.read(), after.read()
    if old == new or re.search(rb"(?i)receipt.checker", old):
        return False
    return _ACTION_VERSION.sub(rb"\1", old) == _ACTION_VERSION.sub(rb"\1", new)
