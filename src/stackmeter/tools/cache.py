"""The user's cache: folders that are filled once and then only read."""

import os
import shutil
from collections.abc import Callable
from pathlib import Path

import platformdirs
from filelock import FileLock, Timeout

from stackmeter.console import console
from stackmeter.errors import StackmeterError


def cache_dir() -> Path:
    chosen = os.environ.get("STACKMETER_CACHE") or platformdirs.user_cache_dir("stackmeter")
    return Path(chosen).expanduser().resolve()


def is_cached(name: str) -> bool:
    return _marker(name).exists() and (cache_dir() / name).is_dir()


def cached(name: str, fill: Callable[[Path], None]) -> Path:
    """The cache's folder `name`, which `fill` is given, empty, unless it has filled it before.

    It is filled where it stays, because tools and builds record their own paths. A marker beside
    it, written last, tells a whole folder from what a killed run left.
    """
    folder = cache_dir() / name
    if is_cached(name):
        return folder
    try:
        folder.parent.mkdir(parents=True, exist_ok=True)
        with _turn_to_fill(folder):
            if not is_cached(name):
                _fill_afresh(folder, _marker(name), fill)
    except OSError as error:
        raise StackmeterError(
            f"Could not fill {folder}: {error}. Check that its disk has room and that you may "
            "write there, or set STACKMETER_CACHE to another folder."
        ) from error
    return folder


def _marker(name: str) -> Path:
    return cache_dir() / f"{name}.complete"


def _turn_to_fill(folder: Path) -> FileLock:
    lock = FileLock(f"{folder}.lock")
    try:
        with lock.acquire(blocking=False):
            pass
    except Timeout:
        console.print(f"Waiting for another run to finish {folder.name}")
    return lock


def _fill_afresh(folder: Path, marker: Path, fill: Callable[[Path], None]) -> None:
    marker.unlink(missing_ok=True)
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir()
    try:
        fill(folder)
        marker.touch()
    except BaseException:
        shutil.rmtree(folder, ignore_errors=True)
        raise
