"""Running the hooks that were there before ours."""

import errno
import os
import re
import shlex
import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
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
        with _under_its_own_name(hook.absolute(), original) as command:
            if status := _run([*command, *arguments], stdin, environment):
                return status
    return 0


def _run(command: list[str], stdin: bytes, environment: dict[str, str]) -> int:
    try:
        return subprocess.run(command, input=stdin, env=environment).returncode
    except OSError as error:
        if error.errno != errno.ENOEXEC:
            raise
    # git runs a script that has no #! line with sh.
    return subprocess.run(["sh", *command], input=stdin, env=environment).returncode


@contextmanager
def _under_its_own_name(hook: Path, original: Path) -> Iterator[list[str]]:
    """Hook managers learn which hook they are from their name, and find their files beside it."""
    with hook.open("rb") as stream:
        text = os.fsdecode(stream.read(65536))
    shell = re.match(r"#![ \t]*(\S*/(?:env +)?(?:ba|da|k)?sh(?: +-\w+)?)[ \t]*\n", text)
    if shell and not re.search(r'BASH_SOURCE|readlink|realpath|exec [^\n(]*"\$0"', text):
        yield [*shell[1].split(), "-c", f". {shlex.quote(str(hook))}", str(original)]
        return
    # Any other program is started through a folder of links, at the same depth as the real one.
    parent = hook.parent.parent if os.access(hook.parent.parent, os.W_OK) else None
    with tempfile.TemporaryDirectory(prefix=".hooks-", dir=parent) as folder:
        for entry in hook.parent.iterdir():
            Path(folder, entry.name).symlink_to(hook if entry.name == original.name else entry)
        yield [str(Path(folder, original.name))]
