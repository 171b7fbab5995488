"""Claim a folder for a new run, never one that holds anything."""

from datetime import datetime
from itertools import count
from pathlib import Path

from stackmeter.errors import StackmeterError
from stackmeter.store.run_folder import RunFolder

REPORTS = Path("reports")


def claim_folder(wanted: Path | None) -> RunFolder:
    """`wanted`, or else a new `reports/<date-time>`."""
    if wanted is None:
        return _claim_dated()
    if wanted.is_file() or (wanted.is_dir() and any(wanted.iterdir())) or not _claim(wanted):
        raise StackmeterError(
            f"{wanted} already exists and is not an empty folder, so nothing was run. "
            "Name another folder for the report, or move this one away."
        )
    return RunFolder(wanted.absolute())


def link_as_latest(folder: RunFolder) -> None:
    draft = folder.path.with_name(f".latest-{folder.path.name}")
    try:
        draft.symlink_to(folder.path.name)
        draft.replace(folder.path.with_name("latest"))
    except OSError:  # a disk without links, or the user's own folder of that name
        draft.unlink(missing_ok=True)


def _claim_dated() -> RunFolder:
    stamp = datetime.now().astimezone().strftime("%Y-%m-%d_%H-%M-%S")
    candidates = (REPORTS / (stamp if n == 1 else f"{stamp}-{n}") for n in count(1))
    return RunFolder(next(p for p in candidates if not p.exists() and _claim(p)).absolute())


def _claim(path: Path) -> bool:
    """Of two runs that want one folder, only one can make its `logs`."""
    path.mkdir(parents=True, exist_ok=True)
    try:
        RunFolder(path).logs.mkdir()
    except FileExistsError:
        return False
    return True
