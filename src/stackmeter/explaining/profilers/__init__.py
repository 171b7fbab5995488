"""Which runtime a process has, and its profiler. A new one is a file here, and a row below."""

import re
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from stackmeter.explaining.profilers.jvm import FlightRecorder
from stackmeter.explaining.profilers.node import NodeInspector
from stackmeter.explaining.profilers.perf import Perf
from stackmeter.explaining.profilers.profiler import Profiler
from stackmeter.explaining.profilers.python import PySpy
from stackmeter.servers.runtimes import BUN, DOTNET, JVM, NODE


class Profilable(NamedTuple):
    runtime: str
    mapped_file: str  # a pattern
    profiler: type[Profiler] | None


NATIVE = Profilable("native code", "", Perf)
# The first that matches applies. perf would show only the interpreters of those that have none.
RUNTIMES = (
    Profilable(JVM.name, JVM.mapped_file, FlightRecorder),
    Profilable(NODE.name, NODE.mapped_file, NodeInspector),
    Profilable(DOTNET.name, DOTNET.mapped_file, Perf),
    Profilable("Python", r"/(lib)?python\d[^/\n]*\n", PySpy),
    Profilable("PHP", r"/(lib)?php[^/\n]*\n", None),
    Profilable("Ruby", r"/(lib)?ruby[^/\n]*\n", None),
    Profilable("Erlang", r"/beam\.smp\n", None),
    Profilable(BUN.name, BUN.mapped_file, None),
    Profilable("Deno", r"/deno\n", None),
    NATIVE,
)


def runtime_of(pid: int) -> Profilable:
    maps = ""
    with suppress(OSError):  # it has just ended
        maps = Path(f"/proc/{pid}/maps").read_text(errors="replace")
    return next(each for each in RUNTIMES if re.search(each.mapped_file, maps))
