"""The gates in repositories and on paths that break the obvious approaches."""

import hashlib
import shutil

import pytest

from receipt_checker.git.repo import GitFailed, Repo
from tests.support.clone import Clone, land
from tests.support.examples import BASE, INVENTORY, POLICY, REPORT, RIGHT, STOCK, TASK, WEAK, WRONG, report
from tests.support.tools import needs


def run_the_gates(clone, path=REPORT):
    clone.cli("install")
    assert clone.commit({path: WRONG}).blocked("wrong_total")
    clone.sneak()
    assert clone.push().blocked("wrong_total")
    assert clone.commit({path: RIGHT}).status == 0
    assert (len(clone.receipts()), clone.status()) == (1, [])
    assert (
        clone.push().status
        == clone.cli("check", "--all").status
        == clone.cli("verify", "inventory").status
        == 0
    )


def test_sha256(tmp_path):
    clone = land(tmp_path, BASE, "--object-format=sha256")
    clone.remote.cli("install", "--server")
    run_the_gates(clone)


@pytest.mark.parametrize(
    "command",
    [
        "sparse-checkout set --sparse-index reports",
        "update-index --split-index",
        "update-index --index-version 4",
        "config diff.ignoreSubmodules all",
    ],
)
def test_index_layouts(clone, command):
    clone.git(*command.split())
    run_the_gates(clone)


@pytest.mark.parametrize("options", [["--depth=1"], ["--filter=blob:none", "--sparse"]])
def test_partial_and_shallow_clones(clone, options):
    clone.remote.git("config", "uploadpack.allowFilter", "true")
    clone.land({"later.txt": ""})
    other = clone.other(*options)
    other.git("switch", "--create", "work")
    run_the_gates(other)


def test_a_partial_clone_fetches_its_blobs_together(clone, tmp_path):
    clone.remote.git("config", "uploadpack.allowFilter", "true")
    clone.land(
        {
            TASK: INVENTORY.replace(REPORT, "r/*.json"),
            **{f"r/{n}.json": report(note=n) for n in range(30)},
        }
    )
    other = clone.other("--filter=blob:none", "--no-checkout")
    done = other.run(
        "receipt-checker",
        "check",
        "--commit=HEAD",
        "--format=json",
        env={"GIT_TRACE": str(tmp_path / "trace")},
    )
    assert done.reasons == ["missing_receipt"] * 30
    assert (tmp_path / "trace").read_text().count("built-in: git fetch") <= 4


@pytest.mark.parametrize(
    "name", ["a b [1].json", "-n.json", "a\nb.json", "\udcff\udce9.json", ":0:e\u0301*.json"]
)
def test_odd_paths(clone, name):
    clone.land({TASK: INVENTORY.replace(REPORT, "*.json")})
    run_the_gates(clone, name)


def test_an_odd_repository_folder_and_a_subfolder(tmp_path):
    clone = land(tmp_path / 'it\'s "a"\n\udcff folder', BASE)
    run_the_gates(clone)
    clone.stage({REPORT: WRONG})
    below = Clone(clone.path / "data")
    assert below.ask("check").reasons == below.ask("verify", "inventory").reasons == ["wrong_total"]


def test_an_ignored_receipts_folder(clone):
    clone.sneak({".gitignore": ".receipts/\n"})
    run_the_gates(clone)


def test_replace_refs_and_grafts_are_ignored(clone):
    clone.sneak({REPORT: WRONG, "right": RIGHT, "weak": WEAK})
    clone.git("replace", f"HEAD:{REPORT}", "HEAD:right")
    clone.git("replace", f"HEAD:{TASK}", "HEAD:weak")
    clone.write({".git/info/grafts": " ".join(clone.git("rev-parse", "origin/main", "HEAD").split())})
    assert clone.ask("check", "--commit", "HEAD").reasons == ["wrong_total"]


def test_gits_errors_do_not_warn_of_the_grafts_that_are_ignored(clone):
    with pytest.raises(GitFailed, match=r"^git rev-list failed: fatal"):
        Repo(clone.path).run("rev-list", "HEAD~0^{commit}", "absent")


def test_a_file_on_disk_goes_through_gits_filters(clone):
    clone.git("config", "filter.fix.clean", "sed s/13/16/")
    clone.write({".gitattributes": "reports/* filter=fix", REPORT: WRONG})
    assert (
        clone.ask("verify", "inventory").json["results"][0]["sha256"]
        == hashlib.sha256(RIGHT.encode()).hexdigest()
    )


