"""What users stored with version 1 opens whole. The files under fixtures/v1 are never edited."""

import pytest

from tests.support.clone import land
from tests.support.examples import ROOT
from tests.support.tools import needs

FIXTURE = ROOT / "tests/fixtures/v1"

pytestmark = needs("ssh-keygen")


@pytest.fixture
def stored(tmp_path):
    root = FIXTURE / "repository"
    return land(
        tmp_path,
        {str(path.relative_to(root)): path.read_bytes() for path in root.rglob("*") if path.is_file()},
    )


def test_every_task_and_receipt_is_accepted(stored):
    done = stored.ask("check", "--commit", "HEAD")
    assert done.status == 0, done.text
    assert [(result["task"], result["verdict"]) for result in done.json["results"]] == [
        ("code", "PASS"),
        ("inventory", "PASS"),
        ("locales", "UNKNOWN"),
        ("picklist", "PASS"),
        ("totals", "PASS"),
    ]
    assert stored.ask("prune").json["removed"] == []


def test_the_checkpoint_opens(stored):
    done = stored.ask("resume", "inventory", "--checkpoint", FIXTURE / "checkpoint.json")
    assert (done.json["checkpoint"]["task"], done.json["changed_since_checkpoint"]) == ("inventory", False)
