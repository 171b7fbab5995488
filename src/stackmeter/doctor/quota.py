"""The CPU time that a container or service is allowed, by cgroup v1 or v2."""

from collections.abc import Iterator
from pathlib import Path, PurePosixPath

from stackmeter.doctor.system_files import numbers_in, text_of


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
