"""Whether the system allows as many files, threads and connections as a run uses."""

import os
from pathlib import Path

from stackmeter.doctor.checks import Diagnosis, numbers_in

# Enough for 1000 users, the bundled plans' highest level, against four targets.
_FILES = _THREADS = _BACKLOG = 4096
_PORTS = 20_000
_TIME_WAIT_SECONDS = 60


def open_files() -> Diagnosis:
    limit = _ceiling("RLIMIT_NOFILE")
    if limit is None:
        return Diagnosis("note", "open files", "this system states no limit")
    reading = f"up to {limit:,}; a run needs one for each user and target"
    remedy = "Raise it for this shell: sudo prlimit --pid $$ --nofile=65536"
    return Diagnosis.unless(limit > _FILES, "open files", reading, remedy)


def threads() -> Diagnosis:
    limit = _ceiling("RLIMIT_NPROC", soft=True)
    if limit is None or os.geteuid() == 0:
        return Diagnosis("ok", "threads", "no limit is set for this user")
    reading = f"up to {limit:,}; JMeter needs one for each user"
    remedy = "Raise it for this shell: sudo prlimit --pid $$ --nproc=32768"
    return Diagnosis.unless(limit >= _THREADS, "threads", reading, remedy)


def ports(root: Path) -> Diagnosis:
    settings = root / "proc/sys/net/ipv4"
    bounds = numbers_in(settings / "ip_local_port_range")
    if not bounds:
        return Diagnosis("note", "ports", "this system does not show its range")
    count = bounds[1] - bounds[0] + 1
    reading = f"{count:,} for outgoing connections"
    if count < _PORTS:
        remedy = "Widen the range: sudo sysctl net.ipv4.ip_local_port_range='16384 65535'"
        return Diagnosis("warning", "ports", reading, remedy)
    # 1 reuses a closed connection's port at once, and 2 does so on loopback alone.
    reuse = numbers_in(settings / "tcp_tw_reuse")
    if reuse == [1]:
        return Diagnosis("ok", "ports", reading)
    return Diagnosis(
        "ok" if reuse == [2] else "note",
        "ports",
        reading,
        f"Without keep-alive they last for {count // _TIME_WAIT_SECONDS} requests a second"
        f"{' to another machine' if reuse == [2] else ''}.\n"
        "For more: sudo sysctl net.ipv4.tcp_tw_reuse=1",
    )


def backlog(root: Path) -> Diagnosis:
    found = numbers_in(root / "proc/sys/net/core/somaxconn")
    if not found:
        return Diagnosis("note", "listen queue", "this system does not show its limit")
    reading = f"up to {found[0]:,} connections can wait for a server"
    remedy = (
        "More users than that, connecting at once, wait a second or longer.\n"
        f"Raise it: sudo sysctl net.core.somaxconn={_BACKLOG}"
    )
    return Diagnosis.unless(found[0] >= _BACKLOG, "listen queue", reading, remedy)


def _ceiling(name: str, *, soft: bool = False) -> int | None:
    try:
        import resource
    except ImportError:
        return None
    limit = resource.getrlimit(getattr(resource, name))[0 if soft else 1]
    return None if limit == resource.RLIM_INFINITY else limit
