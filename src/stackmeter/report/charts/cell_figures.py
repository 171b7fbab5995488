"""One figure of every cell: against the level where there are several, as bars where not."""

from collections.abc import Sequence
from dataclasses import dataclass

from stackmeter.analysis.results import Cell, Estimate
from stackmeter.config.loads import AnyLevel
from stackmeter.report import figures
from stackmeter.report.charts.chart import (
    Spec,
    amount,
    beside,
    keyed,
    layer,
    slots,
    untipped,
)
from stackmeter.report.charts.palette import INK, SURFACE, Palette
from stackmeter.report.failing import failure_mark, mostly_failed
from stackmeter.report.plan_view import PlanView
from stackmeter.report.wording.phrases import listed


@dataclass(frozen=True)
class CellFigure:
    target: str
    level: AnyLevel | None
    figure: Estimate
    bound: figures.Bound | None = None  # the truth may be any distance beyond it


def cell_chart(
    plan: PlanView,
    plotted: Sequence[CellFigure],
    axis: Spec,
    *,
    trials: Sequence[CellFigure] = (),
    dashed: Sequence[CellFigure] = (),
    limit: str = "The generator",
) -> Spec:
    """`trials` are drawn as small dots, and `dashed` as a second, lighter line.

    `limit` names what made any figure a lower bound.
    """
    if len(plan.levels) > 1:
        spec, arrow = _lines(plan, plotted, axis, trials, dashed), "↑"
    else:
        spec, arrow = _bars(plan, plotted, axis, trials), "→"
    if any(each.bound for each in plotted):
        spec = keyed(spec, f"{arrow} {limit} was the limit: the target can do at least this")
    return spec


def with_failures_noted(plan: PlanView, spec: Spec, cells: Sequence[Cell]) -> Spec:
    """Says in a chart of response times what failed requests did to it."""
    left_out = [plan.palette.label(cell.target) for cell in cells if mostly_failed(cell)]
    if left_out:
        spec = keyed(spec, f"Not drawn where most requests failed: {listed(left_out)}")
    if any(failure_mark(cell) and not mostly_failed(cell) for cell in cells):
        spec = keyed(spec, "Failed requests can make a target look quicker than it is")
    return spec


def arrows(
    rows: Sequence[Spec], colour: Spec, *, across: bool = False, **place: Spec
) -> list[Spec]:
    """An arrow from each figure that is a bound, towards where the truth may be."""
    layers = []
    for bound, sign, glyphs in (("at least", 1, "↑→"), ("at most", -1, "↓←")):
        if own := [row for row in rows if row["bound"] == bound]:
            offset = {"dx": 14 * sign} if across else {"dy": -14 * sign}
            mark = {"type": "text", "text": glyphs[across], "fontSize": 18, "fontWeight": "bold"}
            layers.append(layer(untipped(own), mark | offset, color=colour, **place))
    return layers


def level_axis(plan: PlanView, last: str | None = None) -> Spec:
    load, length = plan.level_parts
    pairs = [[f"{part:,.12g}" for part in level.key] for level in plan.levels]
    labels: list[str | list[str]]
    if plan.loads_vary and plan.lengths_vary:
        title, labels = f"{load}, above {length} per trial", [*pairs]
    elif plan.lengths_vary:
        title, labels = f"{length.capitalize()} per trial", [pair[1] for pair in pairs]
    else:
        title, labels = load, [pair[0] for pair in pairs]
    return slots([*labels, last] if last else labels, title)


def level_rows(plan: PlanView, plotted: Sequence[CellFigure], room: float = 0) -> list[Spec]:
    """Rows placed on `level_axis`, where a figure of the whole plan comes last."""
    targets = list(dict.fromkeys(sorted((r.target for r in plotted), key=plan.targets.index)))
    return [
        _row(plan, cell)
        | {
            "slot": (plan.levels.index(cell.level) if cell.level else len(plan.levels))
            + beside(targets.index(cell.target), len(targets), room),
            # A line joins only levels that differ in one thing.
            "line": cell.level.key[1] if cell.level and plan.loads_vary else 0,
        }
        for cell in plotted
        if cell.figure.value is not None
    ]


