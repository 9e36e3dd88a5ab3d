"""Running a task's own verifier in a fresh folder, and reading what it reports."""

import contextlib
import os
import re
import signal
import subprocess
import sys
import tempfile
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import IO, Any

from receipt_checker import formats
from receipt_checker.checks.command.names import as_path
from receipt_checker.errors import BadData
from receipt_checker.files import File
from receipt_checker.findings import Findings
from receipt_checker.formats.options import ReadOptions
from receipt_checker.limits import MAX_OWN_FILE, MIB
from receipt_checker.results import NOT_EVALUATED, Finding
from receipt_checker.values import brief

FAILED = "command_failed"
_TAIL_LINES = 15
# These would lead the verifier back to the work tree, in place of the judged bytes.
_HIDDEN_VARIABLES = ("GIT_", "GITHEAD_", "PRE_COMMIT", "PYTHONPATH", "OLDPWD")


class NotStarted(Exception):
    pass


def run(argv: list[str], files: Mapping[str, File], delivered: list[str], timeout: float) -> Findings:
    with (
        tempfile.TemporaryDirectory(prefix="receipt-checker-", ignore_cleanup_errors=True) as folder,
        tempfile.TemporaryFile() as output,
        tempfile.TemporaryFile() as errors,
    ):
        try:
            _lay_out(Path(folder), files)
            process = subprocess.Popen(
                argv,
                cwd=folder,
                env=_environment(folder, delivered),
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=errors,
                start_new_session=True,
            )
        except OSError as error:
            raise NotStarted(error.strerror) from error
        status = _wait(process, timeout)
        return _findings(status, timeout, _tail(output), _tail(errors), delivered)


def _lay_out(folder: Path, files: Mapping[str, File]) -> None:
    for path, file in files.items():
        # git's own checks are optional on a server, so a pushed tree may hold any name.
        if any(part.lower() in ("", ".", "..", ".git") for part in path.split("/")):
            raise BadData(f"{path} is not a path that can be written safely")
        target = folder / path
        target.parent.mkdir(parents=True, exist_ok=True)
        # Exclusive, since on a disk that ignores case a delivered file could overwrite a trusted one.
        with target.open("xb") as stream:
            stream.write(file.read())
        target.chmod(0o755 if file.executable else 0o644)


def _environment(folder: str, delivered: list[str]) -> dict[str, str]:
    kept = {name: value for name, value in os.environ.items() if not name.startswith(_HIDDEN_VARIABLES)}
    # An IDE starts git without the virtual environment on PATH.
    folders = [*os.get_exec_path(), os.path.dirname(sys.executable)]
    # An empty or relative entry would let a delivered file stand in for a program.
    path = os.pathsep.join(filter(os.path.isabs, folders))
    return kept | {"PATH": path, "PWD": folder, "RECEIPT_CHECKER_ARTIFACT": as_path(delivered[0])}


def _wait(process: subprocess.Popen[bytes], timeout: float) -> int | None:
    """The exit status, or None after a time-out. Nothing that it started is left running."""
    try:
        return process.wait(timeout)
    except subprocess.TimeoutExpired:
        return None
    finally:
        with contextlib.suppress(ProcessLookupError, PermissionError):
            os.killpg(process.pid, signal.SIGKILL)
        process.wait()


def _tail(stream: IO[bytes]) -> bytes:
    stream.seek(max(0, stream.seek(0, os.SEEK_END) - MAX_OWN_FILE))
    return stream.read(MAX_OWN_FILE).strip()


def _findings(
    status: int | None, timeout: float, output: bytes, errors: bytes, delivered: list[str]
) -> Findings:
    findings = Findings()
    if status is not None:
        for finding in _reported(output, delivered):
            findings.add(finding)
    if status != 0 and not findings.shown:
        ending = (
            f"ran past its {timeout:g} s and was stopped"
            if status is None
            else f"exited with status {status}"
        )
        lines = [line[:200] for text in (output, errors) for line in _last_lines(text)]
        message = "\n".join([f"the command {ending}", *lines])
        findings.add(Finding(FAILED, message, expected=0, observed=status))
    return findings


def _last_lines(data: bytes) -> list[str]:
    return [line for line in data[-MIB:].decode(errors="replace").splitlines() if line.strip()][-_TAIL_LINES:]


def _reported(output: bytes, delivered: list[str]) -> Iterator[Finding]:
    """The verifier's own findings: a JSON object that starts a line and ends its output."""
    if not output.endswith(b"}"):
        return
    report = _last_object(output)
    if report is None:
        # What may be a report of failures must not pass for want of being read.
        if len(output) > MAX_OWN_FILE // 2 or re.search(rb'"(findings|reasons)"\s*:', output):
            yield Finding(FAILED, "the command's report is not valid JSON, or is too large")
        return
    listed = report.get("findings") or report.get("reasons") or []
    for entry in listed if isinstance(listed, list) else [listed]:
        yield _finding(entry if isinstance(entry, dict) else {"code": entry}, delivered)


def _last_object(output: bytes) -> dict[str, Any] | None:
    for start in (0, output.rfind(b"\n{") + 1, output.rfind(b"\n") + 1):
        with contextlib.suppress(BadData):
            report = formats.read(output[start:], "json", ReadOptions()).value
            return report if isinstance(report, dict) else None
    return None


def _finding(entry: dict[str, Any], delivered: list[str]) -> Finding:
    code, line, at, path = (entry.get(name) for name in ("code", "line", "at", "path"))
    usable = isinstance(code, str) and re.fullmatch(r"[a-z][a-z0-9_]{0,63}", code) and code != NOT_EVALUATED
    return Finding(
        str(code) if usable else FAILED,
        str(entry.get("message") or f"the verifier reported {code}")[:1000],
        at[:200] if isinstance(at, str) else None,
        brief(entry.get("expected")),
        brief(entry.get("observed")),
        path if path in delivered else None,
        line if type(line) is int and 0 < line < 2**31 else None,
    )
