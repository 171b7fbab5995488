"""How `stackmeter resume` tells the plug-in, in the same process, which run to go on with."""

from contextvars import ContextVar
from pathlib import Path

RESUMED: ContextVar[Path | None] = ContextVar("resumed", default=None)
