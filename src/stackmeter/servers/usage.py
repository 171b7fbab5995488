"""CPU time and peak memory of whole process trees, read before and after a trial, never in it."""

import contextlib
import ctypes
import os
import re
import signal
import sys
import time
from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path

import psutil

from stackmeter.servers import keeper

_LINUX = sys.platform == "linux"
# Reaped children are counted in clock ticks, which can round a small difference below 0.
_ROUNDING_SECONDS = 0.05

Children = dict[int, list[int]]

_parents: dict[int, int] = {}  # of the processes that were there at the last look


@dataclass(frozen=True)
class Consumption:
    """None stands for what could not be read."""

    cpu_seconds: float | None
    peak_bytes: int | None
    unknown_because: str | None = None  # set where the CPU time could be read, but would be wrong
    threads: int | None = None  # at the end


class Meter:
    """Measures the given processes and all their descendants, from `begin` to `end`."""

    def __init__(self, pids: Iterable[int | None]) -> None:
        self._roots = [pid for pid in pids if pid is not None]
        self._cpu_before: float | None = None
        self._peaks_are_fresh = False

    def begin(self, children: Children | None = None) -> None:
        """Several meters can share one `child_processes()`, and so be read closer together."""
        tree = process_tree(self._roots, children)
        self._peaks_are_fresh = _LINUX and all(map(_forget_peak, tree))
        self._cpu_before = self._cpu_seconds(tree)

    def end(self, children: Children | None = None) -> Consumption:
        tree = process_tree(self._roots, children)
        before, after = self._cpu_before, self._cpu_seconds(tree)
        if before is None or after is None:
            return Consumption(None, None)
        peak = _peak_bytes(tree) if self._peaks_are_fresh else None
        if any(keeper.ignores(pid, signal.SIGCHLD) for pid in tree):
            reason = "it ignores SIGCHLD, so the system keeps no CPU time for workers that end"
            return Consumption(None, peak, reason)
        if after < before - _ROUNDING_SECONDS:
            return Consumption(None, peak, "a worker ended, and the system kept no CPU time for it")
        return Consumption(max(after - before, 0), peak, threads=_threads(tree))

    def _cpu_seconds(self, tree: list[int]) -> float | None:
        seconds = _cpu_by_process(tree)
        all_roots_read = self._roots and all(root in seconds for root in self._roots)
        return sum(seconds.values()) if all_roots_read else None


def cpu_seconds_of(pids: Iterable[int | None], children: Children | None = None) -> float:
    """All that these trees have used so far, in the processes that have ended too."""
    return sum(_cpu_by_process(process_tree(pids, children)).values())


def cpu_counter(
    pids: Iterable[int | None], children: Children | None = None
) -> Callable[[], float]:
    """Reads the CPU time of these trees as they are now, cheaply enough to be polled."""
    tree = process_tree(pids, children)
    return lambda: sum(_cpu_by_process(tree).values())


def cpu_clocks(pids: Iterable[int | None], children: Children | None = None) -> Callable[[], float]:
    """Like `cpu_counter`, but takes microseconds. It misses processes that begin or end later."""
    if not _LINUX:
        return cpu_counter(pids, children)
    seconds = {}
    for pid in process_tree(pids, children):
        with contextlib.suppress(OSError):
            seconds[_clock_of(pid)] = 0.0

    def read() -> float:
        for clock in seconds:
            with contextlib.suppress(OSError):
                seconds[clock] = time.clock_gettime(clock)
        return sum(seconds.values())

    return read


def child_processes() -> Children:
    """It is called around every trial, so only new processes and orphans are looked up."""
    children, pids = defaultdict(list), set(psutil.pids())
    for pid in _parents.keys() - pids:
        del _parents[pid]
    for pid in sorted(pids):
        with contextlib.suppress(psutil.Error):
            if pid not in _parents or (_parents[pid] and _parents[pid] not in pids):
                _parents[pid] = psutil.Process(pid).ppid()
            children[_parents[pid]].append(pid)
    return children


def process_tree(roots: Iterable[int | None], children: Children | None = None) -> list[int]:
    """These processes and their descendants, with the orphans that their keepers have adopted."""
    tree = [pid for pid in roots if pid is not None]
    unvisited = dict(children or child_processes()) if tree else {}
    for adopter in filter(None, map(_keeper_of, tuple(tree))):
        tree.extend(unvisited.pop(adopter, []))
    for pid in tree:
        tree.extend(unvisited.pop(pid, []))
    return list(dict.fromkeys(tree))


def _keeper_of(pid: int) -> int | None:
    with contextlib.suppress(psutil.Error):
        parent = psutil.Process(psutil.Process(pid).ppid())
        if parent.cmdline()[-1:] == [keeper.__file__]:
            return parent.pid
    return None


def _cpu_by_process(tree: list[int]) -> dict[int, float]:
    seconds = {}
    for pid in tree:
        with contextlib.suppress(OSError, psutil.Error):
            seconds[pid] = _cpu_with_reaped_children(pid)
    return seconds


def _cpu_with_reaped_children(pid: int) -> float:
    times = psutil.Process(pid).cpu_times()
    own = time.clock_gettime(_clock_of(pid)) if _LINUX else times.user + times.system
    return own + times.children_user + times.children_system


def _clock_of(pid: int) -> int:
    """It gives all threads' CPU time in nanoseconds, where /proc would give steps of 10 ms."""
    clock = ctypes.c_int()
    if error := ctypes.CDLL(None).clock_getcpuclockid(pid, ctypes.byref(clock)):
        raise OSError(error, os.strerror(error))
    return clock.value


def _threads(tree: list[int]) -> int:
    total = 0
    for pid in tree:
        with contextlib.suppress(psutil.Error):  # it has just ended
            total += psutil.Process(pid).num_threads()
    return total


def _forget_peak(pid: int) -> bool:
    try:
        Path(f"/proc/{pid}/clear_refs").write_bytes(b"5")
    except (FileNotFoundError, ProcessLookupError):
        pass
    except OSError:
        return False
    return True


def _peak_bytes(tree: list[int]) -> int:
    """The sum of the peaks. Among several processes, a shared page is divided, not repeated."""
    total = 0
    for pid in tree:
        with contextlib.suppress(OSError, KeyError):  # it has just ended
            total += _sizes(pid, "status")["VmHWM"]
            if len(tree) > 1:
                now = _sizes(pid, "smaps_rollup")
                total -= now["Rss"] - now["Pss"]
    return total


def _sizes(pid: int, file: str) -> dict[str, int]:
    content = Path(f"/proc/{pid}/{file}").read_bytes()
    sizes = re.findall(rb"^(\w+):\s+(\d+) kB$", content, re.MULTILINE)
    return {name.decode(): int(kibibytes) * 1024 for name, kibibytes in sizes}
