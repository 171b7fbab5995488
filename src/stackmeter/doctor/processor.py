"""Whether the cores are enough, steady and free."""

import os
import time
from pathlib import Path

from stackmeter.analysis.doubts.circumstances import OTHERS_BUSY
from stackmeter.doctor.finding import Finding
from stackmeter.doctor.quota import cpu_quota
from stackmeter.doctor.system_files import text_of
from stackmeter.measuring.cores import Cores, choose_cores, usable_cores
from stackmeter.measuring.machine import OthersLoad

_WATCH_SECONDS = 1.0


def cores() -> Finding:
    count, split = _count(), choose_cores("split", usable_cores())
    if count == 1:
        remedy = "Runs work, but rates read low and differences shrink. Use two cores or more."
        return Finding("warning", "cores", "1, which JMeter and the targets must share", remedy)
    if not (split.generator and split.targets):
        remedy = "JMeter and the targets share them. To keep them apart, use two machines."
        return Finding("note", "cores", f"{count}; this system cannot pin a process", remedy)
    reading = f"{count}: {len(split.generator)} for JMeter and {len(split.targets)} for the targets"
    if len(split.targets) > 1:
        return Finding("ok", "cores", reading)
    remedy = "One core hides what a stack gains from threads. Use four cores, or cpus: shared."
    return Finding("note", "cores", reading, remedy)


def quota(root: Path) -> Finding:
    if not text_of(root / "proc/self/cgroup"):
        return Finding("note", "CPU quota", "this system has no control groups to read")
    allowed = cpu_quota(root)
    if allowed is None:
        return Finding("ok", "CPU quota", "none")
    reading = f"the time of {allowed:g} cores, spread over {_count()}"
    if allowed >= _count():
        return Finding("ok", "CPU quota", reading)
    remedy = (
        "Once it is used up, JMeter and the targets are paused, which reads as latency.\n"
        "Give the container whole cores instead, as with: docker run --cpuset-cpus 0-3"
    )
    return Finding("warning", "CPU quota", reading, remedy)


def frequency(root: Path) -> Finding:
    cpus = root / "sys/devices/system/cpu"
    governors = {text_of(file) for file in cpus.glob("cpu[0-9]*/cpufreq/scaling_governor")}
    if not governors:
        return Finding("note", "frequency", "not shown by this system, as in most virtual machines")
    remedies = []
    if governors != {"performance"}:
        remedies.append("Hold it steady: sudo cpupower frequency-set --governor performance")
    boosts = False
    for switch, off in (("intel_pstate/no_turbo", "1"), ("cpufreq/boost", "0")):
        if text_of(cpus / switch) not in ("", off):
            boosts = True
            remedies.append(f"End boost: echo {off} | sudo tee /sys/devices/system/cpu/{switch}")
    reading = f"governor {', '.join(sorted(governors))}{', with boost' if boosts else ''}"
    if not remedies:
        return Finding("ok", "frequency", reading)
    cause = "The speed follows load and heat, which scatters trials."
    return Finding("warning", "frequency", reading, "\n".join([cause, *remedies]))


def other_load() -> Finding:
    others = OthersLoad(Cores())
    time.sleep(_WATCH_SECONDS)
    seconds, taken = others.read()
    reading = f"{taken / seconds:.2f} cores were busy over {seconds:.0f} s"
    if taken / seconds <= OTHERS_BUSY * _count():
        return Finding("ok", "other load", reading)
    remedy = "It scatters trials. Stop other programs (top lists them), or use a quieter machine."
    return Finding("warning", "other load", reading, remedy)


def _count() -> int:
    return len(usable_cores()) or os.cpu_count() or 1
