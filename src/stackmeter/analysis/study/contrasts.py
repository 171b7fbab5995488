"""Any target over any other, in any metric that a study reports."""

from collections.abc import Sequence
from dataclasses import dataclass

import polars as pl

from stackmeter.analysis.cells import requests_in
from stackmeter.analysis.limits import generator_was_limit, target_cores
from stackmeter.analysis.ratios import paired_ratios
from stackmeter.analysis.results import Estimate
from stackmeter.analysis.statistics import LogEstimate
from stackmeter.analysis.trials import at_level
from stackmeter.config.loads import AnyLevel
from stackmeter.config.study import Metric
from stackmeter.store.records import Manifest, TargetRecord, Trial

# Which way a stronger generator could move a target that it held back.
_UNLEASHED: dict[Metric, int] = {
    "throughput": 1,
    "cpu-use": 1,
    "total-time": -1,
    "mean-latency": -1,
    "worst-latency": -1,
    "cpu-per-request": 0,
}


@dataclass(frozen=True)
class Contrast:
    """A ratio, and whether the generator leaves the truth open above or below its interval."""

    ratio: LogEstimate | None = None
    may_be_higher: bool = False
    may_be_lower: bool = False

    def estimate(self) -> Estimate:
        return self.ratio.estimate() if self.ratio else Estimate(value=None)


@dataclass(frozen=True)
class Contrasts:
    overall: Contrast
    levels: dict[AnyLevel, Contrast]


class Readings:
    """A run's measured trials, from which any contrast can be drawn."""

    def __init__(self, manifest: Manifest, trials: Sequence[Trial], samples: pl.DataFrame) -> None:
        self.manifest = manifest
        self._trials = trials
        self._samples = samples

    def trials_of(self, plan: str, target: str, users: int | None = None) -> list[Trial]:
        return [
            trial
            for trial in self._trials
            if (trial.plan, trial.target) == (plan, target) and users in (None, trial.level.users)
        ]

    def contrast(
        self, over: list[Trial], under: list[Trial], metric: Metric, label: str | None = None
    ) -> Contrasts:
        """One target's trials over another's, paired by level and round."""
        if not over or not under:
            return Contrasts(Contrast(), {})
        values = self._values([*over, *under], metric, label)
        # Renamed, because the two sides may be one target under two loads.
        sides = {"under": under, "over": over}
        ratios = paired_ratios(
            [t.model_copy(update={"target": name}) for name, side in sides.items() for t in side],
            self._record(under, "under"),
            self._record(over, "over"),
            lambda trial: values.get(trial.id),
        )

        def bounded(ratio: LogEstimate | None, above: list[Trial], below: list[Trial]) -> Contrast:
            shifts = [
                sign * _UNLEASHED[metric]
                for sign, side in ((1, above), (-1, below))
                if generator_was_limit(side, self.manifest.environment)
            ]
            return Contrast(ratio, 1 in shifts, -1 in shifts)

        over_at, under_at = at_level(over), at_level(under)
        return Contrasts(
            bounded(ratios.overall, over, under),
            {at: bounded(ratio, over_at[at], under_at[at]) for at, ratio in ratios.levels.items()},
        )

    def _record(self, trials: list[Trial], name: str) -> TargetRecord:
        record = next(each for each in self.manifest.targets if each.name == trials[0].target)
        return record.model_copy(update={"name": name})

    def _values(
        self, trials: list[Trial], metric: Metric, label: str | None
    ) -> dict[int, float | None]:
        if metric not in ("mean-latency", "worst-latency"):
            return {trial.id: _value(trial, metric) for trial in trials if trial.rate}
        chosen = self._samples.filter(label=label) if label else requests_in(self._samples)
        elapsed = pl.col("elapsed")
        figure = elapsed.mean() if metric == "mean-latency" else elapsed.max()
        return dict(chosen.group_by("trial").agg(figure).iter_rows())


def _value(trial: Trial, metric: Metric) -> float | None:
    if metric == "throughput":
        return trial.rate
    if metric == "total-time":
        return trial.requests / trial.rate
    cores = target_cores([trial])
    return cores / trial.rate if cores and metric == "cpu-per-request" else cores
