import fcntl
import json
import sys

import pytest

from receipt_checker import CannotCheck
from tests.support.clone import land
from tests.support.tools import manifest, run


def shell(script, more="", path="a.bin", files=None):
    return run(
        f'kind = "command"\nrun = ["sh", "-c", {json.dumps(script)}]\n{more}', b"\x81", path, files=files
    )


def test_the_folder_holds_only_the_listed_files_and_the_artifact():
    result = shell(
        "find . -type f | sort; exit 1", 'files = ["t/*"]', files={"t/a": "", "t/u/b": "", "secret": ""}
    )
    assert result.blocking[0].message.splitlines()[1:] == ["./a.bin", "./t/a"]


def test_gits_variables_do_not_leak_in(monkeypatch):
    for name in ("GIT_INDEX_FILE", "GIT_DIR", "PYTHONPATH"):
        monkeypatch.setenv(name, "leaked")
    assert shell('! env | grep leaked && test "$RECEIPT_CHECKER_ARTIFACT" = a.bin').accepted


def test_a_time_out_ends_the_whole_process_group(tmp_path):
    lock = tmp_path / "lock"
    holder = f"import fcntl, time; f = open('{lock}', 'w'); fcntl.flock(f, fcntl.LOCK_EX); "
    holder += "print('held', flush=True); time.sleep(600)"
    result = shell(f'{sys.executable} -S -c "{holder}" & wait', "timeout = 2")
    assert (result.reasons, result.blocking[0].message.splitlines()[1:]) == (["command_failed"], ["held"])
    with lock.open() as stream:
        # This would wait for ten minutes if the grandchild were alive.
        fcntl.flock(stream, fcntl.LOCK_EX)


def test_a_program_that_cannot_start_is_unknown():
    result = run('kind = "command"\nrun = ["no-such-program"]', "{}")
    assert (result.verdict, result.reasons) == ("UNKNOWN", ["command_not_run"])


@pytest.mark.parametrize(
    ("output", "status", "reasons"),
    [
        ('noise\n{"findings": [{"code": "too_low", "line": 3}, {"code": "odd"}]}', 1, ["too_low", "odd"]),
        ('{"reasons": ["too_low"]}', 0, ["too_low"]),
        ('log\n{\n  "reasons": "too_low"\n}', 0, ["too_low"]),
        ('{"findings": [{"code": "odd", "observed": NaN}]}', 0, ["command_failed"]),
        ('{"reasons": []}', 0, []),
        ('{"reasons": []}', 3, ["command_failed"]),
        ('{"reasons": ["not_evaluated", "::Bad code", 4]}', 1, ["command_failed"]),
    ],
)
def test_a_verifier_gives_its_own_codes(output, status, reasons):
    assert shell(f"echo '{output}'; exit {status}").reasons == reasons


def test_a_delivered_name_is_never_an_option():
    assert run('kind = "command"\nrun = ["cat", "{artifact}"]', "", "--no-such-flag").accepted


def test_a_change_cannot_replace_a_file_that_is_singled_out_as_trusted():
    with pytest.raises(CannotCheck, match="both an artifact and"):
        shell("true", 'files = ["artifact.s*"]', "*.sh", files={"artifact.sh": ""})


def test_the_delivered_file_replaces_the_bases_and_modes_are_kept(tmp_path):
    task = manifest('kind = "command"\nrun = ["./verify"]\nfiles = ["**"]', "a.txt")
    clone = land(
        tmp_path,
        {".receipt-checker/tasks/t.toml": task, "a.txt": "ok", "verify": "#!/bin/sh\ngrep -q ok a.txt"},
    )
    clone.git("update-index", "--chmod=+x", "verify")
    clone.sneak()
    clone.land()
    clone.stage({"a.txt": "bad"})
    assert clone.ask("check").reasons == ["command_failed"]
    clone.deliver({"a.txt": "ok again"})
    clone.land()
    assert clone.ask("check", "--all").reasons == []
