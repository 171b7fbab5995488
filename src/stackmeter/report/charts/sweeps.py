"""A figure against the values of a swept parameter, with a band for its interval."""

from collections.abc import Sequence
from typing import NamedTuple

from stackmeter.analysis.results import Estimate
from stackmeter.report import figures
from stackmeter.report.charts.cell_figures import arrows, points, with_interval
from stackmeter.report.charts.chart import Spec, amount, keyed, layer, slots, untipped
from stackmeter.report.charts.palette import BAND, MUTED, Palette
from stackmeter.report.text import one_line, shortened

_WIDEST_BAND = 2  # times its figure; a wider one would flatten the curve and tell nothing


class Mark(NamedTuple):
    line: str  # a name in the palette
    value: str
    figure: Estimate
    bound: figures.Bound | None = None
    words: str = ""  # to write above it


def curve(
    parameter: str,
    values: Sequence[str],
    marks: Sequence[Mark],
    palette: Palette,
    axis: Spec,
    *,
    margin: tuple[float, float] | None = None,
    crossings: Sequence[tuple[str, str]] = (),
) -> Spec:
    """`margin` is shaded across the chart, and each of `crossings` marked between its values."""
    rows = [
        {
            "target": palette.label(each.line),
            "slot": values.index(each.value),
            "tip": f"{palette.label(each.line)}, {one_line(parameter)}={one_line(each.value)}: "
            f"{figures.estimate(each.figure).bounded(each.bound)}",
            "bound": each.bound,
            "words": each.words,
            **each.figure.model_dump(),
        }
        for each in marks
        if each.figure.value
    ]
    lines = list(dict.fromkeys(each.line for each in marks))
    labels = [shortened(one_line(value), max(6, 50 // len(values))) or '""' for value in values]
    x, y = slots(labels, one_line(parameter)), amount("value", **axis)
    colour, span = palette.colour(lines), {"y": amount("low", **axis), "y2": {"field": "high"}}
    bands = [row for row in with_interval(rows) if row["high"] < _WIDEST_BAND * row["value"]]
    shaded = [{"low": margin[0], "high": margin[1]}] if margin else []
    edges = [{"slot": values.index(value)} for between in crossings for value in between]
    above = {"type": "text", "dy": -16, "fontWeight": "bold"}
    spec: Spec = {
        "layer": [
            layer(shaded, {"type": "rect", "color": BAND}, **span),
            layer(edges, {"type": "rule", "color": MUTED, "strokeDash": [4, 3]}, x=x),
            layer(bands, {"type": "area", "opacity": 0.2, "clip": True}, x=x, color=colour, **span),
            layer(untipped(rows), {"type": "line", "strokeWidth": 2}, x=x, y=y, color=colour),
            *arrows([row for row in rows if not row["words"]], colour, x=x, y=y),
            points(rows, palette, lines, x=x, y=y),
            layer(
                untipped([r for r in rows if r["words"]]), above, x=x, y=y, text={"field": "words"}
            ),
        ]
    }
    if any(each.bound for each in marks):
        spec = keyed(spec, "Arrows: the generator was the limit, so the truth may lie that way")
    return keyed(spec, "Two targets cross between the dashed lines") if crossings else spec
