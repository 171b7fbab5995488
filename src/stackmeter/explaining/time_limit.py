"""The time that the pass may take, which holds even while a server or a generator hangs."""

import signal
import time
from collections.abc import Iterator
from contextlib import contextmanager


class OutOfTime(BaseException):
    """Like Ctrl-C, it must get past every handler of errors."""


class TimeLimit:
    def __init__(self, seconds: float) -> None:
        self._seconds = seconds
        self._began = time.monotonic()

    @property
    def spent(self) -> float:
        return time.monotonic() - self._began

    @property
    def left(self) -> float:
        return self._seconds - self.spent

    @contextmanager
    def enforced(self, reserve: float) -> Iterator[None]:
        """The block is broken off when only `reserve` seconds are left."""

        def ring(*_: object) -> None:
            raise OutOfTime

        before = signal.signal(signal.SIGALRM, ring)
        try:
            signal.setitimer(signal.ITIMER_REAL, max(self.left - reserve, 0.001))
            yield
        finally:
            signal.setitimer(signal.ITIMER_REAL, 0)
            signal.signal(signal.SIGALRM, before)

    @contextmanager
    def paused(self) -> Iterator[None]:
        """For a download, which happens once and takes as long as the network makes it."""
        alarm, _ = signal.setitimer(signal.ITIMER_REAL, 0)
        stopped = time.monotonic()
        try:
            yield
        finally:
            self._began += time.monotonic() - stopped
            signal.setitimer(signal.ITIMER_REAL, alarm)
