"""The commit and merge gates, through real commits."""

import hashlib
import json

import pytest

from tests.support.clone import Clone
from tests.support.examples import (
    BASE,
    INVENTORY,
    POLICY,
    REPORT,
    RIGHT,
    STOCK,
    TASK,
    WEAK,
    WRONG,
    report,
)


@pytest.mark.cold
def test_staged_bytes_are_judged_and_not_those_on_disk(guarded):
    guarded.stage({REPORT: WRONG})
    guarded.write({REPORT: RIGHT})
    assert guarded.commit().blocked("wrong_total")
    assert guarded.read(REPORT) == RIGHT
    guarded.stage({REPORT: RIGHT})
    guarded.write({REPORT: WRONG})
    assert guarded.commit().status == 0
    (receipt,) = guarded.receipts()
    subject = json.loads(guarded.read(receipt))["subject"]
    assert subject == [{"name": REPORT, "digest": {"sha256": hashlib.sha256(RIGHT.encode()).hexdigest()}}]
    assert (guarded.status(), guarded.read(REPORT)) == ([f" M {REPORT}"], WRONG)


def test_every_way_to_commit_adds_the_receipt_and_keeps_unstaged_work(guarded):
    guarded.deliver({REPORT: RIGHT})
    ways = (["--all"], ["--", REPORT], ["--amend", "--", REPORT], ["--include", REPORT])
    for number, options in enumerate(ways, 2):
        mine = "notes\n" if options == ["--all"] else "my unstaged work\n"
        guarded.write({REPORT: report(note=number), "notes.txt": mine})
        assert guarded.commit({}, *options).status == 0
        assert len(guarded.receipts()) == number
        assert (guarded.read("notes.txt"), guarded.status()) == (mine, [" M notes.txt"] * (mine != "notes\n"))
    assert guarded.push().status == 0


def test_an_aborted_commit_loses_nothing_in_the_next(guarded):
    guarded.deliver({REPORT: RIGHT})
    guarded.write({REPORT: report(note=1), "notes.txt": "mine\n"})
    assert guarded.attempt("commit", "--all", env={"GIT_EDITOR": "false"}).status == 1
    guarded.write({REPORT: report(note=2)})
    assert guarded.commit({}, "--", REPORT).status == 0
    assert guarded.read("notes.txt") == "mine\n"
    assert guarded.push().status == 0


def test_a_merge_is_judged_and_gets_its_receipt(guarded):
    guarded.git("switch", "--create", "bad")
    guarded.sneak({REPORT: WRONG})
    guarded.git("switch", "--create", "good", "agent")
    guarded.sneak({REPORT: RIGHT})
    guarded.git("switch", "agent")
    assert guarded.attempt("merge", "--no-ff", "bad").blocked("wrong_total")
    guarded.git("merge", "--abort")
    assert guarded.attempt("merge", "--no-ff", "good").blocked("run: git commit")
    guarded.git("commit", "--no-edit")
    assert (len(guarded.receipts()), guarded.status()) == (1, [])
    assert guarded.git("rev-parse", "HEAD^2") == guarded.git("rev-parse", "good")


def test_a_linked_work_tree(guarded, tmp_path):
    guarded.git("worktree", "add", "-b", "linked", str(tmp_path / "linked"))
    linked = Clone(tmp_path / "linked")
    linked.deliver({REPORT: RIGHT})
    assert linked.commit({REPORT: WRONG}).blocked("wrong_total")
    linked.write({REPORT: report(note=1)})
    assert linked.commit({}, "--", REPORT).status == 0
    assert (len(linked.receipts()), linked.status(), guarded.status()) == (2, [], [])


def test_merging_the_base_judges_nothing_that_came_from_it(hooked):
    hooked.sneak({"mine.txt": ""})
    hooked.land({REPORT: WRONG})
    assert hooked.attempt("merge", "origin/main").status == 0


@pytest.mark.parametrize("earlier", [False, True])
@pytest.mark.parametrize("excuse", [{TASK: WEAK}, {TASK: None}, {STOCK: "item,units\nbolt,13\n"}], ids=str)
def test_editing_the_rules_changes_no_verdict(hooked, excuse, earlier):
    if earlier:
        assert "do not count until" in hooked.commit(excuse).text
    wrong = {REPORT: report(13, [("bolt", 13)])}
    heading = "edits data that tasks trust" if STOCK in excuse else "edits the rules"
    assert hooked.commit(wrong if earlier else wrong | excuse).blocked("wrong_rows", heading)
    hooked.sneak()
    assert hooked.push().blocked("wrong_rows")


