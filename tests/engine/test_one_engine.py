"""What every gate has in common, since all reach their verdict one way."""

import json
import random

import pytest

from tests.support.examples import POLICY, REPORT, RIGHT, TASK
from tests.support.tools import manifest

REPORTER = """kind = "command"\nrun = ["echo", '{"reasons": ["%s"]}']"""


def sent_back(clone):
    return json.loads(clone.cli("hook", "agent-stop", "--agent", "claude", stdin="{}").out).get("reason", "")


def test_the_stop_hook_blocks_a_file_with_no_task(clone):
    clone.land({POLICY: 'version = 1\nrequire_task = ["reports/**"]'})
    clone.write({"scratch.txt": "notes"})
    assert sent_back(clone) == ""
    clone.write({"reports/other.json": "{}"})
    assert "reports/other.json has no_task" in sent_back(clone)


def test_the_stop_hook_blocks_an_edit_that_agents_may_not_make(clone):
    clone.land({POLICY: 'version = 1\n[agents]\nforbid = ["notes.txt"]'})
    clone.sneak({"notes.txt": "a person's edit"})
    assert sent_back(clone) == ""
    clone.write({"notes.txt": "an agent's edit"})
    assert "notes.txt has forbidden_path" in sent_back(clone)


def test_a_delivery_beside_every_file_is_no_change_to_the_rules(clone):
    checks = 'kind = "schema"\ninline = {}\n[[check]]\nkind = "command"\nrun = ["true"]\nfiles = ["**"]'
    clone.land({TASK: manifest(checks, "reports/*.json"), REPORT: "{}"})
    clone.git("merge", "origin/main")
    clone.stage({REPORT: RIGHT})
    report = clone.ask("check").json
    assert (report["accepted"], report["rule_changes"]) == (True, None)


def test_a_verifiers_codes_are_not_taken_for_ours(clone):
    clone.write({REPORT: RIGHT})
    for code in ("missing_artifact", "stale_receipt", "deferred"):
        clone.land({TASK: manifest(REPORTER % code, REPORT)})
        inventory, _ = clone.ask("status").json["tasks"]
        assert (inventory["state"], inventory["next_step"].split()[0]) == ("failing", "fix")


def test_the_start_up_cache_lets_through_only_what_the_engine_would(clone):
    policy = 'version = 1\nrequire_task = ["need/**"]\nagents.forbid = ["keep/*"]'
    checks = (
        'kind = "schema"\npath = "s/a.json"\n[[check]]\nkind = "command"\nrun = ["true"]\nfiles = ["t/*"]'
    )
    task = manifest(checks, "out/*.json", 'inputs.x = { path = "in/a.json", source = "change" }')
    clone.sneak({POLICY: policy, TASK: task, "s/a.json": '{"$ref": "b"}', "s/b": "{}", "in/a.json": "{}"})
    clone.land()
    chance, folders = random.Random(0), ["need", "keep", "s", "t", "in", "out", "out/deep", "other"]
    outcomes = set()
    for _ in range(25):
        clone.git("reset", "--hard")
        clone.stage({f"{chance.choice(folders)}/{chance.choice(['a.json', 'b'])}": "true"})
        cached, plain = clone.ask("check"), clone.ask("check", "--base", "origin/main")
        assert cached == plain
        outcomes.add((bool(plain.json["results"]), bool(plain.json["rule_changes"])))
    assert outcomes >= {(False, False), (True, False), (False, True)}


def test_a_commit_that_loads_only_its_own_tasks_gets_the_same_report(clone):
    tasks = {
        "a": manifest('kind = "schema"\npath = "in/a.json"', "out/a*"),
        "b": manifest(
            'kind = "schema"\ninline = {}', "out/*", 'inputs.x = { path = "in/b.json", source = "change" }'
        ),
        "c": manifest('kind = "diff"\nforbid = ["out/c.json"]', "src/*", 'judge = "change"'),
        "d": manifest('kind = "schema"\ninline = {}', "other/*", 'lifetime = "once"'),
    }
    files = {f".receipt-checker/tasks/{name}.toml": text for name, text in tasks.items()}
    clone.sneak(
        {**files, "in/a.json": "{}", "in/b.json": "{}", POLICY: 'version = 1\nrequire_task = ["other/a*"]'}
    )
    clone.land()
    chance, seen = random.Random(0), set()
    folders = ["in", "out", "src", "other", *(f".receipts/{name}/out" for name in "abde")]
    for number in range(30):
        for folder in chance.sample(folders, 2):
            suffix = ".0123456789ab.json" * folder.startswith(".receipts")
            clone.stage(
                {f"{folder}/{chance.choice('abc')}.json{suffix}": chance.choice(["{}", "false", "["])}
            )
        cached, plain = clone.ask("check"), clone.ask("check", "--base", "origin/main")
        assert cached == plain
        seen.update(result["task"] for result in plain.json["results"])
        clone.sneak() if number % 3 == 0 else clone.git("reset", "--hard", "origin/main")
    assert seen >= set(tasks)


def test_a_commit_that_concerns_no_task_loads_no_code_for_judging(clone):
    clone.stage({"notes.txt": "more"})
    script = (
        "import sys; from receipt_checker.cli import main; main(['hook', 'pre-commit']); print(*sys.modules)"
    )
    _, loaded = (set(clone.run("python", "-c", script).out.split()) for _ in range(2))
    assert "receipt_checker.gates.startup_cache" in loaded
    assert not loaded & {"git", "dataclasses", "decimal", "tempfile", "receipt_checker.tasks"}


def test_a_link_in_place_of_a_guarded_folder_needs_a_task(clone):
    clone.land({POLICY: 'version = 1\nrequire_task = ["exports/**"]'})
    (clone.path / "exports").symlink_to("data")
    clone.git("add", "exports")
    assert clone.ask("check", "--base", "origin/main").reasons == clone.ask("check").reasons == ["no_task"]


@pytest.mark.cold
def test_the_message_hook_starts_python_only_where_it_could_block(hooked):
    def starts(message):
        done = hooked.commit({"notes.txt": message}, message=message, env={"PYTHONVERBOSE": "1"})
        return done.err.count("import 'receipt_checker.cli'")

    assert starts("Plain") == 1
    assert starts("Work\n\ncompletes-TASK: inventory") == 2
    hooked.write({".git/hooks/commit-msg.chained": ""})
    assert starts("Chained") == 2
    hooked.write({".git/hooks/commit-msg.chained": None})
    hooked.land({POLICY: 'version = 1\nagents.forbid = ["notes.txt"]'})
    assert hooked.commit({"notes.txt": "x"}, message="Work\n\nAssisted-by: a model").blocked("forbidden_path")
