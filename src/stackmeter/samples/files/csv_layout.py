"""Work out a CSV result file's separator and columns from its first lines."""

import csv
import io
import re
from dataclasses import dataclass

from stackmeter.samples.files.row_kinds import CLUES
from stackmeter.samples.files.source import ResultFile
from stackmeter.samples.table import FIELDS

_SEPARATORS = ",;\t|"
_MOST_TITLE_LINES = 20
_SPELLING = {name.lower(): name for name in (*FIELDS, *CLUES)}

# What was written by default, for files without a header. Each has its own number of columns.
_FIRST = "timeStamp elapsed label responseCode responseMessage threadName"
_DEFAULT_COLUMNS = [
    f"{_FIRST} {rest}".split()
    for rest in (
        # JMeter, from the newest to the oldest
        "dataType success failureMessage bytes sentBytes grpThreads allThreads URL Latency "
        "IdleTime Connect",
        "dataType success failureMessage bytes sentBytes grpThreads allThreads Latency IdleTime "
        "Connect",
        "dataType success failureMessage bytes grpThreads allThreads Latency IdleTime",
        "dataType success bytes grpThreads allThreads Latency",
        "dataType success bytes Latency",
        # Taurus
        "success bytes grpThreads allThreads Latency Hostname Connect",
    )
]


@dataclass(frozen=True)
class Layout:
    separator: str
    columns: list[str]
    lines_above: int  # the header, and any title above it

    def is_whole(self, row: str) -> bool:
        """Whether a file's last row was written to its end."""
        if row.count('"') % 2:
            return False
        values = _first_row(row, self.separator)
        complete = len(values) >= len(self.columns), _has_outcome(values, self.columns)
        return any(complete) if row.endswith("\n") else all(complete)


def find_layout(head: str, source: ResultFile) -> Layout:
    lines = head.split("\n")
    for above in range(min(len(lines), _MOST_TITLE_LINES)):
        text = "\n".join(lines[above:])
        for separator in _SEPARATORS:
            values = _first_row(text, separator)
            names = [_SPELLING.get(re.sub(r"[\s_-]", "", value.lower()), value) for value in values]
            if "success" in names:
                return Layout(separator, _without_repeats(names, source), above + 1)
            if {"timeStamp", "elapsed"} <= set(names):
                raise source.refusal(
                    "it has no `success` column, so failures cannot be told from throughput. "
                    "Run the test with jmeter.save.saveservice.successful=true."
                )
            if not head[: -len(text)].strip() and (columns := _default_columns(values)):
                return Layout(separator, columns, above)
    raise source.refusal(
        "this is not a JMeter result file: it has neither a header line with a `success` column "
        "nor rows in JMeter's default order. Give the file that `jmeter -l` wrote or Taurus's "
        "kpi.jtl, not a summary; if it is one, add a header line that names its columns."
    )


def _first_row(text: str, separator: str) -> list[str]:
    rows = csv.reader(io.StringIO(text, newline=""), delimiter=separator)
    try:
        return next(rows, [])
    except csv.Error:  # a quote that never closes
        return []


def _default_columns(values: list[str]) -> list[str] | None:
    # Whatever else was saved, the columns up to `success` seldom change.
    leading = [*_FIRST.split(), "dataType", "success"]
    unknown = leading + [""] * (len(values) - len(leading))
    for columns in (*_DEFAULT_COLUMNS, unknown):
        if len(columns) == len(values) and _has_outcome(values, columns):
            return columns
    return None


def _has_outcome(values: list[str], columns: list[str]) -> bool:
    at = columns.index("success")
    return at < len(values) and values[at].strip().lower() in ("true", "false")


def _without_repeats(names: list[str], source: ResultFile) -> list[str]:
    for name in (*FIELDS, *CLUES):
        if names.count(name) > 1:
            raise source.refusal(f"its header names `{name}` twice. Remove one of the columns.")
    return names
