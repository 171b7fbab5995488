"""Tell what in the cache's folder is ours, and remove what no run is using."""

import os
import re
import shutil
import time
from contextlib import ExitStack, suppress
from dataclasses import dataclass, field
from pathlib import Path

from filelock import FileLock, Timeout

from stackmeter.errors import StackmeterError
from stackmeter.tools.cache import cache_dir, lock_file, marker_file
from stackmeter.tools.toolbox import tool_names

# Kept by the tools themselves, with no marker.
_STORES = (
    "bun-packages",
    "dotnet-home",
    "go-build",
    "go-modules",
    "jmeter.log",
    "maven-repository",
    "npm",
    "uv",
)


@dataclass(frozen=True)
class Contents:
    entries: list[str]  # the names given to `cached`, whole or not
    stores: list[str]
    others: list[str]

    def size(self) -> int:
        return sum(size_of(cache_dir() / name) for name in self.entries + self.stores)


@dataclass
class Cleared:
    freed_bytes: int = 0
    in_use: list[str] = field(default_factory=list)


def contents() -> Contents:
    names = {path.name for path in cache_dir().iterdir()} if cache_dir().is_dir() else set()
    locked = (name.removesuffix(".lock") for name in names if name.endswith(".lock"))
    entries = sorted(filter(_is_entry, locked))
    rest = names - {name + end for name in entries for end in ("", ".lock", ".complete")}
    # Among other people's things, a folder named `npm` may be theirs.
    if entries and rest <= set(_STORES):
        return Contents(entries, sorted(rest), [])
    return Contents(entries, [], sorted(rest))


def clear(unused_days: float | None = None) -> Cleared:
    """Remove everything of ours that is not in use, or only what has been unused for that long."""
    found, cleared = contents(), Cleared()
    for name in found.entries:
        if unused_days is None or _days_unused(name) >= unused_days:
            _clear_entry(name, cleared)
    if unused_days is None and not cleared.in_use:
        cleared.freed_bytes += sum(_remove(cache_dir() / name) for name in found.stores)
    return cleared


def size_of(path: Path) -> int:
    """Links are not followed."""
    if path.is_symlink() or not path.is_dir():
        return _file_size(path)
    return sum(
        _file_size(Path(folder, name)) for folder, _, names in os.walk(path) for name in names
    )


def _file_size(path: Path) -> int:
    with suppress(OSError):  # a run may be removing it
        return path.lstat().st_size
    return 0


def _is_entry(name: str) -> bool:
    """It has an empty lock, and an empty marker or else the name of one that was cut short."""
    kinds = "|".join([*tool_names(), "build", "gate", "revision"])
    known = marker_file(name).is_file() or re.match(rf"({kinds})-[0-9a-f]{{12}}", name)
    is_empty = not _file_size(lock_file(name)) and not _file_size(marker_file(name))
    return bool(name.strip(".") and known and is_empty)


def _days_unused(name: str) -> float:
    dated = marker_file(name) if marker_file(name).exists() else lock_file(name)
    return (time.time() - dated.stat().st_mtime) / 86_400


def _clear_entry(name: str, cleared: Cleared) -> None:
    import fcntl  # Windows lacks it, and has no entries

    try:
        with FileLock(lock_file(name), blocking=False), ExitStack() as stack:
            with suppress(FileNotFoundError):
                marker = stack.enter_context(marker_file(name).open("rb"))
                fcntl.flock(marker, fcntl.LOCK_EX | fcntl.LOCK_NB)
            # The marker goes first, so that a folder is never half gone and taken for whole.
            for path in (marker_file(name), cache_dir() / name, lock_file(name)):
                cleared.freed_bytes += _remove(path)
    except (Timeout, BlockingIOError):
        cleared.in_use.append(name)


def _remove(path: Path) -> int:
    size = size_of(path)
    try:
        if path.is_dir() and not path.is_symlink():
            shutil.rmtree(path)
        else:
            path.unlink(missing_ok=True)
    except OSError as error:
        raise StackmeterError(
            f"Could not remove {path}: {error}. Check who owns it and that it can be written to."
        ) from error
    return size