def with_interval(rows: Sequence[Spec]) -> list[Spec]:
    return untipped([row for row in rows if None not in (row["low"], row["high"])])


def points(rows: Sequence[Spec], palette: Palette, targets: Sequence[str], **place: Spec) -> Spec:
    mark = {"type": "point", "filled": True, "size": 75, "opacity": 1}
    outline = {"stroke": SURFACE, "strokeWidth": 1}
    colour, shape = palette.colour(targets), palette.shape(targets)
    return layer(rows, mark | outline, color=colour, shape=shape, **place)


def _row(plan: PlanView, cell: CellFigure) -> Spec:
    label = plan.palette.label(cell.target)
    where = f"{label}, {plan.level_name(cell.level)}" if cell.level else label
    tip = f"{where}: {figures.estimate(cell.figure).bounded(cell.bound)}"
    return {"target": label, "tip": tip, "bound": cell.bound, **cell.figure.model_dump()}


def _lines(
    plan: PlanView,
    plotted: Sequence[CellFigure],
    axis: Spec,
    trials: Sequence[CellFigure],
    dashed: Sequence[CellFigure],
) -> Spec:
    palette, targets = plan.palette, [cell.target for cell in plotted]
    # Set a little apart, or one target's mark would hide another's.
    room = min(0.014 * len(plan.levels) * (len(set(targets)) - 1), 0.2)
    rows = level_rows(plan, plotted, room)
    x, y, colour = level_axis(plan), amount("value", **axis), palette.colour(targets)
    joined = {"x": x, "color": colour, "detail": {"field": "line"}}
    whisker = {"type": "rule", "strokeWidth": 1.5}
    span = {"y": amount("low", **axis), "y2": {"field": "high"}}
    layers = [
        layer(with_interval(rows), whisker, x=x, color=colour, **span),
        layer(untipped(rows), {"type": "line", "strokeWidth": 2}, y=y, **joined),
    ]
    if dashed:
        dashes = {"type": "line", "strokeWidth": 1.25, "strokeDash": [4, 3]}
        layers.append(layer(untipped(level_rows(plan, dashed, room)), dashes, y=y, **joined))
    if trials:
        dots = untipped(level_rows(plan, trials, min(4 * room, 0.3)))
        dot = {"type": "circle", "size": 16, "opacity": 0.45}
        layers.append(layer(dots, dot, x=x, y=y, color=colour))
    layers += arrows(rows, colour, x=x, y=y)
    return {"layer": [*layers, points(rows, palette, targets, x=x, y=y)]}


def _bars(
    plan: PlanView, plotted: Sequence[CellFigure], axis: Spec, trials: Sequence[CellFigure]
) -> Spec:
    palette, targets = plan.palette, [cell.target for cell in plotted]

    def placed(some: Sequence[CellFigure]) -> list[Spec]:
        known = (cell for cell in some if cell.figure.value is not None)
        return [_row(plan, each) | {"slot": targets.index(each.target)} for each in known]

    rows = placed(plotted)
    x, y = amount("value", **axis), slots(list(map(palette.label, targets)), None, down=True)
    colour = palette.colour(targets) | {"legend": None}
    bar = {"type": "bar", "orient": "horizontal", "size": 20, "cornerRadius": 2}
    whisker = {"type": "rule", "strokeWidth": 1.5, "color": INK}
    ends = [row | {"value": row["high"] or row["value"]} for row in rows]
    dot = {"type": "circle", "size": 16, "opacity": 0.6, "yOffset": 15}
    return {
        "height": max(44 * len(targets), 70),
        "layer": [
            layer(rows, bar, x=x | {"stack": None}, x2={"datum": 0}, y=y, color=colour),
            layer(with_interval(rows), whisker, x=amount("low", **axis), x2={"field": "high"}, y=y),
            layer(untipped(placed(trials)), dot, x=x, y=y, color=colour),
            *arrows(ends, colour, across=True, x=x, y=y),
        ],
    }