def test_a_commit_that_concerns_no_task_prints_nothing(hooked):
    hooked.sneak({TASK: WEAK})
    for text in ("with no cache", "with one"):
        assert hooked.commit({"notes.txt": text}, "--quiet") == (0, "", "")


def test_an_edited_cache_changes_no_verdict(hooked):
    hooked.commit({"notes.txt": "fills the cache"})
    cache = hooked.path / ".git/receipt-checker/cache/default"
    assert REPORT.encode() in cache.read_bytes()
    cache.write_bytes(cache.read_bytes().replace(REPORT.encode(), REPORT.upper().encode()))
    assert hooked.commit({REPORT: WRONG}).blocked("wrong_total")


def test_the_cache_follows_the_base(hooked):
    hooked.commit({"notes.txt": "fills the cache"})
    hooked.land({TASK: INVENTORY.replace(REPORT, "new.json")})
    assert hooked.commit({"new.json": WRONG}).blocked("wrong_total")


def test_deleting_a_landed_artifact_is_blocked_until_it_is_retired(hooked):
    hooked.deliver({REPORT: RIGHT})
    hooked.land()
    assert hooked.commit({REPORT: None}).blocked("missing_artifact")
    hooked.land({TASK: INVENTORY.replace("artifacts", f'exclude = ["{REPORT}"]\nartifacts')})
    assert hooked.commit().status == 0


@pytest.mark.parametrize(
    ("pattern", "link"), [(REPORT, REPORT), (REPORT, "reports"), ("reports/**/*.json", "reports/sub")]
)
def test_a_link_at_or_above_a_claimed_path(hooked, pattern, link):
    hooked.land({TASK: INVENTORY.replace(REPORT, pattern)})
    (hooked.path / link).parent.mkdir(exist_ok=True)
    (hooked.path / link).symlink_to("elsewhere")
    hooked.git("add", link)
    assert hooked.commit().blocked("not_a_file")
    hooked.git("update-index", "--cacheinfo", f"160000,{hooked.git('rev-parse', 'HEAD')},{link}")
    assert hooked.ask("check").reasons == ["not_a_file"]


def test_a_link_to_a_file_hides_no_artifact(hooked):
    hooked.land({TASK: INVENTORY.replace(REPORT, "*/inventory.json")})
    (hooked.path / "NOTES").symlink_to("notes.txt")
    hooked.git("add", "NOTES")
    assert hooked.commit().status == 0


def test_a_file_needs_a_landed_task(hooked):
    hooked.land({POLICY: 'version = 1\nrequire_task = ["reports/**"]'})
    assert hooked.commit({"reports/new.json": RIGHT}).blocked("no_task")
    hooked.git("reset")
    assert (
        hooked.commit({".receipt-checker/tasks/new.toml": INVENTORY.replace(REPORT, "new.json")}).status == 0
    )
    assert hooked.commit({"new.json": RIGHT}).blocked("untrusted_manifest")


def test_a_new_file_that_its_task_reads_has_to_land_first(clone):
    check = 'inputs.before.path = "log.md"\n[[check]]\nkind = "text"\nof = "before"\nmatch = "superset"'
    task = {".receipt-checker/tasks/log.toml": f'version = 1\nartifacts = ["log.md"]\n{check}'}
    clone.stage(task | {"log.md": "a\n"})
    assert "Then land the task" in clone.cli("check").text
    clone.git("reset", "--hard")
    clone.land({"log.md": "a\n"})
    clone.stage(task)
    assert clone.cli("check").status == 0
    clone.stage({"log.md": "a\nb\n"})
    assert "without this file" in clone.cli("check").text


def test_a_task_that_the_base_has_retired_is_not_an_unlanded_one(hooked):
    hooked.land({TASK: None})
    assert hooked.commit({REPORT: WRONG}).status == 0


@pytest.mark.parametrize(
    "files", [{TASK: "version = 1"}, {TASK: INVENTORY.replace(STOCK, "absent.csv")}, {POLICY: "["}], ids=str
)
def test_a_broken_manifest_in_the_change(clone, files):
    clone.stage(files)
    assert clone.ask("check").reasons == ["invalid_manifest"]


