"""Stop hooks, with the payloads that each agent documents."""

import json

import pytest

from tests.support.clone import Clone
from tests.support.examples import PICK_LIST, REPORT, RIGHT, STOCK, WRONG, pick_list, report

PROTOCOLS = {
    "claude": (".claude/settings.json", "Stop", {"decision": "block"}, "reason"),
    "codex": (".codex/hooks.json", "Stop", {"decision": "block"}, "reason"),
    "gemini": (".gemini/settings.json", "AfterAgent", {"decision": "deny"}, "reason"),
    "cursor": (".cursor/hooks.json", "stop", {}, "followup_message"),
}


def payload(agent, clone, **more):
    if agent == "cursor":
        fields = {
            "status": "completed",
            "loop_count": 0,
            "conversation_id": "c",
            "workspace_roots": [str(clone.path)],
        }
        return "\ufeff" + json.dumps(fields | more)
    said = "prompt_response" if agent == "gemini" else "last_assistant_message"
    return json.dumps(
        {"cwd": str(clone.path), "session_id": "s", "stop_hook_active": False, said: "Verified."} | more
    )


def stop(clone, agent="claude", **more):
    done = Clone(clone.path.parent).cli(
        "hook", "agent-stop", "--agent", agent, stdin=payload(agent, clone, **more)
    )
    assert done.status == 0
    return done.json


@pytest.mark.parametrize("agent", PROTOCOLS)
def test_the_installed_command_sends_the_agent_back(clone, agent):
    path, event, fixed, field = PROTOCOLS[agent]
    clone.cli("install", "--agent", agent)
    (entry,) = json.loads(clone.read(path))["hooks"][event]
    command = entry.get("hooks", [entry])[0]["command"]
    clone.write({REPORT: WRONG})
    answer = clone.run("sh", "-c", command, stdin=payload(agent, clone), env={"PATH": "/usr/bin:/bin"}).json
    assert "[wrong_total]" in answer[field]
    assert "is 13, but the rows add up to 16" in answer.pop(field)
    assert answer == fixed
    clone.write({REPORT: RIGHT})
    assert stop(clone, agent) == {}
    clone.cli("uninstall")
    assert not (clone.path / path).exists()


@pytest.mark.parametrize("agent", PROTOCOLS)
def test_other_settings_are_not_disturbed(clone, agent):
    path, event, *_ = PROTOCOLS[agent]
    theirs = {"version": 1, "é": [1.5], "hooks": {event: [{"hooks": [{"command": "lint"}]}], "Other": []}}
    text = json.dumps(theirs, indent=4, ensure_ascii=False) + "\n"
    clone.write({path: text})
    clone.cli("install", "--agent", agent)
    clone.cli("install", "--agent", agent)
    assert len(json.loads(clone.read(path))["hooks"][event]) == 2
    clone.cli("uninstall", "--agent", agent)
    assert clone.read(path) == text


@pytest.mark.parametrize("text", ["// mine\n{}", "[]", '{"hooks": {"Stop": 1}}', '{"a": 1, "a": 2}'])
def test_settings_that_cannot_be_merged_are_left_alone(clone, text):
    clone.write({".claude/settings.json": text})
    assert clone.cli("install", "--agent", "claude").stopped("left alone", "agent-stop")
    assert clone.read(".claude/settings.json") == text


def test_three_blocks_on_unchanged_bytes_and_then_it_may_stop(clone):
    clone.sneak({REPORT: WRONG})
    answers = [stop(clone, stop_hook_active=True) for _ in range(4)]
    assert [answer.get("decision") for answer in answers] == ["block", "block", "block", None]
    assert "unverified" in answers[3]["systemMessage"]
    assert stop(clone, session_id="another")["decision"] == "block"
    clone.write({REPORT: report(14)})
    assert stop(clone)["decision"] == "block"


def test_an_assigned_task_must_be_delivered(clone, monkeypatch):
    assert stop(clone) == {}
    monkeypatch.setenv("RECEIPT_CHECKER_TASK", "inventory")
    assert "missing_artifact" in stop(clone)["reason"]
    clone.write({".gitignore": "reports/\n", REPORT: WRONG})
    assert "wrong_total" in stop(clone)["reason"]
    monkeypatch.setenv("RECEIPT_CHECKER_TASK", "absent")
    assert "unknown_task" in stop(clone)["reason"]


def test_what_the_agent_left_alone_is_not_its_fault(clone):
    clone.sneak({REPORT: WRONG})
    clone.land()
    assert stop(clone) == {}
    clone.write({REPORT: None})
    assert "missing_artifact" in stop(clone)["reason"]


@pytest.mark.parametrize("agent", PROTOCOLS)
def test_an_unknown_is_told_to_the_user(clone, agent):
    clone.write({PICK_LIST: pick_list()})
    (told,) = stop(clone, agent).items()
    assert (told[0] in ("systemMessage", "user_message"), "UNKNOWN" in told[1]) == (True, True)


def test_an_error_is_answered_in_the_protocol(clone):
    clone.land({STOCK: None})
    clone.write({REPORT: RIGHT})
    assert STOCK in stop(clone)["reason"]
    assert clone.cli("hook", "agent-stop", "--agent=codex", stdin="not JSON").json["decision"] == "block"


def test_an_interrupted_agent_is_not_restarted(clone):
    clone.write({REPORT: WRONG})
    assert list(stop(clone, "cursor", status="aborted")) == ["user_message"]


def test_a_command_that_the_user_built_on_ours_is_kept(clone):
    command = "make lint && receipt-checker hook agent-stop --agent claude"
    text = json.dumps({"hooks": {"Stop": [{"hooks": [{"command": command}]}]}})
    clone.write({".claude/settings.json": text})
    assert "left as it is" in clone.cli("install", "--agent", "claude").out
    assert "by hand" in clone.cli("uninstall").out
    assert clone.read(".claude/settings.json") == text
