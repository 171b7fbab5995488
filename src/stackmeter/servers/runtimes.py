"""Recognise a server that compiles its code while it runs, and watch its compiler.

Such a server's rate rests between two tiers of compilation, and a generator that is the limit
hides its climb altogether. The CPU time of its compiler threads shows both.
"""

import os
import re
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import psutil

from stackmeter.servers.address import Address
from stackmeter.servers.jit import Jit
from stackmeter.servers.relays import FORWARDERS
from stackmeter.servers.usage import cpu_counter, process_tree


@dataclass(frozen=True)
class Runtime:
    name: str
    mapped_file: str  # a pattern
    compiler_threads: tuple[str, ...]  # how their names begin; Linux keeps 15 characters


BUN = Runtime("Bun", r"/bun\n", ("JITWorker",))
DOTNET = Runtime(".NET", r"/libcoreclr\.so", (".NET Tiered",))
JVM = Runtime("JVM", r"/libjvm\.so", ("C1 Compiler", "C2 Compiler", "JVMCI", "JIT Comp"))
# Versions differ in what they call its helper threads, so all but the main one count.
NODE = Runtime("Node.js", r"/libnode\.so|/node\n", ("",))

# Held to one core, .NET waits ten times as long before each tier. This is its wait on any more.
_DOTNET_SETTING = "TC_DelaySingleProcMultiplier"


def prompt_tiering(env: Mapping[str, str]) -> dict[str, str]:
    """The variable that brings .NET to its final code sooner, unless `env` has its own value."""
    chosen = any(prefix + _DOTNET_SETTING in env for prefix in ("DOTNET_", "COMPlus_"))
    return {} if chosen else {f"DOTNET_{_DOTNET_SETTING}": "1"}


class JitWatch:
    """Watches the process tree under `pid`, or else the local process that listens at `address`."""

    def __init__(self, address: Address, pid: int | None) -> None:
        self._address = address
        self._pid = pid
        self._thread_seconds: dict[int, float] = {}  # idle compiler threads end, and stay here
        self._find()

    @property
    def runtimes(self) -> set[Runtime]:
        return set(self._processes.values())

    def read(self) -> Jit | None:
        """None for a server that has none of the runtimes above."""
        if not all(map(psutil.pid_exists, self._processes)):
            self._find()
        if not self._processes:
            return Jit(may_pause=True) if self.out_of_sight else None
        may_pause = False
        for pid, runtime in self._processes.items():
            threads = _compiler_threads(pid, runtime)
            self._thread_seconds |= threads
            may_pause |= runtime is JVM and not threads  # it has one, which cannot be seen
            # .NET keeps that thread while a tier is waiting, and ends it after 4 s with no work.
            may_pause |= bool(threads) and runtime is DOTNET and not _tiers_promptly(pid)
        return Jit(
            runtime=" and ".join(sorted(runtime.name for runtime in self.runtimes)),
            compiler_seconds=sum(self._thread_seconds.values()),
            cpu_seconds=self._cpu_seconds(),
            may_pause=may_pause,
            includes_gc=self.runtimes == {NODE},
        )

    def _find(self) -> None:
        self._processes = _with_runtimes(process_tree([self._pid]))
        self.out_of_sight = False
        self.pids = [self._pid] if self._pid else []  # or else those that listen at its address
        if not self._processes:
            listeners = _listeners(self._address)
            self._processes = _with_runtimes(listeners)
            self.out_of_sight = not listeners
            self.pids = self.pids or listeners
        self._cpu_seconds = cpu_counter(self._processes)


def _with_runtimes(pids: Iterable[int]) -> dict[int, Runtime]:
    found = {}
    for pid in pids:
        with suppress(OSError):
            maps = Path(f"/proc/{pid}/maps").read_text(errors="replace")
            for runtime in (BUN, DOTNET, JVM, NODE):
                if re.search(runtime.mapped_file, maps):
                    found[pid] = runtime
    return found


def _tiers_promptly(pid: int) -> bool:
    """Its cores do not tell, since a container's CPU quota can also count as a single one."""
    with suppress(psutil.Error):
        return prompt_tiering({}).items() <= psutil.Process(pid).environ().items()
    return False


def thread_times(pid: int) -> Iterator[tuple[int, str, float, float]]:
    """Each thread's id and name, and its seconds of user and of system time."""
    ticks = os.sysconf("SC_CLK_TCK")
    for thread in Path(f"/proc/{pid}/task").glob("*"):
        with suppress(OSError):
            name, _, fields = (thread / "stat").read_text(errors="replace").rpartition(")")
            user, system = (int(each) / ticks for each in fields.split()[11:13])
            yield int(thread.name), name.partition("(")[2], user, system


def _compiler_threads(pid: int, runtime: Runtime) -> dict[int, float]:
    return {
        thread: user + system
        for thread, name, user, system in thread_times(pid)
        if name.startswith(runtime.compiler_threads) and thread != pid
    }


def _listeners(address: Address) -> list[int]:
    """The processes of this machine that answer at `address` themselves, and can be read."""
    found = []
    with suppress(OSError, UnicodeError, psutil.Error):
        with address.connect(timeout=2) as connection:
            here, there = connection.getsockname()[0], connection.getpeername()[0]
        if here != there and not there.startswith("127."):
            return []
        for each in psutil.net_connections("tcp"):
            if each.status == psutil.CONN_LISTEN and each.pid and each.laddr:
                host, port = each.laddr
                here_too = host.removeprefix("::ffff:") in (there, "0.0.0.0", "::")
                if here_too and port == address.port and _serves_itself(each.pid):
                    found.append(each.pid)
    return found


def _serves_itself(pid: int) -> bool:
    readable = os.access(f"/proc/{pid}/maps", os.R_OK)
    return readable and not psutil.Process(pid).name().startswith(FORWARDERS)
