"""Read a trial that ran by the clock: how it went, and what its timed part holds."""

from collections.abc import Mapping, Sequence

import numpy as np
import polars as pl

from stackmeter.analysis.sample_figures import requests_in
from stackmeter.generator import STEPS
from stackmeter.store.records import Course, Timing

# A stall is a wait longer than each of these.
_LEAST_STALL_MS = 50
_TIMES_MEDIAN, _TIMES_P90 = 10, 2


def timing_of(times: Mapping[float, int]) -> Timing:
    """`times` has the number of answers, by their milliseconds."""
    values, counts = np.array(list(times)), np.array(list(times.values()))
    percentiles = np.percentile(values, [50, 90, 95, 99], weights=counts, method="inverted_cdf")
    p50, p90, p95, p99 = map(float, percentiles)
    count, mean = int(counts.sum()), float(np.average(values, weights=counts))
    return Timing(
        label=None, count=count, mean=mean, p50=p50, p90=p90, p95=p95, p99=p99, max=max(times)
    )


def course_of(times: Mapping[float, int], steps: Sequence[int], user_seconds: float) -> Course:
    timing = timing_of(times)
    least = max(_LEAST_STALL_MS, _TIMES_MEDIAN * timing.p50, _TIMES_P90 * timing.p90)
    stalled = sum(ms * count for ms, count in times.items() if ms > least) / 1000
    share = min(stalled / user_seconds, 1)
    return Course(steps=list(steps), stalled_share=share, longest_ms=max(times))


def counts_in(samples: pl.DataFrame, seconds: float) -> tuple[dict[float, int], list[int]]:
    """What wrk counts for itself, from JMeter's samples of a trial of that length."""
    requests = requests_in(samples)
    ends = requests.select(_since_start()).filter(requests["success"]).to_series()
    steps, _ = np.histogram(ends, STEPS, (0, seconds))
    return dict(requests["elapsed"].value_counts().iter_rows()), steps.tolist()


def timed_part(samples: pl.DataFrame, begin: float, end: float) -> pl.DataFrame:
    """Those that ended between these seconds, and any that failed later.

    The requests in flight at its end are made up for by those in flight at its beginning.
    """
    return samples.filter(_since_start() >= begin, (_since_start() < end) | ~pl.col("success"))


def _since_start() -> pl.Expr:
    return (pl.col("start") + pl.col("elapsed") - pl.col("start").min()) / 1000
