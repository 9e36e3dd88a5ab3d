"""Inputs of many files, and checks that look at some of a task's files."""

import pytest

from receipt_checker import CannotCheck
from tests.support.clone import land
from tests.support.tools import manifest, run

TASK = ".receipt-checker/tasks/sum.toml"
SUM = 'kind = "values"\ncolumns.n = "integer"\nexpect.sql = "select sum(n::integer) as n from parts"'
PARTS = {"data/a.csv": "n\n1\n", "data/b.csv": "N\n2\n"}
OUT = "out.json"


def summing(tmp_path, more="", path=OUT, pattern="data/*.csv", files=PARTS):
    return land(tmp_path, {TASK: manifest(SUM, path, f'inputs.parts.paths = ["{pattern}"]\n{more}'), **files})


def total(n, path=OUT):
    return {path: f'{{"n": {n}}}'}


def test_the_listing_is_part_of_the_rules(tmp_path):
    clone = summing(tmp_path)
    clone.deliver(total(3))
    clone.land()
    for edit, effect in (({"data/c.csv": "n\n4\n"}, "fail"), ({"data/c.csv": "n\n"}, "stale")):
        clone.stage(edit)
        preview = clone.ask("check").json["rule_changes"]
        assert (preview["files"], [item["effect"] for item in preview["effects"]]) == (
            ["data/c.csv"],
            [effect],
        )
    clone.stage({"data/c.csv": "n\n4\n", **total(7)})
    assert clone.cli("check").blocked("wrong_value", "land that first", 'source = "change"')
    clone.stage(total("3.0"))
    assert clone.ask("check").reasons == ["fails_after_landing"]


def test_a_receipt_binds_the_listing(tmp_path):
    clone = summing(tmp_path)
    clone.deliver(total(3))
    clone.land({"data/c.csv": "n\n"})
    assert clone.ask("check", "--commit", "HEAD").reasons == ["stale_receipt"]


def test_a_file_that_the_change_adds_or_deletes_reopens_the_artifact(tmp_path):
    clone = summing(tmp_path, 'inputs.parts.source = "change"')
    clone.deliver(total(3))
    clone.land()
    clone.cli("install")
    assert clone.commit({"notes.txt": "This fills the start-up cache."}).status == 0
    assert clone.commit({"data/c.csv": "n\n4\n"}).blocked("should be 7")
    assert clone.commit(total(7)).status == 0
    clone.land()
    assert clone.commit({"data/a.csv": None}).blocked("should be 6")
    clone.stage(total(6))
    assert clone.ask("check").json["changed_inputs"] == ["data/a.csv"]
    assert clone.commit({"data/b.csv": None, "data/c.csv": None}).blocked("missing_input")


def test_an_artifact_under_the_glob_does_not_become_its_own_evidence(tmp_path):
    clone = summing(tmp_path, path="data/out.json", pattern="data/*")
    clone.deliver(total(3, "data/out.json"))
    assert not clone.ask("check", "--commit", "HEAD").json.get("rule_changes")
    clone.land()
    assert clone.cli("check", "--all").status == 0


def test_parameters_choose_the_folder(tmp_path):
    files = {"data/w1/a.csv": "n\n1\n", "data/w1/b.csv": "n\n2\n", "data/w2/a.csv": "n\n5\n"}
    clone = summing(tmp_path, "params.week = 'w\\d'", "out/{week}.json", "data/{week}/*.csv", files)
    clone.stage(total(3, "out/w1.json") | total(3, "out/w3.json"))
    assert clone.ask("check").reasons == ["missing_input"]
    assert clone.ask("check", "--task", "sum").reasons == ["missing_artifact", "missing_input"]


