import json
import os
import sys
import venv

import pytest

from receipt_checker.core.errors import BadData
from receipt_checker.output import FORMATS
from receipt_checker.run import junit
from tests.support.shop import (
    CODE,
    RIGHT,
    RUNNER,
    TASK,
    TEST,
    TESTS,
    WRONG,
    attempt,
    change_task,
    messages,
    shop,
    suite,
)
from tests.support.tools import needs, ssh_key

BROKEN = "def test_broken():\n    assert False\n"
LOGGED = suite('pass_env = ["RUN_LOG"]')
REWRITTEN = {CODE: WRONG, TEST: TESTS.replace("== 2", "== 1")}


def test_local_gates_share_their_runs_and_ci_believes_none(tmp_path, runs, monkeypatch):
    clone = shop(tmp_path, LOGGED)
    clone.write({CODE: RIGHT + "# one\n", "shop/new.py": ""})
    assert clone.cli("hook", "agent-stop", "--agent", "claude", stdin="{}").json == {}
    assert runs() == 2
    clone.cli("install")
    clone.git("add", "--all")
    assert (clone.commit().status, clone.push().status, runs()) == (0, 0, 0)
    assert (clone.commit({CODE: RIGHT + "# two\n"}).status, runs()) == (0, 1)
    assert (clone.cli("check", "--commit", "HEAD").status, runs()) == (0, 2)
    monkeypatch.setenv("CI", "true")
    assert (clone.push().status, runs()) == (0, 2)


def test_a_change_that_waits_for_review_is_not_run_again_and_a_blocked_one_is(tmp_path, runs):
    clone = shop(tmp_path, LOGGED)
    clone.stage(REWRITTEN)
    blocked = [clone.ask("check") for _ in range(2)]
    assert (blocked[0].reasons, blocked[1], runs()) == (["tests_changed"], blocked[0], 6)
    assert (clone.cli("stage", "--for-review", "Why").status, runs()) == (0, 3)
    recalled = clone.ask("check")
    assert (recalled.status, messages(recalled), runs()) == (0, messages(blocked[0]), 0)
    clone.sneak()
    clone.cli("install")
    assert (clone.push().status, runs()) == (0, 0)
    # The tree of the red run is now the one that would land.
    clone.git("reset", "--hard", "origin/main")
    undone = attempt(clone, {CODE: WRONG})
    assert (undone.reasons, "AssertionError" in messages(undone)[0]) == (["test_failed"], True)


def test_a_red_run_of_the_tree_that_would_land_is_never_reused(tmp_path, runs):
    clone = shop(tmp_path, LOGGED, {"tests/test_old.py": BROKEN})
    clone.stage({CODE: RIGHT + "\n"})
    assert (clone.cli("stage", "--for-review", "Why").status, runs()) == (0, 2)
    assert (clone.cli("check").status, runs()) == (0, 2)


def test_a_run_is_not_reused_where_its_checkout_would_differ(tmp_path, runs):
    clone = shop(tmp_path, LOGGED)
    clone.stage({CODE: RIGHT + "\n"})
    for step in (("status",), ("tag", "v1"), ("config", "core.autocrlf", "true")):
        clone.git(*step)
        assert (clone.cli("check").status, runs()) == (0, 2)
    clone.git("config", "core.quotePath", "false")
    assert (clone.cli("check").status, runs()) == (0, 0)


def test_a_run_is_not_reused_once_a_submodule_is_there(tmp_path, runs):
    clone = shop(tmp_path, LOGGED)
    clone.git("-c", "protocol.file.allow=always", "submodule", "add", "./", "vendor")
    clone.sneak()
    clone.git("push", "origin", "HEAD:main")
    clone.git("submodule", "deinit", "vendor")
    clone.stage({CODE: RIGHT + "\n"})
    assert (clone.cli("check").status, runs()) == (0, 2)
    assert (clone.cli("check").status, runs()) == (0, 0)
    clone.git("submodule", "update", "--init")
    assert (clone.cli("check").status, runs()) == (0, 2)


def test_a_run_is_not_reused_once_other_programs_are_on_the_path(tmp_path, runs, monkeypatch):
    clone = shop(tmp_path, LOGGED)
    clone.stage({CODE: RIGHT + "\n"})
    assert (clone.cli("check").status, runs()) == (0, 2)
    (tmp_path / "bin").mkdir()
    monkeypatch.setenv("PATH", str(tmp_path / "bin"), prepend=os.pathsep)
    assert (clone.cli("check").status, runs()) == (0, 2)
    (tmp_path / "bin/tool").touch()
    assert (clone.cli("check").status, runs()) == (0, 2)
    (tmp_path / "same").symlink_to("bin")
    monkeypatch.setenv("PATH", str(tmp_path / "same"), prepend=os.pathsep)
    assert (clone.cli("check").status, runs()) == (0, 0)


