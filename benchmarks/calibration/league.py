"""The league of plans/studies/league.yml: what it costs, and whether its places can be believed.

`runs` runs it twice and compares the tiers. `reference` sets those runs against plain wrk.
`--cases` chooses among its plans and stacks, and so needs a `--folder` of its own.
"""

import json
import math
import os
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from itertools import combinations, permutations
from pathlib import Path
from threading import Event, Thread
from typing import Any

import psutil
import yaml

from benchmarks.calibration.lab import kept, serving
from benchmarks.calibration.reference import Truth, truth_of, unbroken_rate
from benchmarks.calibration.sitting import Reading, Sitting, Start
from benchmarks.calibration.stacks import paths_of
from stackmeter.bundled import bundled
from stackmeter.config.target import resolve_targets

_MOST_SECONDS, _MOST_BYTES, _GOAL = 30 * 60, 8e9, 0.15
_SAMPLE_SECONDS = 5  # reading the shares of shared pages takes some tens of milliseconds
_CHECKED_PLANS = ("json", "record")
_UNTIMED_SECONDS, _TIMED_SECONDS = 0.6, 1.0  # no bundled stack has a habit, and drift is the enemy
# By tool. They come in turns, since one long load starves a compiler that shares its core, and
# Node.js drops its code in a long rest.
_WARM_SECONDS = {"java": 40.0, "dotnet": 8.0, "node": 10.0, "bun": 5.0}
_WARM_TURNS = 10

_Tiers = dict[str, dict[str, int]]  # by plan and target


def _config(sitting: Sitting | None = None) -> dict[str, Any]:
    config = yaml.safe_load(bundled("plans", "studies", "league.yml").read_bytes())
    cases, comparison = sitting.cases if sitting else (), config["comparison"]
    stacks = [each for each in comparison["targets"] if _name(each) in cases]
    plans = [each for each in config["execution"] if each["scenario"] in cases]
    comparison["targets"] = stacks or comparison["targets"]
    return dict(config) | {"execution": plans or config["execution"]}


def _name(entry: str | dict[str, str]) -> str:
    return entry if isinstance(entry, str) else entry["use"]


def _as_shipped(sitting: Sitting) -> Start:
    """The report shows its command, so that names no more of this machine than it must."""
    config = _config(sitting)
    cases = {
        "comparison.targets": config["comparison"]["targets"],
        "execution": config["execution"],
    }
    keys = [f"{key}={json.dumps(value)}" for key, value in cases.items() if sitting.cases]

    def start(folder: Path) -> tuple[Sequence[str], Path]:
        report = f"comparison.report={os.path.relpath(folder / 'run', bundled())}"
        options = (word for key in [*keys, report] for word in ("-o", key))
        return ["bzt", "plans/studies/league.yml", *options], bundled()

    return start


def _runs(sitting: Sitting) -> None:
    goals: dict[str, Callable[[Reading], bool]] = {
        "exit 0": lambda run: run.run.status == 0,
        "at most 30 minutes": lambda run: run.run.seconds <= _MOST_SECONDS,
        "at most 8 GB": lambda run: _peak_bytes(run.run.folder) <= _MOST_BYTES,
        "no failed request": lambda run: _failed(run) == 0,
        "every stack warm": lambda run: bool(run.results) and not _not_warm(run),
    }
    with _memory_watched(_as_shipped(sitting)) as start:
        sitting.repeat("league", 2, start, goals, _detail)
    for (one, first), (other, second) in combinations(_finished(sitting).items(), 2):
        tiers = _tiers(first), _tiers(second)
        turned = sorted({*reversed_pairs(*tiers), *reversed_pairs(*tiers[::-1])})
        swapped = {*reversed_pairs(tiers[0], _tiers(second, "rank"))}
        swapped |= {*reversed_pairs(tiers[1], _tiers(first, "rank"))}
        sitting.say(
            f"league, runs {one} and {other}: they put {len([*_parted(tiers[0])])} and "
            f"{len([*_parted(tiers[1])])} pairs in different tiers. Reversed in the other's tiers "
            f"(goal: none): {turned or 'none'}. In its order: {sorted(swapped) or 'none'}."
        )


def reversed_pairs(first: _Tiers, second: _Tiers) -> Iterator[str]:
    for plan, ahead, behind in _parted(first):
        later = second.get(plan, {})
        if later.get(ahead, 0) > later.get(behind, math.inf):
            yield f"{' and '.join(sorted((ahead, behind)))} on {plan}"


def _parted(tiers: _Tiers) -> Iterator[tuple[str, str, str]]:
    for plan, own in tiers.items():
        yield from ((plan, a, b) for a, b in permutations(own, 2) if own[a] < own[b])


def _tiers(run: Reading, key: str = "tier") -> _Tiers:
    return {
        ranking["plan"]: {each["target"]: each[key] for each in ranking["places"] if each["tier"]}
        for ranking in run.results.get("rankings", [])
    }


def _finished(sitting: Sitting) -> dict[str, Reading]:
    folders = sorted((sitting.folder / "league").glob("this-*"))
    return {
        each.name.removeprefix("this-"): Reading(run) for each in folders if (run := kept(each))
    }


