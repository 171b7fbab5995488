"""Read a CSV result file in blocks of whole rows, so that memory does not grow with its size."""

import codecs
import re
from collections.abc import Iterator
from io import BufferedReader

import polars as pl

from stackmeter.samples.csv_rows import end_of_whole_rows, split_rows
from stackmeter.samples.files.csv_layout import Layout, find_layout
from stackmeter.samples.files.row_kinds import CLUES
from stackmeter.samples.files.source import ResultFile

BLOCK_BYTES = 16 * 2**20
_LONGEST_ROW = 16 * 2**20
_HEAD_BYTES = 2**16
_STRAY_QUOTE = (
    "a quotation mark at or after row {} is out of place or never closed. "
    "Repair or remove that row."
)


def csv_blocks(file: BufferedReader, source: ResultFile) -> Iterator[pl.DataFrame]:
    """JMeter's fields as text, with each `row` numbered as a spreadsheet would."""
    layout = _skip_header(file, source)
    row = layout.lines_above + 1
    pending = b""
    while more := _read_lines(file):
        pending += more
        # The file's last row is held back, since it may not be whole.
        whole = end_of_whole_rows(pending, None if file.peek(1) else _end_of_text(pending, layout))
        if whole:
            fields = _split(pending[:whole], row, layout, source)
            yield fields
            row += fields.height
            pending = pending[whole:]
        if len(pending) > _LONGEST_ROW:
            raise source.refusal(_STRAY_QUOTE.format(row))
    if not _end_of_text(pending, layout):
        return
    last = pending.decode(errors="replace")
    if layout.is_whole(last):
        yield _split(pending, row, layout, source)
    elif len(re.findall(rf"(?i)[{layout.separator}](true|false)[{layout.separator}]", last)) > 1:
        raise source.refusal(_STRAY_QUOTE.format(row))  # it has swallowed the rows below it
    else:
        source.note_cut_short()


def _read_lines(file: BufferedReader) -> bytes:
    """A block that ends with a line, so that it seldom has to be cut, which copies it."""
    start = file.tell()
    file.seek(start + BLOCK_BYTES)
    length = BLOCK_BYTES + len(file.readline(_LONGEST_ROW))
    file.seek(start)
    return file.read(length)


def _skip_header(file: BufferedReader, source: ResultFile) -> Layout:
    head = codecs.getincrementaldecoder("utf-8-sig")().decode(file.read(_HEAD_BYTES))
    if "\r" in head.strip() and "\n" not in head:
        raise source.refusal(
            'its lines end as on the classic Mac OS. Save it from the spreadsheet as "CSV UTF-8".'
        )
    layout = find_layout(head, source)
    file.seek(0)
    if file.read(len(codecs.BOM_UTF8)) != codecs.BOM_UTF8:
        file.seek(0)
    for _ in range(layout.lines_above):
        file.readline()
    return layout


def _end_of_text(rows: bytes, layout: Layout) -> int:
    """Where the empty rows that spreadsheets leave at the end begin."""
    tail = rows[-_HEAD_BYTES:]
    return len(rows) - len(tail) + len(tail.rstrip(f"\r\n {layout.separator}".encode()))


def _split(rows: bytes, first: int, layout: Layout, source: ResultFile) -> pl.DataFrame:
    # An empty type is a clue only beside an empty message.
    clues = [each for each in CLUES if each != "dataType" or "responseMessage" in layout.columns]
    try:
        fields = split_rows(rows, layout.columns, layout.separator, also=clues)
    except pl.exceptions.ComputeError as error:
        rows.decode()  # raises the more telling error, if that is what is wrong
        raise source.refusal(_STRAY_QUOTE.format(first)) from error
    return fields.with_row_index("row", first)