def test_a_conflict_cannot_be_checked_but_can_be_verified(clone):
    clone.sneak({REPORT: RIGHT})
    clone.land({REPORT: WRONG})
    clone.attempt("merge", "origin/main")
    assert "unresolved conflict" in clone.ask("check").json["error"]
    assert clone.ask("verify", "inventory").reasons == ["invalid_json"]


@pytest.fixture
def lfs(clone):
    clone.git("lfs", "install", "--local", "--skip-repo")
    clone.sneak({".gitattributes": f"reports/* filter=lfs -text\n{STOCK} filter=lfs -text\n"})
    return clone


@needs("git-lfs")
def test_lfs_is_judged_on_its_content_and_never_as_a_pointer(lfs):
    lfs.stage({REPORT: WRONG})
    assert lfs.git("show", f":{REPORT}").startswith("version https://git-lfs")
    assert lfs.ask("check").reasons == ["wrong_total"]
    lfs.deliver({REPORT: RIGHT})
    assert hashlib.sha256(RIGHT.encode()).hexdigest() in lfs.read(lfs.receipts()[0])
    shutil.rmtree(lfs.path / ".git/lfs/objects")
    (result,) = lfs.ask("check", "--commit", "HEAD").json["results"]
    assert (result["verdict"], result["reasons"]) == ("UNKNOWN", ["lfs_content_missing"])


@needs("git-lfs")
@pytest.mark.parametrize("input_too", [False, True])
def test_a_server_defers_lfs_content_that_it_lacks(lfs, input_too):
    if input_too:
        lfs.git("add", "--renormalize", STOCK)
        lfs.sneak()
        lfs.land()
    lfs.remote.cli("install", "--server")
    lfs.deliver({REPORT: RIGHT})
    # LFS's own pre-push hook would upload the content.
    done = lfs.push("--no-verify", "HEAD")
    assert (done.status, "deferred to CI" in done.text) == (0, True)
    lfs.sneak({REPORT: WRONG})
    assert lfs.push("--no-verify", "HEAD").blocked("stale_receipt")


def pointer_to(text, size=None):
    digest = hashlib.sha256(text.encode()).hexdigest()
    return f"version https://git-lfs.github.com/spec/v1\noid sha256:{digest}\nsize {size or len(text)}\n"


@pytest.mark.parametrize("rest", ["", WRONG, "\n" * 1024 + WRONG], ids=len)
def test_a_pointer_counts_only_where_the_base_uses_lfs(clone, rest):
    clone.remote.cli("install", "--server")
    clone.deliver({REPORT: RIGHT})
    clone.land()
    clone.sneak({REPORT: pointer_to(RIGHT) + rest})
    assert clone.push().blocked("invalid_json")
    clone.sneak({".gitattributes": "reports/* filter=lfs\n"})
    assert clone.push("HEAD:main").blocked("not_a_file" if rest else "lfs_content_missing")


def test_a_new_release_branch_cannot_bring_its_own_lfs_line(clone):
    clone.deliver({REPORT: RIGHT, POLICY: 'version = 1\nbases = ["release/*"]'})
    clone.land()
    clone.remote.cli("install", "--server")
    clone.sneak({REPORT: pointer_to(RIGHT), ".gitattributes": "reports/* filter=lfs\n"})
    assert clone.push("HEAD:refs/heads/release/1").blocked("lfs_content_missing")


@pytest.mark.parametrize(("pattern", "is_rule"), [("data/*", True), ("*.txt", False)])
def test_attributes_that_put_a_rule_in_lfs_are_a_rule(clone, pattern, is_rule):
    clone.sneak({".gitattributes": f"{pattern} filter=lfs\n"})
    clone.land()
    clone.sneak({".gitattributes": None})
    assert bool(clone.ask("check", "--commit", "HEAD").json["rule_changes"]) == is_rule


@pytest.mark.parametrize(
    ("size", "stored", "reasons"),
    [
        (None, RIGHT, []),
        (None, RIGHT.replace("  ", "\t "), ["lfs_content_missing"]),
        (9, RIGHT, ["lfs_content_missing"]),
    ],
)
def test_lfs_content_has_to_match_its_size_and_digest(clone, size, stored, reasons):
    digest = hashlib.sha256(RIGHT.encode()).hexdigest()
    clone.write({f".git/lfs/objects/{digest[:2]}/{digest[2:4]}/{digest}": stored})
    clone.stage({".gitattributes": "reports/* filter=lfs\n", REPORT: pointer_to(RIGHT, size)})
    assert clone.ask("check").reasons == reasons
