"""One trend over the runs, with its intervals, its steps and the changes of machine or load."""

import json
import math
from collections.abc import Sequence
from statistics import quantiles

from stackmeter.analysis.history.model import Figure, History, Point, Series, Step, Trend
from stackmeter.analysis.results import Estimate
from stackmeter.report import figures
from stackmeter.report.charts.chart import (
    Spec,
    amount,
    around_one,
    from_zero,
    keyed,
    layer,
    marked,
    untipped,
)
from stackmeter.report.charts.palette import MUTED, SURFACE, Palette
from stackmeter.report.charts.ratios import backdrop
from stackmeter.report.history import wording
from stackmeter.report.text import one_line, shortened

_PALETTE = Palette(["figure", "step"])
_FIGURE, _STEP = _PALETTE.look("figure")[0], _PALETTE.look("step")[0]
_UNITS = {"throughput": "requests/s", "capacity": "arrivals/s", "memory": "MB"}
_TICKS = 5
_CROWDED = 60  # runs


def shown(series: Series, figure: Figure, point: Point) -> Estimate:
    """In the unit of the chart's axis."""
    if series.basis == "own" and figure.metric == "memory":
        return Estimate(**{part: value and value / 1e6 for part, value in point.figure})
    return point.figure


def written(series: Series, figure: Figure, point: Point) -> figures.Rounded:
    write = figures.estimate if series.basis == "own" else figures.ratio
    return write(shown(series, figure, point))


def unit(series: Series, figure: Figure) -> str:
    if series.basis == "own" or series.baseline is None:
        return _UNITS.get(figure.metric, "ms")
    name = wording.short_commit(series.baseline) or one_line(series.baseline.name)
    return f"ratio to {shortened(name, 20)}"


def trend_chart(history: History, series: Series, trend: Trend, steps: Sequence[Step]) -> Spec:
    mixed = len({point.generator for point in trend.points}) > 1
    rows: list[Spec] = [
        {
            "run": point.run,
            "doubt": bool(point.doubt),
            "shape": "diamond" if mixed and point.generator == "wrk" else "circle",
            "tip": _tip(history, series, trend, point),
            **shown(series, trend, point).model_dump(),
        }
        for point in trend.points
    ]
    axis = _y_axis(series, trend, rows)
    x, y = _x_axis(history, series), amount("value", **axis)
    crowded = len(history.runs) > _CROWDED
    dot = {"type": "point", "size": 10 if crowded else 45, "opacity": 1, "stroke": _FIGURE}
    whisker = {"type": "rule", "color": _FIGURE, "opacity": 0.3 if crowded else 0.5, "clip": True}
    span = {"y": amount("low", **axis), "y2": {"field": "high"}}
    spans = untipped([row for row in rows if row["low"] and row["high"]])
    changes = {change.run for change in history.changes if change.plan in (None, series.plan)}
    dashed = {"type": "rule", "color": MUTED, "strokeDash": [3, 3]}
    doubts = [{"run": step.earliest - 0.5, "end": step.latest - 0.5} for step in steps]
    absent = [
        {"run": run, "tip": one_line(f"{wording.run_name(history, run, series.target)}: {reason}")}
        for run, reason in series.left_out.items()
    ]
    cross = {"type": "text", "text": figures.TIMES, "color": MUTED, "fontSize": 15, "dy": -6}
    place = {"x": x, "y": y, "shape": {"field": "shape", "scale": None}}
    spec: Spec = {
        "height": 180,
        "layer": [
            *([] if series.basis == "own" else backdrop("y", axis, series.margin)),
            layer(
                doubts, {"type": "rect", "color": _STEP, "opacity": 0.15}, x=x, x2={"field": "end"}
            ),
            layer([{"run": run - 0.5} for run in sorted(changes)], dashed, x=x),
            layer(
                [{"run": step.run - 0.5} for step in steps],
                {"type": "rule", "color": _STEP, "strokeWidth": 2},
                x=x,
            ),
            layer(spans, whisker, x=x, **span),
            layer([row for row in rows if not row["doubt"]], dot | {"fill": _FIGURE}, **place),
            layer([row for row in rows if row["doubt"]], dot | {"fill": SURFACE}, **place),
            layer(absent, cross, x=x, y={"value": "height"}),
        ],
    }
    for line, applies in {
        "An orange line is a step": steps,
        "A dashed line is a change of machine, settings or load": changes,
        "Diamonds are wrk's figures, and dots JMeter's": mixed,
        "A hollow mark is in doubt, and was not searched": any(row["doubt"] for row in rows),
        "A cross is a run that is left out": absent,
    }.items():
        spec = keyed(spec, line) if applies else spec
    bottom, top = axis["scale"]["domain"]
    above = [row | {"value": top} for row in spans if row["high"] > top]
    below = [row | {"value": bottom} for row in spans if row["low"] < bottom]
    at_edge = {"x": x, "y": y, "color": {"value": _FIGURE}}
    spec = marked(spec, above, "▲", "The interval goes on above the chart", at_edge)
    return marked(spec, below, "▼", "The interval goes on below the chart", at_edge)


def _tip(history: History, series: Series, trend: Trend, point: Point) -> str:
    name = wording.run_name(history, point.run, series.target)
    subject = shortened(series.measured[point.run].commit_subject or "", 60)
    doubt = f"; {point.doubt}" if point.doubt else ""
    return one_line(f"{name} {subject}".strip() + f": {written(series, trend, point)}{doubt}")


def _x_axis(history: History, series: Series) -> Spec:
    count = len(history.runs)
    ticks = list(range(0, count, math.ceil(count / _TICKS)))
    names = {run: one_line(wording.short_commit(each)) for run, each in series.measured.items()}
    # As in `slots`, JSON and a leading space keep any name a string to Vega.
    labels = {
        run: [str(run + 1), f" {names.get(run) or history.runs[run].began.strftime('%b %d')}"]
        for run in ticks
    }
    return amount(
        "run",
        scale={"domain": [-0.5, count - 0.5], "nice": False, "zero": False},
        axis={
            "title": None,
            "values": ticks,
            "tickCount": count + 1,
            "labelExpr": f"{json.dumps(labels)}[datum.value]",
            "grid": False,
        },
    )


def _y_axis(series: Series, trend: Trend, rows: Sequence[Spec]) -> Spec:
    """A few very wide intervals are cut off, so that they do not flatten the rest."""
    values = [row["value"] for row in rows]
    lows, highs = ([row[end] or row["value"] for row in rows] * 2 for end in ("low", "high"))
    low = max(quantiles(lows, n=10, method="inclusive")[0], min(values) / 2)
    high = min(quantiles(highs, n=10, method="inclusive")[-1], max(values) * 2)
    slack = (high - low) / 2
    ends = [low, high, *(end for end in lows + highs if low - slack <= end <= high + slack)]
    if series.basis != "own":
        return around_one(unit(series, trend), values + ends, series.margin)
    return from_zero(unit(series, trend)) | {"scale": {"domain": [0, max(values + ends) * 1.08]}}