def test_a_broken_manifest_on_the_base_stops_all_but_its_repair(hooked):
    hooked.sneak({TASK: INVENTORY.replace("max_rows", "maxrows")})
    hooked.land()
    hooked.stage({"notes.txt": "unrelated"})
    done = hooked.cli("hook", "pre-commit")
    assert (done.status, f"{TASK}:16" in done.err) == (2, True)
    hooked.git("reset", "--hard")
    assert hooked.commit({TASK: INVENTORY}).status == 0
    assert hooked.push("HEAD:main").status == 0


def test_a_broken_input_stops_only_the_tasks_that_read_it(clone):
    clone.land({STOCK: 'item,units\n"bolt'})
    clone.stage({"orders/picklist.json": "{"})
    assert clone.ask("check").status == 1
    clone.stage({REPORT: RIGHT})
    done = clone.ask("check")
    assert (done.status, done.reasons, "data/stock.csv:2" in done.json["error"]) == (
        2,
        ["invalid_json"],
        True,
    )


def test_a_touched_change_input_brings_its_artifact_along(clone):
    clone.land({TASK: INVENTORY.replace("[inputs.stock]", '[inputs.stock]\nsource = "change"')})
    clone.deliver({REPORT: report(1, [("bolt", 1)]), STOCK: "item,units\nbolt,1\n"})
    assert '"source": "change"' in clone.read(clone.receipts()[0])
    clone.stage({STOCK: "item,units\nbolt,2\n"})
    assert clone.ask("check").reasons == ["wrong_rows"]


def test_every_task_that_claims_a_file_judges_it(clone):
    clone.land({".receipt-checker/tasks/second.toml": WEAK})
    clone.deliver({REPORT: RIGHT})
    assert [path.split("/")[1] for path in clone.receipts()] == ["inventory", "second"]


def test_nothing_is_trusted_before_the_first_commit(empty):
    empty.cli("install")
    assert empty.commit({**BASE, REPORT: RIGHT}).blocked("untrusted_manifest")
    empty.git("rm", "--cached", REPORT)
    assert empty.commit().status == 0
    done = empty.commit({REPORT: RIGHT})
    assert (done.status, "unprotected" in done.text, len(empty.receipts())) == (0, True, 1)


def test_check_touches_nothing_and_ignores_an_intent_to_add(clone):
    clone.write({REPORT: WRONG})
    clone.git("add", "--intent-to-add", REPORT)
    assert clone.ask("check").json["results"] == []
    clone.stage({REPORT: RIGHT})
    assert (clone.cli("check").status, clone.status()) == (0, [f"A  {REPORT}"])


def test_a_filter_on_json_files_costs_no_unstaged_work(guarded):
    guarded.git("config", "filter.tidy.clean", "tr -d ' '")
    guarded.sneak({".gitattributes": "*.json filter=tidy\n"})
    guarded.write({"notes.txt": "mine\n"})
    assert guarded.commit({REPORT: RIGHT}).status == 0
    assert (guarded.read("notes.txt"), guarded.status(), guarded.push().status) == (
        "mine\n",
        [" M notes.txt"],
        0,
    )


def test_a_filter_that_cannot_be_turned_off_stops_before_any_receipt(clone):
    clone.write({".git/info/attributes": "*.json filter=tidy\n"})
    clone.stage({REPORT: RIGHT})
    assert clone.cli("stage").stopped("a git filter applies")
    assert not (clone.path / ".receipts/inventory").exists()


@pytest.mark.parametrize("beside", ["notes.txt", ".receipt-checker.txt", REPORT])
def test_a_repair_of_a_broken_base_brings_nothing_else(clone, beside):
    clone.sneak({TASK: "["})
    clone.land()
    clone.stage({TASK: INVENTORY, beside: WRONG})
    assert clone.cli("check").stopped("are broken")
    clone.sneak()
    assert clone.cli("check", "--commit", "HEAD").stopped("are broken")


@pytest.mark.parametrize(("named", "used"), [("\u00e9", "e\u0301"), ("e\u0301", "\u00e9")])
@pytest.mark.parametrize("pattern", ["{}/*.json", "{}/a.json"])
def test_another_unicode_form_is_the_same_path(hooked, named, used, pattern):
    policy = f'version = 1\nrequire_task = ["caf{named}/**"]'
    hooked.land({TASK: INVENTORY.replace(REPORT, pattern.format(named)), POLICY: policy})
    assert hooked.commit({f"{used}/a.json": WRONG, f"caf{used}/x": ""}).blocked("wrong_total", "no_task")
    hooked.git("reset")
    assert hooked.commit({f"{used}/a.json": RIGHT}, message="x\n\nCompletes-Task: inventory").status == 0
