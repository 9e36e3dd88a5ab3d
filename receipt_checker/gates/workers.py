"""Spreading a large audit over the machine's cores."""

import os
import sys
import threading
from collections.abc import Callable, Sequence
from typing import Any, TypeVar

from receipt_checker.errors import CannotCheck
from receipt_checker.gates.selection import Unit
from receipt_checker.git.snapshots import Snapshot
from receipt_checker.limits import MIB
from receipt_checker.progress import Progress

T = TypeVar("T")

_MAX_WORKERS = 4
# Judging costs about as much per file as per this many bytes.
_BYTES_PER_FILE = 8 * 1024
_WORTH_FORKING = 6 * MIB
_BATCHES_PER_WORKER = 8

# Forked workers inherit this, since a task and its open repository cannot be pickled.
_job: tuple[Callable[[Unit], Any], Sequence[Unit]]


def run_all(function: Callable[[Unit], T], units: Sequence[Unit], snapshot: Snapshot) -> list[T]:
    count = _worker_count(units, snapshot)
    if count > 1:
        return _in_parallel(function, units, count)
    outcomes = []
    with Progress("Checking artifacts", len(units)) as progress:
        for unit in units:
            outcomes.append(function(unit))
            progress.done += 1
    return outcomes


def _worker_count(units: Sequence[Unit], snapshot: Snapshot) -> int:
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else 1
    # Threads do not survive a fork, and a task's command may not expect to run twice at once.
    unsafe = (
        threading.active_count() > 1 or "duckdb" in sys.modules or any(unit.task.runs_code for unit in units)
    )
    if unsafe or min(cores, len(units)) < 2:
        return 1
    work = len(units) * _BYTES_PER_FILE
    if work < _WORTH_FORKING:
        work += sum(snapshot.stored_size(path) for unit in units for path in unit.paths)
    return min(cores, len(units), _MAX_WORKERS) if work >= _WORTH_FORKING else 1


def _in_parallel(function: Callable[[Unit], T], units: Sequence[Unit], count: int) -> list[T]:
    import multiprocessing
    from concurrent.futures.process import BrokenProcessPool, ProcessPoolExecutor

    global _job
    _job = (function, units)
    batch = max(1, len(units) // (count * _BATCHES_PER_WORKER))
    outcomes: list[T] = []
    try:
        with ProcessPoolExecutor(count, multiprocessing.get_context("fork")) as pool:
            # The workers are forked by now, before the progress display starts its thread.
            pending = pool.map(_run, range(len(units)), chunksize=batch)
            with Progress("Checking artifacts", len(units)) as progress:
                for outcome in pending:
                    outcomes.append(outcome)
                    progress.done += 1
    except BrokenProcessPool as error:
        advice = "It may have run out of memory. Split the audit with --shard."
        raise CannotCheck("A worker process died.", advice) from error
    return outcomes


def _run(index: int) -> Any:
    function, units = _job
    return function(units[index])
