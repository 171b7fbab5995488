"""The spread of latency: by percentile, and as candlesticks."""

from collections.abc import Sequence

from stackmeter.analysis.results import Cell, Estimate, LabelCell
from stackmeter.report import figures
from stackmeter.report.charts.cell_figures import (
    CellFigure,
    level_axis,
    level_rows,
    points,
    with_failures_noted,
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
from stackmeter.report.failing import time_of
from stackmeter.report.plan_view import PlanView
from stackmeter.report.text import label_shown, one_line, shortened

PERCENTILES = {"p50": "Median", "p90": "90%", "p95": "95%", "p99": "99%", "max": "Worst"}
_WICK = {"type": "rule", "strokeWidth": 4, "opacity": 0.45, "strokeCap": "round"}


def by_percentile(plan: PlanView) -> Spec:
    palette, targets = plan.palette, plan.measured
    room = min(0.08 * (len(targets) - 1), 0.4)
    rows: list[Spec] = [
        {
            "target": palette.label(total.target),
            "slot": slot + beside(targets.index(total.target), len(targets), room),
            "value": value,
            "tip": f"{palette.label(total.target)}, {name}: {figures.milliseconds(value)} ms",
        }
        for total in plan.totals
        for slot, (field, name) in enumerate(PERCENTILES.items())
        if (value := time_of(plan.timed(total), field)) is not None
    ]
    x = slots(list(PERCENTILES.values()), "Share of requests answered within that time")
    y = amount("value", **wide_ranging("Milliseconds", [row["value"] for row in rows]))
    line = {"type": "line", "strokeWidth": 2}
    drawn = [total.target for total in plan.totals if time_of(total, "max") is not None]
    layers = [
        layer(untipped(rows), line, x=x, y=y, color=palette.colour(drawn)),
        points(rows, palette, drawn, x=x, y=y),
    ]
    return with_failures_noted(plan, {"layer": layers}, plan.totals)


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
        if time_of(cell, "mean") is not None
    ]
    y = slots([shortened(one_line(label_shown(label)), 24) for label in labels], None, down=True)
    height = len(labels) * (18 + 14 * len(targets))
    return _candlesticks(plan, cells, rows, "x", y=y) | {"height": height}


def _candle(cell: Cell) -> Estimate:
    mean, least, most = (time_of(cell, figure) for figure in ("mean", "min", "max"))
    return Estimate(value=mean, low=least, high=most)


def _candlesticks(
    plan: PlanView, cells: Sequence[Cell], rows: list[Spec], along: str, **across: Spec
) -> Spec:
    palette, targets = plan.palette, [cell.target for cell in cells]
    axis = wide_ranging("Milliseconds", [row[end] for row in rows for end in ("low", "high")])
    span = {along: amount("low", **axis), f"{along}2": {"field": "high"}}
    mean = {along: amount("value", **axis)}
    layers = [
        layer(with_interval(rows), _WICK, color=palette.colour(targets), **span, **across),
        points(untipped(rows), palette, targets, **mean, **across),
    ]
    return with_failures_noted(plan, {"layer": layers}, cells)
