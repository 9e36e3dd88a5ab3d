import pytest

import receipt_checker
from tests.support.examples import REPORT, STOCK, WRONG, blocks


def test_the_documented_example():
    scope = {}
    exec(blocks("docs/api.md", "python")[0], scope)
    assert scope["result"].verdict is receipt_checker.Verdict.FAIL


def test_a_repository_is_judged_as_check_does(clone):
    clone.stage({REPORT: WRONG})
    report = receipt_checker.check_repository(clone.path)
    assert (report.accepted, report.results[0].reasons, report.base.ref) == (
        False,
        ["wrong_total"],
        "refs/remotes/origin/main",
    )
    assert receipt_checker.check_repository(clone.path, commit="HEAD").accepted
    clone.land({STOCK: None})
    with pytest.raises(receipt_checker.CannotCheck, match=STOCK):
        receipt_checker.check_repository(str(clone.path), audit=True)
