"""Show the answer as it forms, and how long is left: redrawn in a terminal, as lines in a log."""

import math
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager

from rich.console import Group
from rich.live import Live
from rich.progress_bar import ProgressBar
from rich.table import Table
from rich.text import Text

from stackmeter.console import console, printable
from stackmeter.measuring.provisional import Provisional, provisional
from stackmeter.store.records import Manifest, Trial
from stackmeter.tools.progress import LogPace

# Working the answer out takes at most this share of a run's time.
_SHARE_OF_TIME = 0.01


class RunProgress:
    """It works only when called, between trials: a thread would share the generator's core."""

    def __init__(
        self, manifest: Manifest, trials: Sequence[Trial], clock: Callable[[], float]
    ) -> None:
        """`trials` grows as the run goes on."""
        self._manifest, self._trials, self._clock = manifest, trials, clock
        self._began = clock()
        self._answers: dict[str, Provisional] = {}  # by plan
        self._answer_due = 0.0
        self._pace = LogPace(clock)
        self._live = Live(console=console, auto_refresh=False, transient=True)

    @property
    def bar(self) -> AbstractContextManager[None]:
        """Shown within this. A run that is cut short leaves its answers on the screen."""
        return self._shown()

    def show(
        self, doing: str, plan: str | None, seconds_left: float | None, at_most: bool = False
    ) -> None:
        status = f"{time_left(seconds_left, at_most)} | {doing}"
        is_first = plan not in self._answers
        if console.is_interactive:
            if plan and (is_first or self._clock() >= self._answer_due):
                self._work_out(plan)
            self._draw(status, seconds_left)
            return
        is_due = self._pace.is_due()
        if plan and (is_first or is_due):
            self._work_out(plan)
        answer = self._answers.get(plan or "")
        if is_due or (is_first and answer):
            console.print(printable(f"{answer} | {status}" if answer else status))

    @contextmanager
    def _shown(self) -> Iterator[None]:
        try:
            with self._live:
                yield
        except BaseException:
            for text in self._texts():
                console.print(text)
            raise

    def _texts(self) -> list[Text]:
        texts = (printable(each.within(console.width)) for each in self._answers.values())
        return [Text(text, no_wrap=False, overflow="fold") for text in texts]

    def _work_out(self, plan: str) -> None:
        began = time.perf_counter()
        record = next(each for each in self._manifest.plans if each.name == plan)
        if answer := provisional(self._manifest, record, self._trials):
            self._answers[plan] = answer
        self._answer_due = self._clock() + min((time.perf_counter() - began) / _SHARE_OF_TIME, 5)

    def _draw(self, status: str, seconds_left: float | None) -> None:
        spent = self._clock() - self._began
        done = 0 if seconds_left is None else spent / max(spent + seconds_left, spent, 1)
        last = Table.grid(padding=(0, 1))
        last.add_column(width=16)
        room = max(console.width - 21, 1)  # with some for the ^C that a terminal echoes
        last.add_column(no_wrap=True, overflow="ellipsis", max_width=room)
        last.add_row(ProgressBar(1, done, width=16), Text(printable(status)))
        self._live.update(Group(*self._texts(), last), refresh=True)


def time_left(seconds: float | None, at_most: bool) -> str:
    if seconds is None:
        return "time left not yet known"
    if seconds <= 0:
        return "finishing"
    minutes, rest = divmod(math.ceil(seconds), 60)
    left = f"{minutes}:{rest:02} left"
    return f"at most {left}, less once sure" if at_most else f"about {left}"
