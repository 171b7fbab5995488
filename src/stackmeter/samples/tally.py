"""Count the requests in a table of samples."""

from dataclasses import dataclass

import polars as pl


@dataclass(frozen=True)
class Tally:
    requests: int  # failed ones included
    failed: int
    seconds: float  # from the first request's start to the last one's end


def tally(table: pl.DataFrame) -> Tally:
    """Transactions are not counted, and a table without requests lasts no time."""
    requests, failed, milliseconds = (
        table.filter(~pl.col("transaction"))
        .select(
            requests=pl.len(),
            failed=(~pl.col("success")).sum(),
            milliseconds=(pl.col("start") + pl.col("elapsed")).max() - pl.col("start").min(),
        )
        .row(0)
    )
    return Tally(requests, failed, (milliseconds or 0) / 1000)
