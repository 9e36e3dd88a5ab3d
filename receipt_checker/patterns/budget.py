"""How much work the slow machine may do. It is counted in steps, which are the same on every computer."""

from contextvars import ContextVar

from receipt_checker.errors import OverLimit

MAX_STEPS = 2_000_000


class Budget:
    """The steps that are left.

    Every match inside its `with` block draws on it, so that many short texts cost no more than one long one.
    """

    def __init__(self) -> None:
        self._left = MAX_STEPS

    def __enter__(self) -> None:
        self._token = _shared.set(self)

    def __exit__(self, *exception: object) -> None:
        _shared.reset(self._token)

    def spend(self, steps: int) -> None:
        self._left -= steps
        if self._left < 0:
            raise OverLimit(f"matching it against the task's patterns takes more than {MAX_STEPS:,} steps")


_shared: ContextVar[Budget | None] = ContextVar("budget", default=None)


def current() -> Budget:
    return _shared.get() or Budget()
