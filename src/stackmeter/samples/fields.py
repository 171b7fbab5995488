"""Turn JMeter's fields, read as text and named as in its CSV header, into the table's columns."""

import polars as pl

from stackmeter.samples.causes import failure_cause
from stackmeter.samples.table import SCHEMA

# The only mark that JMeter leaves on a Transaction Controller's row. It is never translated.
TRANSACTION_MESSAGE = "Number of samples in transaction : "

FIELDS = (
    "timeStamp",
    "elapsed",
    "label",
    "responseCode",
    "responseMessage",
    "threadName",
    "success",
    "failureMessage",
    "bytes",
    "allThreads",
    "Hostname",
    "SampleCount",
    "trial",
)


def with_every_field(fields: pl.DataFrame) -> pl.DataFrame:
    absent = [name for name in FIELDS if name not in fields.columns]
    return fields.with_columns(pl.lit(None, pl.String).alias(name) for name in absent)


def to_table(fields: pl.DataFrame) -> pl.DataFrame:
    """`fields` has every one of FIELDS, spelt as JMeter does, with start times in milliseconds."""
    success = fields["success"] == "true"
    failed = (~success).arg_true()
    cause = pl.Series(dtype=SCHEMA["cause"]).clear(fields.height)
    if len(failed):  # explaining is slow, so it is spared the successes
        reasons = fields.select("responseCode", "responseMessage", "failureMessage")[failed]
        causes = reasons.select(failure_cause(*map(pl.col, reasons.columns))).to_series()
        place = (
            pl.Series(dtype=failed.dtype).clear(fields.height).scatter(failed, failed.arg_sort())
        )
        cause = causes.cast(cause.dtype).gather(place)
    return fields.select(
        trial="trial",
        start="timeStamp",
        elapsed="elapsed",
        label=pl.col("label").fill_null(""),
        success=success,
        cause=cause,
        bytes="bytes",
        transaction=pl.col("responseMessage").str.starts_with(TRANSACTION_MESSAGE).fill_null(False),
    ).cast(SCHEMA)
