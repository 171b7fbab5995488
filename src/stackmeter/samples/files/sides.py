"""Turn the command line's arguments into named sides, each with its result files."""

import glob
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from stackmeter.errors import StackmeterError

MOST_SIDES = 20
MOST_FILES = 500
_SUFFIXES = (".jtl", ".csv", ".xml")


def find_sides(arguments: Sequence[str]) -> dict[str, list[Path]]:
    """An argument is a file, a folder of files, or `NAME=` and a list of those or of patterns."""
    if len(arguments) > MOST_SIDES:
        raise StackmeterError(
            f"{len(arguments)} sides are more than the limit of {MOST_SIDES}. Gather the files "
            "of one side in a folder, or as NAME='PATTERN'."
        )
    unnamed = [Path(each) for each in arguments if "=" not in each or Path(each).exists()]
    sides = []
    for argument in arguments:
        if Path(argument) in unnamed:
            sides.append((_short_name(Path(argument), unnamed), _files_at(argument)))
        else:
            name, _, listed = argument.partition("=")
            if not (name.strip() and listed.strip(", ")):
                raise StackmeterError(f"{argument!r} is not a side. Write it as NAME=FILE,FILE.")
            places = [listed] if Path(listed).exists() else map(str.strip, listed.split(","))
            sides.append((name.strip(), [f for place in places if place for f in _files_at(place)]))
    _check(sides)
    return dict(sides)


def _short_name(path: Path, among: Sequence[Path]) -> str:
    """As much of the path's end as tells it from the others."""
    parts = path.absolute().parts
    others = [other.absolute().parts for other in among if other != path]
    length = 1
    while length < len(parts) and any(other[-length:] == parts[-length:] for other in others):
        length += 1
    return str(Path(*parts[-length:]))


def _files_at(place: str) -> list[Path]:
    path = Path(place).expanduser()
    # Path.glob takes no absolute pattern.
    matches = [path] if path.exists() else sorted(map(Path, glob.glob(str(path))))  # noqa: PTH207
    if not matches:
        raise StackmeterError(
            f"{place} does not exist. Give a run folder, or JMeter's result files."
        )
    return [file for match in matches for file in (_within(match) if match.is_dir() else [match])]


def _within(folder: Path) -> list[Path]:
    if (folder / "manifest.json").exists():
        raise StackmeterError(
            f"{folder} is a run folder, which is reported on alone. To set two runs side by "
            "side, use `stackmeter compare OLD NEW`."
        )
    if (folder / "bzt.log").exists():  # Taurus's error.jtl repeats samples of its kpi.jtl
        files = sorted(folder.glob("kpi*.jtl"))
        if len(files) > 1:
            raise StackmeterError(
                f"{folder} holds the results of several Taurus executions. Name the one that "
                f"you mean, such as {files[-1]}."
            )
    else:
        files = sorted(
            file
            for file in folder.iterdir()
            if file.suffix.lower() in _SUFFIXES and file.is_file() and file.name[0] != "."
        )
    if not files:
        raise StackmeterError(
            f"{folder} is not a run folder (it has no manifest.json), and holds no result file "
            f"({', '.join(_SUFFIXES)}). Give the folder that a run printed, or the files."
        )
    return files


def _check(sides: Sequence[tuple[str, list[Path]]]) -> None:
    files = [file for _, side in sides for file in side]
    if len(files) > MOST_FILES:
        raise StackmeterError(f"{len(files)} files are more than the limit of {MOST_FILES}.")
    file, times = Counter(file.resolve() for file in files).most_common(1)[0]
    if times > 1:
        raise StackmeterError(f"{file} is given twice, but is one trial. Give each file once.")
    name, times = Counter(name for name, _ in sides).most_common(1)[0]
    if times > 1:
        raise StackmeterError(f"Two sides are named {name}. List its files as {name}=FILE,FILE.")
    for file in files:
        if not file.is_file():
            raise StackmeterError(f"{file} is not an ordinary file. Save the results to one.")
