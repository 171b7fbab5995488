"""The spread of latency: by percentile, and as candlesticks."""

from collections.abc import Sequence

from stackmeter.analysis.results import Cell, Estimate, LabelCell
from stackmeter.report import figures
from stackmeter.report.charts.cell_figures import (
    CellFigure,
    level_axis,
    level_rows,
    points,
    with_interval,
)
from stackmeter.report.charts.chart import (
    Spec,
    amount,
    beside,
    layer,
    slots,
    untipped,
    wide_ranging,
)
from stackmeter.report.plan_view import PlanView
from stackmeter.report.text import one_line, shortened

PERCENTILES = {
    "min": "Best",
    "p50": "Median",
    "p90": "90%",
    "p95": "95%",
    "p99": "99%",
    "max": "Worst",
}
_WICK = {"type": "rule", "strokeWidth": 4, "opacity": 0.45, "strokeCap": "round"}


def by_percentile(plan: PlanView) -> Spec:
    palette, targets = plan.palette, plan.measured
    room = min(0.08 * (len(targets) - 1), 0.4)
    rows = [
        {
            "target": palette.label(total.target),
            "slot": slot + beside(targets.index(total.target), len(targets), room),
            "value": value,
            "tip": f"{palette.label(total.target)}, {name}: {figures.whole(value)} ms",
        }
        for total in plan.totals
        for slot, (field, name) in enumerate(PERCENTILES.items())
        if (value := getattr(total.latency_ms, field)) is not None
    ]
    x = slots(list(PERCENTILES.values()), "Share of requests answered within that time")
    y = amount("value", **wide_ranging("Milliseconds", [row["value"] for row in rows]))
    line = {"type": "line", "strokeWidth": 2}
    return {
        "layer": [
            layer(untipped(rows), line, x=x, y=y, color=palette.colour(targets)),
            points(rows, palette, targets, x=x, y=y),
        ]
    }


def candlesticks_by_level(plan: PlanView, cells: Sequence[Cell]) -> Spec:
    plotted = [CellFigure(cell.target, cell.level, _candle(cell)) for cell in cells]
    room = min(0.12 * len({cell.target for cell in cells}), 0.6)
    return _candlesticks(plan, cells, level_rows(plan, plotted, room), "y", x=level_axis(plan))


def candlesticks_by_label(plan: PlanView, cells: Sequence[LabelCell]) -> Spec:
    palette, targets = plan.palette, plan.measured
    labels = list(dict.fromkeys(cell.label for cell in cells))
    room = 0.7 * (1 - 1 / len(targets))
    rows = [
        {
            "target": palette.label(cell.target),
            "slot": labels.index(cell.label)
            + beside(targets.index(cell.target), len(targets), room),
            **_candle(cell).model_dump(),
        }
        for cell in cells
    ]
    y = slots([shortened(one_line(label), 30) for label in labels], None, down=True)
    height = len(labels) * (18 + 14 * len(targets))
    return _candlesticks(plan, cells, rows, "x", y=y) | {"height": height}


def _candle(cell: Cell) -> Estimate:
    return Estimate(value=cell.latency_ms.mean, low=cell.latency_ms.min, high=cell.latency_ms.max)


def _candlesticks(
    plan: PlanView, cells: Sequence[Cell], rows: list[Spec], along: str, **across: Spec
) -> Spec:
    palette, targets = plan.palette, [cell.target for cell in cells]
    axis = wide_ranging("Milliseconds", [row[end] for row in rows for end in ("low", "high")])
    span = {along: amount("low", **axis), f"{along}2": {"field": "high"}}
    mean = {along: amount("value", **axis)}
    return {
        "layer": [
            layer(with_interval(rows), _WICK, color=palette.colour(targets), **span, **across),
            points(untipped(rows), palette, targets, **mean, **across),
        ]
    }
