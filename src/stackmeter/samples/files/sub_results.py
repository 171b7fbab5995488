"""Find the rows that JMeter adds to a CSV file for a request's redirects and embedded resources."""

import polars as pl

_SUFFIX = r"-\d+$"


def is_sub_result(table: pl.DataFrame, threads: pl.Series) -> pl.Series:
    """They follow the request `Home` in its thread as `Home-0`, `Home-1`, inside its time.

    What follows a transaction in that way is a request of its own.
    """
    labels = table["label"].filter(~table["transaction"]).unique().cast(pl.String)
    numbered = labels.filter(labels.str.contains(_SUFFIX))
    suspects = numbered.filter(numbered.str.replace(_SUFFIX, "").is_in(labels.implode()))
    if suspects.is_empty():
        return pl.repeat(False, table.height, eager=True)

    label, start, end = pl.col("label"), pl.col("start"), pl.col("start") + pl.col("elapsed")
    suspect = label.is_in(suspects.implode())

    def of_parent(value: pl.Expr) -> pl.Expr:
        return pl.when(~suspect).then(value).forward_fill().over("thread")

    # Ends are rounded to milliseconds, and a request that began at its parent's end is the next.
    inside = (start >= of_parent(start)) & (end <= of_parent(end) + 1)
    inside &= (start < of_parent(end)) | (end == of_parent(end))
    found = suspect & label.str.starts_with(of_parent(label) + "-") & inside
    return (
        table.with_columns(label.cast(pl.String), thread=threads)
        .select((found & ~of_parent(pl.col("transaction"))).fill_null(False))
        .to_series()
    )
