"""`results.csv` and `candlestick.csv`: unrounded figures, for a spreadsheet or a plot."""

import csv
import io
from collections.abc import Iterable, Sequence

from stackmeter.analysis.results import Cell, Comparison, Estimate, LabelCell, Latency, Results
from stackmeter.report.text import printable

Field = str | float | None

_PLACE = ["plan", "target", "label", "users", "requests_per_trial"]
_RESULT_COLUMNS = [
    *("row", *_PLACE, "file", "trials", "requests", "failed", "seconds"),
    *("throughput", "throughput_low", "throughput_high", "bytes_per_request"),
    *(f"{name}_ms" for name in Latency.model_fields),
    *("cpu_ms_per_request", "peak_bytes", "ratio", "ratio_low", "ratio_high", "verdict"),
]


def results_csv(results: Results) -> bytes:
    comparisons = {(each.plan, each.target, each.level): each for each in results.comparisons}
    rows = []
    for kind, cells in (("cell", results.cells), ("total", results.totals)):
        for cell in cells:
            # A file is one trial of its side, and it is the side that is compared.
            key = cell.plan, cell.target, cell.level
            rows.append(_row(kind, cell, None if cell.file else comparisons.get(key)))
    for label in results.labels:
        rows.append(_row("transaction" if label.transaction else "label", label, None))
    return _encode(_RESULT_COLUMNS, rows)


def candlestick_csv(results: Results) -> bytes:
    rows = (
        [*_place(cell), cell.latency_ms.min, cell.latency_ms.mean, cell.latency_ms.max]
        for cell in results.labels
    )
    return _encode([*_PLACE, "min_ms", "mean_ms", "max_ms"], rows)


def _row(kind: str, cell: Cell, comparison: Comparison | None) -> list[Field]:
    usage = cell.target_usage
    ratio = comparison.ratio if comparison else Estimate(value=None)
    return [
        *(kind, *_place(cell), cell.file, cell.trials, cell.requests, cell.failed, cell.seconds),
        *(cell.throughput.value, cell.throughput.low, cell.throughput.high, cell.bytes_per_request),
        *cell.latency_ms.model_dump().values(),
        *((usage.cpu_ms_per_request.value, usage.peak_bytes) if usage else (None, None)),
        *(ratio.value, ratio.low, ratio.high, comparison.verdict if comparison else None),
    ]


def _place(cell: Cell) -> list[Field]:
    label = cell.label if isinstance(cell, LabelCell) else None
    load = (cell.level.users, cell.level.requests) if cell.level else (None, None)
    return [cell.plan, cell.target, label, *load]


def _encode(columns: Sequence[str], rows: Iterable[Sequence[Field]]) -> bytes:
    text = io.StringIO()
    csv.writer(text).writerows([columns, *([_inert(field) for field in row] for row in rows)])
    return text.getvalue().encode()


def _inert(field: Field) -> Field:
    """A spreadsheet runs text that begins like a formula, unless an apostrophe comes first."""
    if not isinstance(field, str):
        return field
    text = printable(field)
    return f"'{text}" if text.lstrip().startswith(("=", "+", "-", "@")) else text
