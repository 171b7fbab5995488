"""Show how far the run is and how long is left: a bar in a terminal, lines in a log."""

import time
from types import TracebackType
from typing import Self

from rich.progress import BarColumn, Progress, TextColumn
from rich.table import Column

from stackmeter.console import console, printable

_LOG_EVERY_SECONDS = 10


class RunProgress:
    def __init__(self, trials: int) -> None:
        self.total = trials
        self._done = 0
        self._began = time.monotonic()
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
        self._task = self._bar.add_task("", total=trials)

    def __enter__(self) -> Self:
        self._bar.start()
        return self

    def __exit__(
        self, kind: type[BaseException] | None, error: object, trace: TracebackType | None
    ) -> None:
        self._bar.stop()

    def add_trials(self, count: int) -> None:
        self.total += count

    def finish_trial(self) -> None:
        self._done += 1
        if self._done == 1:
            self._began = time.monotonic()  # the wait for the first JMeter does not come again

    def show(self, doing: str) -> None:
        text = printable(f"{self._done}/{self.total} trials, {self._time_left()} | {doing}")
        self._bar.update(self._task, description=text, completed=self._done, total=self.total)
        self._bar.refresh()
        if not console.is_interactive and time.monotonic() - self._logged > _LOG_EVERY_SECONDS:
            self._logged = time.monotonic()
            console.print(text)

    def _time_left(self) -> str:
        if self._done < max(2, self.total // 20):
            return "time left not yet known"
        seconds = (time.monotonic() - self._began) / (self._done - 1) * (self.total - self._done)
        return f"about {int(seconds // 60)}:{int(seconds % 60):02} left"
