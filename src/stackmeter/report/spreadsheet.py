"""`results.csv` and `candlestick.csv`: unrounded figures, for a spreadsheet or a plot."""

import csv
import io
from collections.abc import Iterable, Sequence

from stackmeter.analysis.results import (
    CapacityResult,
    Cell,
    ComparisonRow,
    CrossCheck,
    Estimate,
    Latency,
    Results,
)
from stackmeter.config.loads import AnyLevel, TimedLevel
from stackmeter.report.text import one_line

Field = str | float | None
Row = dict[str, Field]

_OWN_FIELDS = (
    *("plan", "target", "label", "file", "trials", "requests", "failed", "seconds"),
    "bytes_per_request",
)
_PLACE = ["plan", "target", "label", "users", "requests_per_trial"]
_SCHEDULE = ["rate", "duration"]
_RESULT_COLUMNS = [
    *("row", *_PLACE, "file", "trials", "requests", "failed", "seconds"),
    *("throughput", "throughput_low", "throughput_high", "bytes_per_request"),
    *(f"{name}_ms" for name in Latency.model_fields),
    *("cpu_ms_per_request", "peak_bytes", "ratio", "ratio_low", "ratio_high", "verdict"),
    *(*_SCHEDULE, "achieved", "unsent", "measure", "capacity", "capacity_low", "capacity_high"),
    *("at_least", "generator", "lower_bound", "standing"),
]


def results_csv(results: Results) -> bytes:
    comparisons = {(each.plan, each.target, each.level): each for each in results.comparisons}
    capacities = {(each.plan, each.target): each for each in results.capacities}
    checked = {(c.plan, c.target) for c in results.standing() if isinstance(c, CrossCheck)}
    rows = []
    for kind, cells in (("cell", results.cells), ("total", results.totals)):
        for cell in cells:
            # A file is one trial of its side, and it is the side that is compared.
            key = cell.plan, cell.target, cell.level
            comparison = None if cell.file else comparisons.get(key)
            row = _row(kind, cell, comparison, None if cell.level else capacities.get(key[:2]))
            rows.append(row | {"standing": key[:2] not in checked if comparison else None})
    for label in results.labels:
        rows.append(_row("transaction" if label.transaction else "label", label, None, None))
    rows += _cross_check_rows(results.cross_checks, checked)
    return _encode(_RESULT_COLUMNS, rows)


def candlestick_csv(results: Results) -> bytes:
    rows = (_row("label", label, None, None) for label in results.labels)
    return _encode([*_PLACE, "min_ms", "mean_ms", "max_ms", *_SCHEDULE], rows)


def _row(
    kind: str, cell: Cell, comparison: ComparisonRow | None, capacity: CapacityResult | None
) -> Row:
    row: Row = {
        **cell.model_dump(include=set(_OWN_FIELDS)),
        **_level(cell.level),
        **_estimate("throughput", cell.throughput),
        **{f"{name}_ms": value for name, value in cell.latency_ms},
        **(_judged(comparison) if comparison else {}),
        "row": kind,
        "generator": "jmeter",
        "lower_bound": cell.generator_bound,
    }
    if usage := cell.target_usage:
        row |= {
            "cpu_ms_per_request": usage.cpu_ms_per_request.value,
            "peak_bytes": usage.peak_bytes,
        }
    if cell.arrivals:
        row |= {"achieved": cell.arrivals.achieved, "unsent": cell.arrivals.unsent}
    if capacity:
        row |= _estimate("capacity", capacity.rate) | {"at_least": capacity.at_least}
    return row


def _cross_check_rows(checks: Sequence[CrossCheck], standing: set[tuple[str, str]]) -> list[Row]:
    """One for each target and level, as JMeter's figures have."""
    rows: dict[tuple[str, str, AnyLevel | None], Row] = {}
    for check in checks:
        judged = _judged(check) | {"standing": (check.plan, check.target) in standing}
        for target, rate, more in (
            (check.baseline, check.baseline_throughput, {}),
            (check.target, check.target_throughput, judged),
        ):
            row: Row = {"row": "cross-check", "plan": check.plan, "target": target}
            row |= {"generator": check.generator, "lower_bound": target in check.lower_bounds}
            row |= _level(check.level) | _estimate("throughput", rate) | more
            rows.setdefault((check.plan, target, check.level), row)
    return list(rows.values())


def _judged(comparison: ComparisonRow) -> Row:
    words: Row = {"verdict": comparison.verdict, "measure": comparison.measure}
    return _estimate("ratio", comparison.ratio) | words


def _estimate(name: str, figure: Estimate) -> Row:
    return {name: figure.value, f"{name}_low": figure.low, f"{name}_high": figure.high}


def _level(level: AnyLevel | None) -> Row:
    """Each kind of level fills the columns that it has fields for."""
    row: Row = {field: getattr(level, field, None) for field in ("users", *_SCHEDULE)}
    counted = level and not isinstance(level, TimedLevel)
    return row | {"requests_per_trial": level.requests if level and counted else None}


def _encode(columns: Sequence[str], rows: Iterable[Row]) -> bytes:
    return csv_of([columns, *([row.get(column) for column in columns] for row in rows)])


def csv_of(rows: Iterable[Iterable[Field]]) -> bytes:
    text = io.StringIO()
    csv.writer(text).writerows(map(_inert, row) for row in rows)
    return text.getvalue().encode()


def _inert(field: Field) -> Field:
    """A spreadsheet runs text that begins like a formula, unless an apostrophe comes first."""
    if not isinstance(field, str):
        return field
    text = one_line(field)
    return f"'{text}" if text.lstrip().startswith(("=", "+", "-", "@")) else text
