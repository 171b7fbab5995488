"""One figure of every cell: against the level where there are several, as bars where not."""

from collections.abc import Sequence
from dataclasses import dataclass

from stackmeter.analysis.results import Estimate
from stackmeter.config.loads import AnyLevel
from stackmeter.report import figures
from stackmeter.report.charts.chart import Spec, amount, beside, layer, slots, untipped
from stackmeter.report.charts.palette import INK, SURFACE, Palette
from stackmeter.report.plan_view import PlanView

# An interval from few starts can be many times its value, and would flatten all the rest.
_HEADROOM = 1.4


@dataclass(frozen=True)
class Reading:
    target: str
    level: AnyLevel | None
    figure: Estimate


def readings_spec(
    plan: PlanView,
    readings: Sequence[Reading],
    axis: Spec,
    *,
    trials: Sequence[Reading] = (),
    dashed: Sequence[Reading] = (),
) -> Spec:
    """`trials` are drawn as small dots, and `dashed` as a second, lighter line."""
    if len(plan.levels) > 1:
        return _lines(plan, readings, axis, trials, dashed)
    return _bars(plan, readings, axis, trials)


def level_axis(plan: PlanView, last: str | None = None) -> Spec:
    load, length = ("Arrivals a second", "seconds") if plan.at_rates else ("Users", "requests")
    pairs = [[f"{part:,.12g}" for part in level.key] for level in plan.levels]
    labels: list[str | list[str]]
    if plan.users_vary and plan.requests_vary:
        title, labels = f"{load}, above {length} per trial", [*pairs]
    elif plan.requests_vary:
        title, labels = f"{length.capitalize()} per trial", [pair[1] for pair in pairs]
    else:
        title, labels = load, [pair[0] for pair in pairs]
    return slots([*labels, last] if last else labels, title)


def level_rows(plan: PlanView, readings: Sequence[Reading], room: float = 0) -> list[Spec]:
    """Rows placed on `level_axis`, where a reading of the whole plan comes last."""
    targets = list(dict.fromkeys(sorted((r.target for r in readings), key=plan.targets.index)))
    return [
        _row(plan, reading)
        | {
            "slot": (plan.levels.index(reading.level) if reading.level else len(plan.levels))
            + beside(targets.index(reading.target), len(targets), room),
            # A line joins only levels that differ in one thing.
            "line": reading.level.key[1] if reading.level and plan.users_vary else 0,
        }
        for reading in readings
        if reading.figure.value is not None
    ]


def with_interval(rows: Sequence[Spec]) -> list[Spec]:
    return untipped([row for row in rows if None not in (row["low"], row["high"])])


def points(rows: Sequence[Spec], palette: Palette, targets: Sequence[str], **place: Spec) -> Spec:
    mark = {"type": "point", "filled": True, "size": 75, "opacity": 1}
    outline = {"stroke": SURFACE, "strokeWidth": 1}
    colour, shape = palette.colour(targets), palette.shape(targets)
    return layer(rows, mark | outline, color=colour, shape=shape, **place)


def _row(plan: PlanView, reading: Reading) -> Spec:
    label = Palette(plan.targets).label(reading.target)
    where = f"{label}, {plan.level_name(reading.level)}" if reading.level else label
    tip = f"{where}: {figures.estimate(reading.figure)}"
    return {"target": label, "tip": tip, **reading.figure.model_dump()}


def _cut_to_fit(rows: Sequence[Spec], drawn: Sequence[Reading]) -> list[Spec]:
    top = _HEADROOM * max((reading.figure.value or 0 for reading in drawn), default=0)
    return [row | {"high": min(row["high"], top)} for row in with_interval(rows)]


def _lines(
    plan: PlanView,
    readings: Sequence[Reading],
    axis: Spec,
    trials: Sequence[Reading],
    dashed: Sequence[Reading],
) -> Spec:
    palette, targets = Palette(plan.targets), [reading.target for reading in readings]
    # Set a little apart, or one target's mark would hide another's.
    room = min(0.014 * len(plan.levels) * (len(set(targets)) - 1), 0.2)
    rows = level_rows(plan, readings, room)
    x, y, colour = level_axis(plan), amount("value", **axis), palette.colour(targets)
    joined = {"x": x, "color": colour, "detail": {"field": "line"}}
    band = {"type": "area", "opacity": 0.16, "clip": True}
    bounds = _cut_to_fit(rows, [*readings, *trials, *dashed])
    layers = [
        layer(bounds, band, y=amount("low", **axis), y2={"field": "high"}, **joined),
        layer(untipped(rows), {"type": "line", "strokeWidth": 2}, y=y, **joined),
    ]
    if dashed:
        dashes = {"type": "line", "strokeWidth": 1.25, "strokeDash": [4, 3]}
        layers.append(layer(untipped(level_rows(plan, dashed, room)), dashes, y=y, **joined))
    if trials:
        dots = untipped(level_rows(plan, trials, min(4 * room, 0.3)))
        dot = {"type": "circle", "size": 16, "opacity": 0.45}
        layers.append(layer(dots, dot, x=x, y=y, color=colour))
    return {"layer": [*layers, points(rows, palette, targets, x=x, y=y)]}


def _bars(
    plan: PlanView, readings: Sequence[Reading], axis: Spec, trials: Sequence[Reading]
) -> Spec:
    palette, targets = Palette(plan.targets), [reading.target for reading in readings]

    def placed(some: Sequence[Reading]) -> list[Spec]:
        known = (reading for reading in some if reading.figure.value is not None)
        return [_row(plan, each) | {"slot": targets.index(each.target)} for each in known]

    rows = placed(readings)
    x, y = amount("value", **axis), slots(list(map(palette.label, targets)), None, down=True)
    colour = palette.colour(targets) | {"legend": None}
    bar = {"type": "bar", "orient": "horizontal", "size": 20, "cornerRadius": 2}
    whisker = {"type": "rule", "strokeWidth": 1.5, "color": INK}
    bounds = _cut_to_fit(rows, [*readings, *trials])
    dot = {"type": "circle", "size": 16, "opacity": 0.6, "yOffset": 15}
    return {
        "height": max(44 * len(targets), 70),
        "layer": [
            layer(rows, bar, x=x | {"stack": None}, x2={"datum": 0}, y=y, color=colour),
            layer(bounds, whisker, x=amount("low", **axis), x2={"field": "high"}, y=y),
            layer(untipped(placed(trials)), dot, x=x, y=y, color=colour),
        ],
    }
