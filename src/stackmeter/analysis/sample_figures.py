"""Figures that are read straight from samples."""

import numpy as np
import polars as pl

from stackmeter.analysis.results import Failure, Latency

MOST_CAUSES = 20  # a cause may quote the response, and so differ for every request
OTHER_CAUSES = "Other causes"


def requests_in(samples: pl.DataFrame) -> pl.DataFrame:
    return samples.filter(~pl.col("transaction"))


def latency_of(elapsed: pl.Series) -> Latency:
    return latency_from_counts(elapsed.drop_nulls().rename("ms").value_counts())


def latency_from_counts(counts: pl.DataFrame) -> Latency:
    """Exact percentiles by nearest rank: the least value that p% of the samples do not exceed."""
    counts = counts.select("ms", "count").sort("ms")
    if counts.is_empty():
        return Latency.model_validate(dict.fromkeys(Latency.model_fields))
    values, times = (
        counts["ms"].cast(pl.Float64).to_numpy(),
        counts["count"].cast(pl.Int64).to_numpy(),
    )
    ranks = times.cumsum()

    def percentile(percent: int) -> float:
        return float(values[np.searchsorted(ranks * 100, ranks[-1] * percent)])

    return Latency(
        mean=float(values @ times / ranks[-1]),
        min=percentile(0),
        p50=percentile(50),
        p90=percentile(90),
        p95=percentile(95),
        p99=percentile(99),
        max=percentile(100),
    )


def peak_concurrency(samples: pl.DataFrame) -> int | None:
    """The most requests in flight at once. One that starts as another ends does not overlap it."""
    spans = samples.select("start", end=pl.col("start") + pl.col("elapsed")).drop_nulls()
    if spans.is_empty():
        return None
    starts, ends = (column.sort().to_numpy() for column in spans.iter_columns())
    in_flight = np.searchsorted(starts, starts, "right") - np.searchsorted(ends, starts, "right")
    return max(1, int(in_flight.max()))


def failures_of(samples: pl.DataFrame) -> list[Failure]:
    reasons = "cause", "label", "status", "assertion"
    failed = samples.select(*reasons, "success").filter(~pl.col("success"))
    return failures_from_counts(failed.group_by(reasons).len("count"))


def failures_from_counts(causes: pl.DataFrame) -> list[Failure]:
    """The commonest causes first. The counts add up to every failed sample."""
    example = "label", "status", "assertion"
    counts = (
        causes.with_columns(pl.col("cause", *example).cast(pl.String))
        .sort("count", *example, descending=[True, False, False, False])
        .group_by(pl.col("cause").fill_null("No cause recorded"))
        .agg(
            pl.col("count").sum(),
            pl.col(example).first(),
            other_labels=pl.col("label").n_unique() - 1,
        )
        .sort("count", "cause", descending=[True, False])
    )
    failures = [Failure(**row) for row in counts.head(MOST_CAUSES).iter_rows(named=True)]
    if rest := int(counts["count"].slice(MOST_CAUSES).sum()):
        failures.append(Failure(cause=OTHER_CAUSES, count=rest))
    return failures
