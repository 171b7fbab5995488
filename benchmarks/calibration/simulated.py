"""How often the verdicts are right, on made-up trials whose truth is known.

    python -m benchmarks.calibration simulated

Each run is two targets on three plans, judged by the product's own code.
"""

import math
import random
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from functools import cached_property
from itertools import chain, count, product
from statistics import fmean

import polars as pl

from stackmeter.analysis.contests import headlines
from stackmeter.analysis.evidence import Evidence
from stackmeter.analysis.judge import Decision, decide
from stackmeter.analysis.results import Measure
from stackmeter.analysis.trials import Run
from stackmeter.config.loads import Level, Rate
from stackmeter.config.objective import Objective
from stackmeter.measuring.loads.capacity import rate_at, step_of
from stackmeter.measuring.stopping import precision_of
from stackmeter.store.records import (
    Environment,
    Found,
    Manifest,
    PlanRecord,
    Probe,
    Settings,
    TargetRecord,
    Trial,
)

_NO_SAMPLES = pl.DataFrame()
USERS = (10, 100, 200, 500, 1000)
OBJECTIVE = Objective(percentile=99, limit_ms=100, failures=0)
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
    unevenness: tuple[float, ...] = (1,) * len(USERS)  # a factor on `scatter` for each level
    urls: bool = False  # neither target is ever restarted
    measure: Measure = "throughput"

    @cached_property
    def manifest(self) -> Manifest:
        levels = [Level(users=users, requests=1000) for users in USERS[: len(self.unevenness)]]
        searched = self.measure == "capacity"
        return Manifest(
            began=datetime.fromtimestamp(0, UTC),
            command="",
            settings=Settings(seed=0),
            environment=Environment(),
            targets=[
                TargetRecord(name=name, url=f"http://{name}" if self.urls else None)
                for name in ("baseline", "target")
            ],
            plans=[
                PlanRecord(
                    name=name,
                    levels=[] if searched else list(levels),
                    objective=OBJECTIVE if searched else None,
                    by_latency=self.measure != "throughput",
                    samples="",
                )
                for name in "abc"
            ],
        )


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


# Runs of other shapes than the default one. Their true ratio is not 1, which would hide a slip.
SHAPES = {
    "Five levels": Experiment(0, true_ratio=0.8),
    "One level": Experiment(0, true_ratio=0.8, unevenness=(1,)),
    "Two URLs": Experiment(0, true_ratio=0.8, unevenness=(1,), urls=True),
    "Latency": Experiment(0, true_ratio=0.8, unevenness=(1, 1), measure="latency"),
    "Capacity": Experiment(0, true_ratio=0.8, unevenness=(1,), measure="capacity"),
    "Levels of unequal noise": Experiment(0, true_ratio=0.8, unevenness=(0.3, 0.3, 0.3, 0.5, 2)),
}


def coverage_table(runs: int = 400) -> str:
    """How often a plan's 95% interval covers the truth, for each of `SHAPES`."""
    scatters = " / ".join(f"{scatter:.0%}" for scatter in SCATTERS)
    lines = [
        f"| Coverage at a scatter of {scatters} | 3 starts | Up to 10 starts | Within 93 to 98% |",
        "|---|---|---|---|",
    ]
    for name, shape in SHAPES.items():
        columns = [
            [
                _figures(replace(shape, scatter=s, most_starts=starts), runs).covered
                for s in SCATTERS
            ]
            for starts in (FIRST_STARTS, 10)
        ]
        shares = " | ".join(" / ".join(f"{share:.1%}" for share in own) for own in columns)
        met = all(0.93 <= share <= 0.98 for share in chain(*columns))
        lines.append(f"| {name} | {shares} | {'yes' if met else 'NO'} |")
    return "\n".join(lines)


def calibrate(runs: int, experiments: Sequence[Experiment] = EXPERIMENTS) -> list[Figures]:
    """A row for each experiment. Its first runs are the same however many are asked for."""
    return [_figures(experiment, runs) for experiment in experiments]


