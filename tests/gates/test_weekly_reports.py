"""The recipe "A report every week", as a data team would live with it."""

import copy
import hashlib
import json

import pytest

from receipt_checker.output import FORMATS
from tests.support.clone import Clone
from tests.support.examples import POLICY, blocks
from tests.support.team import Team
from tests.support.tools import forged

WEEKLY, GUARD = blocks("docs/how-to/check-recurring-reports.md", "toml")
WITH_ITS_DATA = WEEKLY.replace('sales-{week}.csv",', 'sales-{week}.csv", source = "change",')
TASK, PRODUCTS = ".receipt-checker/tasks/weekly.toml", "data/products.csv"
REGIONS = ("north", "south", "east", "west")
PRICES = {"bolt": 2, "nut": 3}
NORTH = "reports/north/2026-W01.json"


def products(prices):
    return {PRODUCTS: "item,price\n" + "".join(f"{item},{price}\n" for item, price in prices.items())}


def sales(week, prices=PRICES):
    rows = (f"{region},{item},{week + len(region)}\n" for region in REGIONS for item in prices)
    return {f"data/sales-2026-W{week:02}.csv": "region,item,units\n" + "".join(rows)}


def reports(week, prices=PRICES, regions=REGIONS):
    def text(region):
        rows = [{"item": item, "revenue": (week + len(region)) * price} for item, price in prices.items()]
        return json.dumps({"region": region, "week": f"2026-W{week:02}", "rows": rows})

    return {f"reports/{region}/2026-W{week:02}.json": text(region) for region in regions}


@pytest.fixture(scope="module")
def first_week(tmp_path_factory):
    team = Team(tmp_path_factory.mktemp("first-week"), {TASK: WEEKLY, **products(PRICES), **sales(1)})
    team.ship(reports(1))
    team.ship(products({"bolt": 9, "nut": 3}))
    return team


@pytest.fixture
def team(first_week, tmp_path):
    """The first week has landed, and prices have moved since."""
    team = copy.copy(first_week)
    team.clone = first_week.clone.copied_to(tmp_path)
    return team


@pytest.mark.parametrize("task", [WEEKLY, WITH_ITS_DATA], ids=["two requests", "one request"])
def test_five_weeks(tmp_path, task):
    team, prices = Team(tmp_path, {TASK: task, **products(PRICES)}), PRICES
    for week in range(1, 6):
        if moved := {2: {"bolt": 5, "nut": 3}, 4: {"bolt": 5}}.get(week):
            prices = moved
            assert team.ship(products(prices)).json["rule_changes"]["effects"] == []
        data = sales(week, prices)
        if task == WEEKLY:
            team.ship(data)
        assert len(team.ship(data | reports(week, prices)).json["results"]) == 4
    audit = team.clone.ask("check", "--all").json
    assert (len(team.clone.receipts()), len(audit["settled"]), audit["results"]) == (20, 20, [])
    assert (team.states(), team.clone.ask("prune").json["removed"]) == ({"weekly": "settled"}, [])


@pytest.mark.parametrize(
    ("path", "reasons"),
    [
        ("reports/south/2026-W02.json", ["wrong_scope", "wrong_rows"]),
        ("reports/north/2026-w02.json", ["wrong_path"]),
        ("reports/nort/2026-W02.json", ["wrong_path"]),
        ("reports/North/2026-W02.json", ["wrong_path"]),
        ("reports/north/2026-W03.json", ["missing_input"]),
    ],
)
def test_a_copy_under_another_name(team, path, reasons):
    team.ship(sales(2))
    answer = team.propose("copy", {path: reports(1)[NORTH]})
    assert (answer.status, answer.reasons) == (1, reasons)


