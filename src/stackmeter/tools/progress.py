"""Show how far a download is: a bar in a terminal, a few lines in a log."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

from rich.progress import Progress

from stackmeter.console import console

_LINES_IN_A_LOG = 4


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
