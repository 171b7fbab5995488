"""How often the verdicts are right, on made-up trials whose truth is known.

    python -m benchmarks.calibration.simulated [RUNS]

Each run is two targets on three plans at five levels, judged by the product's own code.
"""

import math
import random
import sys
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from itertools import chain, product
from statistics import fmean

import polars as pl

from stackmeter.analysis.comparisons import compare_targets
from stackmeter.analysis.precision import plan_precision
from stackmeter.analysis.results import Comparison
from stackmeter.analysis.trials import Run
from stackmeter.config.loads import Level
from stackmeter.store.records import (
    Environment,
    Manifest,
    PlanRecord,
    Settings,
    TargetRecord,
    Trial,
)

LEVELS = [Level(users=users, requests=1000) for users in (10, 100, 200, 500, 1000)]
MANIFEST = Manifest(
    began=datetime.fromtimestamp(0, UTC),
    command="",
    settings=Settings(seed=0),
    environment=Environment(),
    targets=[TargetRecord(name="baseline"), TargetRecord(name="target")],
    plans=[PlanRecord(name=name, levels=LEVELS, samples="") for name in ("a", "b", "c")],
)
FIRST_STARTS, ROUNDS_A_START = 3, 2
SCATTERS = (0.05, 0.11, 0.19)
DRIFT_STEP = 0.01  # the machine's speed wanders by this much from each trial to the next
OUTLIER_CHANCE, OUTLIER_RATES = 0.02, (0.6, 0.85)  # a stall in one trial


@dataclass(frozen=True)
class Experiment:
    scatter: float
    most_starts: int = FIRST_STARTS  # stands for `max-time`
    precision: float = 0.05
    true_ratio: float = 1
    start_spread: float = 0.02  # the truth, whatever the analysis assumes


@dataclass(frozen=True)
class Figures:
    """Shares of plans, but for `any_winner`, which is a share of runs."""

    experiment: Experiment
    covered: float
    any_winner: float  # on any plan or at any level
    slower: float
    faster: float
    equivalent: float
    mean_starts: float


EXPERIMENTS = [
    *(
        Experiment(scatter, starts, true_ratio=ratio, start_spread=spread)
        for ratio, spread in ((1, 0.02), (0.9, 0.02), (1, 0.03))
        for starts in (FIRST_STARTS, 10)
        for scatter in SCATTERS
    ),
    Experiment(SCATTERS[0], most_starts=10, precision=0.03),
]


def calibrate(runs: int, experiments: Sequence[Experiment] = EXPERIMENTS) -> list[Figures]:
    """A row for each experiment. Its first runs are the same however many are asked for."""
    return [_figures(experiment, runs) for experiment in experiments]


def _figures(experiment: Experiment, runs: int) -> Figures:
    chance = random.Random(repr(experiment))
    plans: list[Comparison] = []
    winners, starts = [], []
    for _ in range(runs):
        trials = [_plan_trials(plan, experiment, chance) for plan in MANIFEST.plans]
        comparisons = compare_targets(Run(MANIFEST, list(chain(*trials)), pl.DataFrame()))
        plans += [comparison for comparison in comparisons if comparison.level is None]
        winners.append(any(c.verdict in ("faster", "slower") for c in comparisons))
        starts += [plan[-1].start for plan in trials]
    truth = experiment.true_ratio
    return Figures(
        experiment,
        covered=fmean((p.ratio.low or 0) <= truth <= (p.ratio.high or 0) for p in plans),
        any_winner=fmean(winners),
        slower=fmean(plan.verdict == "slower" for plan in plans),
        faster=fmean(plan.verdict == "faster" for plan in plans),
        equivalent=fmean(plan.verdict == "equivalent" for plan in plans),
        mean_starts=fmean(starts),
    )


def _plan_trials(plan: PlanRecord, experiment: Experiment, chance: random.Random) -> list[Trial]:
    """Whole starts are added until the ratio is known closely enough."""
    trials: list[Trial] = []
    machine = _wandering_speed(chance)
    for start in range(1, experiment.most_starts + 1):
        trials += _start_trials(plan.name, start, experiment, machine, chance)
        if FIRST_STARTS <= start < experiment.most_starts:
            width = plan_precision(plan, trials, MANIFEST.targets)
            if width is None or width <= experiment.precision:
                break
    return trials


def _wandering_speed(chance: random.Random) -> Iterator[float]:
    log_speed = 0.0
    while True:
        log_speed += chance.gauss(0, DRIFT_STEP)
        yield math.exp(log_speed)


def _start_trials(
    plan: str, start: int, experiment: Experiment, machine: Iterator[float], chance: random.Random
) -> Iterator[Trial]:
    rates = [
        (target.name, 2000 * truth * chance.lognormvariate(0, experiment.start_spread))
        for target, truth in zip(MANIFEST.targets, (1, experiment.true_ratio), strict=True)
    ]
    for turn, level in product(range(1, ROUNDS_A_START + 1), LEVELS):
        chance.shuffle(rates)
        for target, true_rate in rates:
            rate = true_rate * next(machine) * chance.lognormvariate(0, experiment.scatter)
            if chance.random() < OUTLIER_CHANCE:
                rate *= chance.uniform(*OUTLIER_RATES)
            yield Trial(
                id=0,
                kind="measured",
                plan=plan,
                target=target,
                level=level,
                start=start,
                round=(start - 1) * ROUNDS_A_START + turn,
                began=0,
                requests=level.requests,
                failed=0,
                seconds=level.requests / rate,
            )


def markdown(table: Sequence[Figures]) -> str:
    lines = [
        "| True ratio | Spread between starts | Scatter | Precision | Most starts | Mean starts "
        "| Interval covers | Runs with a winner | `slower` | `faster` | `equivalent` |",
        "|---" * 11 + "|",
    ]
    for row in table:
        given = row.experiment
        lines.append(
            f"| {given.true_ratio:g} | {given.start_spread:.0%} | {given.scatter:.0%} "
            f"| {given.precision:.0%} | {given.most_starts} | {row.mean_starts:.1f} "
            f"| {row.covered:.1%} | {row.any_winner:.1%} | {row.slower:.1%} | {row.faster:.1%} "
            f"| {row.equivalent:.1%} |"
        )
    return "\n".join(lines)


if __name__ == "__main__":
    print(markdown(calibrate(runs=int(sys.argv[1]) if sys.argv[1:] else 1000)))
