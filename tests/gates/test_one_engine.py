"""What every gate has in common, since all reach their verdict one way."""

import json
import random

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


def test_a_link_in_place_of_a_guarded_folder_needs_a_task(clone):
    clone.land({POLICY: 'version = 1\nrequire_task = ["exports/**"]'})
    (clone.path / "exports").symlink_to("data")
    clone.git("add", "exports")
    assert clone.ask("check", "--base", "origin/main").reasons == clone.ask("check").reasons == ["no_task"]
