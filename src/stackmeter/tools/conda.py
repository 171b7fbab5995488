"""Lock a tool's conda packages, and install exactly those."""

import asyncio
import tempfile
import time
from collections.abc import Awaitable, Callable
from pathlib import Path

import rattler
from rattler.exceptions import AuthenticationStorageError, InstallerError, IoError
from rattler.install import InstallerReporter

from stackmeter.errors import StackmeterError
from stackmeter.tools.catalogue import Lock, Package, Tool
from stackmeter.tools.progress import fetching

_CHANNEL = "conda-forge"
# The oldest system that the locks must work on, whatever machine they are made on.
_SYSTEM = {"__glibc": "2.28", "__linux": "4.18", "__unix": "0"}
# rattler waits for ever on a silent server, and its own timeout would also cut a slow download.
_STALL_SECONDS = 120.0


def install(name: str, lock: Lock, prefix: Path) -> None:
    records = [_record(package, rattler.Channel(lock.channel)) for package in lock.packages]
    # The unpacked downloads are not kept, so nothing that a cut one leaves is ever read again.
    with (
        fetching(f"{name} {lock.version} ({lock.size / 1e6:.0f} MB)") as show,
        tempfile.TemporaryDirectory(dir=prefix, ignore_cleanup_errors=True) as unpacked,
    ):
        downloads = _Downloads(lock.size, show)  # type: ignore[abstract]  # the rest do nothing
        try:
            installing = rattler.install(
                records,
                prefix,
                cache_dir=Path(unpacked),
                client=rattler.Client.default_client(),  # which tries a request four times
                reporter=downloads,
            )
            asyncio.run(_unless_stalled(installing, downloads))
        except (AuthenticationStorageError, InstallerError, IoError, TimeoutError) as error:
            raise StackmeterError(
                f"Could not fetch {name} from {lock.channel}. Check the network and that the disk "
                f"of {prefix.parent} has room, then run again.\n{error}"
            ) from error


async def _unless_stalled(installing: Awaitable[None], downloads: "_Downloads") -> None:
    task = asyncio.ensure_future(installing)
    while not task.done():
        if downloads.silent_seconds > _STALL_SECONDS:
            raise TimeoutError(f"Nothing has arrived for {_STALL_SECONDS:g} seconds.")
        await asyncio.wait([task], timeout=_STALL_SECONDS / 4)
    task.result()


def solve(tool: Tool) -> Lock:
    system = [
        rattler.GenericVirtualPackage(
            rattler.PackageName(name), rattler.Version(version), rattler.BuildString("0")
        )
        for name, version in _SYSTEM.items()
    ]
    wanted = [tool.package, *tool.companions]
    solving = rattler.solve(
        [_CHANNEL], wanted, platforms=["linux-64", "noarch"], virtual_packages=system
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
    """Each package goes by its operation's number, so that a retry is not counted twice."""

    def __init__(self, size: int, show: Callable[[float], None]) -> None:
        self._size = size
        self._show = show
        self._received: dict[int, int] = {}
        self._awaited: set[int] = set()
        self._heard_at = time.monotonic()

    @property
    def silent_seconds(self) -> float:
        return time.monotonic() - self._heard_at if self._awaited else 0

    def on_populate_cache_start(self, operation: int, package_name: str) -> int:
        self._awaited.add(operation)
        self._heard_at = time.monotonic()
        return operation

    def on_download_start(self, cache_entry: int) -> int:
        return cache_entry

    def on_download_progress(self, download_idx: int, progress: int, total: int | None) -> None:
        self._heard_at = time.monotonic()
        self._received[download_idx] = progress
        self._show(min(1, sum(self._received.values()) / self._size))

    def on_populate_cache_complete(self, cache_entry: int) -> None:
        self._awaited.discard(cache_entry)
