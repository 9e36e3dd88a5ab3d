"""A run in a folder that was kept sees just what it would in a fresh one."""

import os
import shutil
import tempfile
from contextlib import contextmanager

import pytest

from receipt_checker.core.errors import CannotCheck, NotStarted
from receipt_checker.core.files import File
from receipt_checker.git.repo import Repo
from receipt_checker.git.snapshots import Store
from receipt_checker.git.trees import GitTree
from receipt_checker.run import folders
from receipt_checker.run.host import Host
from receipt_checker.run.program import Program
from receipt_checker.run.runner import Runner

FILES = {"a": "one\n", "src/b": "two\n", "lib/deep/c": "six\n", "still": "", ".gitignore": "deps\n"}
LOOK = """
find . -path ./.git -prune -o -printf '%p %m %y %l\\n' | sort; find . -path ./.git -prune -o -type f -print0 |
sort -z | xargs -0 cat; git ls-files --stage; git diff-index HEAD; git config --local --list; ls ..
"""


@pytest.fixture
def project(empty, tmp_path, monkeypatch):
    (tmp_path / "temporary").mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path / "temporary"))
    monkeypatch.setattr(folders, "_FEWEST_FILES", 1)
    empty.stage(FILES)
    empty.write({"deps/x/index": "dep\n"})
    return empty


@contextmanager
def workplace(clone, script, files=(), base=None, **options):
    program = Program.parse({"run": ["sh", "-c", script], "borrow": ["deps"], **options})
    runner = Runner(program, Host(clone.path))
    with Store(Repo(clone.path)) as store, runner.workplace(GitTree(store.index, base), dict(files)) as place:
        yield place


def run(clone, script, files=(), **options):
    with workplace(clone, script, files, **options) as place:
        ran = place.run()
    assert not ran.problem
    return ran.output.decode()


def afresh(clone):
    return run(clone, LOOK, pass_env=["NOTHING"])


def left(tmp_path):
    return sorted(path.suffix for path in (tmp_path / "temporary").iterdir())


def test_what_is_unchanged_is_not_written_again_and_the_path_stays(project):
    dates = "pwd; stat -c %z still deps/x/index"
    first = run(project, dates)
    project.stage({"a": "new"})
    assert run(project, dates) == first


@pytest.mark.parametrize(
    "damage",
    [
        "touch -r a ../date; echo 111 > a; touch -r ../date a",
        "rm a; rm -r lib; rm deps/x/index",
        "echo 1 > src/new; mkdir empty src/.git; mkfifo pipe; echo 1 > deps/x/new; touch ../conftest.py",
        "chmod 600 a; chmod 700 lib/deep",
        "chmod 700 .",
        "mv src swap; mv lib src; mv swap lib",
        "mv src ../src; ln -s ../src src",
        "mv lib lib2; touch lib",
        "echo bad > deps/x/index",
        "git rm -qf a; git config core.fileMode false",
        "cd ..; mv project other; ln -s other project",
    ],
)
def test_nothing_that_a_run_leaves_reaches_the_next(project, damage):
    with workplace(project, damage) as place:
        place.run()
    assert run(project, LOOK) == afresh(project)


def test_a_file_that_was_laid_over_the_tree_does_not_stay(project):
    run(project, "true", {"a": File.of(b"emptied"), "new": File.of(b"")})
    assert run(project, LOOK) == afresh(project)


def link(clone, path, target):
    (clone.path / path).unlink(missing_ok=True)
    (clone.path / path).symlink_to(target)
    clone.git("add", path)


def test_the_folder_follows_the_tree_and_what_is_borrowed(project, request):
    umask = os.umask(0o022)
    request.addfinalizer(lambda: os.umask(umask))
    steps = [
        lambda: project.stage({"a": "new", "lib/deep/c": None, "more/d": "4"}),
        lambda: (project.git("rm", "-qf", "a", "src/b"), project.stage({"a/e": "5\n", "src": "6\n"})),
        lambda: project.git("update-index", "--chmod=+x", "src"),
        lambda: project.stage({".gitattributes": "src eol=crlf\n"}),
        lambda: project.git("config", "core.autocrlf", "true"),
        lambda: project.write({".git/info/attributes": "* -text\n"}),
        lambda: project.write({"deps/x/index": "newer"}),
        lambda: (project.git("rm", "-qrf", "more"), link(project, "more", "more")),
        lambda: link(project, "more", "a"),
        lambda: project.stage({"more": None}),
        lambda: os.umask(0o002),
    ]
    run(project, "true")
    for step in steps:
        step()
        assert run(project, LOOK) == afresh(project)


