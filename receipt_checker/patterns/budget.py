"""How much work the slow machine may do. It is counted in steps, which are the same on every computer."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

from receipt_checker.errors import OverLimit

MAX_STEPS = 2_000_000


class Budget:
    """The steps that are left."""

    def __init__(self) -> None:
        self._left = MAX_STEPS

    def spend(self, steps: int) -> None:
        self._left -= steps
        if self._left < 0:
            raise OverLimit(f"matching it against the task's patterns takes more than {MAX_STEPS:,} steps")


_shared: ContextVar[Budget | None] = ContextVar("budget", default=None)


def current() -> Budget:
    return _shared.get() or Budget()


@contextmanager
def shared() -> Iterator[None]:
    """One budget for every match inside, so that many short texts cost no more than one long one."""
    token = _shared.set(Budget())
    try:
        yield
    finally:
        _shared.reset(token)
