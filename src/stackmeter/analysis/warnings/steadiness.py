"""Warnings that a target's rate did not hold still from trial to trial."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from statistics import fmean

from stackmeter.analysis.loads import judging
from stackmeter.analysis.results import RunWarning
from stackmeter.analysis.statistics import LogEstimate
from stackmeter.analysis.trials import Run, grouped, whose
from stackmeter.analysis.warnings.wording import listed, warning
from stackmeter.store.records import Trial

NOISY_SCATTER = 0.15
DRIFT_CHANGE = 0.10  # from the first trial to the last
DRIFT_ALPHA = 0.001
LEAST_DEGREES = 3  # with fewer trials to spare, scatter and trend mean nothing


@dataclass(frozen=True)
class _Trend:
    """A line through one target's log rates on one plan, with each level at its own height."""

    plan: str
    target: str
    change: LogEstimate
    scatter: float  # about the line


def noisy(run: Run, trials: Sequence[Trial]) -> Iterator[RunWarning]:
    key = run.options.key
    if found := [trend for trend in _trends(run, trials) if trend.scatter > NOISY_SCATTER]:
        yield warning(
            "noisy",
            "Results scattered from trial to trial by "
            f"{listed(f'{t.scatter:.0%} for {t.target} on {t.plan}' for t in found)}.",
            "Other work on the machine, garbage collection or very short trials can do that; "
            "the intervals are wider for it.",
            f"Stop other programs, or lengthen the trials with {key('requests')}.",
            plans=(trend.plan for trend in found),
            targets=(trend.target for trend in found),
        )


def drift(run: Run, trials: Sequence[Trial]) -> Iterator[RunWarning]:
    key = run.options.key
    found = [
        trend
        for trend in _trends(run, trials)
        if abs(trend.change.mean) > math.log1p(DRIFT_CHANGE)
        and (trend.change.p_value or 0) < DRIFT_ALPHA
    ]
    if found:
        changes = (f"{math.expm1(t.change.mean):+.0%} for {t.target} on {t.plan}" for t in found)
        yield warning(
            "drift",
            f"Speeds moved steadily during the run, by {listed(changes)}.",
            "The machine's speed changed, or a target was still warming up or slowing with use. "
            "Ratios cancel only the drift that targets share.",
            "Repeat the run on a quiet machine; if one target alone drifts, raise "
            f"{key('warmup')} or give it a reset.",
            plans=(trend.plan for trend in found),
            targets=(trend.target for trend in found),
        )


def _trends(run: Run, trials: Sequence[Trial]) -> Iterator[_Trend]:
    for (plan, target), own in grouped(trials, whose).items():
        metric = judging(run.plan(plan)).metric
        sign = 1 if metric.better == "higher" else -1
        levels = grouped(metric.read(own), lambda reading: reading[0].level).values()
        times = [x for level in levels for x in _centred([trial.began for trial, _ in level])]
        logs = [sign * y for level in levels for y in _centred([math.log(v) for _, v in level])]
        degrees, leverage = len(logs) - len(levels) - 1, sum(x * x for x in times)
        if degrees < LEAST_DEGREES or not leverage:
            continue
        points = list(zip(times, logs, strict=True))
        slope = sum(x * y for x, y in points) / leverage
        scatter = math.sqrt(sum((y - slope * x) ** 2 for x, y in points) / degrees)
        span = max(times) - min(times)
        change = LogEstimate(slope * span, scatter / math.sqrt(leverage) * span, degrees)
        yield _Trend(plan, run.name(target), change, scatter)


def _centred(values: list[float]) -> list[float]:
    mean = fmean(values)
    return [value - mean for value in values]
