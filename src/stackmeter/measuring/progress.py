"""Show how far the run is and how long is left: a bar in a terminal, lines in a log."""

from collections.abc import Callable
from statistics import fmean

from rich.progress import BarColumn, Progress, TextColumn
from rich.table import Column

from stackmeter.console import console, printable

_LOG_EVERY_SECONDS = 10
# A plan's first warm-up also warms its JMeter, so later ones take about this share of it.
_LATER_WARMUP = 0.7


class RunProgress:
    """In each start a plan has a warm-up and then a run of trials, and each has its own pace."""

    def __init__(self, done: int, clock: Callable[[], float]) -> None:
        """A resumed run begins with some trials `done`."""
        self._done = self._total = done
        self._clock = clock
        self._mark = self._logged = 0.0
        self._warming: str | None = None
        self._warmups: dict[str, float] = {}  # what each plan's next one should take
        self._warmups_left = 0
        self._trial_seconds: list[float] = []
        # Drawn only between trials: a refreshing thread would share the generator's core.
        line = Column(no_wrap=True, overflow="ellipsis", ratio=1)
        self.bar = Progress(
            BarColumn(bar_width=16),
            TextColumn("{task.description}", markup=False, table_column=line),
            console=console,
            auto_refresh=False,
            transient=True,
            expand=True,
            disable=not console.is_interactive,
        )
        self._task = self.bar.add_task("")

    def expect(self, turns_left: int, warmups_left: int) -> None:
        self._total, self._warmups_left = self._done + turns_left, warmups_left

    def begin_plan(self, plan: str) -> None:
        if not self._warmups:  # the wait for tools and for the first JMeter does not come again
            self._mark = self._clock()
        self._warming = plan

    def finish_turn(self) -> None:
        now = self._clock()
        seconds, self._mark, self._done = now - self._mark, now, self._done + 1
        if (plan := self._warming) is None:
            self._trial_seconds.append(seconds)
        else:
            self._warmups[plan] = seconds * (1 if plan in self._warmups else _LATER_WARMUP)
            self._warming, self._warmups_left = None, self._warmups_left - 1

    def show(self, doing: str) -> None:
        text = printable(f"{self._done}/{self._total} trials, {self.time_left()} | {doing}")
        self.bar.update(self._task, description=text, completed=self._done, total=self._total)
        self.bar.refresh()
        if not console.is_interactive and self._clock() - self._logged > _LOG_EVERY_SECONDS:
            self._logged = self._clock()
            console.print(text)

    def time_left(self) -> str:
        if not self._trial_seconds:
            return "time left not yet known"
        # Each warm-up's time includes the trial that follows it.
        trials = max(0, self._total - self._done - self._warmups_left)
        seconds = trials * fmean(self._trial_seconds)
        seconds += self._warmups_left * fmean(self._warmups.values())
        return f"about {int(seconds // 60)}:{int(seconds % 60):02} left"
