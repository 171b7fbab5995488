"""Ratios to the baseline, over a band that shows the margin."""

from collections.abc import Sequence

from stackmeter.analysis.results import ComparisonRow
from stackmeter.report import figures
from stackmeter.report.bounds import both_held_back, ratio_bound, short_ratio, shown_ratio
from stackmeter.report.charts.cell_figures import (
    CellFigure,
    arrows,
    level_axis,
    level_rows,
    points,
    with_interval,
)
from stackmeter.report.charts.chart import (
    Spec,
    amount,
    around_one,
    beside,
    keyed,
    layer,
    slots,
    untipped,
)
from stackmeter.report.charts.palette import BAND, MUTED, Palette
from stackmeter.report.plan_view import PlanView, baseline_name
from stackmeter.report.text import one_line, shortened

_WHISKER = {"type": "rule", "strokeWidth": 2, "strokeCap": "round"}
_EITHER_WAY: list[figures.Bound | None] = ["at least", "at most"]


def ratio_chart(plan: PlanView, comparisons: Sequence[ComparisonRow], generator: str) -> Spec:
    """Of one plan."""
    if len(plan.levels) <= 1:
        return ratio_by_plan([c for c in comparisons if not c.level], plan.palette, plan.margin)
    palette, targets = plan.palette, [each.target for each in comparisons]
    rows = level_rows(plan, _figures(comparisons), min(0.1 * len(set(targets)), 0.35))
    axis = _axis(comparisons, plan.margin)
    x, y = level_axis(plan, "All"), amount("value", **axis)
    place = {"x": x, "color": palette.colour(targets)}
    levels = untipped([row for row in rows if row["slot"] < len(plan.levels) - 0.5])
    line = {"type": "line", "strokeWidth": 1, "opacity": 0.5}
    span = {"y": amount("low", **axis), "y2": {"field": "high"}}
    joined = {"y": y, "detail": {"field": "line"}, **place}
    spec: Spec = {
        "layer": [
            *backdrop("y", axis, plan.margin),
            layer(levels, line, **joined),
            layer(with_interval(rows), _WHISKER, **span, **place),
            *arrows(_at_whisker_ends(rows), palette.colour(targets), x=x, y=y),
            points(rows, palette, targets, x=x, y=y),
        ]
    }
    if any(each.lower_bounds for each in comparisons):
        return keyed(spec, f"Arrows: {generator} was the limit, so the ratio may lie that way")
    return spec


def _at_whisker_ends(rows: Sequence[Spec]) -> list[Spec]:
    ends = {"at least": "high", "at most": "low"}
    return [
        row | {"value": row[ends[row["bound"]]] or row["value"]} for row in rows if row["bound"]
    ]


def _figures(comparisons: Sequence[ComparisonRow]) -> list[CellFigure]:
    """A ratio of two lower bounds is drawn twice, to get an arrow each way."""
    return [
        CellFigure(each.target, each.level, each.ratio, bound)
        for each in comparisons
        for bound in (_EITHER_WAY if both_held_back(each) else [ratio_bound(each)])
    ]


def ratio_by_plan(
    comparisons: Sequence[ComparisonRow], palette: Palette, margin: float | None
) -> Spec:
    """A row for each plan, holding a mark for each target."""
    plans = list(dict.fromkeys(each.plan for each in comparisons))
    targets = list(dict.fromkeys(each.target for each in comparisons))
    room = 0.75 * (1 - 1 / len(targets))
    rows = [
        {
            "target": palette.label(each.target),
            "slot": plans.index(each.plan) + beside(targets.index(each.target), len(targets), room),
            "text": short_ratio(each) or "both held back",
            "end": each.ratio.high or each.ratio.value,
            "tip": f"{palette.label(each.target)}: {shown_ratio(each)}",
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
            *backdrop("x", axis, margin),
            layer(with_interval(rows), _WHISKER, y=y, color=palette.colour(targets), **span),
            points(rows, palette, targets, x=amount("value", **axis), y=y),
            layer(untipped(rows), beyond, x=amount("end", **axis), y=y, text={"field": "text"}),
        ],
    }


def _axis(comparisons: Sequence[ComparisonRow], margin: float | None) -> Spec:
    ends = [x for each in comparisons for x in (each.ratio.value, each.ratio.low, each.ratio.high)]
    baseline = shortened(one_line(baseline_name(comparisons)), 26)
    return around_one(f"Ratio to {baseline}", ends, margin or 0.05)


def backdrop(channel: str, axis: Spec, margin: float | None) -> list[Spec]:
    parity = {"type": "rule", "color": MUTED, "strokeWidth": 1}
    layers = [layer([{"value": 1}], parity, **{channel: amount("value", **axis)})]
    if margin:
        span = {channel: amount("low", **axis), f"{channel}2": {"field": "high"}}
        band = [{"low": 1 / (1 + margin), "high": 1 + margin}]
        layers.insert(0, layer(band, {"type": "rect", "color": BAND}, **span))
    return layers
