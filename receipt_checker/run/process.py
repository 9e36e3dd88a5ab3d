"""Starting one program, and leaving nothing of it running."""

import os
import subprocess
import sys
import tempfile
import threading
from collections.abc import Mapping, Sequence
from itertools import product
from pathlib import Path
from typing import NamedTuple

from receipt_checker.core.errors import NotStarted
from receipt_checker.run import supervisor
from receipt_checker.run.output import read_ends


class Ended(NamedTuple):
    """A finished program. `status` is None after a time-out."""

    status: int | None
    output: bytes
    errors: bytes


def find(name: str, search_path: str, cwd: Path) -> str | None:
    """As a shell would find it. Windows needs a script's extension, and would look in our own folder too."""
    folders = [""] if os.path.dirname(name) else search_path.split(os.pathsep)
    extensions = [*filter(None, os.environ.get("PATHEXT", "").lower().split(";")), ""]
    for folder, extension in product(folders, extensions):
        path = os.path.join(cwd, folder, name + extension)
        if os.path.isfile(path) and os.access(path, os.X_OK):
            return path
    return None


def run(
    argv: Sequence[str],
    cwd: Path,
    variables: Mapping[str, str],
    timeout: float,
    temporary: Path,
    keep: Sequence[int] = (),
) -> Ended:
    """Raises NotStarted. The program inherits the file descriptors in `keep`.

    The folder `temporary` is removed if this process is killed meanwhile.
    """
    with tempfile.TemporaryFile() as output, tempfile.TemporaryFile() as errors:
        try:
            process = subprocess.Popen(
                [sys.executable, "-I", "-S", supervisor.__file__, temporary, *argv],
                cwd=cwd,
                env=variables,
                stdin=subprocess.PIPE,
                stdout=output,
                stderr=errors,
                start_new_session=True,
                pass_fds=keep,
            )
        except OSError as error:
            raise NotStarted(f"{os.path.basename(argv[0])} could not be started: {error.strerror}") from error
        ended = Ended(_wait(process, timeout), read_ends(output), read_ends(errors))
    if ended.status == 127 and ended.errors.startswith(supervisor.NOT_STARTED.encode()):
        cause = ended.errors.decode(errors="replace").removeprefix(supervisor.NOT_STARTED)
        raise NotStarted(f"{os.path.basename(argv[0])} could not be started: {cause[:200]}")
    return ended


def _wait(process: subprocess.Popen[bytes], timeout: float) -> int | None:
    """With a time-out of its own, `wait` polls, and so learns of the end up to 50 ms late."""
    waiting = threading.Thread(target=process.wait, daemon=True)
    try:
        waiting.start()
        waiting.join(timeout)
        return process.returncode
    finally:
        process.communicate(b"stop")
        waiting.join()
