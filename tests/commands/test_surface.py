"""Help, errors, colour and progress."""

import os
import pty
import subprocess

import pytest

import receipt_checker
from receipt_checker.cli import COMMANDS
from tests.support.clone import Clone
from tests.support.examples import INVENTORY, REPORT, RIGHT, TASK, WRONG


def on_terminal(clone, **env):
    ours, theirs = pty.openpty()
    options = {"cwd": clone.path, "env": os.environ | {"TERM": "xterm"} | env}
    subprocess.run(["receipt-checker", "check"], stdout=theirs, stderr=theirs, **options)
    try:
        return os.read(ours, 65536).decode()
    finally:
        os.close(ours)
        os.close(theirs)


@pytest.mark.cold
@pytest.mark.parametrize("name", COMMANDS)
def test_each_command_has_an_example(empty, name):
    done = empty.run("receipt-checker", name, "--help")
    assert (done.status, f"examples:\n  receipt-checker {name}" in done.out) == (0, True)


def test_version(empty):
    assert empty.cli("--version").out == f"receipt-checker {receipt_checker.__version__}\n"


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("chek", "did you mean 'check'"),
        ("check --al", "--al"),
        ("check --shard 3/2", "I/N"),
        ("check --commit nothing", "names no commit"),
        ("check --commit=--all", "names no commit"),
        ("verify inventry", "did you mean 'inventory'"),
        ("verify", "Name a task"),
        ("verify --manifest absent.toml", "absent.toml"),
    ],
)
def test_a_mistake_is_exit_2_with_its_cause(clone, arguments, cause):
    done = clone.ask(*arguments.split())
    assert (done.status, done.json["accepted"], cause in done.json["error"]) == (2, False, True)


def test_outside_a_repository_and_without_git(clone):
    assert Clone(clone.path.parent).cli("check").stopped("not in a git repository")
    command = clone.run("which", "receipt-checker").out.strip()
    done = clone.run(command, "check", env={"PATH": os.path.dirname(command)})
    assert (done.status, done.err.splitlines()[0]) == (2, "error: git was not found on PATH.")


def test_colour_follows_the_terminal_and_no_color(clone):
    clone.stage({REPORT: WRONG})
    assert "\x1b[1;31mFAIL" in on_terminal(clone)
    assert "\x1b" not in on_terminal(clone, NO_COLOR="1") + clone.cli("check").out


def test_long_work_shows_progress_on_a_terminal(clone):
    clone.land({TASK: INVENTORY + '[[check]]\nkind = "command"\nrun = ["sleep", "2"]'})
    clone.stage({REPORT: RIGHT})
    assert "\rChecking artifacts: 0 of 1" in on_terminal(clone)


def test_a_redirected_report_is_utf_8_whatever_the_code_page(clone):
    clone.land({TASK: INVENTORY.replace(REPORT, "*.json")})
    clone.stage({"zażółć.json": WRONG})
    assert "zażółć.json" in clone.run("receipt-checker", "check", env={"PYTHONIOENCODING": "cp1252"}).out