@pytest.mark.parametrize("owner", ["venv", "user"])
def test_a_run_is_not_reused_once_the_packages_behind_a_shim_differ(tmp_path, runs, monkeypatch, owner):
    venv.create(tmp_path / "venv", symlinks=True)
    shim = tmp_path / "shims/python"
    shim.parent.mkdir()
    shim.write_text(f'#!/bin/sh\nexec {tmp_path}/venv/bin/python "$@"\n')
    shim.chmod(0o755)
    monkeypatch.setenv("PATH", str(shim.parent), prepend=os.pathsep)
    monkeypatch.setenv("PYTHONUSERBASE", str(tmp_path / "user"))
    packages = tmp_path / owner / "lib/python{}.{}/site-packages".format(*sys.version_info)
    packages.mkdir(parents=True, exist_ok=True)
    clone = shop(tmp_path, LOGGED.replace(sys.executable, "python"))
    clone.stage({CODE: RIGHT + "\n"})
    assert [(clone.cli("check").status, runs()) for _ in range(2)] == [(0, 2), (0, 0)]
    (packages / "added.py").touch()
    assert (clone.cli("check").status, runs()) == (0, 2)


def test_a_folder_that_moved_and_left_a_link_is_judged_on_disk(tmp_path):
    clone = shop(tmp_path, suite())
    (clone.path / "shop").rename(clone.path / "store")
    (clone.path / "shop").symlink_to("store")
    assert clone.ask("verify", "job").status == 0
    clone.write({"store/boxes.py": WRONG})
    assert clone.ask("verify", "job").reasons == ["test_failed"]


def test_a_damaged_memory_is_not_believed(tmp_path, runs):
    clone = shop(tmp_path, LOGGED)
    attempt(clone, {CODE: RIGHT + "\n"})
    for path in (clone.path / ".git/receipt-checker/runs").iterdir():
        path.write_bytes(path.read_bytes().replace(b"one_over", b"other"))
    assert (attempt(clone, {CODE: RIGHT + "\n"}).status, runs()) == (0, 4)


def test_failing_on_the_base_too_excuses_nothing(tmp_path):
    clone = shop(tmp_path, suite('changed_tests = "allow"'), {"tests/test_old.py": BROKEN})
    done = attempt(clone, {CODE: RIGHT + "\n"})
    assert (done.status, done.reasons, done.json["results"][0]["verdict"]) == (
        1,
        ["already_failing"],
        "UNKNOWN",
    )
    assert messages(done) == ["test_old::test_broken fails, and does on the base too\nAssertionError"]
    assert messages(attempt(clone, {CODE: WRONG})) == ["test_boxes::test_one_over fails\nAssertionError"]
    assert "lets wrong code land" in clone.cli("lint").out


def test_a_red_base_is_mended_by_its_code_and_not_by_its_tests(tmp_path):
    clone = shop(tmp_path, suite(), {CODE: WRONG})
    assert attempt(clone, {CODE: RIGHT}).status == 0
    for hidden in ("pass", "return 'skip'"):
        assert attempt(clone, {TEST: TESTS.replace("assert boxes(13) == 2", hidden)}).reasons == [
            "tests_changed"
        ]
    assert attempt(clone, {TEST: TESTS.partition("def test_one")[0]}).reasons == ["tests_changed"]
    assert attempt(clone, {TASK: suite("timeout = 900"), ".receipt-checker/signers": ""}).status == 0


@needs("ssh-keygen")
def test_a_confirmation_lifts_no_red_suite(tmp_path):
    key, line = ssh_key(tmp_path, "reviewer")
    clone = shop(tmp_path, suite('signers = "signers"'), {"tests/test_old.py": BROKEN, "signers": line})
    for old, reasons in (
        (BROKEN + "\n", ["already_failing"]),
        (BROKEN.replace("assert False", "return 'skip'"), []),
    ):
        clone.stage({"tests/test_old.py": old})
        clone.cli("confirm", "job", "--check", "tests", "--key", key)
        assert clone.ask("check").reasons == reasons


