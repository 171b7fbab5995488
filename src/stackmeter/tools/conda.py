"""Lock a tool's conda packages, and install exactly those."""

import asyncio
import itertools
import tempfile
from collections.abc import Callable
from pathlib import Path

import rattler
from rattler.exceptions import InstallerError
from rattler.install import InstallerReporter

from stackmeter.errors import StackmeterError
from stackmeter.tools.catalogue import Lock, Package, Tool
from stackmeter.tools.progress import fetching

_CHANNEL = "conda-forge"
# The oldest system that the locks must work on, whatever machine they are made on.
_SYSTEM = {"__glibc": "2.28", "__linux": "4.18", "__unix": "0"}


def install(name: str, lock: Lock, prefix: Path) -> None:
    size = sum(package.size for package in lock.packages)
    records = [_record(package, rattler.Channel(lock.channel)) for package in lock.packages]
    # The unpacked downloads are not kept, so nothing that a cut one leaves is ever read again.
    with (
        fetching(f"{name} {lock.version} ({size / 1e6:.0f} MB)") as show,
        tempfile.TemporaryDirectory(dir=prefix) as downloads,
    ):
        installing = rattler.install(
            records,
            prefix,
            cache_dir=Path(downloads),
            client=rattler.Client.default_client(),
            reporter=_Downloads(size, show),  # type: ignore[abstract]  # the rest do nothing
        )
        try:
            asyncio.run(installing)
        except InstallerError as error:
            raise StackmeterError(
                f"Could not fetch {name} from {lock.channel}. Check the network and that the disk "
                f"of {prefix.parent} has room, then run again.\n{error}"
            ) from error


def solve(tool: Tool) -> Lock:
    system = [
        rattler.GenericVirtualPackage(
            rattler.PackageName(name), rattler.Version(version), rattler.BuildString("0")
        )
        for name, version in _SYSTEM.items()
    ]
    solving = rattler.solve(
        [_CHANNEL], [tool.package], platforms=["linux-64", "noarch"], virtual_packages=system
    )
    packages = {record.name.normalized: _package(record) for record in asyncio.run(solving)}
    own = packages[tool.package.partition("=")[0]]
    needed = [own] if tool.runs_on else [packages[name] for name in sorted(packages)]
    return Lock(channel=_CHANNEL, version=own.version, packages=needed)


def _package(record: rattler.RepoDataRecord) -> Package:
    assert record.sha256 and record.size, f"{_CHANNEL} gives no hash for {record.file_name}"
    return Package(
        name=record.name.normalized,
        version=str(record.version),
        build=str(record.build),
        subdir=record.subdir,
        file=record.file_name,
        size=record.size,
        sha256=record.sha256.hex(),
    )


def _record(package: Package, channel: rattler.Channel) -> rattler.RepoDataRecord:
    record = rattler.PackageRecord(
        package.name,
        package.version,
        rattler.BuildString(package.build),
        build_number=0,
        subdir=package.subdir,
        sha256=bytes.fromhex(package.sha256),
        size=package.size,
    )
    url = f"{channel.base_url}{package.subdir}/{package.file}"
    return rattler.RepoDataRecord(record, package.file, url, channel.base_url)


class _Downloads(InstallerReporter):
    def __init__(self, size: int, show: Callable[[float], None]) -> None:
        self._size = size
        self._show = show
        self._tokens = itertools.count()
        self._received: dict[int, int] = {}

    def on_download_start(self, cache_entry: int) -> int:
        return next(self._tokens)

    def on_download_progress(self, download_idx: int, progress: int, total: int | None) -> None:
        self._received[download_idx] = progress
        self._show(min(1, sum(self._received.values()) / self._size))
