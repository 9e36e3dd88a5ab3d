import json
import subprocess
import sys

import pytest

from receipt_checker.checks.code.tests import trial
from receipt_checker.syntax.emptying import emptied
from receipt_checker.syntax.functions import added_or_edited, functions
from receipt_checker.syntax.languages import language_of
from receipt_checker.syntax.source import Source
from tests.support.shop import (
    CODE,
    RIGHT,
    RUNNER,
    TEST,
    TESTS,
    WRONG,
    attempt,
    change_task,
    messages,
    shop,
    suite,
)
from tests.support.tools import needs

EXERCISED = '\n[[check]]\nkind = "exercised"\nsource = ["shop/**"]\n'
PRICE = "def price(units):\n    return units * 3\n"
UNTESTED = "price can be emptied, and no test fails; add one that checks what it does"


def priced(test):
    return {
        "shop/price.py": PRICE,
        "tests/test_price.py": f"from shop.price import price\ndef test_it():\n {test}",
    }


def source(path, text):
    return Source(path, text.encode(), language_of(path))


def test_a_changed_function_needs_a_test_of_what_it_does(tmp_path):
    clone = shop(tmp_path, suite(EXERCISED))
    assert attempt(clone, priced("assert price(2) == 6")).status == 0
    for test in ("pass", "price(2)", "price = lambda units: 6; assert price(2) == 6"):
        done = attempt(clone, priced(test))
        assert (done.reasons, messages(done)) == (["untested_change"], [UNTESTED])
    assert (done.json["questions"][0]["path"], done.json["questions"][0]["line"]) == ("shop/price.py", 1)


def test_what_went_unnoticed_is_run_again_until_it_waits_for_review(tmp_path, runs):
    clone = shop(tmp_path, suite(f'pass_env = ["RUN_LOG"]{EXERCISED}'))
    clone.stage(priced("pass"))
    assert (clone.ask("check").reasons, runs()) == (["untested_change"], 4)
    assert (clone.ask("check").reasons, runs()) == (["untested_change"], 1)
    assert (clone.cli("stage", "--for-review", "Why").status, runs()) == (0, 1)
    assert (clone.cli("check").status, runs()) == (0, 0)


def test_what_only_another_suite_notices_is_run_once(tmp_path, runs):
    blind = suite('id = "blind"\npass_env = ["RUN_LOG"]\nenv.BLIND = "1"')
    _, header, seeing = suite(EXERCISED).partition("[[check]]")
    clone = shop(tmp_path, blind + header + seeing)
    clone.stage(priced("import os; assert 'BLIND' in os.environ or price(2) == 6"))
    assert (clone.cli("check").status, runs()) == (0, 4)
    assert (clone.cli("check").status, runs()) == (0, 0)


def test_a_run_that_is_killed_has_noticed_only_if_it_is_killed_again(tmp_path):
    killed = tmp_path / "killed"
    kill = f"open({str(killed)!r}, 'w'); os.kill(os.getpid(), 9)"
    is_emptied = "'raise' in open('shop/price.py').read()"
    clone = shop(tmp_path, suite(EXERCISED))
    # It is emptied in only one way, since it returns nothing but zero.
    zero = {"shop/price.py": "def price(units):\n    return 0\n"}
    once = f"import os\n if ({is_emptied}) and not os.path.exists({str(killed)!r}): {kill}"
    assert (messages(attempt(clone, priced(once) | zero)), killed.exists()) == ([UNTESTED], True)
    assert attempt(clone, priced(f"import os\n if {is_emptied}: {kill}") | zero).status == 0


def test_a_forged_report_notices_nothing(tmp_path):
    report = "".join(
        f'<testcase classname="test_boxes" name="test_{name}"/>' for name in ("full", "one_over")
    )
    forger = (
        f"import os, sys\nprint('<a>{report}</a>', file=open(sys.argv[1], 'w'), flush=True)\nos._exit(0)\n"
    )
    assert attempt(shop(tmp_path, suite(EXERCISED)), {CODE: forger + WRONG}).reasons == ["untested_change"]


def test_a_failing_status_alone_is_no_tests_notice(tmp_path):
    linter = RUNNER.replace('sys.exit("<', 'sys.exit("return\\n" in open("shop/price.py").read() or "<')
    clone = shop(tmp_path, suite(EXERCISED), {"run.py": linter})
    assert messages(attempt(clone, priced("pass"))) == [UNTESTED]


def test_code_that_does_not_build_is_emptied_another_way(tmp_path):
    compiler = 'assert "return\\n" not in open("shop/price.py").read()\n' + RUNNER
    clone = shop(tmp_path, suite(EXERCISED), {"run.py": compiler})
    assert messages(attempt(clone, priced("pass"))) == [UNTESTED]
    assert attempt(clone, priced("assert price(2) == 6")).status == 0


def test_a_suite_that_hangs_has_noticed_and_the_time_for_all_is_bounded(tmp_path):
    waiting = priced("while not price(2): pass")
    assert attempt(shop(tmp_path / "a", suite("timeout = 2" + EXERCISED)), waiting).status == 0
    done = attempt(shop(tmp_path / "b", suite(EXERCISED + "timeout = 0.2")), waiting)
    assert messages(done) == ["price was not tried, since the check's timeout of 0.2 s ran out"]


def test_only_a_new_failure_counts(tmp_path):
    clone = shop(tmp_path, suite(EXERCISED), {"tests/test_old.py": "def test_red():\n    assert False\n"})
    assert attempt(clone, priced("pass")).reasons == ["already_failing", "untested_change"]
    assert attempt(clone, priced("assert price(2) == 6")).reasons == ["already_failing"]
    assert attempt(clone, {CODE: WRONG}).json["results"][0]["checks"][2]["reason"].startswith("not evaluated")


