"""Read one result file, CSV or XML whatever its name, as tables of samples."""

import codecs
from collections.abc import Iterator

import polars as pl

from stackmeter.samples.files.csv_blocks import csv_blocks
from stackmeter.samples.files.source import Source
from stackmeter.samples.files.values import Values
from stackmeter.samples.files.xml_blocks import xml_blocks
from stackmeter.samples.sub_results import is_sub_result
from stackmeter.samples.table import to_table

# How far back a sub-result's request is looked for in the block before. JMeter writes them
# together, so only the rows of other threads can come between.
_LOOK_BACK = 5000


def read_tables(source: Source) -> Iterator[pl.DataFrame]:
    """The usual columns, plus `host`, `thread` and the `users` on that host."""
    try:
        yield from _without_sub_results(_tables(source))
    except UnicodeDecodeError as error:
        raise source.not_utf8() from error


def _tables(source: Source) -> Iterator[pl.DataFrame]:
    with source.path.open("rb") as file:
        head = file.read(1024).removeprefix(codecs.BOM_UTF8).lstrip()
        file.seek(0)
        if b"\0" in head:
            raise source.not_utf8()
        if not head:
            return
        blocks, place = (xml_blocks, "line") if head.startswith(b"<") else (csv_blocks, "row")
        values = Values(source, place)
        for text in blocks(file, source):
            fields = values.read(text)
            if not fields.is_empty():
                _note_batches(fields, source)
                yield _table(fields)


def _table(fields: pl.DataFrame) -> pl.DataFrame:
    table = to_table(fields.with_columns(trial=None))  # a user's own variable may have that name
    return table.hstack(fields.select(host="Hostname", thread="threadName", users="allThreads"))


def _without_sub_results(tables: Iterator[pl.DataFrame]) -> Iterator[pl.DataFrame]:
    earlier: list[pl.DataFrame] = []
    for table in tables:
        both = pl.concat([*earlier, table])
        found = is_sub_result(both, both["thread"]).tail(table.height)
        earlier = [both.tail(_LOOK_BACK)]
        yield table.filter(~found) if found.any() else table


def _note_batches(fields: pl.DataFrame, source: Source) -> None:
    if (fields["SampleCount"] > 1).any():
        source.note(
            "batched-samples",
            "has rows that stand for several samples. Each was counted as one request, so its "
            "throughput is too low and its latency too high.",
            "Remote workers ran with mode=Statistical, or a sampler reports in batches.",
            "Repeat the test with mode=StrippedBatch, JMeter's default.",
        )
