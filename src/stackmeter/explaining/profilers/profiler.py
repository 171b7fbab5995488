"""What the pass asks of the profiler of one runtime."""

import json
import os
import re
import shutil
import signal
import subprocess
import time
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import ClassVar, NamedTuple

import psutil

from stackmeter.explaining import launcher
from stackmeter.store.profiles import Frame, Obstacle, ObstacleCode, Stack
from stackmeter.tools.installed import is_managed
from stackmeter.tools.toolbox import require

GARBAGE_COLLECTOR = "(garbage collector)"
UNCOUNTED = ""  # the part for CPU time that a warm server with no profiler would not use

_PATIENCE_SECONDS = 5
_LIBRARY = re.compile(r".*/(?:node_modules|(?:site|dist)-packages|lib/python[\d.]+t?)/")


class NoProfileError(Exception):
    def __init__(self, code: ObstacleCode, detail: str = "") -> None:
        self.obstacle = Obstacle(code=code, detail=detail)


class Sample(NamedTuple):
    time: float  # seconds since the epoch
    stack: Stack


class Setting(NamedTuple):
    """The value of an environment variable."""

    value: str
    is_list: bool = False  # of options, so the user's own are kept


@dataclass(frozen=True)
class Launched:
    """A server under `launcher.py`."""

    folder: Path  # for the profiler's files
    home: Path  # the target's folder, which differs from one checkout to the next
    launcher: int
    pids: Sequence[int]  # its processes that have the profiler's runtime


class Profiler(ABC):
    name: ClassVar[str]
    sees_kernel = False  # whether its samples fall in system calls too

    def __init__(self, server: Launched) -> None:
        self._server = server

    @staticmethod
    def environment(folder: Path) -> Mapping[str, Setting]:
        """Every server gets these, since its runtime is known only once it runs."""
        return {}

    def fetch(self) -> None:  # noqa: B027
        """Get whatever program it needs."""

    @abstractmethod
    def begin(self) -> None:
        """Returns once samples are being taken."""

    @abstractmethod
    def end(self) -> None:
        """The server is stopped after this."""

    @abstractmethod
    def samples(self, timeout: float) -> Iterable[Sample]:
        """Each stands for as much CPU time as any other."""

    def part_of(self, thread: int, name: str) -> str | None:
        """What to call the CPU time of a thread that gets no samples. None if it does get them."""
        return None

    def _frame(self, name: str, path: str, line: int | None) -> Frame:
        """Its file is named so that it is the same in every checkout."""
        if dependency := _LIBRARY.match(path):
            return Frame(name=name, file=path[dependency.end() :], line=line, library=True)
        file = self._server.home / path
        is_inside = file.is_relative_to(self._server.home)
        shown = str(file.relative_to(self._server.home)) if is_inside else file.name
        return Frame(name=name, file=shown, line=line)


class ParentProfiler(Profiler):
    """A program of the catalogue, which takes the launcher's place and writes when interrupted."""

    _program = ""

    def fetch(self) -> None:
        if not is_managed(self.name):
            raise NoProfileError("error", f"stackmeter has {self.name} only for Linux on x86-64")
        self._program = shutil.which(self.name, path=require([self.name]).env["PATH"]) or self.name

    def end(self) -> None:
        with suppress(ProcessLookupError):
            os.kill(self._server.launcher, signal.SIGINT)
        wait_until(self._has_exited)

    def _take_over(self, arguments: Sequence[object], is_sampling: Callable[[], bool]) -> None:
        """It runs on the generator's cores, and so takes no time from the server."""
        argv = [self._program, *map(str, arguments)]
        orders = json.dumps({"argv": argv, "cpus": list(os.sched_getaffinity(0))})
        (self._server.folder / launcher.ORDERS).write_text(orders)
        if not wait_until(lambda: is_sampling() or self._has_exited()) or self._has_exited():
            said = " ".join(self._output().split()[:30])
            raise NoProfileError("error", f"{self.name} did not start: {said or 'no word of why'}")

    def _output(self) -> str:
        log = self._server.folder / launcher.OUTPUT
        return log.read_text(errors="replace") if log.exists() else ""

    def _has_exited(self) -> bool:
        return not psutil.pid_exists(self._server.launcher)


def wait_until(has_happened: Callable[[], bool]) -> bool:
    deadline = time.monotonic() + _PATIENCE_SECONDS
    while not has_happened():
        if time.monotonic() > deadline:
            return False
        time.sleep(0.01)
    return True


def output_of(
    command: Sequence[str | Path], timeout: float, env: Mapping[str, str] | None = None
) -> str:
    """Of a program that reads a profiler's file."""
    try:
        done = subprocess.run(command, env=env, capture_output=True, timeout=timeout, check=False)
    except subprocess.TimeoutExpired:
        raise NoProfileError("out-of-time") from None
    if done.returncode:
        said = done.stderr.decode(errors="replace").strip().partition("\n")[0]
        raise NoProfileError("error", f"its profile could not be read: {said}")
    return done.stdout.decode(errors="replace")


def since_epoch(monotonic_seconds: float) -> float:
    return monotonic_seconds + time.time() - time.monotonic()