def test_what_a_build_rewrote_is_not_left_newer_than_its_source(project):
    run(project, "echo built > a")
    assert run(project, "find a -newer still") == ""


def test_a_filter_is_asked_again_for_each_run(project, tmp_path):
    project.git("config", "filter.fill.smudge", f"cat {tmp_path}/value")
    project.stage({".gitattributes": "a filter=fill\n"})
    for value in ("old", "new"):
        (tmp_path / "value").write_text(value)
        assert run(project, "cat a") == value


def test_what_is_borrowed_outlasts_the_submodule_around_it(project):
    project.git("update-index", "--add", "--cacheinfo", f"160000,{'1' * 40},deps")
    project.sneak()
    run(project, "true", borrow=["deps/x"], base=project.git("rev-parse", "HEAD"))
    project.git("update-index", "--force-remove", "deps")
    assert run(project, "cat deps/x/index", borrow=["deps/x"]) == "dep"


def test_a_borrowed_link_follows_a_judged_one(project):
    link(project, "current", "a")
    (project.path / "deps/link").symlink_to("../current")
    (project.path / "current").unlink()
    (project.path / "current").symlink_to("src/b")
    assert run(project, "cat deps/link") == "one"


def test_the_judged_files_are_newer_than_a_build_that_is_borrowed(project):
    run(project, "true")
    project.write({"deps/built": "from files that are not staged"})
    assert run(project, "find deps/built -newer still") == ""


def test_a_tree_cannot_put_files_into_what_was_borrowed(project):
    run(project, "true")
    project.write({"planted": "1"})
    blob = project.git("hash-object", "-w", "planted").strip()
    project.git("update-index", "--add", "--cacheinfo", f"100644,{blob},deps/x/planted")
    with pytest.raises(NotStarted, match="the judged files hold"):
        run(project, "true")


@pytest.mark.parametrize("name", ["../../victim", "../.."])
def test_a_crafted_name_removes_nothing_outside_the_folder(project, tmp_path, name):
    run(project, "true")
    victim = tmp_path / "temporary/victim"
    victim.write_text("work")
    runner = Runner(Program.parse({"run": ["true"], "borrow": ["deps"]}), Host(project.path))
    with Store(Repo(project.path)) as store, pytest.raises(CannotCheck):
        runner.workplace(GitTree(store.index).with_files({name: b""})).__enter__()
    assert victim.read_text() == "work"


def test_two_runs_at_once_have_a_folder_each(project):
    run(project, "true")
    with workplace(project, LOOK) as first:
        run(project, "rm a")
        assert first.run().output.decode() == afresh(project)


def test_a_damaged_record_costs_only_time(project, tmp_path):
    run(project, "echo 111 > a")
    (state,) = tmp_path.glob("temporary/*.kept/state")
    state.write_bytes(state.read_bytes()[:100])
    assert run(project, LOOK) == afresh(project)


def test_a_folder_that_another_user_planted_is_not_used(project, tmp_path):
    if os.geteuid():
        pytest.skip("only root can give a folder away")
    first = run(project, "stat -c %z still")
    os.chown(next(tmp_path.glob("temporary/*.kept")), 12345, -1)
    assert run(project, "stat -c %z still") != first


def test_a_folder_that_could_hold_a_secret_or_is_small_is_not_kept(project, tmp_path, monkeypatch):
    run(project, "true", pass_env=["TOKEN"])
    monkeypatch.setattr(folders, "_FEWEST_FILES", 500)
    run(project, "true")
    assert left(tmp_path) == []


def test_only_the_latest_folders_are_kept(project, tmp_path):
    for number in range(6):
        project.write({f"deps/{number}": ""})
        run(project, "true", borrow=[f"deps/{number}"])
    assert left(tmp_path) == [".kept"] * 4


def test_a_linked_package_that_is_edited_is_copied_again(project, tmp_path):
    (tmp_path / "linked").mkdir()
    (project.path / "deps/linked").symlink_to(tmp_path / "linked")
    for text in ("old", "new"):
        (tmp_path / "linked/index").write_text(text)
        assert run(project, "cat deps/linked/index") == text
    project.write({"deps/newest": ""})
    run(project, "true")
    shutil.rmtree(tmp_path / "linked")
    assert run(project, "cat deps/linked/index || echo gone") == "gone"


def test_a_runners_cache_does_not_have_all_that_is_borrowed_copied_again(project):
    project.write({"deps/state": "clean\n", "deps/node_modules/.vite/results": "1"})
    script = "stat -c %z deps/x/index; cat deps/state; ls -A deps/node_modules; echo used > deps/state"
    first = run(project, script)
    project.write({"deps/node_modules/.vite/results": "2"})
    assert [run(project, script), run(project, script)] == [first, first]
