import base64
import json

import pytest

from tests.support.examples import PICK_LIST, PICK_TASK, PICKING, SIGNERS, pick_list
from tests.support.tools import needs, ssh_key

pytestmark = needs("ssh-keygen")


@pytest.fixture
def key(clone, tmp_path):
    path, line = ssh_key(tmp_path, "warehouse")
    clone.land({SIGNERS: line, ".receipt-checker/tasks/twin.toml": PICKING.replace(PICK_LIST, "twin.json")})
    clone.stage({PICK_LIST: pick_list()})
    return path


def confirm(clone, key, task="picklist"):
    (path,) = clone.ask("confirm", task, "--check", "delivery", "--key", key).json["confirmations"]
    return path


def delivery(clone):
    check = clone.ask("verify", "picklist").json["results"][0]["checks"][-1]
    return [check["verdict"], *(finding["code"] for finding in check["findings"])]


def test_a_confirmed_delivery_can_be_claimed_and_the_receipt_says_by_whom(hooked, key):
    hooked.remote.cli("install", "--server")
    assert hooked.commit().status == 0
    confirm(hooked, key)
    assert hooked.commit(message="Sent\n\nCompletes-Task: picklist").status == hooked.push().status == 0
    receipt = json.loads(hooked.read(hooked.ask("check", "--all").json["results"][0]["receipt"]))
    assert (receipt["predicate"]["verdict"], receipt["predicate"]["checks"][-1]["confirmed_by"]) == (
        "PASS",
        ["warehouse"],
    )


def test_it_is_a_dsse_envelope_that_ssh_keygen_verifies(clone, key):
    envelope = json.loads(clone.read(confirm(clone, key)))
    kind, body = envelope["payloadType"], base64.b64decode(envelope["payload"]).decode()
    clone.write({"sig": base64.b64decode(envelope["signatures"][0]["sig"])})
    signed = f"DSSEv1 {len(kind)} {kind} {len(body)} {body}"
    done = clone.run(
        "ssh-keygen", "-Y", "check-novalidate", "-n", "receipt-checker", "-s", "sig", stdin=signed
    )
    assert (done.status, envelope["signatures"][0]["keyid"] in done.out) == (0, True)


def test_a_key_that_the_change_adds_does_not_count(clone, key, tmp_path):
    own, line = ssh_key(tmp_path, "agent")
    clone.sneak({SIGNERS: line})
    assert "does not count" in clone.cli("confirm", "picklist", "--check", "delivery", "--key", own).out
    assert delivery(clone) == ["UNKNOWN", "invalid_confirmation"]
    confirm(clone, key)
    assert delivery(clone) == ["PASS"]


def test_it_binds_the_bytes_the_task_and_the_rules(clone, key):
    path = confirm(clone, key)
    clone.write({PICK_LIST: pick_list(note=1)})
    assert delivery(clone) == ["UNKNOWN", "invalid_confirmation"]
    clone.stage({PICK_LIST: pick_list(), "twin.json": pick_list()})
    clone.land({PICK_TASK: PICKING.replace("min = 1", "min = 0")})
    assert delivery(clone)[0] == "UNKNOWN"
    clone.land({PICK_TASK: PICKING})
    assert delivery(clone) == ["PASS"]
    clone.write({path: clone.read(confirm(clone, key, "twin"))})
    assert delivery(clone)[0] == "UNKNOWN"


def test_a_damaged_envelope_never_passes(clone, key):
    path = confirm(clone, key)
    good = json.loads(clone.read(path))
    respaced = base64.b64encode(base64.b64decode(good["payload"]) + b" ").decode()
    damages = [
        {"payload": respaced},
        {"payload": 1},
        {"payloadType": "x"},
        {"signatures": []},
        {"signatures": {}},
        {"signatures": [{"sig": "AAAA"}]},
    ]
    for text in ["", "[]", *(json.dumps(good | damage) for damage in damages)]:
        clone.write({path: text})
        assert delivery(clone) == ["UNKNOWN", "invalid_confirmation"], text


def test_confirming_one_check_says_nothing_of_another(clone, key):
    clone.land(
        {PICK_TASK: f'{PICKING}\n[[check]]\nid = "paid"\nkind = "confirmation"\nsigners = "{SIGNERS}"\n'}
    )
    confirm(clone, key)
    assert delivery(clone) == ["UNKNOWN", "unconfirmed"]


@pytest.mark.parametrize(
    ("task", "check", "file", "cause"),
    [
        ("picklist", "delivry", "warehouse", "did you mean 'delivery'"),
        ("twin", "delivery", "warehouse", "not staged"),
        ("picklist", "delivery", "absent", "Cannot sign"),
    ],
)
def test_what_cannot_be_confirmed(clone, key, task, check, file, cause):
    assert cause in clone.ask("confirm", task, "--check", check, "--key", key.with_name(file)).json["error"]


def test_a_key_may_be_listed_for_another_namespace_first(clone, key):
    public = key.with_suffix(".pub").read_text()
    clone.land({SIGNERS: f'git namespaces="git" {public}warehouse {public}'})
    confirm(clone, key)
    assert delivery(clone) == ["PASS"]
    clone.land({SIGNERS: f'git namespaces="git" {public}'})
    assert delivery(clone) == ["UNKNOWN", "invalid_confirmation"]


def test_prune_never_destroys_a_confirmation_that_is_in_no_commit(clone, key):
    path = confirm(clone, key)
    envelope = clone.read(path)
    clone.git("restore", "--staged", PICK_LIST)
    assert (clone.ask("prune").json["removed"], clone.read(path)) == ([path], envelope)
    clone.git("add", path)
    assert "Its copy on disk is kept" in clone.run("receipt-checker", "prune").out
    clone.git("add", path)
    clone.write({path: None})
    assert (clone.ask("prune").json["removed"], clone.attempt("show", f":{path}").out) == ([], envelope)
