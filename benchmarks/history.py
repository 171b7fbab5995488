"""How often `stackmeter history` marks a step that is not there, and finds one that is.

python -m benchmarks.history [--histories N]
"""

import hashlib
import math
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime, timedelta
from typing import Literal

import numpy as np
import typer

from stackmeter.analysis.history import analyse_history
from stackmeter.analysis.history.model import Step
from stackmeter.analysis.history.order import PastResults
from stackmeter.analysis.results import (
    Cell,
    ComparisonRow,
    Estimate,
    Latency,
    MetricComparison,
    Results,
    RunDescription,
)
from stackmeter.config.limits import LATENCY_METRICS, MetricName
from stackmeter.config.loads import Level
from stackmeter.store.records import Environment, PlanRecord, Settings, TargetRecord

EPOCH = datetime(2025, 3, 1, tzinfo=UTC)
ONE_USER = Level(users=1, requests=50)
CULPRIT = "cart"
_MILLISECONDS = {"mean": 20, "p50": 18, "p90": 30, "p95": 36, "p99": 60, "cpu": 2, "memory": 7e7}
_TAILS = {"p90": 5, "p95": 4, "p99": 3}  # degrees of freedom of the noise; the others have 8

_Key = tuple[str | None, MetricName, bool]  # label, metric, and whether with one user


@dataclass(frozen=True)
class SimulatedHistory:
    """Runs of `branch` against `main` whose truth is known. From `slow_from`, cart is slower."""

    runs: int = 16
    slow_from: int | None = None
    baseline: Literal["fixed", "previous", "moving"] = "fixed"
    labels: tuple[str, ...] = (CULPRIT, "list", "login", "search")
    alone: float | None = 0.30  # how much slower cart is with one user; None without that pass
    loaded: tuple[float, float] = (0.08, 0.20)  # the range of the same under load
    others: float = 0.07  # the same for the other labels, the plan and its CPU time
    means: tuple[float, float] = (0.03, 0.12)  # the range of a mean's scatter between runs
    p99s: tuple[float, float] = (0.20, 0.50)
    honesty: float = 1  # the width of the runs' intervals, over what it should be
    upsets: float = 0  # the share of runs in which every time is off by about half
    seed: int = 0
    environment: Environment = field(default_factory=lambda: Environment(cpu="Simulated", cores=2))

    def sources(self) -> list[PastResults]:
        random = np.random.default_rng(self.seed)
        scatters = dict(self._scatters(random))
        loaded = random.uniform(*self.loaded)
        sizes = {key: math.log1p(self._slowdown(key, loaded)) for key in scatters}
        return [self._run(run, scatters, sizes, random) for run in range(self.runs)]

    def _scatters(self, random: np.random.Generator) -> Iterator[tuple[_Key, float]]:
        for label in (None, *self.labels):
            mean, p99 = random.uniform(*self.means), random.uniform(*self.p99s)
            for metric, share in zip(LATENCY_METRICS, (0, 0, 0.3, 0.5, 1), strict=True):
                yield (label, metric, False), mean + share * (p99 - mean)
            if label and self.alone is not None:
                yield (label, "mean", True), random.uniform(*self.means)
        yield (None, "cpu", False), random.uniform(*self.means)
        yield (None, "memory", False), 0.01

    def _slowdown(self, key: _Key, loaded: float) -> float:
        label, metric, one_user = key
        if one_user:
            return (self.alone or 0) if label == CULPRIT else 0
        return 0 if metric == "memory" else loaded if label == CULPRIT else self.others

    def _run(
        self,
        run: int,
        scatters: dict[_Key, float],
        sizes: dict[_Key, float],
        random: np.random.Generator,
    ) -> PastResults:
        def is_slow(commit: int) -> bool:
            return self.slow_from is not None and commit >= self.slow_from

        against = {"fixed": -1, "previous": run - 1, "moving": -1 - run}[self.baseline]
        machine = random.normal(0, 0.05)  # moves both targets, so no ratio shows it
        upset = random.normal(0, 0.5) if random.random() < self.upsets else 0
        # A third of the variance is common to the run, a third to the label, and a third its own.
        common = random.normal(size=2)
        by_label = {label: random.normal(size=2) for label in (None, *self.labels)}
        rows = []
        for key, scatter in scatters.items():
            label, metric, one_user = key
            tail = _TAILS.get(metric, 8)
            normal = common[int(one_user)] + by_label[label][int(one_user)] + random.normal()
            stretch = math.sqrt((tail - 2) / random.chisquare(tail))
            noise = scatter * stretch * normal / math.sqrt(3) + upset * (metric != "memory")
            ratio = math.exp(noise + sizes[key] * (is_slow(run) - is_slow(against)))
            # As from seven rounds. The interval knows nothing of an outlier.
            reach = math.exp(2.45 * self.honesty * scatter * math.sqrt(random.chisquare(6) / 6))
            old = _MILLISECONDS[metric] * math.exp(machine + sizes[key] * is_slow(against))
            rows.append(
                MetricComparison(
                    plan="shop",
                    level=ONE_USER if one_user else None,
                    label=label,
                    metric=metric,
                    baseline="main",
                    target="branch",
                    ratio=Estimate(value=ratio, low=ratio / reach, high=ratio * reach),
                    verdict="inconclusive",
                    baseline_value=old,
                    target_value=old * ratio,
                )
            )
        began = EPOCH + timedelta(days=30, minutes=run)
        targets = [at_commit("main", against), at_commit("branch", run)]
        return PastResults(f"run-{run}", began, _results(began, targets, rows, self.environment))


