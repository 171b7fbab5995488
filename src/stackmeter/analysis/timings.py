"""Each trial's response times, for all its requests and for each label."""

import math

import polars as pl

from stackmeter.analysis.sample_figures import requests_in
from stackmeter.store.records import Timing

PERCENTILES = {"p50": 50, "p90": 90, "p95": 95, "p99": 99}
LEAST_BEYOND = 5  # requests of a trial that are slower than a percentile
RESOLUTION_TICKS = 2  # of the clock: a percentile below this is read as this


def requests_needed(percentile: str) -> int:
    """In each trial."""
    return math.ceil(LEAST_BEYOND * 100 / (100 - PERCENTILES[percentile]))


def timings_by_trial(samples: pl.DataFrame) -> dict[int | None, list[Timing]]:
    """Where times are whole milliseconds, percentiles are interpolated within their millisecond.

    By nearest rank, medians of 3.49 and 3.51 ms would differ by a third in every round.
    """
    if samples.is_empty():
        return {}
    keys, ms, count = ["trial", "label"], pl.col("elapsed"), pl.col("len").cast(pl.Int64)
    by_label = samples.drop_nulls("elapsed").group_by(*keys, "elapsed", "transaction").len()
    by_label = by_label.cast({"label": pl.String, "elapsed": pl.Float64})
    whole = requests_in(by_label).with_columns(label=pl.lit(None, pl.String))
    counts = pl.concat([whole, by_label]).group_by(*keys, "elapsed").agg(count.sum())
    tick = (ms == ms.floor()).all().over("trial").cast(pl.Float64)

    def percentile(percent: int) -> pl.Expr:
        excess = count.cum_sum() - count.sum() * percent / 100
        return (ms + pl.col("tick") * (0.5 - excess / count)).filter(excess >= 0).first().clip(0)

    rows = (
        counts.with_columns(tick=tick)
        .sort("elapsed")
        .group_by(keys)
        .agg(
            count=count.sum(),
            mean=(ms * count).sum() / count.sum(),
            max=ms.max(),
            **{name: percentile(percent) for name, percent in PERCENTILES.items()},
        )
        .sort(keys)
    )
    found: dict[int | None, list[Timing]] = {}
    for row in rows.iter_rows(named=True):
        found.setdefault(row.pop("trial"), []).append(Timing(**row))
    return found
