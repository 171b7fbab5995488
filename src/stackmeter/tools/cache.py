"""The user's cache: folders that are filled once and then only read."""

import os
import shutil
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

import platformdirs
from filelock import FileLock, Timeout

from stackmeter.console import console
from stackmeter.errors import StackmeterError

_held: set[tuple[int, int]] = set()  # the device and inode of each marker that this process holds


def cache_dir() -> Path:
    chosen = os.environ.get("STACKMETER_CACHE") or platformdirs.user_cache_dir("stackmeter")
    return Path(chosen).expanduser().resolve()


def is_cached(name: str) -> bool:
    return marker_file(name).exists() and (cache_dir() / name).is_dir()


def cached(name: str, fill: Callable[[Path], object]) -> Path:
    """The cache's folder `name`, which `fill` is given, empty, unless it has filled it before.

    It is filled where it stays, because tools and builds record their own paths. A marker beside
    it, written last, tells a whole folder from what a killed run left. The folder is not cleared
    while this process lives.
    """
    folder = cache_dir() / name
    try:
        if not _hold(name):
            folder.parent.mkdir(parents=True, exist_ok=True)
            with _turn_to_fill(name):
                if not is_cached(name):
                    _fill_afresh(folder, marker_file(name), fill)
                _hold(name)
    except OSError as error:
        raise StackmeterError(
            f"Could not fill {folder}: {error}. Check that its disk has room and that you may "
            "write there, or set STACKMETER_CACHE to another folder."
        ) from error
    return folder


def marker_file(name: str) -> Path:
    """Each process that uses the folder has a shared lock on it. Its date is the last use's."""
    return cache_dir() / f"{name}.complete"


def lock_file(name: str) -> Path:
    """Locked by the one process that fills the folder, or removes it."""
    return cache_dir() / f"{name}.lock"


def _hold(name: str) -> bool:
    """Whether the folder is whole, and now marked as in use."""
    import fcntl  # Windows lacks it, and can still report

    try:
        descriptor = os.open(marker_file(name), os.O_RDONLY)
    except FileNotFoundError:
        return False
    fcntl.flock(descriptor, fcntl.LOCK_SH)
    status = os.fstat(descriptor)
    whole = status.st_nlink > 0 and (cache_dir() / name).is_dir()
    if not whole or (status.st_dev, status.st_ino) in _held:
        os.close(descriptor)
        return whole
    _held.add((status.st_dev, status.st_ino))
    os.set_inheritable(descriptor, True)  # `stackmeter jmeter` becomes JMeter
    with suppress(OSError):  # a cache that this user can only read
        os.utime(descriptor)
    return True


def _turn_to_fill(name: str) -> FileLock:
    lock = FileLock(lock_file(name))
    try:
        with lock.acquire(blocking=False):
            pass
    except Timeout:
        console.print(f"Waiting for another run to finish {name}")
    return lock


def _fill_afresh(folder: Path, marker: Path, fill: Callable[[Path], object]) -> None:
    marker.unlink(missing_ok=True)
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir(exist_ok=True)  # the installer of a run that was killed may still write there
    try:
        fill(folder)
        marker.touch()
    except BaseException:
        shutil.rmtree(folder, ignore_errors=True)
        raise
