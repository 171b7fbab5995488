"""How `stackmeter resume` tells the plug-in, in the same process, which run to go on with."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from pathlib import Path

RESUMED: ContextVar[Path | None] = ContextVar("resumed", default=None)


@contextmanager
def resuming(folder: Path) -> Iterator[None]:
    token = RESUMED.set(folder)
    try:
        yield
    finally:
        RESUMED.reset(token)
