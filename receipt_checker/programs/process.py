"""Starting one program, and leaving nothing of it running."""

import contextlib
import os
import shutil
import signal
import subprocess
import tempfile
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from receipt_checker.evidence.host import NotStarted
from receipt_checker.programs.output import read_ends


class Ended(NamedTuple):
    """A finished program. `status` is None after a time-out."""

    status: int | None
    output: bytes
    errors: bytes


def find(name: str, search_path: str, cwd: Path) -> str | None:
    """As a shell would find it. Windows needs a script's extension, and would look in our own folder too."""
    folders = [""] if os.path.dirname(name) else search_path.split(os.pathsep)
    extensions = [*filter(None, os.environ.get("PATHEXT", "").lower().split(";")), ""]
    names = (os.path.join(cwd, folder, name + extension) for folder in folders for extension in extensions)
    return next((path for path in names if os.path.isfile(path) and os.access(path, os.X_OK)), None)


def run(
    argv: Sequence[str], cwd: Path, variables: Mapping[str, str], timeout: float, keep: Sequence[int] = ()
) -> Ended:
    """Raises NotStarted. The program inherits the file descriptors in `keep`."""
    with tempfile.TemporaryFile() as output, tempfile.TemporaryFile() as errors:
        try:
            process = subprocess.Popen(
                argv,
                cwd=cwd,
                env=variables,
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=errors,
                start_new_session=True,
                pass_fds=keep,
            )
        except OSError as error:
            raise NotStarted(f"{os.path.basename(argv[0])} could not be started: {error.strerror}") from error
        return Ended(_wait(process, timeout), read_ends(output), read_ends(errors))


def _wait(process: subprocess.Popen[bytes], timeout: float) -> int | None:
    try:
        return process.wait(timeout)
    except subprocess.TimeoutExpired:
        return None
    finally:
        _kill_all(process)
        process.wait()


def _kill_all(process: subprocess.Popen[bytes]) -> None:
    if hasattr(os, "killpg"):
        with contextlib.suppress(ProcessLookupError, PermissionError):
            os.killpg(process.pid, signal.SIGKILL)
        return
    # Windows has no process groups, and finds the children only of a process that still runs.
    if process.poll() is None and (taskkill := shutil.which("taskkill")):
        subprocess.run([taskkill, "/F", "/T", "/PID", str(process.pid)], capture_output=True, check=False)
    process.kill()
