"""What can be measured of a trial. A new metric is a new row of `METRICS`."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import partial
from operator import attrgetter
from typing import Literal

import polars as pl

from stackmeter.analysis.limits import target_cores
from stackmeter.analysis.sample_figures import requests_in
from stackmeter.analysis.timings import PERCENTILES, reading
from stackmeter.analysis.trials import valid
from stackmeter.store.records import Trial, Usage


@dataclass(frozen=True)
class Metric:
    name: str
    noun: str  # in a sentence
    unit: str
    better: Literal["higher", "lower"]
    unleashed: int  # which way a stronger generator could move it: up (1) or down (-1)
    of_trial: Callable[[Trial], float | None] | None = None
    of_samples: pl.Expr | None = None  # over one trial's requests, or those of one label
    needs_success: bool = True  # a trial in which every request failed gives no reading

    def read(
        self, trials: Iterable[Trial], samples: pl.DataFrame | None = None, label: str | None = None
    ) -> list[tuple[Trial, float]]:
        """The valid trials that have a reading, each with it. Samples are used if given."""
        usable = [trial for trial in valid(trials) if trial.rate or not self.needs_success]
        if samples is not None and self.of_samples is not None:
            chosen = samples.filter(label=label) if label else requests_in(samples)
            values = dict(chosen.group_by("trial").agg(self.of_samples).iter_rows())
            readings = [(trial, values.get(trial.id)) for trial in usable]
        else:
            readings = [(trial, self.of_trial(trial)) for trial in usable if self.of_trial]
        return [(trial, value) for trial, value in readings if value]


def cpu_ms_and_successes(trial: Trial, usage: Usage) -> tuple[float, int]:
    """CPU time per request is the first over the second, for one trial or summed over many."""
    return usage.cpu_seconds * 1000, trial.requests - trial.failed


def _cpu_per_request(trial: Trial) -> float | None:
    if trial.target_usage is None:
        return None
    cpu_ms, successes = cpu_ms_and_successes(trial, trial.target_usage)
    return cpu_ms / successes


def _memory(trial: Trial) -> float | None:
    return trial.target_usage.peak_bytes if trial.target_usage else None


def _percentile(name: str, trial: Trial) -> float | None:
    return next((reading(each, name) for each in trial.timings if each.label is None), None)


def _capacity(trial: Trial) -> float | None:
    """A search that found no rate counts as the lowest that it tries, which flatters it."""
    if trial.probe and trial.probe.found:
        return trial.probe.found.rate or _LOWEST_RATE
    return None


def _total_time(trial: Trial) -> float:
    # wrk sends each target as many requests as it can answer in a short time.
    return (trial.level.requests if trial.kind == "cross-check" else trial.requests) / trial.rate


_LOWEST_RATE = 1.0
_ELAPSED = pl.col("elapsed")
_MEAN_KEPT = attrgetter("mean_latency_ms")  # so that a run can judge its precision without samples

METRICS = {
    metric.name: metric
    for metric in (
        Metric("throughput", "throughput", "requests/s", "higher", 1, lambda t: t.rate),
        Metric("total-time", "total time", "s", "lower", -1, _total_time),
        Metric("mean-latency", "mean time", "ms", "lower", -1, _MEAN_KEPT, _ELAPSED.mean()),
        Metric("worst-latency", "worst time", "ms", "lower", -1, of_samples=_ELAPSED.max()),
        Metric("capacity", "capacity", "arrivals/s", "higher", 1, _capacity, needs_success=False),
        Metric("cpu-per-request", "CPU time per request", "ms", "lower", -1, _cpu_per_request),
        Metric("cpu-use", "CPU use", "cores", "lower", 1, lambda t: target_cores([t])),
        Metric("memory", "memory", "bytes", "lower", 1, _memory),
        *(Metric(p, p, "ms", "lower", -1, partial(_percentile, p)) for p in PERCENTILES),
    )
}
