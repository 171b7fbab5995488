"""Whether the cores are enough, steady and free."""

import os
import time
from collections.abc import Iterator
from pathlib import Path, PurePosixPath

from stackmeter.doctor.checks import Diagnosis, numbers_in, text_of
from stackmeter.measuring.cores import Cores, choose_cores, usable_cores
from stackmeter.measuring.machine import OthersLoad
from stackmeter.report.warnings.circumstances import OTHERS_BUSY

_WATCH_SECONDS = 1.0


def cores() -> Diagnosis:
    count, split = _count(), choose_cores("split", usable_cores())
    if count == 1:
        remedy = "Runs work, but rates read low and differences shrink. Use two cores or more."
        return Diagnosis("warning", "cores", "1, which JMeter and the targets must share", remedy)
    if not (split.generator and split.targets):
        remedy = "JMeter and the targets share them. To keep them apart, use two machines."
        return Diagnosis("note", "cores", f"{count}; this system cannot pin a process", remedy)
    reading = f"{count}: {len(split.generator)} for JMeter and {len(split.targets)} for the targets"
    if len(split.targets) > 1:
        return Diagnosis("ok", "cores", reading)
    remedy = "One core hides what a stack gains from threads. Use four cores, or cpus: shared."
    return Diagnosis("note", "cores", reading, remedy)


def quota(root: Path) -> Diagnosis:
    if not text_of(root / "proc/self/cgroup"):
        return Diagnosis("note", "CPU quota", "this system has no control groups to read")
    allowed = cpu_quota(root)
    if allowed is None:
        return Diagnosis("ok", "CPU quota", "none")
    reading = f"the time of {allowed:g} cores, spread over {_count()}"
    remedy = (
        "Once it is used up, JMeter and the targets are paused, which reads as latency.\n"
        "Give the container whole cores instead, as with: docker run --cpuset-cpus 0-3"
    )
    return Diagnosis.unless(allowed >= _count(), "CPU quota", reading, remedy)


def frequency(root: Path) -> Diagnosis:
    cpus = root / "sys/devices/system/cpu"
    governors = {text_of(file) for file in cpus.glob("cpu[0-9]*/cpufreq/scaling_governor")}
    if not governors:
        return Diagnosis(
            "note", "frequency", "not shown by this system, as in most virtual machines"
        )
    remedies = []
    if governors != {"performance"}:
        remedies.append("Hold it steady: sudo cpupower frequency-set --governor performance")
    boosts = False
    for switch, off in (("intel_pstate/no_turbo", "1"), ("cpufreq/boost", "0")):
        if text_of(cpus / switch) not in ("", off):
            boosts = True
            remedies.append(f"End boost: echo {off} | sudo tee /sys/devices/system/cpu/{switch}")
    reading = f"governor {', '.join(sorted(governors))}{', with boost' if boosts else ''}"
    cause = "The speed follows load and heat, which scatters trials."
    return Diagnosis.unless(not remedies, "frequency", reading, "\n".join([cause, *remedies]))


def other_load() -> Diagnosis:
    others = OthersLoad(Cores())
    time.sleep(_WATCH_SECONDS)
    seconds, taken = others.read()
    reading = f"{taken / seconds:.2f} cores were busy over {seconds:.0f} s"
    remedy = "It scatters trials. Stop other programs (top lists them), or use a quieter machine."
    return Diagnosis.unless(
        taken / seconds <= OTHERS_BUSY * _count(), "other load", reading, remedy
    )


def _count() -> int:
    return len(usable_cores()) or os.cpu_count() or 1


def cpu_quota(root: Path = Path("/")) -> float | None:
    """In cores. The tightest of this process's group and those above it counts."""
    quotas = []
    for group in _groups(root):
        version_1 = numbers_in(group / "cpu.cfs_quota_us") + numbers_in(group / "cpu.cfs_period_us")
        # With no quota, version 2 writes "max" and version 1 writes -1.
        match numbers_in(group / "cpu.max") or version_1:
            case [allowed, period] if allowed > 0:
                quotas.append(allowed / period)
    return min(quotas, default=None)


def _groups(root: Path) -> Iterator[Path]:
    """A container often has its own group mounted as the top one, so that is always among them."""
    for line in text_of(root / "proc/self/cgroup").splitlines():
        _, controllers, path = line.split(":", 2)
        if not controllers or "cpu" in controllers.split(","):
            own = PurePosixPath(path.lstrip("/"))
            for mount in {controllers, controllers and "cpu"}:
                yield from (root / "sys/fs/cgroup" / mount / each for each in (own, *own.parents))
