"""A small Python project, and a runner for it that starts far faster than pytest."""

import json
import sys

from tests.support.clone import land

CODE, TEST = "shop/boxes.py", "tests/test_boxes.py"
TASK = ".receipt-checker/tasks/job.toml"
RIGHT = "from shop.sizes import SIZE\n\n\ndef boxes(units):\n    return max(1, (units + SIZE - 1) // SIZE)\n"
WRONG = RIGHT.replace("(units + SIZE - 1)", "units")
TESTS = """\
from shop.boxes import boxes


def test_full():
    assert boxes(12) == 1


def test_one_over():
    assert boxes(13) == 2
"""
PROJECT = {
    CODE: RIGHT,
    TEST: TESTS,
    "shop/__init__.py": "",
    "shop/sizes.py": "SIZE = 12\n",
    "shop/dead.py": "UNUSED = 1\n",
    "ci.yml": "on: push\n",
}
RUNNER = """\
import glob, os, runpy, sys
sys.path.insert(0, "")
if "RUN_LOG" in os.environ:
    open(os.environ["RUN_LOG"], "a").write(".")
cases = ""
for path in sorted(glob.glob("tests/test_*.py")):
    for name, test in runpy.run_path(path).items():
        if name.startswith("test_"):
            try:
                mark = "<skipped/>" if test() == "skip" else ""
            except Exception as error:
                mark = f'<failure message="{type(error).__name__}"/>'
            cases += f'<testcase classname="{path[6:-3]}" name="{name}">{mark}</testcase>'
open(sys.argv[1], "w").write(f"<testsuite>{cases}</testsuite>")
sys.exit("<failure" in cases)
"""
RUN = json.dumps([sys.executable, "-S", "run.py", "{report}"])


def change_task(check, top="", artifacts="**"):
    return f'version = 1\njudge = "change"\nartifacts = ["{artifacts}"]\n{top}\n[[check]]\n{check}\n'


def suite(more="", top=""):
    return change_task(f'kind = "tests"\nrun = {RUN}\ntests = ["tests/**"]\n{more}', top)


def base(task, files=None):
    return {**PROJECT, "run.py": RUNNER, TASK: task, **(files or {})}


def shop(folder, task, files=None):
    return land(folder, base(task, files))


def attempt(clone, files, *options):
    """The verdict on a change, which is then undone."""
    clone.stage(files)
    done = clone.ask("check", *options)
    clone.git("reset", "--hard")
    return done


def findings(done):
    return [
        item for result in done.json["results"] for check in result["checks"] for item in check["findings"]
    ]


def messages(done):
    return [finding["message"] for finding in findings(done)]