def _detail(run: Reading) -> str:
    tiers = "".join(
        f"\n  {plan}: " + ", ".join(f"{name} {tier}" for name, tier in own.items())
        for plan, own in _tiers(run).items()
    )
    return (
        f"; {_peak_bytes(run.run.folder) / 1e9:.2f} GB at most; {_failed(run)} requests failed; "
        f"not warm: {', '.join(_not_warm(run)) or 'none'}{tiers}"
    )


def _failed(run: Reading) -> int | None:
    """In trials of every kind, warm-up included."""
    if not (file := run.run.folder / "run" / "trials.jsonl").exists():
        return None
    return sum(json.loads(line)["failed"] for line in file.read_bytes().splitlines())


def _not_warm(run: Reading) -> list[str]:
    marks = (w for w in run.results.get("warnings", []) if w["code"] == "not-warm")
    return [each["symptom"] for each in marks]


def _peak_bytes(folder: Path) -> float:
    file = folder / "peak-bytes.txt"
    return float(file.read_text()) if file.exists() else math.inf


@contextmanager
def _memory_watched(start: Start) -> Iterator[Start]:
    """Keeps in each run's folder the most that its whole tree of processes held at once."""
    peaks, over = dict[Path, int](), Event()

    def watch() -> None:
        while not over.wait(_SAMPLE_SECONDS):
            for folder in [*peaks][-1:]:
                if (held := _held_by_children()) > peaks[folder]:
                    peaks[folder] = held
                    (folder / "peak-bytes.txt").write_text(str(held))

    def watched(folder: Path) -> tuple[Sequence[str], Path | None]:
        peaks[folder] = 0
        return start(folder)

    Thread(target=watch, daemon=True).start()
    try:
        yield watched
    finally:
        over.set()


def _held_by_children() -> int:
    """A page that several processes share is counted once."""
    held = 0
    for child in psutil.Process().children(recursive=True):
        with suppress(psutil.NoSuchProcess):
            try:
                held += child.memory_full_info().pss
            except psutil.AccessDenied:
                held += child.memory_info().rss
    return held


def _reference(sitting: Sitting) -> None:
    config = _config(sitting)
    stacks = [*map(_name, config["comparison"]["targets"])]
    plans = [each["scenario"] for each in config["execution"] if each["scenario"] in _CHECKED_PLANS]
    files = {plan: sitting.references / f"league-{plan}-{len(stacks)}.json" for plan in plans}
    _measure(config["comparison"], files, sitting.rounds or 8)
    for plan, file in files.items():
        rounds = json.loads(file.read_bytes())
        first, *others = ([[each["rates"][name]] for each in rounds] for name in stacks)
        truths = dict(
            zip(stacks[1:], (truth_of(first, o, rounds[-1]["taken"]) for o in others), strict=True)
        )
        for name, truth in truths.items():
            sitting.say(f"league, reference for {name} on {plan}: {truth.in_full}")
        for number, run in _finished(sitting).items():
            sitting.say(f"league, run {number} on {plan}: {_against(run, plan, truths)}")


def _measure(comparison: dict[str, Any], files: dict[str, Path], rounds: int) -> None:
    """Only the rounds that the files lack. Every other round goes the other way, against drift."""
    saved: dict[str, list[object]] = {
        p: json.loads(file.read_bytes()) if file.exists() else [] for p, file in files.items()
    }
    if not (lacking := [plan for plan in files if len(saved[plan]) < rounds]):
        return
    targets, users = resolve_targets(comparison["targets"], bundled()), comparison["users"]
    with serving(comparison["targets"]) as addresses:
        urls = {each.name: address.url for each, address in zip(targets, addresses, strict=True)}
        for plan in lacking:
            paths = paths_of(plan)
            for each in list(targets) * _WARM_TURNS:
                seconds = max(_WARM_SECONDS.get(tool, 1.0) for tool in [*each.tools, ""])
                unbroken_rate(urls[each.name], paths, users, 0, seconds / _WARM_TURNS)
            while len(own := saved[plan]) < rounds:
                rates = {
                    name: unbroken_rate(urls[name], paths, users, _UNTIMED_SECONDS, _TIMED_SECONDS)
                    for name in [*urls][:: -1 if len(own) % 2 else 1]
                }
                own.append({"rates": rates, "taken": time.strftime("%Y-%m-%d %H:%M")})
                files[plan].parent.mkdir(parents=True, exist_ok=True)
                files[plan].write_text(json.dumps(own))


def _against(run: Reading, plan: str, truths: dict[str, Truth]) -> str:
    rankings = (each for each in run.results.get("rankings", []) if each["plan"] == plan)
    bounds = {p["target"] for each in rankings for p in each["places"] if p["lower_bound"]}
    ratios = {each.target: each for each in run.ratios if (each.plan, each.level) == (plan, None)}
    lines, met = [], 0
    for name, truth in truths.items():
        error = ratios[name].value / truth.ratio - 1 if name in ratios else math.nan
        met += abs(error) <= _GOAL or name in bounds
        mark = ", marked as a lower bound" * (name in bounds)
        lines.append(f"\n  {name}: {ratios.get(name)} against {truth}, {error:+.1%}{mark}")
    return f"{met} of {len(truths)} within {_GOAL:.0%} or marked (goal: all){''.join(lines)}"


PARTS: dict[str, Callable[[Sitting], None]] = {"runs": _runs, "reference": _reference}
CASES = [
    *(each["scenario"] for each in _config()["execution"]),
    *map(_name, _config()["comparison"]["targets"]),
]