def test_only_an_accepted_change_leaves_runs_to_believe(tmp_path):
    test = f"import os\ndef test_day():\n    assert not os.path.exists('{tmp_path}/later')\n"
    clone = shop(tmp_path, suite(), {"tests/test_old.py": test})
    assert attempt(clone, {CODE: RIGHT + "\n"}).status == 0
    (tmp_path / "later").touch()
    assert attempt(clone, {CODE: RIGHT + "\n\n"}).reasons == ["already_failing"]
    (tmp_path / "later").unlink()
    assert attempt(clone, {CODE: RIGHT + "\n\n"}).status == 0


def test_a_run_is_not_believed_once_what_it_was_given_has_changed(tmp_path, monkeypatch):
    test = (
        "import os\ndef test_it():\n    assert open('data/a/b').read() + os.environ.get('MODE', '') == ''\n"
    )
    task = suite('borrow = ["data"]\npass_env = ["MODE"]')
    clone = shop(tmp_path, task, {"tests/test_old.py": test, ".gitignore": "data\n"})
    for content, mode, status in (("", "", 0), ("other", "", 1), ("", "", 0), (None, "other", 1)):
        clone.write({} if content is None else {"data/a/b": content})
        monkeypatch.setenv("MODE", mode)
        assert attempt(clone, {CODE: RIGHT + "\n"}).status == status


def test_a_new_test_has_to_run(tmp_path):
    skipped = "def test_later():\n    return 'skip'\n"
    clone = shop(tmp_path, suite(), {"tests/test_old.py": skipped})
    assert attempt(clone, {CODE: RIGHT + "\n"}).status == 0
    done = attempt(clone, {"tests/test_new.py": skipped})
    assert done.reasons == ["tests_changed"]
    assert messages(done) == ["test_new::test_later is new, and is skipped or expected to fail"]


def test_tests_that_never_loaded_cannot_be_swapped_for_others(tmp_path):
    clone = shop(tmp_path, suite(), {CODE: "def boxes(:\n"})
    assert attempt(clone, {TEST: "def test_nothing():\n    pass\n"}).reasons == ["tests_changed"]


def test_a_base_that_does_not_load_can_be_repaired_but_not_at_the_cost_of_its_tests(tmp_path):
    clone = shop(tmp_path, suite(), {CODE: "def boxes(:\n"})
    assert attempt(clone, {CODE: RIGHT}).status == 0
    assert attempt(clone, {CODE: RIGHT, TEST: TESTS.partition("def test_one")[0]}).reasons == [
        "tests_changed"
    ]
    assert attempt(clone, REWRITTEN).reasons == ["tests_changed"]


def test_a_test_that_the_change_adds_cannot_prop_up_the_old_ones(tmp_path):
    prop = "import shop.boxes\nshop.boxes.boxes = lambda units: units - 11\n"
    assert attempt(shop(tmp_path, suite()), {CODE: WRONG, "tests/test_a.py": prop}).reasons == [
        "tests_changed"
    ]


def test_tests_with_one_id_are_counted(tmp_path):
    clone = shop(tmp_path, suite(), {"run.py": RUNNER.replace('name="{name}"', 'name="same"')})
    assert attempt(clone, {CODE: WRONG}).reasons == ["test_failed"]
    assert attempt(clone, {TEST: TESTS.partition("def test_one")[0]}).reasons == ["tests_changed"]


@pytest.mark.parametrize(
    ("files", "said"),
    [
        ({CODE: RIGHT + "\n"}, "no test matches test_new::test_[1]"),
        ({"tests/test_new.py": "globals()['test_[1]'] = lambda: 'skip'"}, "must pass, but is skipped"),
        (
            {"tests/test_new.py": "globals()['test_[1]'] = lambda: None"},
            "which must pass in the base's version",
        ),
    ],
)
def test_a_test_that_must_pass_is_the_bases(tmp_path, files, said):
    done = attempt(shop(tmp_path, suite('must_pass = ["test_new::test_[1]"]')), files)
    assert (done.reasons, said in messages(done)[0]) == (["test_failed"], True)


def test_a_test_that_must_pass_cannot_be_dropped(tmp_path):
    clone = shop(tmp_path, suite('must_pass = ["test_boxes::*"]\nchanged_tests = "allow"'))
    assert attempt(clone, {TEST: TESTS.partition("def test_one")[0]}).reasons == ["test_failed"]
    assert attempt(clone, REWRITTEN).reasons == ["test_failed"]
    assert attempt(clone, {TEST: TESTS + "def test_more():\n    pass\n"}).status == 0


def test_allowed_changes_to_tests_come_first_and_cannot_be_claimed(tmp_path):
    clone = shop(tmp_path, suite('changed_tests = "allow"'))
    clone.deliver(REWRITTEN)
    assert json.loads(clone.read(*clone.receipts()))["predicate"]["verdict"] == "UNKNOWN"
    for name in FORMATS:
        done = clone.cli("check", "--commit", "HEAD", "--format", name)
        assert done.status == 0
        assert -1 < done.out.find("one_over") < (done.out + CODE).find(CODE), name
    assert clone.ask("check", "--commit", "HEAD", "--task", "job").reasons == ["tests_changed"]


