"""Judging in batches, on several cores where an audit is large enough to gain."""

import os
import signal
import sys
import threading
from collections.abc import Callable, Sequence
from typing import IO, TypeVar

from receipt_checker.errors import CannotCheck
from receipt_checker.gates.selection import Unit
from receipt_checker.git.snapshots import Snapshot
from receipt_checker.limits import MIB
from receipt_checker.progress import Progress

T = TypeVar("T")
Batch = Sequence[Unit]

_MAX_WORKERS = 4
_MAX_BATCH = 100
# Judging costs about as much per file as per this many bytes.
_BYTES_PER_FILE = 8 * 1024
_WORTH_FORKING = 3 * MIB


def run_all(function: Callable[[Batch], list[T]], units: Batch, snapshot: Snapshot) -> list[T]:
    """The outcomes, in the order of `units`. This process takes the first share of the batches."""
    count = _worker_count(units, snapshot)
    size = min(_MAX_BATCH, max(1, len(units) // 8))
    batches = [units[start : start + size] for start in range(0, len(units), size)]
    # Forked before the progress display starts its thread.
    workers = [_fork(function, batches[number::count]) for number in range(1, count)]
    done: list[list[T]] = [[] for _ in batches]
    try:
        with Progress("Checking artifacts", len(units)) as progress:
            for index in range(0, len(batches), count):
                done[index] = function(batches[index])
                progress.done = min(len(units) - 1, (index + count) * size)
            for number, (_, stream) in enumerate(workers, 1):
                done[number::count] = _collect(stream)
    finally:
        for process, stream in workers:
            stream.close()
            os.kill(process, signal.SIGKILL)
            os.waitpid(process, 0)
    return [outcome for outcomes in done for outcome in outcomes]


def _worker_count(units: Batch, snapshot: Snapshot) -> int:
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else 1
    # Threads do not survive a fork, and a task's command may not expect to run twice at once.
    threads = threading.active_count() > 1 or "duckdb" in sys.modules
    if threads or min(cores, len(units)) < 2 or any(task.runs_code for task in {unit.task for unit in units}):
        return 1
    work = len(units) * _BYTES_PER_FILE
    if work < _WORTH_FORKING:
        work += sum(snapshot.stored_size(path) for unit in units for path in unit.paths)
    return min(cores, len(units), _MAX_WORKERS) if work >= _WORTH_FORKING else 1


def _fork(function: Callable[[Batch], list[T]], batches: list[Batch]) -> tuple[int, IO[bytes]]:
    """A bare fork. A task cannot be pickled, and a process pool takes longer to load than it would save."""
    import pickle

    reading, writing = os.pipe()
    if process := os.fork():
        os.close(writing)
        return process, os.fdopen(reading, "rb")
    try:
        os.close(reading)
        try:
            answer: object = list(map(function, batches))
        except Exception as error:
            answer = error
        with os.fdopen(writing, "wb") as stream:
            pickle.dump(answer, stream)
    finally:
        os._exit(0)


def _collect(stream: IO[bytes]) -> list[list[T]]:
    import pickle

    try:
        answer: list[list[T]] | Exception = pickle.load(stream)
    except (EOFError, pickle.UnpicklingError) as error:
        advice = "It may have run out of memory. Split the audit with --shard."
        raise CannotCheck("A worker process died.", advice) from error
    if isinstance(answer, Exception):
        raise answer
    return answer
