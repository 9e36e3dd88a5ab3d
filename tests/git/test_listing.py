"""Reading folders on demand, against listing the whole commit."""

import random
import subprocess
from itertools import permutations

import pytest

from receipt_checker import CannotCheck
from receipt_checker.git.repo import Repo
from receipt_checker.git.snapshots import Store
from receipt_checker.git.writing import write_tree
from tests.support.clone import Clone

NAMES = ["a", "a.b", "a b", "é", "x\n", "100644 a"]
MODES = ["100644", "100755", "120000", "160000"]


def random_commit(clone, chance, blobs):
    clone.git("read-tree", "--empty")
    paths = ("/".join(chance.choices(NAMES, k=chance.randint(1, 3))) for _ in range(25))
    # A submodule's commit is no object of this repository.
    entries = [f"{mode} {blob[::-1] if mode == '160000' else blob}" for mode in MODES for blob in blobs]
    lines = "".join(f"{chance.choice(entries)}\t{path}\0" for path in paths)
    clone.git("update-index", "-z", "--index-info", stdin=lines)
    return clone.git("commit-tree", "-m", "Work", clone.git("write-tree"))


@pytest.mark.parametrize("algorithm", ["sha1", "sha256"])
def test_a_lookup_agrees_with_the_whole_listing(tmp_path, algorithm):
    clone, chance = Clone.init(tmp_path / "repo", f"--object-format={algorithm}"), random.Random(0)
    blobs = [clone.git("hash-object", "-w", "--stdin", stdin=text) for text in "12"]
    commits = [None, *(random_commit(clone, chance, blobs) for _ in range(3))]
    paths = ["/".join(chance.choices(NAMES, k=chance.randint(1, 4))) for _ in range(300)] + ["", "/a", "a/"]
    with Store(Repo(clone.path)) as lazy, Store(Repo(clone.path)) as plain:
        pairs = []
        for commit in commits:
            changes = {
                path: chance.choice([None, ("100644", blobs[0])]) for path in chance.sample(paths[:300], 5)
            }
            whole = {**dict(plain.at(commit).entries.items()), **changes}
            pairs.append(
                (lazy.at(commit).with_changes(changes), {path: whole[path] for path in whole if whole[path]})
            )
        for snapshot, whole in pairs:
            assert [snapshot.entries.get(path) for path in paths] == [whole.get(path) for path in paths]
            assert set(snapshot.under("a/")) == {path for path in whole if path.startswith("a/")}
            for other, its in pairs:
                assert snapshot.differing(other) == {path for path, _ in whole.items() ^ its.items()}


@pytest.mark.parametrize("algorithm", ["sha1", "sha256"])
def test_one_tree_edited_into_another_has_the_id_that_git_gave_that(tmp_path, algorithm):
    clone, chance = Clone.init(tmp_path / "repo", f"--object-format={algorithm}"), random.Random(1)
    blobs = [clone.git("hash-object", "-w", "--stdin", stdin=text) for text in "12"]
    commits = [None, *(random_commit(clone, chance, blobs) for _ in range(4))]
    with Store(Repo(clone.path)) as store:
        for start, goal in permutations(map(store.at, commits), 2):
            edited = start.with_paths_from(goal, {*start.differing(goal), *NAMES})
            assert write_tree(store.objects, edited.entries) == goal.entries.committed.tree_id


@pytest.mark.parametrize(("old", "new"), [("a/b", "a/b/c"), ("a/b/c", "a/b")])
def test_a_tree_loses_neither_a_file_nor_a_folder_of_the_same_name(empty, old, new):
    empty.sneak({old: ""})
    with Store(Repo(empty.path)) as store, pytest.raises(CannotCheck, match="a/b would be both"):
        write_tree(store.objects, store.index.with_files({new: b""}).entries)


def test_a_repository_that_takes_no_object_says_so(empty):
    empty.stage({"a": ""})
    # Permissions would not stop root, but a file in the place of each folder of objects does.
    for number in range(256):
        (empty.path / f".git/objects/{number:02x}").touch()
    with Store(Repo(empty.path)) as store, pytest.raises(CannotCheck, match="cannot write"):
        write_tree(store.objects, store.index.entries)


@pytest.mark.parametrize("names", [[b"a", b"a"], [b"a/b"], [b""]])
def test_a_corrupt_tree_is_not_read(empty, names):
    blob = bytes.fromhex(empty.git("hash-object", "-w", "--stdin"))
    command = ["git", "hash-object", "-w", "-t", "tree", "--literally", "--stdin"]
    data = b"".join(b"100644 " + name + b"\0" + blob for name in names)
    tree = subprocess.check_output(command, input=data, cwd=empty.path).decode().strip()
    with Store(Repo(empty.path)) as store, pytest.raises(CannotCheck, match="corrupt"):
        store.at(tree).get("a/b")
