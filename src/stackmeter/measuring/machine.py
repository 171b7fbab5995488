"""What the machine is, what it allows, and how much of it others are using."""

import os
import platform
import re
import secrets
import time
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from importlib.metadata import version
from pathlib import Path

import platformdirs
import psutil
from filelock import FileLock, Timeout

from stackmeter.errors import StackmeterError
from stackmeter.measuring.cores import Cores, usable_cores
from stackmeter.store.records import Environment

_FILES_BESIDE_CONNECTIONS = 400  # JMeter keeps each of its jars open


def describe_machine(cores: Cores) -> Environment:
    cpuinfo = Path("/proc/cpuinfo")
    model = re.search(r"model name\s*: (.*)", cpuinfo.read_text()) if cpuinfo.exists() else None
    try:
        system = platform.freedesktop_os_release()["PRETTY_NAME"]
    except OSError:
        system = platform.system()
    return Environment(
        cpu=model[1] if model else platform.processor() or None,
        cores=len(usable_cores()) or os.cpu_count(),
        memory_bytes=psutil.virtual_memory().total,
        system=system,
        kernel=f"{platform.system()} {platform.release()}",
        generator_cpus=cores.generator,
        target_cpus=cores.targets,
        versions={"stackmeter": version("stackmeter"), "Taurus": version("bzt")},
    )


def allow_connections(count: int) -> None:
    """Raise the open-file limit that JMeter and the targets inherit, or refuse to go on."""
    if not hasattr(psutil, "RLIMIT_NOFILE"):
        return
    process = psutil.Process()
    _, hard = process.rlimit(psutil.RLIMIT_NOFILE)
    needed = count + _FILES_BESIDE_CONNECTIONS
    try:
        process.rlimit(psutil.RLIMIT_NOFILE, (max(hard, needed), max(hard, needed)))
    except psutil.AccessDenied:
        raise StackmeterError(
            f"JMeter needs {needed} open files for these users and targets, but the limit is "
            f"{hard}. Raise it for this shell with `sudo prlimit --pid $$ --nofile={needed}`, "
            "or lower comparison.users."
        ) from None


class OthersLoad:
    """CPU time on our cores that went neither to this process nor to those it started."""

    def __init__(self, cores: Cores) -> None:
        pinned = {*(cores.generator or ()), *(cores.targets or ())}
        self._cores: Sequence[int] = sorted(pinned) or usable_cores()
        self._began = time.monotonic()
        self._before = self._others_seconds()

    def read(self) -> tuple[float, float]:
        """Seconds since this was made, and the CPU seconds that others took in them."""
        return time.monotonic() - self._began, max(0.0, self._others_seconds() - self._before)

    def _others_seconds(self) -> float:
        times = psutil.cpu_times(percpu=True)
        # Interrupt time is left out: on loopback it is our own requests.
        busy = sum(
            each.user + each.system + getattr(each, "nice", 0) + getattr(each, "steal", 0)
            for core, each in enumerate(times)
            if not self._cores or core in self._cores
        )
        return busy - _own_seconds()


def _own_seconds() -> float:
    driver = psutil.Process()
    total = 0.0
    for process in [driver, *driver.children(recursive=True)]:
        with suppress(psutil.Error):
            total += sum(process.cpu_times()[:4])
    return total


@contextmanager
def presence() -> Iterator[Path]:
    """Hold a lock that other runs can see. Where it cannot be written, the run goes unseen."""
    # Several machines may share one home folder.
    runs = platformdirs.user_state_path("stackmeter") / f"runs-on-{platform.node()}"
    own = runs / f"{secrets.token_hex(8)}.lock"
    with ExitStack() as stack:
        with suppress(OSError):
            own.parent.mkdir(parents=True, exist_ok=True)
            stack.enter_context(FileLock(own))
            stack.callback(own.unlink, missing_ok=True)
        yield own


def has_neighbour(own: Path) -> bool:
    """Whether this user has another run on the machine, however little CPU it takes."""
    with suppress(OSError):
        for other in set(own.parent.glob("*.lock")) - {own}:
            try:
                with FileLock(other, blocking=False):
                    other.unlink(missing_ok=True)  # left by a run that was killed
            except Timeout:
                return True
    return False