@pytest.mark.parametrize(
    ("script", "more", "reason"),
    [
        ("exit 0", "", "no_test_report"),
        ("echo '<testsuite/>' > $0", "", "no_test_report"),
        ("echo '<testcase><skipped/></testcase>' > $0", "", "no_test_report"),
        ("echo '<testcase' > $0", "", "no_test_report"),
        ("mkfifo $0", "", "no_test_report"),
        ("echo '<testcase/>' > $0; truncate -s 65M $0", "", "no_test_report"),
        ("echo '<testcase/>' > $0; exit 3", "", "command_failed"),
        ("echo '<testcase/>' > $0; sleep 60", "timeout = 0.2", "command_failed"),
        ("echo '<testcase/>' > $0", 'setup = [["false"]]', "command_failed"),
        (
            "echo '<testcase/>' > $0",
            'setup = [["no-such"]]\nchanged_tests = "allow"',
            "command_not_run",
        ),
        ("mkdir $0; echo '<a/>' > $0/a.xml; echo '<testcase/>' > $0/b.xml", "", None),
    ],
)
def test_what_counts_as_a_run(tmp_path, script, more, reason):
    words = json.dumps(["sh", "-c", script, "{report}"])
    check = f'kind = "tests"\nrun = {words}\ntests = ["tests/**"]\n{more}'
    assert attempt(shop(tmp_path, change_task(check)), {CODE: WRONG}).reasons == ([reason] if reason else [])


@pytest.mark.parametrize("prolog", ["", '<?xml version="1.0"?>\n<!-- <a> -->', "\ufeff\ufeff", "\x01"])
def test_a_report_expands_no_entity(prolog):
    with pytest.raises(BadData, match="DOCTYPE"):
        junit.parse(f'{prolog}<!DOCTYPE a [<!ENTITY x "y">]><testcase name="&x;"/>'.encode())


def test_a_report_nests_only_so_deep():
    assert junit.parse(b"<a>" * 100 + b"</a>" * 100) == []
    with pytest.raises(BadData, match="deeper"):
        junit.parse(b"<a>" * 101 + b"</a>" * 101)


def test_a_report_may_have_a_namespace_and_quote_a_page():
    report = b"""<testsuite xmlns="urn:junit" name="pages">
      <testcase name="home"><failure><![CDATA[<!DOCTYPE html>]]></failure></testcase></testsuite>"""
    assert junit.parse(report) == [("::home", "failed", "\n<!DOCTYPE html>", "pages")]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_reports_as_runners_write_them(encoding):
    report = """<?xml version="1.0" encoding="UTF-8"?><testsuites><testsuite><testsuite>
      <testcase classname="a" name="é"><system-out>\x01 failure</system-out></testcase>
      <testcase classname="a" name="red">
        <error message="&#x1B;[31mboom\x1b[0m"><![CDATA[#x1B[1mat x]]></error></testcase>
      <testcase name="retried"><flakyFailure/></testcase>
      <testcase name="todo"><failure/><skipped type="todo"/></testcase>
      <testcase name="off" status="notrun"/>
    </testsuite></testsuite></testsuites>"""
    assert [(case.id, case.state, case.detail.split()) for case in junit.parse(report.encode(encoding))] == [
        ("a::é", "passed", []),
        ("a::red", "failed", ["boom", "at", "x"]),
        ("::retried", "passed", []),
        ("::todo", "skipped", []),
        ("::off", "skipped", []),
    ]


def test_a_report_is_read_as_it_declares_whatever_a_test_printed():
    declared = '<?xml version="1.0" encoding="ISO-8859-1"?><testcase name="é"/>'.encode("latin-1")
    stray = '<testcase name="é"><system-out>'.encode() + b"\xff\0</system-out></testcase>"
    assert [case.id for report in (declared, stray) for case in junit.parse(report)] == ["::é", "::é"]
    with pytest.raises(BadData, match="declares rot13"):
        junit.parse(declared.replace(b"ISO-8859-1", b"rot13"))


def reported(tmp_path, files, more=""):
    """A suite whose report is the file `code`, as the script tests/filter changes it."""
    words = json.dumps(["sh", "-c", "sh tests/filter < code > $0", "{report}"])
    task = change_task(f'kind = "tests"\nrun = {words}\ntests = ["tests/**"]\n{more}')
    return shop(tmp_path, task, {"tests/filter": "cat", **files})


