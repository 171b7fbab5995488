"""A trial's CSV as rows of text, and the file that gathers many trials under one header."""

from pathlib import Path

import polars as pl

from stackmeter.store.run_folder import write_whole

# JMeter's tools do not know a header that has any other name outside quotes.
_JMETERS_COLUMNS = {
    *("timeStamp", "elapsed", "label", "responseCode", "responseMessage", "threadName", "success"),
    *("failureMessage", "bytes", "grpThreads", "allThreads", "Latency", "Connect"),
}


def read_rows(csv: bytes) -> pl.DataFrame:
    return pl.read_csv(csv, infer_schema=False, encoding="utf8-lossy")


def write_rows(path: Path, rows: pl.DataFrame) -> None:
    write_whole(path, _header(rows) + rows.write_csv(include_header=False).encode())


def append_rows(path: Path, rows: pl.DataFrame) -> None:
    if not path.exists() or not path.stat().st_size:
        write_rows(path, rows)
        return
    with path.open("ab+") as file:
        file.seek(0)
        if file.readline() == _header(rows):
            file.write(rows.write_csv(include_header=False).encode())
            return
    # An earlier release began this run, with other columns.
    write_rows(path, pl.concat([read_rows(path.read_bytes()), rows], how="diagonal_relaxed"))


def _header(rows: pl.DataFrame) -> bytes:
    names = (name if name in _JMETERS_COLUMNS else f'"{name}"' for name in rows.columns)
    return f"{','.join(names)}\n".encode()
