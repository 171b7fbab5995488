"""Show how far the run is and how long is left: a bar in a terminal, lines in a log."""

import time
from collections.abc import Callable
from statistics import fmean

from rich.progress import BarColumn, Progress, TextColumn
from rich.table import Column

from stackmeter.console import console, printable

_LOG_EVERY_SECONDS = 10
# A plan's first warm-up also warms its JMeter, so later ones take about this share of it.
_LATER_WARMUP = 0.7


class Pace:
    """In each start a plan has a warm-up and then a run of trials, and each has its own pace."""

    def __init__(self, clock: Callable[[], float] = time.monotonic) -> None:
        self._clock = clock
        self._mark = clock()
        self._warming: str | None = None
        self._warmups: dict[str, float] = {}  # what each plan's next one should take
        self._trial_seconds = 0.0
        self._trials = 0

    def begin_plan(self, plan: str) -> None:
        if not self._warmups:  # the wait for tools and for the first JMeter does not come again
            self._mark = self._clock()
        self._warming = plan

    def finish_turn(self) -> None:
        now = self._clock()
        seconds, self._mark = now - self._mark, now
        if self._warming is None:
            self._trial_seconds += seconds
            self._trials += 1
        else:
            share = 1 if self._warming in self._warmups else _LATER_WARMUP
            self._warmups[self._warming] = seconds * share
            self._warming = None

    def seconds_left(self, trials: int, warmups: int) -> float | None:
        """`warmups` counts those that no trial has followed yet."""
        if not self._trials:
            return None
        # Each wait ends with a trial, which is therefore counted in it.
        own = self._trial_seconds / self._trials * max(0, trials - warmups)
        return own + warmups * fmean(self._warmups.values())


class RunProgress:
    def __init__(self, done: int) -> None:
        """A resumed run begins with some trials `done`."""
        self._done = self._total = done
        self._warmups_left = 0
        self._first_trial_due = False
        self._pace = Pace()
        self._logged = 0.0
        # Drawn only between trials: a refreshing thread would share the generator's core.
        self.bar = Progress(
            BarColumn(bar_width=16),
            TextColumn(
                "{task.description}",
                markup=False,
                table_column=Column(no_wrap=True, overflow="ellipsis", ratio=1),
            ),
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
        self._pace.begin_plan(plan)
        self._first_trial_due = True

    def finish_turn(self) -> None:
        self._pace.finish_turn()
        self._done += 1
        if self._first_trial_due:
            self._warmups_left -= 1
            self._first_trial_due = False

    def show(self, doing: str) -> None:
        text = printable(f"{self._done}/{self._total} trials, {self._time_left()} | {doing}")
        self.bar.update(self._task, description=text, completed=self._done, total=self._total)
        self.bar.refresh()
        if not console.is_interactive and time.monotonic() - self._logged > _LOG_EVERY_SECONDS:
            self._logged = time.monotonic()
            console.print(text)

    def _time_left(self) -> str:
        seconds = self._pace.seconds_left(self._total - self._done, self._warmups_left)
        if seconds is None:
            return "time left not yet known"
        return f"about {int(seconds // 60)}:{int(seconds % 60):02} left"
