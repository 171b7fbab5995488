"""Read the samples that JMeter wrote for a run: UTF-8, commas, a header line, milliseconds."""

import polars as pl

from stackmeter.errors import StackmeterError
from stackmeter.samples.csv_rows import end_of_whole_rows, split_rows
from stackmeter.samples.table import SCHEMA, to_table
from stackmeter.store.records import Manifest
from stackmeter.store.run_folder import RunFolder


def read_trial_samples(csv: bytes) -> pl.DataFrame:
    """The rows below the header line. What follows the last whole row was cut short by a kill."""
    header, _, rows = csv[: end_of_whole_rows(csv)].partition(b"\n")
    if not rows:
        return SCHEMA.to_frame()
    columns = [name.strip('"') for name in header.decode("utf-8-sig").strip().split(",")]
    # The recorder writes no sub-results, so every row counts, whatever its label.
    return to_table(split_rows(rows, columns).drop_nulls("success"))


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
