"""Ratios to the baseline, over a band that shows the margin."""

from collections.abc import Sequence

from stackmeter.analysis.results import Comparison
from stackmeter.report import figures
from stackmeter.report.charts.cell_figures import (
    CellFigure,
    level_axis,
    level_rows,
    points,
    with_interval,
)
from stackmeter.report.charts.chart import Spec, amount, around_one, beside, layer, slots, untipped
from stackmeter.report.charts.palette import BAND, MUTED, Palette
from stackmeter.report.plan_view import PlanView, baseline_name
from stackmeter.report.text import one_line, shortened

_WHISKER = {"type": "rule", "strokeWidth": 2, "strokeCap": "round"}


def ratio_by_level(plan: PlanView) -> Spec:
    comparisons = [each for each in plan.by_level + plan.overall if each.ratio.value]
    palette, targets = plan.palette, [each.target for each in comparisons]
    plotted = [CellFigure(each.target, each.level, each.ratio) for each in comparisons]
    rows = level_rows(plan, plotted, room=min(0.1 * len(set(targets)), 0.35))
    axis = _axis(comparisons, plan.margin)
    x, y = level_axis(plan, "All"), amount("value", **axis)
    place = {"x": x, "color": palette.colour(targets)}
    levels = untipped([row for row in rows if row["slot"] < len(plan.levels) - 0.5])
    line = {"type": "line", "strokeWidth": 1, "opacity": 0.5}
    span = {"y": amount("low", **axis), "y2": {"field": "high"}}
    return {
        "layer": [
            *_backdrop("y", axis, plan.margin),
            layer(levels, line, y=y, detail={"field": "line"}, **place),
            layer(with_interval(rows), _WHISKER, **span, **place),
            points(rows, palette, targets, x=x, y=y),
        ]
    }


def ratio_by_plan(
    comparisons: Sequence[Comparison], palette: Palette, margin: float | None
) -> Spec:
    """A row for each plan, holding a mark for each target."""
    plans = list(dict.fromkeys(each.plan for each in comparisons))
    targets = list(dict.fromkeys(each.target for each in comparisons))
    room = 0.75 * (1 - 1 / len(targets))
    rows = [
        {
            "target": palette.label(each.target),
            "slot": plans.index(each.plan) + beside(targets.index(each.target), len(targets), room),
            "text": figures.times(each.ratio),
            "end": each.ratio.high or each.ratio.value,
            "tip": f"{palette.label(each.target)}: {figures.ratio(each.ratio)}",
            **each.ratio.model_dump(),
        }
        for each in comparisons
    ]
    axis = _axis(comparisons, margin)
    y = slots([shortened(one_line(plan), 20) for plan in plans], None, down=True)
    span = {"x": amount("low", **axis), "x2": {"field": "high"}}
    beyond = {"type": "text", "align": "left", "dx": 8}
    return {
        "height": len(plans) * (24 + 20 * len(targets)),
        "layer": [
            *_backdrop("x", axis, margin),
            layer(with_interval(rows), _WHISKER, y=y, color=palette.colour(targets), **span),
            points(rows, palette, targets, x=amount("value", **axis), y=y),
            layer(untipped(rows), beyond, x=amount("end", **axis), y=y, text={"field": "text"}),
        ],
    }


def _axis(comparisons: Sequence[Comparison], margin: float | None) -> Spec:
    ends = [x for each in comparisons for x in (each.ratio.value, each.ratio.low, each.ratio.high)]
    baseline = shortened(one_line(baseline_name(comparisons)), 26)
    return around_one(f"Ratio to {baseline}", ends, margin or 0.05)


def _backdrop(channel: str, axis: Spec, margin: float | None) -> list[Spec]:
    parity = {"type": "rule", "color": MUTED, "strokeWidth": 1}
    layers = [layer([{"value": 1}], parity, **{channel: amount("value", **axis)})]
    if margin:
        span = {channel: amount("low", **axis), f"{channel}2": {"field": "high"}}
        band = [{"low": 1 / (1 + margin), "high": 1 + margin}]
        layers.insert(0, layer(band, {"type": "rect", "color": BAND}, **span))
    return layers
