"""Real runs whose results are printed and saved as they come, of this checkout and of another."""

import json
import math
import re
import shutil
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from statistics import median
from typing import Any

from benchmarks.calibration.lab import Kept, keep, kept, timed, write_config
from stackmeter.errors import StackmeterError

_INTERRUPTED = 2
_TIME_LEFT = re.compile(r"(about|at most) (\d+):(\d\d) left")


@dataclass(frozen=True)
class Ratio:
    plan: str
    target: str
    level: object  # None for the plan as a whole
    value: float
    low: float
    high: float
    verdict: str

    def __str__(self) -> str:
        return f"{self.value:.3g} ({self.low:.3g} to {self.high:.3g})"

    @property
    def reach(self) -> float:
        """The half-width of its interval, as a share."""
        return math.sqrt(self.high / self.low) - 1 if self.low > 0 else math.inf


@dataclass(frozen=True)
class Reading:
    """A run as its user sees it. Only documented outputs are read, so any release will do."""

    run: Kept

    @cached_property
    def results(self) -> dict[str, Any]:
        file = self.run.folder / "run" / "results.json"
        return dict(json.loads(file.read_bytes())) if file.exists() else {}

    @cached_property
    def ratios(self) -> list[Ratio]:
        """Those that the run stands by."""
        checks = self.results.get("cross_checks", [])
        checked = {row["plan"] for row in checks}
        others = [row for row in self.results.get("comparisons", []) if row["plan"] not in checked]
        return [
            Ratio(
                plan=row["plan"],
                target=row["target"],
                level=row["level"],
                value=row["ratio"]["value"] or math.nan,
                low=row["ratio"]["low"] or 0,
                high=row["ratio"]["high"] or math.inf,
                verdict=row["verdict"],
            )
            for row in [*checks, *others]
        ]

    @property
    def ratio(self) -> Ratio:
        """Of its first plan."""
        missing = Ratio("", "", None, math.nan, 0, math.inf, "no ratio")
        return next((each for each in self.ratios if each.level is None), missing)

    @property
    def has_winner(self) -> bool:
        return any(each.verdict in ("faster", "slower") for each in self.ratios)

    @property
    def first_ratio_seconds(self) -> float:
        """Until the output first showed a ratio, which at the latest is at its end."""
        shown = (seconds for seconds, line in self.run.lines if "provisional" in line.lower())
        return next(shown, self.run.seconds)

    @property
    def time_left(self) -> tuple[str, bool]:
        """What it said last before half way, and whether that held: within 30%, or as a limit."""
        said = [
            (seconds, found)
            for seconds, line in self.run.lines
            if seconds <= self.run.seconds / 2 and (found := _TIME_LEFT.search(line))
        ]
        if not said:
            return "no time left given", False
        seconds, found = said[-1]
        stated, true = int(found[2]) * 60 + int(found[3]), self.run.seconds - seconds
        held = true <= stated * 1.3 and (found[1] == "at most" or stated <= true * 1.3)
        return f"{found[1]} {stated} s left when {true:.0f} s were", held

    def __str__(self) -> str:
        gate = f", gate {outcome}" if (outcome := self.results.get("gate_outcome")) else ""
        return (
            f"{self.ratio}, {self.ratio.verdict}{gate}, exit {self.run.status}, "
            f"{self.run.seconds:.0f} s; {self.time_left[0]}"
        )


# Given a run's folder, it gives the command and where to give it.
Start = Callable[[Path], tuple[Sequence[str], Path | None]]


def with_config(config: dict[str, Any]) -> Start:
    def start(folder: Path) -> tuple[Sequence[str], None]:
        comparison = config["comparison"] | {"report": str(folder / "run")}
        return ["bzt", str(write_config(folder, config | {"comparison": comparison}))], None

    return start


@dataclass(frozen=True)
class Sitting:
    folder: Path
    references: Path
    runs: int | None = None  # of each case, in place of its usual number
    cases: Collection[str] = ()  # all, if empty
    beside: Path | None = None  # another checkout, with its own .venv
    rounds: int | None = None  # of each reference, in place of its usual number

    def say(self, line: str) -> None:
        print(line, flush=True)
        self.folder.mkdir(parents=True, exist_ok=True)
        with (self.folder / "results.txt").open("a", encoding="utf-8") as file:
            print(line, file=file)

    def chosen(self, cases: Iterable[str]) -> list[str]:
        return [case for case in cases if not self.cases or case in self.cases]

    def repeat(
        self,
        case: str,
        usual_runs: int,
        start: Start,
        goals: dict[str, Callable[[Reading], bool]],
        detail: Callable[[Reading], str] = lambda _: "",
    ) -> None:
        """Says how each run went, and then in how many each goal was met. Checkouts take turns."""
        checkouts = {"this": None} | ({self.beside.name: self.beside} if self.beside else {})
        readings: dict[str, list[Reading]] = {name: [] for name in checkouts}
        for number in range(1, (usual_runs if self.runs is None else self.runs) + 1):
            for name, checkout in checkouts.items():
                reading = Reading(_run(self.folder / case / f"{name}-{number}", start, checkout))
                readings[name].append(reading)
                self.say(f"{case}, {name}, run {number}: {reading}{detail(reading)}")
        for name, own in readings.items():
            if own:
                met = {goal: sum(map(is_met, own)) for goal, is_met in goals.items()}
                met["the time left held"] = sum(each.time_left[1] for each in own)
                verdicts = Counter(each.ratio.verdict for each in own)
                self.say(
                    f"{case}, {name}, of {len(own)} runs: "
                    + "; ".join(f"{goal} in {count}" for goal, count in met.items())
                    + f". Median {median(each.run.seconds for each in own):.0f} s. {dict(verdicts)}"
                )


def _run(folder: Path, start: Start, checkout: Path | None) -> Kept:
    """One that ends in an error counts too, as a run that missed its goals."""
    if done := kept(folder):
        return done
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir(parents=True)
    done = timed(folder, *start(folder), checkout=checkout)
    if done.status == _INTERRUPTED:
        raise StackmeterError(f"The run in {folder} was interrupted.")
    return keep(done)
