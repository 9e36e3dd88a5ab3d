import json

import pytest
import yaml

from tests.support.examples import BASE, INVENTORY, PICK_LIST, REPORT, RIGHT, TASK, WRONG, pick_list
from tests.support.tools import manifest, workbook

ROWS = [{"k": "a", "v": 1.125}, {"k": "b", "v": 2}, {"k": "c", "v": 3}]
SAVED = {
    "json": json.dumps({"rows": ROWS}),
    "jsonl": "".join(json.dumps(row) + "\n" for row in ROWS),
    "yaml": yaml.safe_dump({"rows": ROWS}),
    "toml": "".join(f'[[rows]]\nk = "{row["k"]}"\nv = {row["v"]}\n' for row in ROWS),
    "csv": "Title\nK;V\na;1,125\nb;2,0\nc;3\n",
    "tsv": "k\tv\na\t1.125\nb\t2\nc\t3\n",
    "md": "# T\n\n| k | v |\n|---|---|\n| a | 1.125 |\n| b | 2 |\n| c | 3 |\n\nMore.\n",
    "xlsx": workbook(S=[["k", "v"], *(list(row.values()) for row in ROWS)]),
}


def survivors(done):
    return {
        mutation["name"]: mutation["remedy"] for mutation in done.json["mutations"] if not mutation["caught"]
    }


def test_the_stock_task_catches_everything_and_does_so_every_time(clone):
    clone.write({REPORT: RIGHT})
    done = clone.ask("probe", "inventory")
    assert (done.status, done.json["caught"]) == (0, done.json["total"])
    assert {mutation["name"] for mutation in done.json["mutations"]} >= {
        "drop_row",
        "duplicate_row",
        "invent_row",
        "truncate_list",
        "change_number",
        "swap_values",
        "change_number_and_rebalance_total",
        "change_type",
        "alter_id",
        "blank_value",
    }
    assert (clone.ask("probe", "inventory"), clone.read(REPORT)) == (done, RIGHT)


def test_without_its_expect_the_rebalanced_total_survives(clone):
    clone.write({REPORT: RIGHT, TASK: INVENTORY.replace('expect.input = "stock"', "")})
    done = clone.ask("probe", "inventory")
    assert done.status == 1
    assert "an expect" in survivors(done)["change_number_and_rebalance_total"]
    assert "change_number" not in survivors(done)
    assert "SURVIVED  change_number_and_rebalance_total" in clone.cli("probe", "inventory").out


def test_a_field_that_no_check_reads_survives_and_an_unknown_catches_nothing(clone):
    clone.write({PICK_LIST: pick_list(status="sent")})
    assert survivors(clone.ask("probe", "picklist")) == {"alter_unread_field": "a scope check on $.status"}


@pytest.mark.parametrize("extension", SAVED)
def test_every_structured_format(empty, extension):
    at = "$.rows" if extension in ("json", "yaml", "toml") else "$"
    check = f'kind = "rows"\nat = "{at}"\n'
    check += 'columns = { k = "string", v = { type = "decimal", tolerance = 0.5 } }\n'
    expect = 'expect.rows = [{ k = "a", v = 1.125 }, { k = "b", v = 2 }, { k = "c", v = 3 }]'
    empty.write({f"a.{extension}": SAVED[extension]})
    empty.write(
        {
            "strong.toml": manifest(check + expect, f"a.{extension}"),
            "weak.toml": manifest(check, f"a.{extension}"),
        }
    )
    assert survivors(empty.ask("probe", "--manifest", "strong.toml")) == {}
    assert survivors(empty.ask("probe", "--manifest", "weak.toml")).keys() >= {
        "drop_row",
        "change_number",
        "swap_values",
    }


def test_a_placeholder_that_no_pattern_keeps_survives(empty):
    task = manifest('kind = "mirror"\nof = "en"\nkeep = ["%s"]', "de.json", 'inputs.en.path = "en.json"')
    empty.write(
        {
            "t.toml": task,
            "en.json": '{"a": "Hi {name}", "b": "%s"}',
            "de.json": '{"a": "Hallo {name}", "b": "%s"}',
        }
    )
    mutations = empty.ask("probe", "--manifest", "t.toml").json["mutations"]
    assert [(item["name"], item["at"]) for item in mutations if not item["caught"]] == [
        ("break_placeholder", "$.a")
    ]


def test_it_needs_an_accepted_artifact(empty):
    empty.write({**BASE, REPORT: WRONG})
    assert "has wrong_total" in empty.ask("probe", "inventory").json["error"]
