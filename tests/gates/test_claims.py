import pytest

from tests.support.examples import INVENTORY, PICK_LIST, POLICY, REPORT, RIGHT, TASK, WEAK, WRONG, pick_list

CLAIM = "Done\n\nCompletes-Task: inventory"


def test_a_claim_needs_the_whole_task(guarded):
    assert guarded.commit({"notes.txt": "all done"}, message=CLAIM).blocked("missing_artifact")
    guarded.sneak(message=CLAIM)
    guarded.sneak(message="A later commit")
    assert guarded.push().blocked("missing_artifact")
    assert guarded.commit({REPORT: RIGHT}, message=CLAIM).status == guarded.push().status == 0


@pytest.mark.parametrize(
    ("message", "reasons"),
    [
        ("Created and sent\n\nCompletes-Task: picklist", ["unconfirmed"]),
        ("x\n\ncompletes-task:picklist\n\nCo-authored-by: A <a@example.invalid>", ["unconfirmed"]),
        ("x\n\nCompletes-Task: inventory, picklst", ["missing_artifact", "unknown_task"]),
        ("x\n\nCompletes-Task:", ["unknown_task"]),
        ("Squashed:\n\n    Completes-Task: picklist (all sent)", ["unconfirmed"]),
        ("Created, sent and confirmed: this completes the task picklist", []),
    ],
)
def test_only_the_trailer_claims(clone, message, reasons):
    clone.deliver({PICK_LIST: pick_list()}, message)
    assert clone.ask("check", "--commit", "HEAD").reasons == reasons


def test_a_claim_covers_untouched_artifacts_and_empty_globs(hooked):
    hooked.sneak({TASK: INVENTORY.replace(f'"{REPORT}"', f'"{REPORT}", "weekly/*.json"'), REPORT: WRONG})
    hooked.land()
    assert hooked.commit(message=CLAIM).blocked("wrong_total", "no file matches weekly/*.json")


def test_a_task_that_the_change_brings_cannot_be_claimed(hooked):
    done = hooked.commit({".receipt-checker/tasks/mine.toml": WEAK}, message="x\n\nCompletes-Task: mine")
    assert done.blocked("unknown_task")


def test_the_diff_of_a_verbose_commit_claims_nothing(clone):
    clone.write({"draft": f"Work\n# {'-' * 24} >8 {'-' * 24}\nCompletes-Task: inventory\n"})
    assert clone.cli("hook", "commit-msg", "draft").status == 0


@pytest.fixture
def railed(hooked):
    hooked.land(
        {POLICY: 'version = 1\n[agents]\nrequire_task = ["data/**"]\nforbid = [".receipt-checker/**"]'}
    )
    return hooked


@pytest.mark.parametrize(
    ("message", "options", "env", "marked"),
    [
        ("x\n\nCo-authored-by: Claude <noreply@anthropic.com>", [], {}, True),
        ("x\n\nAssisted-by: a model", [], {}, True),
        ("x", ["--author", "A <CursorAgent@cursor.com>"], {}, True),
        ("x\n\nCo-authored-by: Copilot <223556219+Copilot@users.noreply.github.com>", [], {}, True),
        ("x", [], {"CLAUDECODE": "1", "CLAUDE_CODE_CHILD_SESSION": "1"}, True),
        ("x", [], {"CODEX_THREAD_ID": "t"}, True),
        ("x", [], {"CLAUDECODE": "1"}, False),
        ("x\n\nNote: never mail noreply@anthropic.com about it", [], {}, False),
        ("x\n\nCo-authored-by: A Colleague <colleague@example.invalid>", [], {}, False),
    ],
)
def test_an_agents_commit_has_extra_rules(railed, message, options, env, marked):
    done = railed.commit({"data/new.csv": "a\n", TASK: WEAK}, *options, message=message, env=env)
    assert done.blocked("no_task", "forbidden_path") if marked else done.status == 0


def test_a_push_blames_an_agent_for_its_own_paths_only(railed):
    railed.sneak({"data/by-a-person.csv": "a\n"})
    railed.sneak({TASK: WEAK}, message="x\n\nGenerated-by: a model")
    assert railed.ask("check", "--commit", "HEAD").reasons == ["forbidden_path"]
    railed.sneak({TASK: INVENTORY})
    assert railed.push().status == 0


def test_the_marks_are_configurable(hooked):
    hooked.land({POLICY: 'version = 1\nagents = { forbid = ["notes.txt"], environment = ["OUR_BOT"] }'})
    assert hooked.commit({"notes.txt": "a"}, env={"OUR_BOT": "1"}).blocked("forbidden_path")
    assert hooked.commit(env={"GEMINI_CLI": "1"}).status == 0
