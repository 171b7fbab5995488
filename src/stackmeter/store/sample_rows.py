"""A trial's CSV as rows of text, and the file that gathers many trials under one header."""

from pathlib import Path

import polars as pl


def read_rows(csv: bytes) -> pl.DataFrame:
    return pl.read_csv(csv, infer_schema=False, encoding="utf8-lossy")


def append_rows(path: Path, rows: pl.DataFrame) -> None:
    path.parent.mkdir(exist_ok=True)
    with path.open("ab+") as file:
        file.seek(0)
        if header := file.readline():
            rows = rows.select(read_rows(header).columns)
        file.write(rows.write_csv(include_header=not header).encode())
