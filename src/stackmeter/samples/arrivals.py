"""Count a request's time from when it was due, so that a stall cannot hide those it held up."""

from dataclasses import dataclass

import polars as pl
import polars.selectors as cs

from stackmeter.samples.recorded import FINE_ELAPSED, OFFSET
from stackmeter.samples.table import TRANSACTION_MESSAGE
from stackmeter.store.sample_rows import read_rows

# The barrier sets these variables for each iteration, and JMeter writes them beside its samples.
ARRIVAL, LATE = "stackmeter_arrival", "stackmeter_late"


@dataclass(frozen=True)
class FromDue:
    samples: bytes  # JMeter's CSV with the waits added, and a column `late` that holds them
    late_ms: pl.Series  # of each iteration
    failed_iterations: int
    seconds_per_iteration: float  # between one's end and the next's


def count_from_due(csv: bytes) -> FromDue:
    """Only an iteration's first request was due; its others follow from the answers."""
    offset, fine_elapsed = (cs.by_name(name, require_all=False) for name in (OFFSET, FINE_ELAPSED))
    rows = read_rows(csv).with_columns(
        (cs.by_name("timeStamp", "elapsed", "Latency") | offset | fine_elapsed).cast(pl.Int64),
        pl.col(LATE).cast(pl.Float64),
    )
    start = pl.col("timeStamp")
    transaction = pl.col("responseMessage").str.starts_with(TRANSACTION_MESSAGE).fill_null(False)
    first = (~transaction & ((~transaction).cum_sum() == 1)).over(ARRIVAL)
    around_first = transaction & (start <= start.filter(~transaction).min().over(ARRIVAL))
    waited = pl.when(first | around_first).then(pl.col(LATE)).otherwise(0)
    late, late_us = waited.round().cast(pl.Int64), (waited * 1000).round().cast(pl.Int64)
    moved = rows.with_columns(
        start - late,
        pl.col("elapsed", "Latency") + late,
        offset.as_expr() + late * 1000 - late_us,
        fine_elapsed.as_expr() + late_us,
        late=late,
    )
    iterations = rows.group_by(ARRIVAL).agg(
        pl.col(LATE).first().round().cast(pl.Int64),
        failed=(pl.col("success") != "true").any(),
        end=(start + pl.col("elapsed")).max(),
    )
    samples = moved.drop(ARRIVAL, LATE).write_csv().encode()
    # An iteration that sent nothing, as one of a mix may, has no row but took its turn.
    turns = iterations[ARRIVAL].cast(pl.Int64).sort()
    with_rows = len(turns) / (turns[-1] - turns[0] + 1) if len(turns) else 1
    pace = _pace(iterations["end"].sort()) * with_rows
    return FromDue(samples, iterations[LATE], int(iterations["failed"].sum()), pace)


def _pace(ends: pl.Series) -> float:
    """Without the first and last tenths, where an iteration's length would count as slowness."""
    middle = ends.slice(len(ends) // 10, len(ends) - 2 * (len(ends) // 10))
    return float(middle[-1] - middle[0]) / 1000 / (len(middle) - 1) if len(middle) > 1 else 0.0