def _figures(experiment: Experiment, runs: int) -> Figures:
    chance = random.Random(repr(experiment))
    plans: list[Decision] = []
    winners, starts = [], []
    for _ in range(runs):
        trials = [_plan_trials(plan, experiment, chance) for plan in experiment.manifest.plans]
        decisions = decided(experiment.manifest, list(chain(*trials)))
        plans += decisions
        winners.append(any(map(has_winner, decisions)))
        starts += [plan[-1].start for plan in trials]
    truth = experiment.true_ratio
    return Figures(
        experiment,
        covered=fmean(covers(plan, truth) for plan in plans),
        any_winner=fmean(winners),
        slower=fmean(plan.verdict == "worse" for plan in plans),
        faster=fmean(plan.verdict == "better" for plan in plans),
        equivalent=fmean(plan.verdict == "equivalent" for plan in plans),
        mean_starts=fmean(starts),
    )


def decided(manifest: Manifest, trials: Sequence[Trial]) -> list[Decision]:
    run = Run(manifest, trials, _NO_SAMPLES)
    comparisons = [each for plan in manifest.plans for each in headlines(Evidence(run, plan))]
    return decide(comparisons, manifest.settings.margin)


def has_winner(decision: Decision) -> bool:
    return any(each.verdict in ("better", "worse") for each in (decision, *decision.parts))


def covers(decision: Decision, true_speed: float) -> bool:
    cost = decision.comparison.cost
    return cost is not None and abs(cost.mean + math.log(true_speed)) <= cost.half_width()


def _plan_trials(plan: PlanRecord, experiment: Experiment, chance: random.Random) -> list[Trial]:
    """Whole starts are added until the ratio is known closely enough."""
    trials: list[Trial] = []
    for start, added in enumerate(starts_of(plan, experiment, chance), start=1):
        trials += added
        if start == experiment.most_starts:
            break
        if start >= FIRST_STARTS:
            evidence = Evidence(Run(experiment.manifest, trials, _NO_SAMPLES), plan)
            if max(map(precision_of, headlines(evidence))) <= experiment.precision:
                break
    return trials


def starts_of(
    plan: PlanRecord, experiment: Experiment, chance: random.Random
) -> Iterator[list[Trial]]:
    """The trials of one start after another, without end."""
    machine = _wandering_speed(chance)
    rates: list[tuple[str, float]] = []
    for start in count(1):
        if start == 1 or not experiment.urls:
            rates = [
                (name, 2000 * truth * chance.lognormvariate(0, experiment.start_spread))
                for name, truth in (("baseline", 1), ("target", experiment.true_ratio))
            ]
        yield list(_start_trials(plan, start, rates, experiment, machine, chance))


def _wandering_speed(chance: random.Random) -> Iterator[float]:
    log_speed = 0.0
    while True:
        log_speed += chance.gauss(0, DRIFT_STEP)
        yield math.exp(log_speed)


def _start_trials(
    plan: PlanRecord,
    start: int,
    rates: list[tuple[str, float]],
    experiment: Experiment,
    machine: Iterator[float],
    chance: random.Random,
) -> Iterator[Trial]:
    levels = zip(plan.levels or [Rate(rate=1, duration=1)], experiment.unevenness, strict=True)
    for turn, (level, factor) in product(range(1, ROUNDS_A_START + 1), levels):
        chance.shuffle(rates)
        for target, true_rate in rates:
            rate = true_rate * next(machine) * chance.lognormvariate(0, experiment.scatter * factor)
            if chance.random() < OUTLIER_CHANCE:
                rate *= chance.uniform(*OUTLIER_RATES)
            trial = Trial(
                id=0,
                kind="measured",
                plan=plan.name,
                target=target,
                level=level,
                start=start,
                round=(start - 1) * ROUNDS_A_START + turn,
                began=0,
                requests=level.requests,
                failed=0,
                tick_ms=0.001,
                seconds=1 if plan.by_latency else level.requests / rate,
                mean_latency_ms=10_000 / rate if plan.by_latency else None,
            )
            if plan.objective:  # a search ends on the step of its ladder below the capacity
                step = step_of(rate)
                found = Found(rate=rate_at(step - (rate_at(step) > rate)), at_least=False)
                trial.probe = Probe(latency_ms=None, found=found)
            yield trial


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
