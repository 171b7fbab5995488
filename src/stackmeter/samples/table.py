"""The one table that every result file is read into: a row per sample."""

import polars as pl

# A column that a file does not hold is all null.
SCHEMA = pl.Schema(
    {
        "trial": pl.Int32(),  # the id of its trial, in a run folder
        "start": pl.Int64(),  # milliseconds since the epoch
        "elapsed": pl.Int32(),  # milliseconds
        "label": pl.Categorical(),
        "success": pl.Boolean(),
        "cause": pl.Categorical(),  # why it failed, in a line; null on success
        "bytes": pl.Int64(),  # received
        "transaction": pl.Boolean(),  # a Transaction Controller's row, which is not a request
    }
)
