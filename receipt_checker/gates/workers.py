"""Judging in batches, on several cores where an audit is large enough to gain."""

import gc
import os
import signal
import sys
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from typing import IO, Any, TypeVar

from receipt_checker.errors import CannotCheck
from receipt_checker.gates.selection import Unit
from receipt_checker.git.snapshots import Snapshot
from receipt_checker.limits import MIB
from receipt_checker.progress import Progress

T = TypeVar("T")
Batch = Sequence[Unit]

_MAX_WORKERS = 4
_BATCH = 40
# Their numbers have to fit in a pipe.
_MAX_BATCHES = 2000
_SWEEP_SECONDS = 0.4
# Judging costs about as much per file as per this many bytes.
_BYTES_PER_FILE = 8 * 1024
_WORTH_FORKING = 3 * MIB


def run_all(function: Callable[[Batch], list[T]], units: Batch, snapshot: Snapshot) -> list[T]:
    """The outcomes, in the order of `units`. Each process takes the next batch when it is free."""
    size = max(min(_BATCH, len(units) // 8), len(units) // _MAX_BATCHES + 1)
    batches = [units[start : start + size] for start in range(0, len(units), size)]
    progress = Progress("Checking artifacts", len(units))
    with _queue_of(len(batches)) as queue:

        def work() -> dict[int, list[T]]:
            done = {}
            for index in queue:
                progress.done = index * size
                done[index] = function(batches[index])
            return done

        # Forked before the progress display starts its thread.
        with ExitStack() as stack:
            streams = [stack.enter_context(_forked(work)) for _ in range(1, _worker_count(units, snapshot))]
            with progress:
                done = work()
                for stream in streams:
                    done |= _collect(stream)
    return [outcome for index in range(len(batches)) for outcome in done[index]]


@contextmanager
def _queue_of(count: int) -> Iterator[Iterator[int]]:
    """The numbers below `count`, in a pipe, so that each goes to one process only."""
    reading, writing = os.pipe()
    os.write(writing, b"".join(number.to_bytes(2) for number in range(count)))
    os.close(writing)
    try:
        yield map(int.from_bytes, iter(lambda: os.read(reading, 2), b""))
    finally:
        os.close(reading)


class Sweeper:
    """The command line turns the cycle collector off. This runs it between artifacts, now and then."""

    def __init__(self) -> None:
        self._last = time.monotonic()

    def between(self, batch: Batch) -> Iterator[Unit]:
        for unit in batch:
            if time.monotonic() - self._last > _SWEEP_SECONDS and not gc.isenabled():
                gc.collect()
                self._last = time.monotonic()
            yield unit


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


@contextmanager
def _forked(work: Callable[[], object]) -> Iterator[IO[bytes]]:
    """A bare fork. A task cannot be pickled, and a process pool takes longer to load than it would save."""
    import pickle

    reading, writing = os.pipe()
    if not (process := os.fork()):
        try:
            os.close(reading)
            try:
                answer = work()
            except Exception as error:
                answer = error
            with os.fdopen(writing, "wb") as stream:
                pickle.dump(answer, stream)
        finally:
            os._exit(0)
    os.close(writing)
    try:
        with os.fdopen(reading, "rb") as answers:
            yield answers
    finally:
        os.kill(process, signal.SIGKILL)
        os.waitpid(process, 0)


def _collect(stream: IO[bytes]) -> Any:
    import pickle

    try:
        answer = pickle.load(stream)
    except (EOFError, pickle.UnpicklingError) as error:
        advice = "It may have run out of memory. Split the audit with --shard."
        raise CannotCheck("A worker process died.", advice) from error
    if isinstance(answer, Exception):
        raise answer
    return answer
