"""A reading of a server's compiler. Run folders keep it, so it needs nothing of this system."""

from pydantic import BaseModel


class Jit(BaseModel):
    """A server's just-in-time compiler, after a trial. Times are totals since it started."""

    runtime: str | None = None  # None: the server's process is out of sight, and may have one
    compiler_seconds: float = 0
    cpu_seconds: float = 0  # of the processes that have a compiler, its own time included
    may_pause: bool = False  # its compiler can rest for many seconds, and then go on
    includes_gc: bool = False  # its compiler's threads collect garbage too, and may never rest
