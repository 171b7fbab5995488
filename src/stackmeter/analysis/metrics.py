"""What can be measured of a trial. A new metric is a row of `METRICS`, and its noun in `report`."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Literal, NamedTuple

from stackmeter.analysis.timings import PERCENTILES, RESOLUTION_TICKS
from stackmeter.store.records import Timing, Trial


class Reading(NamedTuple):
    """One trial's figure. Where it is a quotient, trials are pooled as one sum over another."""

    amount: float
    per: float | None = None
    grain: float = 0  # the standard error that the clock alone gives it, as a share

    @property
    def value(self) -> float:
        return self.amount if self.per is None else self.per and self.amount / self.per


@dataclass(frozen=True)
class Metric:
    name: str
    better: Literal["higher", "lower"]
    # From a trial and the response times of one label in it, or of all its requests.
    read: Callable[[Trial, Timing | None], Reading | None]
    by_label: bool = False
    tabulated: bool = False  # it has rows in `metrics`
    # What a stronger generator could make of the figure, if anything.
    unleashed: Literal["better", "worse"] | None = "better"

    @property
    def sign(self) -> int:
        """Turns the logarithm of a ratio into that of a cost, for which higher is worse."""
        return 1 if self.better == "lower" else -1


def _throughput(trial: Trial, _: Timing | None) -> Reading | None:
    if not trial.seconds:
        return None
    return Reading(trial.requests - trial.failed, trial.seconds, _grain(trial, trial.seconds * 1e3))


def _total_time(trial: Trial, _: Timing | None) -> Reading | None:
    # Other trials than the paper's send as many requests as fit into their time.
    asked = trial.requests if trial.kind == "measured" else trial.level.requests
    return Reading(trial.seconds * asked, trial.requests - trial.failed)


def _mean(trial: Trial, timing: Timing | None) -> Reading | None:
    mean, count = (timing.mean, timing.count) if timing else (trial.mean_latency_ms, trial.requests)
    if mean is None or not trial.rate:
        return None
    return Reading(mean * count, count, _grain(trial, mean) / math.sqrt(count))


def _percentile(name: str, trial: Trial, timing: Timing | None) -> Reading | None:
    if not (timing and trial.rate):
        return None
    value = max(getattr(timing, name), RESOLUTION_TICKS * trial.tick_ms)
    return Reading(value, grain=trial.tick_ms / math.sqrt(12) / value)  # as rounding has


def _worst(trial: Trial, timing: Timing | None) -> Reading | None:
    worst = timing.max if timing and trial.rate else None
    return Reading(worst, grain=_grain(trial, worst)) if worst else None


def _grain(trial: Trial, milliseconds: float) -> float:
    """A time is the difference of two readings of the clock, so errs by up to half a tick."""
    return trial.tick_ms / 2 / max(milliseconds, trial.tick_ms / 2)


def _cpu(trial: Trial, _: Timing | None) -> Reading | None:
    usage = trial.target_usage
    return Reading(usage.cpu_seconds * 1000, trial.requests - trial.failed) if usage else None


def _cpu_use(trial: Trial, _: Timing | None) -> Reading | None:
    return Reading(trial.target_usage.cpu_seconds, trial.seconds) if trial.target_usage else None


def _memory(trial: Trial, _: Timing | None) -> Reading | None:
    peak = trial.target_usage and trial.target_usage.peak_bytes
    return Reading(peak) if peak else None


def _capacity(trial: Trial, _: Timing | None) -> Reading | None:
    """A search that found no rate counts as the lowest that it tries, which flatters it."""
    return Reading(trial.probe.found.rate or 1.0) if trial.probe and trial.probe.found else None


METRICS = {
    metric.name: metric
    for metric in (
        Metric("throughput", "higher", _throughput),
        Metric("capacity", "higher", _capacity),
        Metric("total-time", "lower", _total_time),
        Metric("mean", "lower", _mean, by_label=True, tabulated=True),
        *(
            Metric(name, "lower", partial(_percentile, name), by_label=True, tabulated=True)
            for name in PERCENTILES
        ),
        Metric("worst", "lower", _worst, by_label=True),
        Metric("cpu", "lower", _cpu, tabulated=True),
        Metric("cpu-use", "lower", _cpu_use, unleashed="worse"),
        Metric("memory", "lower", _memory, tabulated=True, unleashed=None),
    )
}
_IN_STUDIES = {"mean-latency": "mean", "worst-latency": "worst", "cpu-per-request": "cpu"}


def metric_of_study(name: str) -> Metric:
    return METRICS[_IN_STUDIES.get(name, name)]