def test_code_that_cannot_be_read_is_a_question_and_data_is_none(tmp_path):
    clone = shop(tmp_path, suite(EXERCISED))
    assert (
        attempt(clone, {"shop/a.css": "a {}", "shop/jest.config.js": "f(() => 1)", "a.py": PRICE}).status == 0
    )
    assert messages(attempt(clone, {"shop/a.c": "int f() {}", "shop/b.py": "\ndef f(:\n"})) == [
        "its functions were not tried, since its language is not supported",
        "its functions were not tried, since it cannot be parsed as python at line 2",
    ]


def test_it_needs_a_suite(tmp_path):
    assert (
        shop(tmp_path, change_task('kind = "exercised"\nsource = ["**"]')).cli("lint").blocked("tests check")
    )


def test_a_server_holds_it_to_the_suites_sandbox_and_borrowing(tmp_path):
    clone = shop(tmp_path, suite('borrow = ["data"]' + EXERCISED))
    clone.remote.cli("install", "--server")
    clone.remote.git("config", "receipt-checker.allowCommands", "true")
    clone.sneak(priced("pass"))
    pushed = clone.push()
    assert (pushed.status, pushed.text.count("deferred to CI")) == (0, 2)


def test_likely_tests_go_first_and_are_believed_only_if_they_pass_alone(tmp_path, monkeypatch):
    monkeypatch.setattr(trial, "_WORTH_NARROWING", 0)
    run = json.dumps([sys.executable, "-m", "pytest", "--disable-plugin-autoload", "--junitxml={report}"])
    task = change_task(f'kind = "tests"\nrun = {run}\ntests = ["tests/**"]{EXERCISED}')
    log = tmp_path / "log"
    first = f"import os\ndef test_first():\n    os.environ['READY'] = '1'; open('{log}', 'a').write('.')\n"
    clone = shop(tmp_path, task, {"tests/test_a.py": first, TEST: TESTS})
    assert attempt(clone, priced("assert price(2) == 6")).status == 0
    assert log.read_text() == "..."
    assert messages(attempt(clone, priced("import os; assert os.environ['READY']"))) == [UNTESTED]


@pytest.mark.parametrize(
    ("new", "names"),
    [
        ({"b.py": RIGHT.replace("boxes", "crates") + "LIMIT = 1\n"}, []),
        ({"a.py": RIGHT.replace("(units):", '(units: int) -> int:\n    """Doc."""  # why')}, []),
        ({"a.py": WRONG}, ["boxes"]),
        ({"a.py": RIGHT.replace("(units):", "(units=1):")}, ["boxes"]),
        ({"0.py": RIGHT.replace("boxes", "copy"), "a.py": RIGHT}, ["copy"]),
        (
            {"a.js": "const f = () => { const g = () => 1; return [].map(x => x) }; on(() => 2)"},
            ["f", "g", ""],
        ),
        ({"a.rs": "impl A { fn f() { g() } }\n#[cfg(test)] mod tests { fn helper() { g() } }"}, ["f"]),
    ],
)
def test_which_functions_are_changed(new, names):
    found = added_or_edited([source("a.py", RIGHT)], [source(*item) for item in new.items()])
    assert [function.name for function in found] == names


@pytest.mark.parametrize(
    ("program", "path", "text", "printed"),
    [
        (sys.executable, "a.py", "def f(): return 1\nprint(f())", "None"),
        (sys.executable, "a.py", 'def f():\n\t"é😀"\n\t(yield 1)\nprint(list(f()), len(f.__doc__))', "[] 2"),
        (sys.executable, "a.py", "def f():\n  @id\n  def g(): pass\n  return g\nprint(f())", "None"),
        (sys.executable, "a.py", "f = lambda: (1)\r\nprint(f())", "None"),
        pytest.param(
            "node", "a.js", "const f = () => ({a: 1})\nconsole.log(f())", "undefined", marks=needs("node")
        ),
        pytest.param(
            "node",
            "a.js",
            "class A extends Object { constructor() { super()\nthis.a = 1 } }\nconsole.log(new A().a)",
            "undefined",
            marks=needs("node"),
        ),
    ],
)
def test_an_emptied_function_runs_and_gives_nothing(tmp_path, program, path, text, printed):
    (tmp_path / path).write_text(emptied(functions(source(path, text))[0])[0])
    assert subprocess.check_output([program, tmp_path / path], text=True).strip() == printed


@pytest.mark.parametrize(
    ("path", "text", "statement"),
    [
        ("a.go", "package a\nfunc f(new T) (T, error) { return g() }", "return [1](T){}[0], [1](error){}[0]"),
        ("a.go", "package a\nfunc f() (n int) { return g() }", "return  }"),
        ("a.rs", "fn f() -> io::Result<u8> { g() }", "return Ok(Default::default())"),
        ("a.rs", "fn f() { #![allow(unused)]\n//! Why.\ng() }", "//! Why.\nif true {"),
        ("a.java", "class A { boolean f() { return g(); } }", "if (true) return false;"),
        ("a.java", "class A { A() { this(1); g(); } }", "this(1);\nif (true) return ;"),
        ("a.ts", "function f(): number { return g() }", "return undefined as never"),
        ("a.py", "def f():\n    return False", "raise RuntimeError"),
    ],
)
def test_a_typed_function_gives_its_zero(path, text, statement):
    first = emptied(functions(source(path, text))[0])[0]
    assert (statement in first, source(path, first).errors) == (True, {})
