"""Each trial's response times, for all its requests and for each label, and what they can show."""

import math
from collections.abc import Sequence
from statistics import median

import polars as pl

from stackmeter.analysis.sample_figures import requests_in
from stackmeter.store.records import Timing

PERCENTILES = {"p50": 50, "p90": 90, "p95": 95, "p99": 99}
LEAST_BEYOND = 5  # requests of a trial that are slower than a percentile
# JMeter's clock counts whole milliseconds. A percentile below this is read as this.
RESOLUTION_MS = 2.0
_CLEAR_MS = 3.0  # far enough above that to differ from whatever lies below it


def timings_by_trial(samples: pl.DataFrame) -> dict[int | None, list[Timing]]:
    """Percentiles are interpolated within their millisecond.

    By nearest rank, medians of 3.49 and 3.51 ms would differ by a third in every round.
    """
    if samples.is_empty():
        return {}
    keys, ms, count = ["trial", "label"], pl.col("elapsed"), pl.col("len").cast(pl.Int64)
    by_label = samples.drop_nulls("elapsed").group_by(*keys, "elapsed", "transaction").len()
    by_label = by_label.cast({"label": pl.String})
    whole = requests_in(by_label).with_columns(label=pl.lit(None, pl.String))
    counts = pl.concat([whole, by_label]).group_by(*keys, "elapsed").agg(count.sum())

    def percentile(percent: int) -> pl.Expr:
        excess = count.cum_sum() - count.sum() * percent / 100
        return (ms + 0.5 - excess / count).filter(excess >= 0).first().clip(0)

    rows = (
        counts.sort("elapsed")
        .group_by(keys)
        .agg(
            count=count.sum(),
            mean=(ms * count).sum() / count.sum(),
            **{name: percentile(percent) for name, percent in PERCENTILES.items()},
        )
        .sort(keys)
    )
    found: dict[int | None, list[Timing]] = {}
    for row in rows.iter_rows(named=True):
        found.setdefault(row.pop("trial"), []).append(Timing(**row))
    return found


def reading(timing: Timing, metric: str) -> float:
    value: float = getattr(timing, metric)
    return max(value, RESOLUTION_MS) if metric in PERCENTILES else value


def is_unresolved(timings: Sequence[Timing], metric: str) -> bool:
    """Whether a target may be quicker than it reads."""
    return metric in PERCENTILES and _typical(timings, metric) < RESOLUTION_MS


def obstacle(sides: Sequence[Sequence[Timing]], metric: str) -> str | None:
    """Why a percentile cannot be compared at all, as a clause. `sides` has each target's trials."""
    if metric not in PERCENTILES or not all(sides):
        return None
    count = min(median(timing.count for timing in side) for side in sides)
    needed = math.ceil(LEAST_BEYOND * 100 / (100 - PERCENTILES[metric]))
    if count < needed:
        return (
            f"a trial has {count:,.0f} such requests, and {metric} needs {needed:,} so that "
            f"{LEAST_BEYOND} lie beyond it"
        )
    typical = [_typical(side, metric) for side in sides]
    if min(typical) < RESOLUTION_MS and max(typical) < _CLEAR_MS:
        return (
            f"{metric} is under {RESOLUTION_MS:g} ms, and JMeter's clock counts whole milliseconds"
        )
    return None


def _typical(timings: Sequence[Timing], metric: str) -> float:
    return float(median(getattr(timing, metric) for timing in timings))
