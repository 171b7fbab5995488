"""The one table that every result file is read into: a row per sample."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass

import polars as pl

from stackmeter.samples.causes import failed_assertion, failed_status, failure_cause

# A column that a file does not hold is all null.
SCHEMA = pl.Schema(
    {
        "trial": pl.Int32(),  # the id of its trial, in a run folder
        "start": pl.Float64(),  # milliseconds since the epoch
        "elapsed": pl.Float64(),  # milliseconds
        "label": pl.Categorical(),
        "success": pl.Boolean(),
        "cause": pl.Categorical(),  # why it failed, in a line; null on success
        "status": pl.Categorical(),  # of a failure that got an answer
        "assertion": pl.Categorical(),  # the message of the assertion that it failed
        "bytes": pl.Int64(),  # received
        "transaction": pl.Boolean(),  # a Transaction Controller's row, which is not a request
    }
)


# The only mark that JMeter leaves on a Transaction Controller's row. It is never translated.
TRANSACTION_MESSAGE = "Number of samples in transaction : "

# JMeter's fields, named as in its CSV header.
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


def absent_fields(present: Collection[str]) -> dict[str, pl.Expr]:
    """An empty column for each of FIELDS that a file lacks."""
    return {name: pl.lit(None, pl.String) for name in FIELDS if name not in present}


def to_table(fields: pl.DataFrame) -> pl.DataFrame:
    """`fields` has every one of FIELDS, spelt as JMeter does, with start times in milliseconds."""
    success = fields["success"] == "true"
    return fields.select(
        trial="trial",
        start="timeStamp",
        elapsed="elapsed",
        label=pl.col("label").fill_null(""),
        success=success,
        **_explanations(fields, (~success).arg_true()),
        bytes="bytes",
        transaction=pl.col("responseMessage").str.starts_with(TRANSACTION_MESSAGE).fill_null(False),
    ).cast(SCHEMA)


def _explanations(fields: pl.DataFrame, failed: pl.Series) -> Mapping[str, pl.Series | None]:
    """Explaining is slow, so it is spared the successes. `failed` has the other rows' numbers."""
    schema = pl.Schema({name: SCHEMA[name] for name in ("cause", "status", "assertion")})
    if failed.is_empty():
        return dict.fromkeys(schema)
    reasons = fields.select("responseCode", "responseMessage", "failureMessage")[failed]
    code, message, assertion = map(pl.col, reasons.columns)
    explained = reasons.select(
        cause=failure_cause(code, message, assertion),
        status=failed_status(code),
        assertion=failed_assertion(assertion),
    )
    place = pl.Series(dtype=failed.dtype).clear(fields.height).scatter(failed, failed.arg_sort())
    return explained.cast(schema).select(pl.all().gather(place)).to_dict()


@dataclass(frozen=True)
class RequestCount:
    requests: int  # failed ones included
    failed: int
    seconds: float  # from the first request's start to the last one's end


def tally(table: pl.DataFrame) -> RequestCount:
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
    return RequestCount(requests, failed, (milliseconds or 0) / 1000)
