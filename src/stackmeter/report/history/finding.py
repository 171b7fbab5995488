"""Find the runs among the given files and folders, and read their results."""

import re
import shutil
import subprocess
from collections.abc import Iterator, Sequence
from pathlib import Path

from pydantic import ValidationError

from stackmeter.analysis.history.model import Skipped
from stackmeter.analysis.history.order import PastResults, tied_commits
from stackmeter.analysis.results import Results
from stackmeter.errors import StackmeterError
from stackmeter.store.run_folder import RunFolder

_DEEPEST = 4  # folders below a given one, so that a wrong argument does not search a whole disk


def find_runs(paths: Sequence[Path]) -> tuple[list[PastResults], list[Skipped]]:
    """Each run once, however many links and copies lead to it, and what was passed over."""
    for path in paths:
        if not path.exists():
            raise StackmeterError(
                f"{path} does not exist. Give run folders, their results.json files, or a folder "
                "that holds them, such as reports/."
            )
    runs: dict[object, PastResults] = {}
    skipped, seen = [], set[Path]()
    for found in (each for path in paths for each in _walk(path, seen, _DEEPEST)):
        read = _read(found) if isinstance(found, Path) else found
        if isinstance(read, Skipped):
            skipped.append(read)
            continue
        run = read.results.run
        key = read.began, run.command, *((target.name, target.commit) for target in run.targets)
        # A copy may date from before the run was resumed.
        if key not in runs or (read.results.complete and not runs[key].results.complete):
            runs[key] = read
    return list(runs.values()), skipped


def _walk(path: Path, seen: set[Path], depth: int) -> Iterator[Path | Skipped]:
    if path.resolve() in seen:
        return
    seen.add(path.resolve())
    if path.is_file():
        yield path
    elif (path / "results.json").is_file():
        yield from _walk(path / "results.json", seen, depth)
    elif RunFolder(path).manifest_file.is_file() and RunFolder(path).trials_file.is_file():
        reason = "it has no results.json yet, which `stackmeter report` would write"
        yield Skipped(path=str(path), reason=reason)
    elif re.search(r"\d-bisect(-\d+)?$", path.name):
        yield Skipped(path=str(path), reason="it is the output of `stackmeter bisect`")
    else:
        if (path / "history.json").is_file():
            yield Skipped(path=str(path), reason="it is the output of `stackmeter history`")
        inner = [each for each in path.glob("[!.]*") if depth and each.is_dir()]
        for folder in sorted(inner, key=lambda each: (each.is_symlink(), each)):
            yield from _walk(folder, seen, depth - 1)


def _read(file: Path) -> PastResults | Skipped:
    try:
        results = Results.model_validate_json(file.read_text("utf-8-sig", errors="replace"))
    except OSError as error:
        return Skipped(path=str(file), reason=f"it cannot be read ({error.strerror})")
    except ValidationError as error:
        first = error.errors()[0]
        fault = ": ".join(filter(None, [".".join(map(str, first["loc"])), first["msg"]]))
        return Skipped(path=str(file), reason=f"it is not the results.json of a run ({fault})")
    if results.format > Results.model_fields["format"].default:
        reason = "a newer stackmeter wrote it, so upgrade to read it"
    elif results.two_runs:
        reason = "it is a report on two runs"
    elif results.run.own_baseline:
        reason = "it was rebuilt with --baseline, which `stackmeter report` alone would undo"
    elif results.files or results.run.began is None:
        reason = "it is a report on result files"
    else:
        return PastResults(str(file), results.run.began, results)
    return Skipped(path=str(file), reason=reason)


def count_ancestors(sources: Sequence[PastResults]) -> dict[str, int]:
    """Of commits made in one second, if the repository here or around their run holds them."""
    tied = {c for each in tied_commits(sources) for c in each if re.fullmatch("[0-9a-f]+", c)}
    counts = {}
    for source in sources if shutil.which("git") else []:
        commit = source.newest[1] if source.newest else ""
        for folder in (Path(), Path(source.path).parent):
            if commit in tied and commit not in counts:
                command = ["git", "-C", str(folder), "rev-list", "--count", commit, "--"]
                asked = subprocess.run(command, capture_output=True, check=False)
                if asked.returncode == 0:
                    counts[commit] = int(asked.stdout)
    return counts
