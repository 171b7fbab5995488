"""Show what is taking time: a download, or a wait for something else."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from rich.progress import Progress

from stackmeter.console import console, printable

_LINES_IN_A_LOG = 4
_LEAST_GAP_SECONDS, _LONGEST_GAP_SECONDS = 3, 60


class LogPace:
    """When the next line is due: every few seconds at first, and later less often."""

    def __init__(self, clock: Callable[[], float] = time.monotonic) -> None:
        self._clock = clock
        self._began = self._last = clock()

    @property
    def seconds(self) -> float:
        return self._clock() - self._began

    def is_due(self) -> bool:
        """After a yes, the wait for the next line begins."""
        gap = min(max((self._last - self._began) / 4, _LEAST_GAP_SECONDS), _LONGEST_GAP_SECONDS)
        if self._clock() - self._last < gap:
            return False
        self._last = self._clock()
        return True

    def remind(self, doing: str) -> None:
        """Call it often during a wait. A short one passes in silence."""
        if self.is_due():
            console.print(printable(f"{doing} ({self.seconds:.0f} s)"))


@contextmanager
def fetching(what: str) -> Iterator[Callable[[float], None]]:
    """Yields the function to call with the share that is done, from 0 to 1."""
    console.print(f"Fetching {what}")
    if console.is_terminal:
        with Progress(console=console, transient=True) as bar:
            task = bar.add_task("", total=1)
            yield lambda share: bar.update(task, completed=share)
        return

    printed = 0

    def log(share: float) -> None:
        nonlocal printed
        if (step := int(share * _LINES_IN_A_LOG)) > printed:
            printed = step
            console.print(f"  {share:.0%}")

    yield log
