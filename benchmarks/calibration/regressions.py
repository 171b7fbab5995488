"""Real regressions in examples/shop: does its gate.yml catch them, and name the culprit?

The cases are an extra query, a stall, a leak and no change; then `bisect` and `history` on 16
commits, of which one has the extra query. With `--runs 0`, only the edits themselves are timed.
"""

import re
import shutil
import subprocess
import sys
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from statistics import median

from benchmarks.calibration import shop
from benchmarks.calibration.lab import Kept, keep, kept, timed
from benchmarks.calibration.shop_client import against_example
from stackmeter.analysis.history.model import History, Step
from stackmeter.errors import StackmeterError

# The edit to the working tree, and the runs.
EDITS = {
    "query": (shop.QUERY, 10),
    "stall": (shop.STALL, 10),
    "leak": (shop.LEAK, 2),
    "none": (shop.NONE, 20),
}
CASES = [*EDITS, "bisect", "history"]
_SLOW = shop.SIXTEEN.index(shop.QUERY)
_ERROR, _INTERRUPTED = 1, 2


def regressions(folder: Path, cases: Sequence[str], runs: int | None) -> Iterator[str]:
    for case in cases:
        yield f"## {case}"
        if case in EDITS:
            edit, usual = EDITS[case]
            yield from _edited(folder / case, edit, usual if runs is None else runs)
        elif runs != 0:
            yield from {"bisect": _bisect, "history": _history}[case](folder / case)


def _edited(folder: Path, edit: shop.Edit, count: int) -> Iterator[str]:
    repository = _new_repository(folder)
    edit.apply(repository)
    if not (reference := folder / "plain-client.txt").exists():
        reference.write_text(against_example(repository))
    yield reference.read_text()
    runs = []
    for number in range(1, count + 1):
        runs.append(_gate(folder / f"{number:02}", repository))
        yield f"Run {number} of {count}: {_progress(runs[-1])}"
    if runs:
        yield summary(runs)


def _bisect(folder: Path) -> Iterator[str]:
    repository = _new_repository(folder)
    commits = shop.commit_sixteen(repository)
    yield f"{_slow_commit(commits)} The search writes to {folder / 'output.txt'}."
    command = ["stackmeter", "bisect", "main", "work", "gate.yml"]
    done = kept(folder) or timed(folder, command, repository)
    if (runs := repository / "reports").exists():  # the repository is made anew each time
        shutil.copytree(runs, folder / "runs", symlinks=True, dirs_exist_ok=True)
    yield (output := (folder / "output.txt").read_text())
    if done.status in (_ERROR, _INTERRUPTED):
        raise StackmeterError("The search did not come to an end.")
    keep(done)
    named = re.search(r"^The culprit is ([0-9a-f]+)", output, re.MULTILINE)
    found = "another commit" if named else "no commit"
    if named and commits[_SLOW].startswith(named[1]):
        found = "the slow commit"
    yield f"It named {found} as the culprit, with exit {done.status}, in {done.seconds:.0f} s."


def _history(folder: Path) -> Iterator[str]:
    repository = _new_repository(folder)
    commits = shop.commit_sixteen(repository)
    yield _slow_commit(commits)
    runs = []
    for number, commit in enumerate(commits, 1):
        shop.git(repository, "switch", "--quiet", "--detach", commit)
        runs.append(_gate(folder / f"{number:02}", repository))
        yield f"Commit {number} of {len(commits)}, {commit[:7]}: {_progress(runs[-1])}"
    program, folders = (
        Path(sys.executable).with_name("stackmeter"),
        (r.folder / "run" for r in runs),
    )
    found = subprocess.check_output([program, "history", *folders, "-o", folder / "page", "--json"])
    yield from step_lines(History.model_validate_json(found).steps, commits)


def step_lines(steps: Sequence[Step], commits: Sequence[str]) -> Iterator[str]:
    for step in steps:
        place = f"commit {commits.index(step.commit) + 1}" if step.commit else "no commit"
        yield f"A step in {step.target} at {place}:"
        for move in step.moves:
            alone = " with one user" if move.one_user else ""
            yield f"  {move.label or 'the plan'} {move.metric}{alone}: {move.ratio.value:.2f}"
    slow = sum(step.commit == commits[_SLOW] for step in steps)
    yield f"Steps at the slow commit: {slow}. Elsewhere: {len(steps) - slow}."


def _slow_commit(commits: Sequence[str]) -> str:
    return f"The extra query is in commit {_SLOW + 1} of {len(commits)}, {commits[_SLOW][:7]}."


def _new_repository(folder: Path) -> Path:
    shutil.rmtree(folder / "shop", ignore_errors=True)
    return shop.make_repository(folder / "shop")


def _gate(place: Path, repository: Path) -> Kept:
    """A run that ends in an error is kept and counted too, as long as it has a report."""
    if done := kept(place):
        return done
    for earlier in (place, repository / "comparison"):
        shutil.rmtree(earlier, ignore_errors=True)
    place.mkdir()
    done = timed(place, ["bzt", "gate.yml"], repository)
    if done.status == _INTERRUPTED or not (repository / "comparison" / "results.json").exists():
        raise StackmeterError(f"A run failed. {place / 'output.txt'} says why.")
    (repository / "comparison").rename(place / "run")
    return keep(done)


def _progress(run: Kept) -> str:
    first = f" {run.results.gate[0].message}" if run.results.gate_outcome != "passed" else ""
    return f"{run.results.gate_outcome}, exit {run.status}, {run.seconds:.0f} s.{first}"


def summary(runs: Sequence[Kept]) -> str:
    firsts = [run.results.gate[0] for run in runs if run.results.gate_outcome == "failed"]
    named = (f"{row.label or 'the plan'} {row.metric} (role: {row.role})" for row in firsts)
    broken = [{row.metric for row in run.results.gate if row.outcome == "failed"} for run in runs]
    warned = [{warning.code for warning in run.results.warnings} for run in runs]
    seconds = [run.seconds for run in runs]
    return f"""\
Of {len(runs)} runs: {_counted(run.results.gate_outcome for run in runs)}.
  Statuses: {_counted(f"exit {run.status}" for run in runs)}.
  A failed run led with: {_counted(named) or "no run failed"}.
  Failed on p99: {sum("p99" in each for each in broken)}. \
Failed on memory: {sum("memory" in each for each in broken)}. \
Warned of a leak: {sum("memory-leak" in each for each in warned)}.
  Median {median(seconds):.0f} s, longest {max(seconds):.0f} s."""


def _counted(values: Iterable[object]) -> str:
    return ", ".join(f"{value} in {count}" for value, count in Counter(values).most_common())
