import os
import sys

from receipt_checker.run import installed


def test_the_folders_that_only_some_gates_have_on_their_path_do_not_count(tmp_path, monkeypatch):
    """pre-commit's hook leaves out our own folder, and the stop hook has none of git's."""
    ours, gits, theirs = (tmp_path / name for name in ("ours", "gits", "theirs"))
    for folder in (ours, gits, theirs):
        folder.mkdir()
    monkeypatch.setattr(sys, "executable", str(ours / "python"))
    monkeypatch.setenv("GIT_EXEC_PATH", str(gits))

    def reach(*folders):
        return installed.within_reach("make", {"PATH": os.pathsep.join(map(str, folders))}, tmp_path)

    assert reach(gits, theirs, ours) == reach(theirs) != reach(ours)
