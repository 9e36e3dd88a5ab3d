"""What the runs of a suite say of a change."""

from collections.abc import Iterator, Sequence
from fnmatch import fnmatchcase

from receipt_checker.checks.tests.runs import Run, Runs
from receipt_checker.programs.program import FAILED
from receipt_checker.results import TESTS_CHANGED, Finding
from receipt_checker.values import count

_TEST_FAILED = "test_failed"


def unusable(run: Run) -> Finding | None:
    """Why the run of what would land is no evidence at all."""
    if not run.finished:
        return Finding(FAILED, run.problem)
    if run.no_report or not run.ran:
        why = run.no_report or "every test was skipped"
        return Finding("no_test_report", f"{why}; {run.problem or 'its exit status was 0'}")
    if run.problem and not run.failed:
        return Finding(FAILED, f"no test failed, but {run.problem}")
    return None


def failures(runs: Runs) -> Iterator[Finding]:
    landing = runs.landing
    # Where nothing passes, the suite may not even load, and failing like the base proves nothing.
    new = landing.failed - runs.base.failed if landing.failed and landing.passed else landing.failed
    for name in new:
        yield _failure(name, "fails", landing)


def unmet(patterns: Sequence[str], runs: Runs) -> Iterator[Finding]:
    """The tests that have to pass, and do not."""
    landing = runs.landing
    for pattern in patterns:
        named = _matching(pattern, landing)
        if not named:
            yield Finding(_TEST_FAILED, f"no test matches {pattern}, which must pass", expected=pattern)
        elif lacking := [name for name in named if landing.passed[name] < landing.listed[name]]:
            yield from (_failure(name, _must_pass(name, landing), landing) for name in lacking)
        else:
            yield from _unmet_as_on_base(pattern, runs)


def _unmet_as_on_base(pattern: str, runs: Runs) -> Iterator[Finding]:
    old = runs.old_tests
    named = _matching(pattern, old)
    if not named:
        message = f"{pattern} must pass in the base's version of the tests, and matches none of those"
        yield Finding(_TEST_FAILED, message, expected=pattern)
    for name in named:
        if old.passed[name] < old.listed[name]:
            yield _failure(name, f"{_must_pass(name, old)} in the base's version of the tests", old)
        elif runs.landing.passed[name] < old.passed[name]:
            yield _failure(name, "must pass, but is gone", old)


def proves_nothing(runs: Runs) -> Iterator[Finding]:
    if not runs.edited:
        problem = "the change adds or edits no test"
    elif _shows_a_fault(runs):
        return
    else:
        problem = "the change's tests pass on the base's code too"
    yield Finding("tests_prove_nothing", f"{problem}; bring one that fails without the fix")


def _shows_a_fault(runs: Runs) -> bool:
    old, base = runs.old_code, runs.base
    if not old.listed:
        # The new tests may hang on the old code, or not compile against it.
        return bool(old.problem and base.listed)
    return any(name not in runs.landing.skipped for name in old.failed - base.failed)


def changed_tests(runs: Runs) -> Iterator[Finding]:
    landing, base, old = runs.landing, runs.base, runs.old_tests
    for name in base.listed | old.passed:
        # A file that does not load is reported as a failing test, which goes away once it loads.
        expected = base.listed[name] - (0 if old.listed[name] else base.failed[name])
        if landing.listed[name] < max(expected, old.passed[name]):
            yield _changed(name, "is gone")
        elif landing.skipped[name] and landing.ran[name] < max(base.ran[name], old.passed[name]):
            yield _changed(name, "is now skipped")
        elif old.passed[name] < min(landing.passed[name], base.ran[name]):
            yield _changed(name, "passes only as the change edited the tests")
    for name in (old.failed - landing.failed).keys() - base.listed.keys():
        if landing.listed[name]:
            yield _changed(name, "fails in the base's version of the tests, and not in the change's")


def notes(runs: Runs) -> Iterator[str]:
    if tolerated := list(runs.landing.failed):
        names = ", ".join(tolerated[:3]) + (", ..." if len(tolerated) > 3 else "")
        yield f"Failing on the base too, and so let through: {count(len(tolerated), 'test')} ({names})."
    if not runs.base.listed:
        why = runs.base.no_report if runs.base.finished else runs.base.problem.partition("\n")[0]
        yield f"The base has no test results to compare with: {why}."


def _matching(pattern: str, run: Run) -> list[str]:
    """Only * is special, since ids hold brackets."""
    escaped = pattern.replace("[", "[[]").replace("?", "[?]")
    return [name for name in run.listed if fnmatchcase(name, escaped)]


def _must_pass(name: str, run: Run) -> str:
    return "must pass, but fails" if run.failed[name] else "must pass, but is skipped"


def _failure(name: str, what: str, run: Run) -> Finding:
    return Finding(
        _TEST_FAILED, "\n".join([f"{name[:300]} {what}", *run.details.get(name, ())]), at=name[:300]
    )


def _changed(name: str, what: str) -> Finding:
    return Finding(TESTS_CHANGED, f"{name[:300]} {what}", at=name[:300])
