"""Delivered code gets only the variables that its check names, and their values go nowhere."""

import json

import pytest

from receipt_checker.output import FORMATS
from tests.support.shop import CODE, attempt, change_task, messages, shop
from tests.support.tools import needs

TOOLS = ["JAVA_HOME", "RUSTC_WRAPPER", "HTTP_PROXY"]
SECRET = "k3y-9f8e7d6c5b4a-Zq"


@pytest.fixture(autouse=True)
def token(monkeypatch):
    monkeypatch.setenv("DEPLOY_TOKEN", SECRET)


def running(script, kind="command", more='pass_env = ["DEPLOY_*"]'):
    return change_task(f'kind = "{kind}"\nrun = {json.dumps(["sh", "-c", script, "{report}"])}\n{more}')


@pytest.mark.parametrize(
    ("more", "given"),
    [
        ("", TOOLS),
        ('pass_env = ["DEPLOY_*"]', [*TOOLS, "DEPLOY_TOKEN"]),
        ('pass_env = ["*"]', [*TOOLS, "HTTPS_PROXY", "DEPLOY_TOKEN", "CARGO_TOKEN"]),
        pytest.param('pass_env = ["DEPLOY_TOKEN"]\nsandbox = true', ["DEPLOY_TOKEN"], marks=needs("bwrap")),
    ],
)
def test_a_program_gets_what_tool_chains_need_and_what_is_named(tmp_path, monkeypatch, more, given):
    variables = {
        "JAVA_HOME": "/java",
        "RUSTC_WRAPPER": "sccache",
        "HTTP_PROXY": "http://proxy.invalid",
        "HTTPS_PROXY": "http://me:password@proxy.invalid",
        "DEPLOY_TOKEN": SECRET,
        "CARGO_TOKEN": SECRET,
        "GIT_AUTHOR_NAME": "me",
    }
    for name, value in variables.items():
        monkeypatch.setenv(name, value)
    script = "".join(f'test -n "${name}" && echo {name.lower()[::-1]}\n' for name in variables) + "exit 1"
    lines = messages(attempt(shop(tmp_path, running(script, more=more)), {CODE: ""}))[0].splitlines()[1:]
    assert [line[::-1].upper() for line in lines] == given


def report(content):
    return f"echo \"<a><testcase name='ok'/>{content}</a>\" > $0"


TESTS = 'pass_env = ["DEPLOY_TOKEN"]\ntests = ["tests/**"]'


@pytest.mark.parametrize(
    ("task", "status"),
    [
        (running("echo $DEPLOY_TOKEN; echo $DEPLOY_TOKEN | cut -c3-14 >&2; exit 1"), 1),
        (running("""printf '{"findings": [{"observed": ["%s"]}]}' $DEPLOY_TOKEN"""), 1),
        (
            running(report("<testcase name='a'><failure>$DEPLOY_TOKEN</failure></testcase>"), "tests", TESTS),
            1,
        ),
        (running(report("<testcase name='$DEPLOY_TOKEN'><failure/></testcase>"), "tests", TESTS), 1),
        (running(report("<testcase name='$DEPLOY_TOKEN'/>"), "tests", TESTS), 0),
        (running("echo $DEPLOY_TOKEN > ci.yml", "generated", 'pass_env = ["D*"]\noutputs = ["ci.yml"]'), 1),
    ],
)
def test_a_passed_value_is_neither_printed_nor_kept(tmp_path, task, status):
    clone = shop(tmp_path, task)
    clone.stage({CODE: ""})
    done = clone.cli("check", *(f"--report={name}=out.{name}" for name in FORMATS))
    assert (done.status, clone.cli("stage").status) == (status, status)
    kept = [path.read_text(errors="replace") for path in clone.path.rglob("*") if path.is_file()]
    objects = clone.git("cat-file", "--batch-all-objects", "--batch")
    assert [text for text in (done.text, objects, *kept) if SECRET[4:12] in text] == []


def test_remembered_runs_are_private(tmp_path):
    clone = shop(tmp_path, running("true"))
    attempt(clone, {CODE: ""})
    assert {path.stat().st_mode & 0o077 for path in (clone.path / ".git/receipt-checker/runs").iterdir()} == {
        0
    }