def test_editing_an_old_report_judges_it_again(team):
    assert team.propose("edit", {NORTH: reports(1)[NORTH] + "\n"}).reasons == ["wrong_rows"]
    team.ship(reports(1, {"bolt": 9, "nut": 3}, ["north"]))
    (superseded,) = team.clone.ask("prune").json["removed"]
    assert NORTH in superseded
    team.clone.sneak()
    team.assert_green()


@pytest.mark.parametrize("name", FORMATS)
def test_a_settled_report_is_not_said_to_pass(team, name):
    text = team.clone.cli("check", "--all", "--format", name).out.partition("</style>")
    assert "settled" in text[0] + text[2]
    assert "PASS" not in (text[2] or text[0])


def wrong_with_forged_receipt(team):
    right, wrong = reports(1)[NORTH], reports(1, {"bolt": 100})[NORTH]
    (receipt,) = (path for path in team.clone.receipts() if NORTH in path)
    old, new = (hashlib.sha256(text.encode()).hexdigest() for text in (right, wrong))
    return {NORTH: wrong}, forged(team.clone.read(receipt).replace(old, new), receipt)


def test_a_forged_receipt_settles_nothing(team):
    wrong, receipt = wrong_with_forged_receipt(team)
    team.clone.git("switch", "--create", "agent")
    team.clone.stage(wrong | receipt)
    for command in (["check"], ["check", "--all"], ["verify", "weekly"]):
        assert team.clone.ask(*command).reasons == ["wrong_rows"]
    team.clone.sneak()
    assert (team.ci("agent").reasons, team.states()) == (["wrong_rows"], {"weekly": "stale"})
    team.merge("agent")
    assert team.ci().reasons == ["wrong_rows"]


def test_a_forged_receipt_for_a_wrong_file_on_the_base_settles_nothing(team):
    wrong, receipt = wrong_with_forged_receipt(team)
    team.force(wrong)
    assert team.propose("plant", receipt).reasons == ["wrong_rows"]
    team.merge("plant")
    assert team.ci().reasons == ["wrong_rows"]


def test_deleting_the_receipt_opens_the_report_again(team):
    assert team.propose("drop", dict.fromkeys(team.clone.receipts()[:1])).reasons == ["wrong_rows"]


def test_a_shallow_base_needs_the_commit_before(team, tmp_path):
    team.clone.git("clone", "--depth=1", team.clone.path.as_uri(), str(tmp_path / "ci"))
    checkout = type(team.clone)(tmp_path / "ci")
    assert checkout.cli("check", "--commit", "HEAD").stopped("too shallow", "--fetch")
    assert len(checkout.ask("check", "--commit", "HEAD", "--fetch").json["settled"]) == 4


def test_a_report_that_comes_with_its_data_is_told_the_ways_forward(tmp_path):
    team = Team(tmp_path, {TASK: WEEKLY, **products(PRICES)})
    assert team.propose("both", sales(1) | reports(1, regions=["north"])).reasons == ["missing_input"]
    text = team.clone.cli("check", "--commit", "both")
    assert text.blocked("would pass once", "two requests", 'source = "change"')
    assert "Fix the file" not in text.out
    wrong = team.propose("both", sales(1) | reports(1, {"bolt": 7}, ["north"]))
    assert "would pass" not in wrong.out


@pytest.mark.parametrize("name", FORMATS)
def test_every_format_says_that_a_change_edits_its_own_input(tmp_path, name):
    team = Team(tmp_path, {TASK: WITH_ITS_DATA, **products(PRICES)})
    team.propose("both", sales(1) | reports(1))
    assert (
        "data/sales-2026-W01.csv"
        in team.clone.cli("check", "--commit", "both", "--format", name).out.split("north")[0]
    )


