import subprocess
from contextlib import closing
from functools import partial

import pytest

from receipt_checker.git import repo
from receipt_checker.git.objects import Objects
from tests.support.clone import Clone


@pytest.mark.parametrize("algorithm", ["sha1", "sha256"])
def test_many_blobs_are_read_through_pipes_as_small_as_windows_has(tmp_path, monkeypatch, algorithm):
    clone = Clone.init(tmp_path / "work", f"--object-format={algorithm}")
    contents = {f"{number}.txt": f"{number}\n" * 500 for number in range(250)}
    clone.write(contents)
    oids = clone.git("hash-object", "-w", *contents).split()
    with closing(Objects(repo.Repo(clone.path))) as objects, monkeypatch.context() as patch:
        patch.setattr(repo, "Popen", partial(subprocess.Popen, pipesize=4096))
        objects.read_ahead(oids)
        assert [objects.read(oid).decode() for oid in oids] == list(contents.values())