@pytest.mark.parametrize(
    ("options", "files", "problem"),
    [
        ('paths = ["data/*.csv", "more/*.csv"]', PARTS, r"more/\*.csv, which matches no file"),
        (
            'paths = ["data/*.csv"], columns.n = "integer"',
            PARTS | {"data/c.csv": "n\n1\nx\n"},
            "data/c.csv:3",
        ),
        ('paths = ["data/*.csv"]', PARTS | {"data/c.csv": "n,path\n1,x\n"}, "has a column path"),
        ('paths = ["data/a.csv"], path = "data/a.csv"', PARTS, "exactly one of path and paths"),
        ('path = "data/a.csv", as = "lines", format = "csv"', PARTS, "format has no use"),
        ('path = "a.png", as = "lines"', {"a.png": b"\x89PNG"}, "binary file"),
    ],
)
def test_an_unusable_input_is_the_tasks_fault(options, files, problem):
    with pytest.raises(CannotCheck, match=problem):
        run(SUM, '{"n": 3}', top=f"inputs.parts = {{ {options} }}", files=files)


def test_each_file_keeps_its_own_columns_and_spellings():
    files = {"d/a.csv": "n;x\n1,5;a\n", "d/b.json": '[{"n": 2.5}]', "d/c.csv": 'X,n\nc,"1,000.5"\n'}
    query = "select string_agg(path || n::decimal(9, 1) || coalesce(x, '-'), ' ') as s from parts"
    top = 'inputs.parts = { paths = ["d/*", "d/a.csv"], columns.n = "decimal" }'
    check = f'kind = "values"\ncolumns.s = "string"\nexpect.sql = "{query}"'
    assert run(check, '{"s": "d/a.csv1.5a d/b.json2.5- d/c.csv1000.5c"}', top=top, files=files).accepted
    with pytest.raises(CannotCheck, match="as one file"):
        run('kind = "text"\nof = "parts"', "", top=top, files=files)


def test_a_rule_on_lines_finds_the_line():
    check = 'kind = "sql"\nas = "lines"\nquery = "from artifact where length(text) > 3 or text is null"'
    assert [finding.line for finding in run(check, "{\n\nlong\n").blocking] == [3]


CHECKS = """kind = "text"
artifact = "out/*.md"
equals = "a"
[[check]]
kind = "command"
artifact = "out/*.sh"
run = ["sh", "{artifact}"]"""


def test_a_check_looks_only_at_its_own_files(tmp_path):
    clone = land(tmp_path, {TASK: manifest(CHECKS, "out/*")})
    clone.stage({"out/a.md": "b", "out/b.sh": "true"})
    judged = [
        [(check["id"], check["verdict"]) for check in result["checks"][1:]]
        for result in clone.ask("check").json["results"]
    ]
    assert judged == [[("text", "FAIL")], [("command", "PASS")]]
    assert "no check looks at" in clone.cli("lint").text


def test_files_that_are_judged_together_must_include_one_for_each_check(tmp_path):
    clone = land(tmp_path, {TASK: manifest(CHECKS, "out/*", "together = true")})
    clone.stage({"out/b.sh": "true"})
    assert clone.cli("check").blocked("missing_artifact", "no file matches out/*.md")
    clone.deliver({"out/a.md": "a"})


@pytest.mark.parametrize(
    ("check", "problem"),
    [
        ('kind = "text"\nequals = ""\nartifact = "a.md"', "none of the task's artifacts"),
        ('kind = "text"\nequals = ""\nartifact = "*.md"', "none of the task's artifacts"),
        ('kind = "text"\nequals = ""\nartifact = "**/*.txt"', "none of the task's artifacts"),
        ('kind = "confirmation"\nartifact = "out/a.md"', "all of the files"),
        ('kind = "command"\nrun = ["true"]\nread.trim = true', "parses no file"),
        ('kind = "sql"\nquery = "select 1"\nas = "lines"\nat = "$.a"', "keep one"),
    ],
)
def test_what_a_manifest_may_not_say(check, problem):
    with pytest.raises(CannotCheck, match=problem):
        run(check, "", "out/*.md")


def test_lint_warns_of_a_footer_that_nothing_checks(empty):
    check = 'kind = "rows"\ncolumns.n = "integer"\nexpect.rows = []'
    empty.write({TASK: manifest(check, "a.csv", "read.footer_rows = 1")})
    assert "footer rows" in empty.cli("lint").text
