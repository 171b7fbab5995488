"""One target's server under a profiler: from its start to its profile."""

import json
import os
import shlex
import sys
import time
from bisect import bisect
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import psutil

from stackmeter.config.target import Target
from stackmeter.explaining import launcher
from stackmeter.explaining.profilers import RUNTIMES, runtime_of
from stackmeter.explaining.profilers.perf import remove_method_names
from stackmeter.explaining.profilers.profiler import (
    UNCOUNTED,
    Launched,
    NoProfileError,
    Profiler,
    Sample,
    Setting,
)
from stackmeter.explaining.time_limit import TimeLimit
from stackmeter.measuring.start import RunningTarget
from stackmeter.servers.fleet import Fleet
from stackmeter.servers.runtimes import DOTNET, thread_times
from stackmeter.servers.usage import process_tree
from stackmeter.store.profiles import Frame, Profile, ProfiledRound, Stack

_SAMPLED, _KERNEL, _OTHER_PROCESSES = "sampled", "(system calls)", "(other processes)"
_LEAST_SAMPLES = 100


@dataclass(frozen=True)
class _Counters:
    at: float  # seconds since the epoch
    seconds: Mapping[str, float]  # of CPU time so far, by part


class ProfiledServer:
    """It fills in `profile` as it goes, so that whatever was seen outlasts a failure."""

    def __init__(self, target: Target, fleet: Fleet, folder: Path, profile: Profile) -> None:
        self.profile, self._folder = profile, folder
        server = fleet.start(_under_launcher(target, folder))
        self.running = RunningTarget(target, server, fleet.services(target))
        self._profiler: Profiler | None = None
        self._runtimes: dict[int, str] = {}  # by process
        self._threads: dict[int, tuple[str, float, float]] = {}  # unsampled ones, ended or not
        self._rounds: list[tuple[float, float, dict[str, float]]] = []  # from, until, and its parts
        self._cpu_at_start = {each.pid: _cpu_of(each) for each in self._processes()}

    def begin_sampling(self, limit: TimeLimit) -> None:
        """After some load: the process that worked hardest tells the runtime, and not `npm`."""
        used = {p.pid: _cpu_of(p) - self._cpu_at_start.get(p.pid, 0) for p in self._processes()}
        found = runtime_of(max(used, key=lambda pid: used[pid]))
        self.profile.runtime = found.runtime
        if found.profiler is None:
            raise NoProfileError("runtime", found.runtime)
        assert self.running.server.pid
        pids = [pid for pid in used if self._runtime(pid) == found.runtime]
        home = Path(psutil.Process(self.running.server.pid).cwd())
        busy = [pid for pid in pids if used[pid]] or pids
        profiler = found.profiler(Launched(self._folder, home, self.running.server.pid, busy))
        with limit.paused():
            profiler.fetch()
        profiler.begin()
        self._profiler, self.profile.profiler = profiler, profiler.name

    def begin_round(self) -> None:
        self._before = self._counters()

    def end_round(self, requests: int, seconds: float) -> None:
        before, after = self._before, self._counters()
        parts = {k: max(0, now - before.seconds.get(k, 0)) for k, now in after.seconds.items()}
        self._rounds.append((before.at, after.at, parts))
        self.profile.rounds.append(
            ProfiledRound(requests=requests, seconds=seconds, cpu_seconds=sum(parts.values()))
        )

    def finish(self, limit: TimeLimit) -> None:
        """Stop the server, and share out each round's CPU time among its samples."""
        if self._profiler:
            self._profiler.end()
            self.running.server.stop()
            self._share_out(self._profiler.samples(timeout=max(limit.left - 1, 1)))

    def stop(self) -> None:
        dotnet = {p.pid for p in self._processes() if self._runtime(p.pid) == DOTNET.name}
        self.running.server.stop()
        for pid in dotnet | {pid for pid, name in self._runtimes.items() if name == DOTNET.name}:
            remove_method_names(pid)

    def _share_out(self, samples: Iterable[Sample]) -> None:
        beginnings = [began for began, _, _ in self._rounds]
        counts = [Counter[Stack]() for _ in self._rounds]
        for at, stack in samples:
            if (place := bisect(beginnings, at) - 1) >= 0 and at < self._rounds[place][1]:
                counts[place][stack] += 1
        overall = sum(counts, Counter[Stack]())
        if overall.total() < _LEAST_SAMPLES:
            raise NoProfileError("no-samples")
        stacks: dict[Stack, int] = {}
        for round_, own, (_, _, parts) in zip(
            self.profile.rounds, counts, self._rounds, strict=True
        ):
            each = parts[_SAMPLED] / (own or overall).total()
            seconds = {stack: count * each for stack, count in (own or overall).items()}
            for part in parts.keys() - {_SAMPLED}:
                stack = (Frame(name=part, library=True),)
                seconds[stack] = seconds.get(stack, 0) + parts[part]
            round_.stack_seconds = {
                stacks.setdefault(stack, len(stacks)): round(value, 6)
                for stack, value in seconds.items()
                if value
            }
        frames: dict[Frame, int] = {}
        self.profile.stacks = [[frames.setdefault(f, len(frames)) for f in s] for s in stacks]
        self.profile.frames = list(frames)

    def _counters(self) -> _Counters:
        """The kernel's own count, since a profiler's samples only say how to divide it."""
        seconds: dict[str, float] = defaultdict(float)
        user = system = 0.0
        for process in self._processes():
            with suppress(psutil.Error):
                times = process.cpu_times()
                seconds[_OTHER_PROCESSES] += times.children_user + times.children_system
                if self._runtime(process.pid) == self.profile.runtime:
                    user, system = user + times.user, system + times.system
                    self._threads |= self._unsampled_threads(process.pid)
                else:
                    seconds[_OTHER_PROCESSES] += times.user + times.system
        for part, its_user, its_system in self._threads.values():
            user, system = user - its_user, system - its_system
            seconds[part] += its_user + its_system
        seconds.pop(UNCOUNTED, None)
        seconds[_SAMPLED] = user
        seconds[_SAMPLED if self._profiler and self._profiler.sees_kernel else _KERNEL] += system
        return _Counters(time.time(), seconds)

    def _unsampled_threads(self, pid: int) -> Iterator[tuple[int, tuple[str, float, float]]]:
        if not self._profiler:
            return
        for thread, name, user, system in thread_times(pid):
            if (part := self._profiler.part_of(thread, name)) is not None:
                yield thread, (part, user, system)

    def _processes(self) -> Iterator[psutil.Process]:
        """Without the launcher, which may be the profiler by now."""
        server = self.running.server
        for pid in process_tree([server.pid])[1:] if server.alive() else ():
            with suppress(psutil.NoSuchProcess):
                yield psutil.Process(pid)

    def _runtime(self, pid: int) -> str:
        if pid not in self._runtimes:
            self._runtimes[pid] = runtime_of(pid).runtime
        return self._runtimes[pid]


def _cpu_of(process: psutil.Process) -> float:
    with suppress(psutil.Error):
        return sum(process.cpu_times()[:2])
    return 0


def _under_launcher(target: Target, folder: Path) -> Target:
    """Only its command changes, so `setup` and `reset` run with no profiler."""
    additions: dict[str, Setting] = {}
    for profiler in {each.profiler for each in RUNTIMES if each.profiler}:
        additions |= profiler.environment(folder)
    (folder / launcher.ADDITIONS).write_text(json.dumps(additions))
    os.mkfifo(folder / launcher.ORDERS)
    words = [sys.executable, "-I", "-S", launcher.__file__, str(folder)]
    if isinstance(target.command, str):
        script = f"exec {shlex.join([*words, '/bin/sh', '-c', target.command])}"
        return target.model_copy(update={"command": script})
    return target.model_copy(update={"command": [*words, *(target.command or ())]})