def at_commit(name: str, number: int) -> TargetRecord:
    return TargetRecord(
        name=name,
        commit=hashlib.sha1(str(number).encode()).hexdigest(),
        commit_subject=f"Change number {number}",
        committed=EPOCH + timedelta(hours=number),
    )


def _results(
    began: datetime, targets: list[TargetRecord], rows: list[MetricComparison], machine: Environment
) -> Results:
    """With a fixed number of users, throughput is the inverse of the plan's mean time."""
    whole = {row.metric: row for row in rows if row.label is None}
    mean = whole["mean"].ratio
    reach = (mean.high or 1) / (mean.value or 1)

    def around(value: float) -> Estimate:
        return Estimate(value=value, low=value / reach, high=value * reach)

    def total(name: str, side: str) -> Cell:
        times = {metric: getattr(whole[metric], side) for metric in LATENCY_METRICS}
        return Cell(
            plan="shop",
            target=name,
            level=None,
            trials=7,
            requests=5600,
            failed=0,
            seconds=14,
            throughput=around(8000 / times["mean"]),
            latency_ms=Latency.model_validate({**times, "min": 1, "max": 200}),
            mean_latency_ms=around(times["mean"]),
        )

    plan = PlanRecord(name="shop", levels=[Level(users=8, requests=200)], samples="shop.jtl")
    speed = around(1 / (mean.value or 1))
    return Results(
        complete=True,
        run=RunDescription(
            began=began,
            seconds=60,
            command="bzt taurus.yml",
            settings=Settings(seed=1),
            targets=targets,
            plans=[plan],
        ),
        environment=machine,
        cells=[],
        labels=[],
        totals=[total("main", "baseline_value"), total("branch", "target_value")],
        comparisons=[
            ComparisonRow(
                plan="shop", level=None, baseline="main", target="branch", ratio=speed, verdict=None
            )
        ],
        warnings=[],
        trials=[],
        metrics=rows,
    )


_USUAL = SimulatedHistory()
_QUIET = SimulatedHistory(means=(0.03, 0.06))
UNCHANGED = {
    "16 runs": _USUAL,
    "6 runs": replace(_USUAL, runs=6),
    "60 runs": replace(_USUAL, runs=60),
    "16 runs, intervals half as wide as they should be": replace(_USUAL, honesty=0.5),
    "16 runs, one in ten upset as a whole": replace(_USUAL, upsets=0.1),
    "16 runs, chained": replace(_USUAL, baseline="previous"),
    "16 runs, own figures": replace(_USUAL, baseline="moving"),
}
SLOWED = {
    "Means scatter by 3 to 6%": _QUIET,
    "Means scatter by 3 to 12%": _USUAL,
    "3 to 6%, no one-user pass": replace(_QUIET, alone=None),
    "3 to 6%, chained": replace(_QUIET, baseline="previous"),
    "3 to 6%, own figures": replace(_QUIET, baseline="moving"),
}


def steps_in(history: SimulatedHistory) -> list[Step]:
    return analyse_history(history.sources()).steps


def false_steps(history: SimulatedHistory, count: int) -> int:
    """How many of `count` histories without a change have any step."""
    return sum(bool(steps_in(replace(history, seed=seed))) for seed in range(count))


def detections(history: SimulatedHistory, count: int) -> list[int]:
    """Of `count`: marked within the step's range, at the very commit, under cart, and elsewhere."""
    tally = np.zeros(4, dtype=int)
    for seed in range(count):
        truth = 3 + seed % (history.runs - 5)  # with three runs or more on each side
        steps = steps_in(replace(history, slow_from=truth, seed=seed))
        near = [step for step in steps if step.earliest <= truth <= step.latest][:1]
        exact = any(step.run == truth for step in near)
        named = any(step.moves[0].label == CULPRIT for step in near)
        tally += [len(near), exact, named, len(steps) > len(near)]
    return [int(each) for each in tally]


def main(histories: int = 200) -> None:
    print("| No change | Histories with a false step |\n|---|---|")
    for name, history in UNCHANGED.items():
        print(f"| {name} | {false_steps(history, histories) / histories:.1%} |", flush=True)
    print(
        "\n| One slow commit of 16 | Found | At that very commit | Names the label | Other step |"
    )
    print("|---|---|---|---|---|")
    for name, history in SLOWED.items():
        shares = (f"{count / histories:.1%}" for count in detections(history, histories))
        print(f"| {name} | {' | '.join(shares)} |", flush=True)


if __name__ == "__main__":
    typer.run(main)
