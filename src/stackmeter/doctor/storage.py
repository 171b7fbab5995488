"""What is kept on disk, and the room for more."""

import os
import shutil
from pathlib import Path

from rich.filesize import decimal

from stackmeter.doctor.checks import Diagnosis
from stackmeter.tools.cache import cache_dir
from stackmeter.tools.clearing import contents, size_of

_ROOM_FOR_TOOLS = 3_000_000_000  # all of them, unpacked, and the bundled targets' builds
_ELSEWHERE = "or set STACKMETER_CACHE to another folder."


def cache() -> Diagnosis:
    if not os.access(_nearest_existing(cache_dir()), os.W_OK | os.X_OK):
        remedy = f"Nothing more can be fetched or built. Make it writable, {_ELSEWHERE}"
        return Diagnosis("warning", "cache", f"{cache_dir()} cannot be written to", remedy)
    found = contents()
    remedy = (
        "To drop old tools and builds: stackmeter cache clear --unused-days 30"
        if found.entries
        else ""
    )
    return Diagnosis("ok", "cache", f"{decimal(found.size())} in {cache_dir()}", remedy)


def free_space() -> Diagnosis:
    free = shutil.disk_usage(_nearest_existing(cache_dir())).free
    reading = f"{decimal(free)} on the cache's disk"
    remedy = f"All the tools and builds take up to {decimal(_ROOM_FOR_TOOLS)}. Make room, "
    return Diagnosis.unless(free >= _ROOM_FOR_TOOLS, "free space", reading, remedy + _ELSEWHERE)


def taurus_folders() -> Diagnosis:
    """The bundled Taurus files name this place. What is there may be any Taurus run's."""
    place = Path.home() / ".bzt" / "artifacts"
    runs = list(place.glob("*/"))
    if not runs:
        return Diagnosis("ok", "Taurus's folders", f"none in {place}")
    return Diagnosis(
        "note",
        "Taurus's folders",
        f"{len(runs)} in {place}, {decimal(size_of(place))}",
        "Each run leaves one, with a copy of its configuration. Delete those of finished runs.",
    )


def _nearest_existing(path: Path) -> Path:
    return next(each for each in (path, *path.parents) if os.access(each, os.F_OK))
