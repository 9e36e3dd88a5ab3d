"""Running the hooks that were there before ours."""

import errno
import os
import re
import shlex
import subprocess
from pathlib import Path

from receipt_checker.setup.git_hooks import chained

_GUARD = "RECEIPT_CHECKER_CHAINING"


def run_chained(script: Path, name: str, arguments: list[str], stdin: bytes) -> int:
    """The first exit status that is not 0, as git would have seen it."""
    original = script.absolute().with_name(name)
    # A hook manager that chains us in turn would otherwise loop.
    if os.environ.get(_GUARD) == str(original):
        return 0
    environment = {**os.environ, _GUARD: str(original)}
    for hook in chained(script.parent, name):
        if not os.access(hook, os.X_OK):
            continue
        try:
            done = subprocess.run(
                [*_command(hook.absolute(), original), *arguments], input=stdin, env=environment
            )
        except OSError as error:
            if error.errno != errno.ENOEXEC:
                raise
            # git runs a script that has no #! line with sh.
            done = subprocess.run(["sh", str(hook.absolute()), *arguments], input=stdin, env=environment)
        if done.returncode:
            return done.returncode
    return 0


def _command(hook: Path, original: Path) -> list[str]:
    """Husky and its like learn which hook they are from $0, so a shell script keeps its old one."""
    with hook.open("rb") as stream:
        text = os.fsdecode(stream.read(65536))
    shell = re.match(r"#![ \t]*(\S*/(?:env +)?(?:ba|da|k)?sh(?: +-\w+)?)[ \t]*\n", text)
    if (
        shell
        and re.search(r"\$\{?0", text)
        and not hook.is_symlink()
        and not re.search(r"BASH_SOURCE|exec .*\"\$0\" ", text)
    ):
        return [*shell[1].split(), "-c", f". {shlex.quote(str(hook))}", str(original)]
    return [str(hook)]
