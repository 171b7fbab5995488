"""Show what the run is doing and how long is left: a bar in a terminal, lines in a log."""

from collections.abc import Callable, Sequence

from rich.progress import Progress, TextColumn
from rich.table import Column

from stackmeter.console import console, printable
from stackmeter.store.records import Manifest, Trial

_LOG_EVERY_SECONDS = 10


class RunProgress:
    def __init__(
        self, manifest: Manifest, trials: Sequence[Trial], clock: Callable[[], float]
    ) -> None:
        self._clock = clock
        self._logged = 0.0
        # Drawn only between trials: a refreshing thread would share the generator's core.
        line = Column(no_wrap=True, overflow="ellipsis", ratio=1)
        self.bar = Progress(
            TextColumn("{task.description}", markup=False, table_column=line),
            console=console,
            auto_refresh=False,
            transient=True,
            expand=True,
            disable=not console.is_interactive,
        )
        self._task = self.bar.add_task("")

    def show(self, doing: str, plan: str | None, seconds_left: float | None, at_most: bool) -> None:
        left = "time left not yet known"
        if seconds_left:
            minutes, seconds = divmod(int(seconds_left) + 1, 60)
            left = f"{'at most' if at_most else 'about'} {minutes}:{seconds:02} left"
        text = printable(f"{left} | {doing}")
        self.bar.update(self._task, description=text)
        self.bar.refresh()
        if not console.is_interactive and self._clock() - self._logged > _LOG_EVERY_SECONDS:
            self._logged = self._clock()
            console.print(text)
