"""`results.csv` and `candlestick.csv`: unrounded figures, for a spreadsheet or a plot."""

import csv
import io
from collections.abc import Iterable, Sequence

from stackmeter.analysis.results import (
    CapacityResult,
    Cell,
    Comparison,
    Estimate,
    LabelCell,
    Latency,
    Results,
)
from stackmeter.report.text import one_line

Field = str | float | None

_PLACE = ["plan", "target", "label", "users", "requests_per_trial"]
_SCHEDULE = ["rate", "duration"]
_RESULT_COLUMNS = [
    *("row", *_PLACE, "file", "trials", "requests", "failed", "seconds"),
    *("throughput", "throughput_low", "throughput_high", "bytes_per_request"),
    *(f"{name}_ms" for name in Latency.model_fields),
    *("cpu_ms_per_request", "peak_bytes", "ratio", "ratio_low", "ratio_high", "verdict"),
    *(*_SCHEDULE, "achieved", "unsent", "measure", "capacity", "capacity_low", "capacity_high"),
    "at_least",
]


def results_csv(results: Results) -> bytes:
    comparisons = {(each.plan, each.target, each.level): each for each in results.comparisons}
    capacities = {(each.plan, each.target): each for each in results.capacities}
    rows = []
    for kind, cells in (("cell", results.cells), ("total", results.totals)):
        for cell in cells:
            # A file is one trial of its side, and it is the side that is compared.
            key = cell.plan, cell.target, cell.level
            comparison = None if cell.file else comparisons.get(key)
            rows.append(
                _row(kind, cell, comparison, None if cell.level else capacities.get(key[:2]))
            )
    for label in results.labels:
        rows.append(_row("transaction" if label.transaction else "label", label, None, None))
    return _encode(_RESULT_COLUMNS, rows)


def candlestick_csv(results: Results) -> bytes:
    rows = (
        [*_place(c), c.latency_ms.min, c.latency_ms.mean, c.latency_ms.max, *_level(c, *_SCHEDULE)]
        for c in results.labels
    )
    return _encode([*_PLACE, "min_ms", "mean_ms", "max_ms", *_SCHEDULE], rows)


def _row(
    kind: str, cell: Cell, comparison: Comparison | None, capacity: CapacityResult | None
) -> list[Field]:
    usage, arrivals = cell.target_usage, cell.arrivals
    ratio = comparison.ratio if comparison else Estimate(value=None)
    return [
        *(kind, *_place(cell), cell.file, cell.trials, cell.requests, cell.failed, cell.seconds),
        *(cell.throughput.value, cell.throughput.low, cell.throughput.high, cell.bytes_per_request),
        *cell.latency_ms.model_dump().values(),
        *((usage.cpu_ms_per_request.value, usage.peak_bytes) if usage else (None, None)),
        *(ratio.value, ratio.low, ratio.high, comparison.verdict if comparison else None),
        *_level(cell, *_SCHEDULE),
        *((arrivals.achieved, arrivals.unsent) if arrivals else (None, None)),
        comparison.measure if comparison else None,
        *((*capacity.rate.model_dump().values(), capacity.at_least) if capacity else [None] * 4),
    ]


def _level(cell: Cell, *fields: str) -> list[Field]:
    """Each kind of level fills the columns that it has fields for."""
    return [getattr(cell.level, field, None) for field in fields]


def _place(cell: Cell) -> list[Field]:
    label = cell.label if isinstance(cell, LabelCell) else None
    return [cell.plan, cell.target, label, *_level(cell, "users", "requests")]


def _encode(columns: Sequence[str], rows: Iterable[Sequence[Field]]) -> bytes:
    text = io.StringIO()
    csv.writer(text).writerows([columns, *([_inert(field) for field in row] for row in rows)])
    return text.getvalue().encode()


def _inert(field: Field) -> Field:
    """A spreadsheet runs text that begins like a formula, unless an apostrophe comes first."""
    if not isinstance(field, str):
        return field
    text = one_line(field)
    return f"'{text}" if text.lstrip().startswith(("=", "+", "-", "@")) else text
