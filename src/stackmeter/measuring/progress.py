"""Show how far the run is and how long is left: a bar in a terminal, lines in a log."""

import time
from types import TracebackType
from typing import Self

from rich.progress import BarColumn, Progress, TextColumn
from rich.table import Column

from stackmeter.console import console, printable
from stackmeter.measuring.pace import Pace

_LOG_EVERY_SECONDS = 10


class RunProgress:
    def __init__(self, done: int) -> None:
        """A resumed run begins with some trials `done`."""
        self._done = self._total = done
        self._visits_left = 0
        self._first_trial_due = False
        self._pace = Pace()
        self._logged = 0.0
        # Drawn only between trials: a refreshing thread would share the generator's core.
        self._bar = Progress(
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
        self._task = self._bar.add_task("")

    def __enter__(self) -> Self:
        self._bar.start()
        return self

    def __exit__(
        self, kind: type[BaseException] | None, error: object, trace: TracebackType | None
    ) -> None:
        self._bar.stop()

    def expect(self, total: int, visits_left: int) -> None:
        self._total, self._visits_left = total, visits_left

    def begin_visit(self, plan: str) -> None:
        self._pace.begin_visit(plan)
        self._first_trial_due = True

    def finish_trial(self) -> None:
        self._pace.finish_trial()
        self._done += 1
        if self._first_trial_due:
            self._visits_left -= 1
            self._first_trial_due = False

    def show(self, doing: str) -> None:
        text = printable(f"{self._done}/{self._total} trials, {self._time_left()} | {doing}")
        self._bar.update(self._task, description=text, completed=self._done, total=self._total)
        self._bar.refresh()
        if not console.is_interactive and time.monotonic() - self._logged > _LOG_EVERY_SECONDS:
            self._logged = time.monotonic()
            console.print(text)

    def _time_left(self) -> str:
        seconds = self._pace.seconds_left(self._total - self._done, self._visits_left)
        if seconds is None:
            return "time left not yet known"
        return f"about {int(seconds // 60)}:{int(seconds % 60):02} left"
