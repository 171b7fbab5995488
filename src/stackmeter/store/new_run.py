"""Claim a folder for a new run, never one that holds anything but a run to replace."""

import os
import re
from datetime import datetime
from itertools import count
from pathlib import Path

from stackmeter.errors import StackmeterError
from stackmeter.store.run_folder import RunFolder

REPORTS = Path("reports")
_DATED = re.compile(r"\d{4}-\d\d-\d\d_[\d-]+")

_OF_A_RUN = (
    " To replace its run, set `overwrite: true` under `comparison`, or give `stackmeter run` "
    "--overwrite. If that run was cut short, `stackmeter resume` goes on with it."
)
_OF_NO_RUN = " `overwrite` replaces only a run, and this holds none that can be read."


def claim_folder(wanted: Path | None, *, overwrite: bool = False) -> RunFolder:
    """`wanted`, or else a new `reports/<date-time>`."""
    folder = RunFolder((wanted or claim_dated()).absolute())
    # A run that was killed before any load has left only its lock file.
    if folder.path.is_file() or set(folder.path.glob("*")) - {folder.lock_file}:
        ran = folder.holds_a_run()
        if not (ran and overwrite):
            raise StackmeterError(
                f"{wanted} already exists and is not an empty folder, so nothing was run. "
                "Name another folder for the report, or move this one away."
                + (_OF_A_RUN if ran else _OF_NO_RUN if overwrite else "")
            )
    folder.path.mkdir(parents=True, exist_ok=True)
    return folder


def claim_dated(ending: str = "") -> Path:
    """Make a `reports/<date-time><ending>`, with a number if that is taken."""
    name = f"{datetime.now():%Y-%m-%d_%H-%M-%S}{ending}"
    REPORTS.mkdir(exist_ok=True)
    path, numbers = REPORTS / name, count(2)
    while True:
        try:
            path.mkdir()
        except FileExistsError:
            path = REPORTS / f"{name}-{next(numbers)}"
        else:
            return path


def link_as_latest(folder: RunFolder) -> None:
    link = folder.path.with_name("latest")
    if os.path.lexists(link) and not (link.is_symlink() and _DATED.fullmatch(str(link.readlink()))):
        return  # the user's own
    draft = folder.path.with_name(f".latest-{folder.path.name}")
    try:
        draft.symlink_to(folder.path.name)
        draft.replace(link)
    except OSError:  # a disk without links
        draft.unlink(missing_ok=True)