def test_a_change_to_one_instance_reads_only_its_inputs(tmp_path):
    """Every other week's data is broken, so reading any would be exit 2."""
    standing = WITH_ITS_DATA.replace('lifetime = "delivery"', "")
    others = {path: '"' for week in range(2, 60) for path in (*sales(week), *reports(week))}
    team = Team(tmp_path, {TASK: standing, **products(PRICES), **others, **sales(1)})
    team.clone.git("switch", "--create", "first")
    team.clone.deliver(reports(1))
    team.merge("first")
    ((path, text),) = sales(1).items()
    answer = team.propose("data", {path: text.replace("north,nut,6", "north,nut,7")})
    assert (answer.status, len(answer.json["results"]), answer.reasons.count("wrong_rows")) == (1, 4, 1)
    broken = team.propose("data", {path: '"'})
    assert broken.stopped("read from the change")
    assert "owner" not in broken.out


def test_instances_do_not_see_each_others_inputs(tmp_path):
    team = Team(tmp_path, {TASK: WEEKLY, **products(PRICES), **sales(1), **sales(2), **sales(3)})
    assert team.propose("all", reports(1) | reports(2) | reports(3)).status == 0


def test_a_formatter_or_a_mode_unsettles_nothing(team):
    team.clone.git("update-index", "--chmod=+x", NORTH)
    team.clone.git("checkout", "--", NORTH)
    restyled = {path: json.dumps(json.loads(team.clone.read(path))) for path in team.clone.receipts()}
    assert len(team.ship(restyled).json["settled"]) == 4
    assert team.clone.git("ls-tree", "main", NORTH).startswith("100755")


@pytest.mark.parametrize("text", [None, "{}"])
def test_a_lost_receipt_is_to_be_restored(team, text):
    receipt = team.clone.receipts()[0]
    team.propose("drop", {receipt: text})
    answer = team.clone.cli("check", "--commit", "drop")
    assert (answer.blocked(receipt, "Restore that receipt"), "Fix the file" in answer.out) == (True, False)


def test_the_preview_lists_failures_first(team):
    answer = team.propose("rename", {TASK: None, TASK.replace("weekly", "revenue"): WEEKLY})
    assert [item["effect"] for item in answer.json["rule_changes"]["effects"]] == ["fail"] * 4 + [
        "unclaimed"
    ] * 4


def test_the_preview_says_that_the_next_report_could_not_be_checked(team):
    (effect,) = team.propose("delete", {PRODUCTS: None}).json["rule_changes"]["effects"]
    assert (effect["artifact"], effect["effect"]) == ("reports/{region}/{week}.json", "unchecked")


def test_probe_says_that_inputs_move_on(team):
    assert team.clone.cli("probe", "weekly").stopped("settled", "today's")


def test_an_edit_to_an_input_is_announced_with_nothing_delivered(tmp_path):
    team = Team(tmp_path, {TASK: WITH_ITS_DATA, **products(PRICES)})
    assert team.ship(sales(1)).json["changed_inputs"] == []
    (path,) = sales(1)
    for text in (None, "region,item,units\n"):
        assert team.propose("bend", {path: text}).json["changed_inputs"] == [path]
    team.clone.cli("install")
    assert "INPUT" in team.clone.commit({path: "region,item,units\nnorth,nut,1\n"}).text
    team.clone.stage({PRODUCTS + ".txt": ""})
    assert team.clone.cli("hook", "pre-commit").text == ""
    assert team.clone.ask("check", "--task", "weekly").json["changed_inputs"] == [path]
    server = Clone.init(tmp_path / "server.git", "--bare")
    server.cli("install", "--server")
    for branch in ("main", "bend"):
        pushed = team.clone.attempt("push", "--no-verify", str(server.path), branch)
        assert (pushed.status, "INPUT" in pushed.text) == (0, branch == "bend")


def test_the_policy_catches_what_fits_no_path(tmp_path):
    team = Team(tmp_path, {TASK: WEEKLY, POLICY: GUARD, **products(PRICES), **sales(1)})
    strays = {"reports/north/2026-W01.JSON": "", "reports/north-2026-W01.json": ""}
    assert team.propose("strays", strays).reasons == ["no_task"] * 2