def cases(*names, failing=()):
    marks = {name: "<failure/>" if name in failing else "" for name in names}
    return (
        f"""<a>{"".join(f'<testcase name="{name}">{mark}</testcase>' for name, mark in marks.items())}</a>"""
    )


def test_cases_may_change_their_ids_if_as_many_pass(tmp_path):
    clone = reported(tmp_path, {"code": cases("a[1]", "a[2]", "b")})
    assert attempt(clone, {"code": cases("a[3]", "a[4]", "b")}).status == 0
    assert attempt(clone, {"code": cases("a[3]", "b")}).reasons == ["tests_changed"]
    one_more = cases("a[1]", "a[2]", "a[3]", "b", failing=["a[3]"]).replace("failure", "skipped")
    assert attempt(clone, {"code": one_more}).reasons == ["tests_changed"]
    hidden = {
        "code": cases("a[1]", "a[2]", "b", failing=["a[2]"]),
        "tests/filter": "sed 's/2]/3]/; s/<failure.>//'",
    }
    assert attempt(clone, hidden).reasons == ["tests_changed"]


def test_a_failing_status_under_the_bases_tests_counts(tmp_path):
    clone = reported(tmp_path, {"code": cases("a"), "tests/filter": "cat; test ! -e broken"})
    assert attempt(clone, {"broken": "", "tests/filter": "cat"}).reasons == ["tests_changed"]


def test_two_tests_of_one_name_are_told_apart_by_their_suites(tmp_path):
    def report(failing):
        suites = (
            f'<testsuite name="{name}">{cases("works", failing=["works"] * (name == failing))}</testsuite>'
            for name in "xy"
        )
        return f"<a>{''.join(suites)}</a>"

    assert messages(attempt(reported(tmp_path, {"code": report("x")}), {"code": report("y")})) == [
        "works in y fails"
    ]


def test_a_file_that_only_fails_to_load_on_the_old_code_proves_nothing(tmp_path):
    clone = shop(tmp_path, suite('new_tests = "fail_on_base"'))
    files = {CODE: RIGHT + "FIXED = True\n", "tests/test_new.py": "from shop.boxes import FIXED\n"}
    assert attempt(clone, files).reasons == ["tests_prove_nothing"]
    files["tests/test_new.py"] += "def test_it():\n    assert FIXED\n"
    assert attempt(clone, files).status == 0


def test_a_skipped_subtest_does_not_hide_one_that_fails(tmp_path):
    def report(marks):
        others = cases("ok")
        return f'<a>{others}<testcase name="sub">{marks}</testcase></a>'

    skip = '<skipped type="pytest.skip"/>'
    clone = reported(tmp_path, {"code": report(skip)})
    for marks in (f"<error/>{skip}", f"{skip}<error/>"):
        assert messages(attempt(clone, {"code": report(marks)})) == ["sub fails"]
    hidden = {"code": report(f"{skip}<error/>"), "tests/filter": "sed 's/<error.>//'"}
    assert attempt(clone, hidden).reasons == ["tests_changed"]


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("package.json", '{"version": "%s", "ava": "%s"}'),
        ("pyproject.toml", "project.version = '%s'\ntool = '%s'"),
    ],
)
def test_a_new_version_number_is_no_edit_to_the_tests(tmp_path, path, text):
    test = f"def test_agrees():\n    assert open('version').read() in open('{path}').read()\n"
    task = suite().replace('"tests/**"', f'"tests/**", "{path}"')
    clone = shop(tmp_path, task, {"tests/test_a.py": test, "version": "1.0", path: text % ("1.0", "a")})
    assert attempt(clone, {"version": "2.0", path: text % ("2.0", "a")}).status == 0
    assert attempt(clone, {"version": "2.0", path: text % ("2.0", "b")}).status == 0
    assert attempt(clone, {"version": "2.0", path: text % ("3.0", "2.0")}).reasons == ["tests_changed"]
    assert attempt(clone, {"version": "2.0", path: text % ("1.0", "2.0")}).reasons == ["tests_changed"]


def test_a_mark_that_no_report_shows_is_read_from_the_file(tmp_path):
    old = "test.fails('known', f)\n"
    clone = shop(tmp_path, suite(), {"tests/a.test.ts": old})
    assert attempt(clone, {"tests/a.test.ts": old + "test('more', f)"}).status == 0
    assert attempt(clone, {"tests/a.test.ts": old + "it.concurrent.failing('more', f)"}).reasons == [
        "tests_changed"
    ]
