"""The push gate, after the commit hook was skipped."""

import hashlib
import json

import pytest

from tests.support.clone import Clone
from tests.support.examples import (
    BASE,
    FOR_MOVED_STOCK,
    MOVED_STOCK,
    REPORT,
    RIGHT,
    STOCK,
    TASK,
    WEAK,
    WRONG,
    report,
)


@pytest.mark.cold
def test_what_skipped_the_commit_hook_cannot_be_pushed(guarded):
    guarded.sneak({REPORT: RIGHT})
    assert guarded.push().blocked("missing_receipt")
    guarded.cli("stage", "--all")
    guarded.sneak()
    (receipt,) = guarded.receipts()
    guarded.sneak({REPORT: report(note=1)})
    assert guarded.push().blocked("stale_receipt")
    digests = (hashlib.sha256(text.encode()).hexdigest() for text in (RIGHT, WRONG))
    guarded.sneak({REPORT: WRONG, receipt: guarded.read(receipt).replace(*digests)})
    assert guarded.push().blocked("wrong_total")
    guarded.sneak({REPORT: RIGHT})
    assert guarded.push().blocked("invalid_receipt")
    assert guarded.cli("stage", "--all").status == 0
    guarded.sneak()
    assert guarded.push().status == 0


def test_a_branch_that_is_not_checked_out_a_tag_and_a_second_ref(guarded):
    guarded.sneak({REPORT: WRONG})
    guarded.git("tag", "--annotate", "--message=v1", "v1")
    guarded.git("switch", "--create", "a-good-one", "origin/main")
    guarded.deliver({REPORT: RIGHT})
    assert guarded.push("agent").blocked("wrong_total")
    assert guarded.push("v1").blocked("wrong_total")
    guarded.cli("install")
    assert guarded.push("a-good-one", "agent").blocked("wrong_total", "refs/heads/agent")
    assert guarded.remote.git("for-each-ref", "--format=%(refname)") == "refs/heads/main"


def test_a_push_to_the_base_is_judged_by_the_tip_that_it_replaces(guarded):
    guarded.sneak({TASK: WEAK, REPORT: WRONG})
    assert guarded.push("HEAD:main").blocked("wrong_total")


@pytest.mark.parametrize("runner", ["plain", "pre-commit"])
def test_the_first_push_is_judged_whole_by_its_own_tasks(clone, tmp_path, runner):
    clone.guard_with(runner)
    clone.git("remote", "remove", "origin")
    clone.git("remote", "add", "origin", str(Clone.init(tmp_path / "new.git", "--bare").path))
    clone.git("switch", "main")
    clone.sneak({REPORT: WRONG})
    assert clone.push("main").blocked("wrong_total")
    clone.deliver({REPORT: RIGHT})
    assert clone.push("main").status == 0


def test_the_base_may_have_moved_on_the_remote(hooked):
    other = hooked.other()
    other.sneak({"theirs.txt": ""})
    other.git("push")
    hooked.sneak({"mine.txt": ""})
    assert hooked.push("+HEAD:main").stopped("git fetch origin")


def test_a_receipt_survives_rebase_squash_and_a_formatter(hooked):
    hooked.deliver({REPORT: RIGHT})
    (receipt,) = hooked.receipts()
    restated = json.loads(hooked.read(receipt))
    restated["predicate"]["checks"][0]["reason"] = "other words"
    hooked.sneak({receipt: json.dumps(restated, sort_keys=True, indent="\t").replace("\n", "\r\n")})
    hooked.land({"theirs.txt": ""})
    hooked.git("rebase", "origin/main")
    assert hooked.push().status == 0
    hooked.git("reset", "--soft", "origin/main")
    assert hooked.commit().status == 0
    assert (hooked.push("+HEAD").status, hooked.receipts()) == (0, [receipt])


def test_two_clones_write_the_same_receipt_whatever_their_line_endings(guarded):
    other = guarded.other()
    other.deliver({REPORT: RIGHT})
    guarded.git("config", "core.autocrlf", "true")
    assert guarded.commit({REPORT: RIGHT.replace("\n", "\r\n")}).status == 0
    assert guarded.git("rev-parse", "HEAD:.receipts") == other.git("rev-parse", "HEAD:.receipts")
    assert (guarded.status(), guarded.push().status) == ([], 0)
    assert (
        guarded.ask("verify", "inventory").json["results"][0]["sha256"]
        == hashlib.sha256(RIGHT.encode()).hexdigest()
    )


def test_a_new_input_lands_first_and_the_artifact_second(hooked):
    hooked.deliver({REPORT: RIGHT})
    hooked.land()
    assert hooked.commit({STOCK: MOVED_STOCK}).status == hooked.push("HEAD:main").status == 0
    assert hooked.ask("check", "--all").reasons == ["wrong_rows"]
    assert hooked.commit({"notes.txt": "unrelated"}).status == hooked.push().status == 0
    assert hooked.commit({REPORT: FOR_MOVED_STOCK}).status == hooked.push("HEAD:main").status == 0


def test_a_merge_that_undoes_the_base_is_judged(hooked):
    hooked.sneak({REPORT: WRONG})
    hooked.land()
    hooked.land({REPORT: RIGHT})
    assert hooked.push().status == 0, "it is only behind"
    hooked.git("merge", "--no-ff", "--no-verify", "--strategy=ours", "origin/main")
    assert hooked.push().blocked("wrong_total")


def test_touching_only_the_receipt_brings_its_artifact_along(clone):
    clone.deliver({REPORT: RIGHT})
    clone.land()
    clone.sneak({clone.receipts()[0]: None})
    assert clone.ask("check", "--commit", "HEAD").reasons == ["missing_receipt"]


@pytest.mark.parametrize(
    ("name", "reason"),
    [
        ("ghost/a.json", "orphan_receipt"),
        ("inventory/other.json", "orphan_receipt"),
        (f"inventory/{REPORT}", "missing_artifact"),
    ],
)
def test_a_receipt_for_nothing(clone, name, reason):
    clone.sneak({f".receipts/{name}.0123456789ab.json": "{}"})
    assert clone.ask("check", "--commit", "HEAD").reasons == [reason]
    clone.cli("prune")
    clone.sneak()
    assert clone.ask("check", "--commit", "HEAD").reasons == []


def test_an_unrelated_history_is_judged_on_the_files_that_it_holds(hooked):
    hooked.deliver({REPORT: RIGHT})
    hooked.land()
    hooked.git("switch", "--orphan", "pages")
    assert hooked.commit({"index.html": ""}).status == hooked.push().status == 0
    hooked.sneak({REPORT: WRONG})
    assert hooked.push().blocked("wrong_total")


def test_deletions_and_tags_of_blobs_pass(hooked):
    hooked.git("tag", "blob", f"HEAD:{next(iter(BASE))}")
    assert hooked.push("agent", "blob").status == hooked.push(":agent").status == 0


def test_the_receipt_of_a_file_that_the_branch_dropped_is_inert(hooked):
    assert hooked.commit({REPORT: RIGHT}).status == hooked.commit({REPORT: None}).status == 0
    assert hooked.push().status == hooked.cli("check", "--all").status == 0
    hooked.git("reset", "--soft", "origin/main")
    assert hooked.commit().blocked("missing_artifact", "receipt-checker prune")
