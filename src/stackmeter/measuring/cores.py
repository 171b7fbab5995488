"""Give the generator and the targets their own cores."""

import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

import psutil

from stackmeter.config.comparison import CoreLists, Cpus
from stackmeter.errors import StackmeterError


@dataclass(frozen=True)
class Cores:
    """None for both when the cores are shared."""

    generator: list[int] | None = None
    targets: list[int] | None = None


def usable_cores() -> list[int]:
    """The cores that this process may be pinned to; none where the system cannot pin."""
    return sorted(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else []


def choose_cores(wanted: Cpus, usable: list[int]) -> Cores:
    if isinstance(wanted, CoreLists):
        if missing := sorted({*wanted.generator, *wanted.targets} - set(usable)):
            raise StackmeterError(
                f"comparison.cpus names cores {missing}, but this process can be pinned only to "
                f"{usable}. Choose among those, or write cpus: shared."
            )
        return Cores(wanted.generator, wanted.targets)
    if wanted == "shared" or len(usable) < 2:
        return Cores()
    # Two hardware threads of one core slow each other, so they go to the same side.
    ordered = sorted(usable, key=lambda core: (_first_sibling(core), core))
    half = len(ordered) // 2
    return Cores(sorted(ordered[:half]), sorted(ordered[half:]))


@contextmanager
def pinned_to(cores: Iterable[int] | None) -> Iterator[None]:
    """Keep this process, and each JMeter that it starts, on `cores`."""
    if cores is None:
        yield
        return
    before = usable_cores()
    pin(os.getpid(), cores)
    try:
        yield
    finally:
        pin(os.getpid(), before)


def pin(pid: int, cores: Iterable[int]) -> None:
    """Every thread of a process, also those that it starts meanwhile."""
    wanted, done = list(cores), set[int]()
    with suppress(psutil.NoSuchProcess):
        while threads := {thread.id for thread in psutil.Process(pid).threads()} - done:
            for thread in threads:
                with suppress(ProcessLookupError):
                    os.sched_setaffinity(thread, wanted)
            done |= threads


def _first_sibling(core: int) -> int:
    siblings = Path(f"/sys/devices/system/cpu/cpu{core}/topology/thread_siblings_list")
    if not siblings.exists():
        return core
    return int(siblings.read_text().replace("-", ",").split(",")[0])
