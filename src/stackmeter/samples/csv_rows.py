"""Find where the rows of a CSV file end, and split them into fields."""

from collections.abc import Sequence

import polars as pl

from stackmeter.samples.table import FIELDS, absent_fields


def end_of_whole_rows(csv: bytes, before: int | None = None) -> int:
    """The offset after the last line break that is not inside quotes. `csv` begins at a row."""
    end = csv.rfind(b"\n", 0, before) + 1
    if b'"' not in csv:
        return end
    quotes = csv.count(b'"', 0, end)
    while quotes % 2:
        earlier = csv.rfind(b"\n", 0, csv.rfind(b'"', 0, end)) + 1
        quotes -= csv.count(b'"', earlier, end)
        end = earlier
    return end


def split_rows(
    rows: bytes, columns: Sequence[str], separator: str = ",", *, also: Sequence[str] = ()
) -> pl.DataFrame:
    """Whole rows, without a header, as text in every one of FIELDS and in those `also` found."""
    wanted = {index: name for index, name in enumerate(columns) if name in (*FIELDS, *also)}
    fields = pl.scan_csv(
        rows,
        has_header=False,
        separator=separator,
        schema={wanted.get(index, str(index)): pl.String for index in range(len(columns))},
        missing_columns="insert",
        extra_columns="ignore",
        raise_if_empty=False,
    )
    return fields.select(*wanted.values(), **absent_fields(wanted.values())).collect()
