"""Every target on every plan in one picture: its tier, its figure, and a bar of its speed."""

from collections.abc import Sequence
from typing import NamedTuple

from stackmeter.report.charts.chart import Spec, amount, layer, slots, untipped
from stackmeter.report.charts.palette import BAND, BLUE, INK, MUTED, SURFACE
from stackmeter.report.text import one_line, shortened

_ROW_HEIGHT = 36
_FILLED = 0.9  # of a column's width, by the fastest target's bar


class Square(NamedTuple):
    row: int
    column: int
    text: str
    tip: str
    tier: int | None = None
    share: float = 0  # of the speed of the plan's fastest target


def league_chart(targets: Sequence[str], plans: Sequence[str], squares: Sequence[Square]) -> Spec:
    """`targets` and `plans` are the labels of its rows and columns."""
    x = slots([shortened(one_line(plan), 14) for plan in plans], None)
    x["axis"] |= {"orient": "top", "labelColor": INK, "labelFontWeight": "bold"}
    x["axis"] |= {"labelOverlap": False, "labelAlign": "left", "labelFlush": False}
    x["scale"] |= {"domain": [0, len(plans)]}
    y = slots(targets, None, down=True)
    y["field"] = "row"
    y["axis"] |= {"labelColor": INK}
    rows = [
        each._asdict()
        | {"slot": each.column, "end": each.column + _FILLED * each.share}
        | {"full": each.column + _FILLED}
        for each in squares
    ]
    top = [row for row in rows if row["tier"] == 1]
    lower = [row for row in rows if (row["tier"] or 0) > 1]
    rest = [row for row in rows if row["tier"] != 1 and row["share"]]

    def bars(own: Sequence[Spec], end: str, colour: str, opacity: float = 1) -> Spec:
        mark = {"type": "rule", "strokeWidth": 6, "yOffset": 11, "color": colour}
        return layer(untipped(own), mark | {"opacity": opacity}, x=x, x2=amount(end), y=y)

    def chips(own: Sequence[Spec], ground: str, ink: str) -> list[Spec]:
        disc = {"type": "circle", "size": 270, "opacity": 1, "xOffset": 8, "yOffset": -4}
        digit = {"type": "text", "fontSize": 13, "fontWeight": "bold", "dx": 8, "dy": -3.5}
        return [
            layer(untipped(own), disc | {"color": ground}, x=x, y=y),
            layer(untipped(own), digit | {"color": ink}, x=x, y=y, text={"field": "tier"}),
        ]

    def figures(own: Sequence[Spec], indent: int) -> Spec:
        mark = {"type": "text", "align": "left", "dx": indent, "dy": -3}
        return layer(own, mark, x=x, y=y, text={"field": "text"})

    return {
        "height": _ROW_HEIGHT * len(targets),
        "layer": [
            bars(rows, "full", BAND),
            bars(top, "end", BLUE),
            bars(rest, "end", MUTED, 0.7),
            *chips(top, BLUE, SURFACE),
            *chips(lower, BAND, INK),
            figures([*top, *lower], 20),
            figures([row for row in rows if not row["tier"]], 0),
        ],
    }
