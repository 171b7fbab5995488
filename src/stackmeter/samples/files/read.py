"""Read one result file, CSV or XML whatever its name, as tables of samples."""

import codecs
from collections.abc import Iterator

import polars as pl

from stackmeter.samples.files.csv_blocks import csv_blocks
from stackmeter.samples.files.row_kinds import RowKinds, without_debug_rows
from stackmeter.samples.files.source import ResultFile
from stackmeter.samples.files.sub_results import is_sub_result
from stackmeter.samples.files.values import Values
from stackmeter.samples.files.xml_blocks import xml_blocks
from stackmeter.samples.table import to_table

# How far back a sub-result's request is looked for in the block before. JMeter writes them
# together, so only the rows of other threads can come between.
_LOOK_BACK = 5000


def read_tables(source: ResultFile) -> Iterator[pl.DataFrame]:
    """The usual columns, plus `host`, `thread` and the `users` on that host."""
    try:
        yield from without_debug_rows(_tables(source), source)
    except UnicodeDecodeError as error:
        raise source.not_utf8() from error


def _tables(source: ResultFile) -> Iterator[pl.DataFrame]:
    with source.path.open("rb") as file:
        head = file.read(1024).removeprefix(codecs.BOM_UTF8).lstrip()
        file.seek(0)
        if b"\0" in head:
            raise source.not_utf8()
        if head.startswith(b"<"):  # XML nests its sub-results, so nothing has to be guessed
            yield from _read(xml_blocks(file, source), Values(source, "line"), source)
        elif head:
            tables = _read(csv_blocks(file, source), Values(source, "row"), source)
            yield from tables if source.keep_sub_results else _without_sub_results(tables, source)


def _read(
    blocks: Iterator[pl.DataFrame], values: Values, source: ResultFile
) -> Iterator[pl.DataFrame]:
    kinds = RowKinds()
    for text in blocks:
        fields = values.read(text)
        if not fields.is_empty():
            _note_batches(fields, source)
            yield _table(fields).with_columns(kinds.read(fields))


def _table(fields: pl.DataFrame) -> pl.DataFrame:
    table = to_table(fields.with_columns(trial=None))  # a user's own variable may have that name
    table = table.cast({"start": pl.Int64, "elapsed": pl.Int32})  # they are counted by value
    return table.hstack(fields.select(host="Hostname", thread="threadName", users="allThreads"))


def _without_sub_results(
    tables: Iterator[pl.DataFrame], source: ResultFile
) -> Iterator[pl.DataFrame]:
    earlier: list[pl.DataFrame] = []
    count, example = 0, ""
    for table in tables:
        both = pl.concat([*earlier, table])
        found = is_sub_result(both, both["thread"]).tail(table.height)
        earlier = [both.tail(_LOOK_BACK)]
        if found.any():
            count += int(found.sum())
            example = example or table["label"].filter(found)[0]
        yield table.filter(~found) if found.any() else table
    if count:
        source.note(
            "sub-results",
            f"has rows that were taken for parts of other requests and not counted: {count}, "
            f"such as {example}.",
            "JMeter names a request's redirects and embedded resources after it, as Home-0 and "
            "Home-1. A CSV file does not tell those from requests that have such names.",
            "If they are requests of their own, add --keep-sub-results.",
        )


def _note_batches(fields: pl.DataFrame, source: ResultFile) -> None:
    if (fields["SampleCount"] > 1).any():
        source.note(
            "batched-samples",
            "has rows that stand for several samples. Each was counted as one request, so its "
            "throughput is too low and its latency too high.",
            "Remote workers ran with mode=Statistical, or a sampler reports in batches.",
            "Repeat the test with mode=StrippedBatch, JMeter's default.",
        )
