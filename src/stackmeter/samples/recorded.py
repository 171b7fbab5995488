"""Read the samples that JMeter wrote for a run: UTF-8, commas, a header line, milliseconds."""

import polars as pl

from stackmeter.errors import StackmeterError
from stackmeter.samples.csv_rows import end_of_whole_rows, split_rows
from stackmeter.samples.table import SCHEMA, to_table
from stackmeter.store.records import Manifest
from stackmeter.store.run_folder import RunFolder

# java/Recorder.java adds these, in microseconds: from the time stamp to the start, and from there
# to the end. They are empty where a sampler states a time of its own.
OFFSET, FINE_ELAPSED = "offset_us", "elapsed_us"
FINE_TICK_MS = 0.001


def read_trial_samples(csv: bytes) -> pl.DataFrame:
    """The rows below the header line. What follows the last whole row was cut short by a kill."""
    return read_timed_samples(csv)[0]


def read_timed_samples(csv: bytes) -> tuple[pl.DataFrame, float]:
    """Also the step of their clock: a millisecond, if that is all that most of a label have."""
    header, _, rows = csv[: end_of_whole_rows(csv)].partition(b"\n")
    if not rows:
        return SCHEMA.to_frame(), 1
    columns = [name.strip('"') for name in header.decode("utf-8-sig").strip().split(",")]
    # The recorder writes no sub-results, so every row counts, whatever its label.
    fields = split_rows(rows, columns, also=(OFFSET, FINE_ELAPSED))
    if fields["success"].has_nulls():
        fields = fields.drop_nulls("success")
    table = to_table(fields)
    if FINE_ELAPSED not in columns:
        return table, 1
    offset, elapsed = (fields[name].cast(pl.Int64) / 1000 for name in (OFFSET, FINE_ELAPSED))
    coarse = table.select("label", coarse=elapsed.is_null()).group_by("label").mean()["coarse"]
    table = table.with_columns(
        start=table["start"] + offset.fill_null(0), elapsed=elapsed.fill_null(table["elapsed"])
    )
    return table, 1 if (coarse > 0.5).any() else FINE_TICK_MS


def read_run_samples(folder: RunFolder, manifest: Manifest) -> pl.DataFrame:
    """Every plan's samples. A plan that the run never reached has no file."""
    tables = [SCHEMA.to_frame()]
    for file in dict.fromkeys(folder.path / plan.samples for plan in manifest.plans):
        if not file.exists():
            continue
        try:
            tables.append(read_trial_samples(file.read_bytes()))
        except (pl.exceptions.PolarsError, UnicodeDecodeError) as error:
            raise StackmeterError(
                f"{file} is not as stackmeter wrote it. Restore it from a copy, or repeat the run."
            ) from error
    return pl.concat(tables)
