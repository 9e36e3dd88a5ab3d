"""What the runs of a suite say of a change."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from fnmatch import fnmatchcase

from receipt_checker.checks.tests.runs import Run, Runs
from receipt_checker.programs.program import FAILED
from receipt_checker.results import TESTS_CHANGED, Finding
from receipt_checker.values import count

_TEST_FAILED = "test_failed"
_FAILS_AS_IT_WAS = "fails in the base's version of the tests, and not in the change's"
_LACKING = "Tests that pass in the work tree may need something that git ignores, which the task can borrow."


def unusable(run: Run) -> Finding | None:
    """Why the run of what would land is no evidence at all."""
    if not run.finished:
        return Finding(FAILED, run.problem)
    if run.no_report or not run.ran:
        why = run.no_report or "every test was skipped"
        return Finding("no_test_report", f"{why}; {run.problem or 'its exit status was 0'}")
    if run.is_unexplained:
        return Finding(FAILED, f"no test failed, but {run.problem}")
    return None


def failures(runs: Runs) -> Iterator[Finding]:
    landing = runs.landing
    # Where nothing passes, the suite may not even load, and failing like the base proves nothing.
    new = landing.failed - runs.base.failed if landing.failed and landing.passed else landing.failed
    for name, places in landing.details.items():
        if name in new:
            yield _failure(name, "fails", landing)
        elif landing.listed[name] > 1 and (moved := places.keys() - runs.base.details[name].keys()):
            yield _failure(name, "fails", landing, min(moved))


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
    failing = old.failed - base.failed
    if failing & runs.landing.passed:
        return True
    # The new tests may not load against the old code, or hang on it.
    did_not_run = failing.keys() - runs.landing.listed.keys() or (
        old.problem and base.listed and not old.listed
    )
    return bool(did_not_run and runs.landing.passed - base.listed)


def changed_tests(runs: Runs) -> Iterator[Finding]:
    landing, base, old = runs.landing, runs.base, runs.old_tests
    renumbered = _renumbered(runs)
    if old.is_unexplained and old.listed and not base.is_unexplained:
        ending, _, _ = old.problem.partition("\n")
        yield Finding(TESTS_CHANGED, f"in the base's version of the tests, {ending}", at="the suite")
    for name in base.listed | old.passed:
        if not landing.listed[name] and _function(name) in renumbered:
            continue
        # A file that does not load is reported as a failing test, which goes away once it loads.
        expected = base.listed[name] - (0 if old.listed[name] else base.failed[name])
        if landing.listed[name] < max(expected, old.passed[name]):
            yield _changed(name, "is gone")
        elif landing.skipped[name] and landing.ran[name] < max(base.ran[name], old.passed[name]):
            yield _changed(name, "is now skipped")
        elif landing.skipped[name] and old.failed[name] > landing.failed[name]:
            yield _changed(name, _FAILS_AS_IT_WAS)
        elif (
            old.passed[name] < min(landing.passed[name], base.ran[name]) and _function(name) not in renumbered
        ):
            yield _changed(name, "passes only as the change edited the tests")
    for name in (old.failed - landing.failed).keys() - base.listed.keys():
        if landing.listed[name]:
            yield _changed(name, _FAILS_AS_IT_WAS)
    yield from _perhaps_broken_by_a_dependency(runs)


def _perhaps_broken_by_a_dependency(runs: Runs) -> Iterator[Finding]:
    """A package that breaks a test breaks it in the base's run too, which therefore excuses nothing."""
    if runs.dependencies:
        what = f"fails, perhaps through {runs.dependencies[0]}: the base failed with the same packages"
        yield from (_changed(name, f"{what} ({_cause(name, runs.landing)})") for name in runs.landing.failed)


def _renumbered(runs: Runs) -> set[str]:
    """The functions whose cases may change their ids, since as many pass in each run, and none fails.

    pytest numbers the cases, so a row that is added renames those below it.
    """
    landing, base, old = runs.landing, runs.base, runs.old_tests
    now, before, between = (Counter(map(_function, run.passed.elements())) for run in (landing, base, old))
    spoilt = set(map(_function, (*old.failed, *(base.failed.keys() - landing.failed.keys()))))
    return {
        name for name in before if name.endswith("[") and now[name] >= between[name] >= before[name]
    } - spoilt


def _function(name: str) -> str:
    function, bracket, _ = name.partition("[")
    return function + bracket


def notes_on_failure(runs: Runs) -> Iterator[str]:
    causes = (_cause(name, runs.landing) for name in runs.landing.failed)
    if not runs.landing.passed and any(
        re.search("(?i)import|module|no such file", cause) for cause in causes
    ):
        yield f"No test passes at all. {_LACKING}"


def notes(runs: Runs) -> Iterator[str]:
    if not runs.dependencies and (tolerated := list(runs.landing.failed)):
        names = "; ".join(f"{_shown(name)}: {_cause(name, runs.landing)}" for name in tolerated[:3])
        number = count(len(tolerated), "test")
        yield f"Failing on the base too, and so let through: {number} ({names}). {_LACKING}"
    if not runs.base.listed:
        why = runs.base.no_report if runs.base.finished else runs.base.problem.partition("\n")[0]
        yield f"The base has no test results to compare with: {why}."


def _matching(pattern: str, run: Run) -> list[str]:
    """Only * is special, since ids hold brackets."""
    escaped = pattern.replace("[", "[[]").replace("?", "[?]")
    return [name for name in run.listed if fnmatchcase(name, escaped)]


def _must_pass(name: str, run: Run) -> str:
    return "must pass, but fails" if run.failed[name] else "must pass, but is skipped"


def _failure(name: str, what: str, run: Run, suites: str | None = None) -> Finding:
    places = run.details.get(name, {"": []})
    suites = next(iter(places)) if suites is None else suites
    where = f" in {suites}" if suites and run.listed[name] > 1 else ""
    return Finding(_TEST_FAILED, "\n".join([f"{_shown(name)}{where} {what}", *places[suites]]), at=name[:300])


def _changed(name: str, what: str) -> Finding:
    return Finding(TESTS_CHANGED, f"{_shown(name)} {what}", at=name[:300])


def _shown(name: str) -> str:
    """pytest gives a file that does not load no class."""
    return name[:300].removeprefix("::")


def _cause(name: str, run: Run) -> str:
    lines = next(iter(run.details[name].values()))
    causes = [line.removeprefix("E").strip() for line in lines if line.startswith("E ")]
    return (causes or lines[:1] or ["it fails"])[-1]
