import pytest

from tests.support.shop import CODE, RIGHT, attempt, change_task, findings, shop


def limited(folder, rules, files=None, artifacts="**"):
    return shop(folder, change_task(f'kind = "diff"\n{rules}', artifacts=artifacts), files)


def test_every_path_counts_with_its_mode(tmp_path):
    clone = limited(tmp_path, 'only = ["shop/**"]\nforbid = ["shop/sizes.py"]', artifacts="shop/**")
    clone.git("update-index", "--chmod=+x", "run.py")
    done = attempt(clone, {"shop/sizes.py": None, "ci.yml": None, ".receipt-checker/signers": "", CODE: ""})
    assert [item["path"] for item in findings(done)] == [
        ".receipt-checker/signers",
        "ci.yml",
        "run.py",
        "shop/sizes.py",
    ]


def test_lines_are_counted_as_git_counts_them(tmp_path):
    clone = limited(tmp_path, "max_lines = 2")
    assert (
        attempt(
            clone, {CODE: None, "shop/moved.py": RIGHT.replace("max", "min"), "a.png": b"\x89\0" + b"\n" * 9}
        ).status
        == 0
    )
    assert findings(attempt(clone, {CODE: RIGHT + "\n\n", "ci.yml": None}))[0]["observed"] == 3


@pytest.mark.parametrize(
    "added",
    [
        {"a b\n.js": "ok\n++ TODO\n"},
        {"a.js": "// \0\n// TODO\r\n"},
        {"a.txt": "ok\nTODO".encode("utf-16")},
        {"a.js": "diff --git a/x b/x\n// TODO", ".gitattributes": "* binary\n"},
    ],
)
def test_no_file_hides_its_added_lines(tmp_path, added):
    clone = limited(tmp_path, "added_lack = ['TODO$']", {"old.py": "# TODO\n" + RIGHT})
    done = attempt(clone, {"old.py": None, "0moved.py": "# TODO\n" + RIGHT + "\n", **added})
    assert [(item["code"], item["path"], item["line"]) for item in findings(done)] == [
        ("forbidden_text", next(iter(added)), 2)
    ]


def test_a_file_may_become_a_link(tmp_path):
    clone = limited(tmp_path, "max_lines = 1")
    (clone.path / "ci.yml").unlink()
    (clone.path / "ci.yml").symlink_to("run.py")
    clone.git("add", "ci.yml")
    assert findings(clone.ask("check"))[0]["observed"] == 2


@pytest.mark.parametrize(
    ("text", "places"),
    [
        ('{"list": [1, 3], "on": true, "new": {"key": 1}}', []),
        ('{"list": [1, 2], "on": 1}', ["$.on"]),
        ('{"list": [1, 2, 3], "on": true}', ["$.list[2]"]),
        ('{"list": [1, 2], "on": true, "new": {"key": 1, "more": 2}}', ["$.new.more"]),
        ('{"list": {"0": 1}, "on": true}', ["$.list"]),
    ],
)
def test_only_the_named_values_may_differ(tmp_path, text, places):
    rules = 'only_at = { "a.json" = ["$.list[1]", "$.new.key"] }'
    clone = limited(tmp_path, rules, {"a.json": '{"on": true, "list": [1, 2]}'})
    assert [item["at"] for item in findings(attempt(clone, {"a.json": text}))] == places


def test_a_yaml_stream_is_read_as_the_check_says(tmp_path):
    rules = 'only_at = { "a.yaml" = ["$[1].b"] }\nread.documents = true'
    clone = limited(tmp_path, rules, {"a.yaml": "a: 1\n---\nb: 1\n"})
    assert [item["at"] for item in findings(attempt(clone, {"a.yaml": "a: 2\n---\nb: 2\n"}))] == ["$[0].a"]


def test_a_base_that_cannot_be_read_is_no_fault_of_the_change(tmp_path):
    clone = limited(tmp_path, 'only_at = { "a.yaml" = ["$.b"] }', {"a.yaml": "a: 1\n---\nb: 1\n"})
    assert "read.documents" in clone.cli("lint").out
    assert attempt(clone, {"a.yaml": "b: 2\n"}).stopped("read.documents")
