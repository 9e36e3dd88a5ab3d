"""`hook agent-stop`: send a coding agent back to work while what it delivered is wrong."""

import contextlib
import os
import sys
from pathlib import Path
from typing import Any

from receipt_checker.cli import output
from receipt_checker.engine.trailers import assigned_by_environment
from receipt_checker.errors import CannotCheck
from receipt_checker.files import sha256, write_atomically
from receipt_checker.gates.stop import check_work
from receipt_checker.git.repo import NotARepository, Repo
from receipt_checker.git.snapshots import Store
from receipt_checker.receipts.statement import load_json
from receipt_checker.report import safe, text, words
from receipt_checker.results import Report, Verdict
from receipt_checker.setup.agents import AGENTS
from receipt_checker.trust.base import for_checkout

MAX_BLOCKS = 3

_MAX_FEEDBACK = 8000
_ENDING = text.Ending("The work is not done", "finish. If you cannot, tell the user what is unverified")


def stop(name: str | None, tasks: list[str]) -> int:
    """Always JSON and exit 0: agents take anything else as a broken hook, and stop unchecked."""
    if name is None:
        raise CannotCheck("agent-stop needs --agent.", f"Pass one of: {', '.join(AGENTS)}")
    agent = AGENTS[name]
    payload = load_json(sys.stdin.buffer.read()) or {}
    assigned = [*tasks, *assigned_by_environment()]
    checked = [_check(folder, assigned) for folder in _folders(payload)]
    checked = [(repo, report) for repo, report in checked if repo] or checked
    first_repo, _ = checked[0]
    reports = [report for _, report in checked]
    blocked = [report for report in reports if not report.accepted]
    told = [
        line
        for report in reports
        for line in (*(item.sentence for item in words.notices(report)), *_unknowns(report))
    ]
    again = _may_block(first_repo, payload, blocked)
    answer = {}
    # An agent that the user interrupted is not to be restarted.
    if blocked and again and payload.get("status") not in ("aborted", "error"):
        answer = agent.send_back(_feedback(blocked))
    elif blocked:
        told.insert(0, f"This work is unverified: {_summary(blocked)}.")
    message = "\n".join(safe.line(f"receipt-checker: {line}") for line in told)
    if message:
        print(message, file=sys.stderr)
    sys.stdout.write(safe.json_text(answer | agent.tell_user(message)))
    return 0


def _folders(payload: dict[str, Any]) -> list[Path]:
    roots = payload.get("workspace_roots")
    named = [payload.get("cwd")] if payload.get("cwd") or not isinstance(roots, list) else roots
    return [Path(name).absolute() for name in named if isinstance(name, str) and os.path.isdir(name)] or [
        Path.cwd()
    ]


def _check(folder: Path, assigned: list[str]) -> tuple[Repo | None, Report]:
    repo = None
    try:
        with Store(repo := Repo(folder)) as store:
            return repo, check_work(for_checkout(store), assigned)
    except NotARepository as error:
        return None, Report(None, errors=(str(error),) if assigned else ())
    except Exception as error:
        return repo, Report(None, errors=(output.describe(error),))


def _may_block(repo: Repo | None, payload: dict[str, Any], blocked: list[Report]) -> bool:
    """Count the blocks in a row on the same bytes. The agents' own loop guards differ, and some have none."""
    if repo is not None:
        session = ascii(payload.get("session_id") or payload.get("conversation_id"))
        path = repo.state_dir / "stops" / sha256(session.encode())[:16]
        with contextlib.suppress(OSError):
            if not blocked:
                path.unlink(missing_ok=True)
                return False
            seen = [
                ([item.files for item in report.results if not item.accepted], report.errors)
                for report in blocked
            ]
            mark = sha256(ascii(seen).encode()).encode() + b"\n"
            blocks = path.read_bytes().count(mark) if path.exists() else 0
            write_atomically(path, mark * min(blocks + 1, MAX_BLOCKS))
            return blocks < MAX_BLOCKS
    # With nowhere to count, block once.
    return not (payload.get("stop_hook_active") or payload.get("loop_count"))


def _feedback(blocked: list[Report]) -> str:
    details = "\n".join(text.render(report, ending=_ENDING) for report in blocked)
    if len(details) > _MAX_FEEDBACK:
        details = (
            details[:_MAX_FEEDBACK].rpartition("\n")[0]
            + "\n... For the rest, run: receipt-checker verify TASK"
        )
    return f"receipt-checker judged the files on disk: {_summary(blocked)}.\n\n{details}"


def _summary(blocked: list[Report]) -> str:
    results = [result for report in blocked for result in report.results if not result.accepted]
    parts = [f"{words.subject(result)} has {', '.join(result.reasons)}" for result in results]
    parts += (
        f"it could not check ({error.splitlines()[0].rstrip('.:')})"
        for report in blocked
        for error in report.errors
    )
    return safe.line("; ".join(parts[:10]) + (f"; and {len(parts) - 10} more" if len(parts) > 10 else ""))


def _unknowns(report: Report) -> list[str]:
    return [
        f"{words.subject(result)}: still UNKNOWN whether {check.criterion} [{check.id}: {words.codes(check)}]"
        for result in report.results
        for check in result.checks
        if check.verdict is Verdict.UNKNOWN and not words.was_skipped(check)
    ]
