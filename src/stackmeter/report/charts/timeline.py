"""One figure of every imported file, against the time since the file began."""

from collections.abc import Callable, Sequence

from stackmeter.analysis.results import FileResult, Moment
from stackmeter.report.charts.chart import Spec, amount, layer
from stackmeter.report.charts.palette import Palette

Figure = Callable[[Moment], float | None]

_TIME_UNITS = (("Hours", 3600), ("Minutes", 60), ("Seconds", 1))


def timeline(
    files: Sequence[FileResult],
    palette: Palette,
    axis: Spec,
    figure: Figure,
    dashed: Figure | None = None,
) -> Spec:
    """A line for each file, in its side's colour. It breaks where the figure is unknown."""
    longest = max(file.timeline[-1].at_seconds + file.timeline[-1].seconds for file in files)
    unit, seconds = next((u for u in _TIME_UNITS if longest >= 5 * u[1]), _TIME_UNITS[-1])
    place = {
        "x": amount(
            "at",
            scale={"domain": [0, longest / seconds], "nice": False},
            axis={"title": f"{unit} since the first request", "grid": False, "format": ",~r"},
        ),
        "y": amount("value", **axis),
        "color": palette.colour(file.target for file in files),
        "detail": {"field": "file"},
    }

    def rows(of: Figure) -> list[Spec]:
        return [
            {
                "target": palette.label(file.target),
                "file": number,
                "at": (moment.at_seconds + moment.seconds / 2) / seconds,
                "value": of(moment),
            }
            for number, file in enumerate(files)
            for moment in file.timeline
        ]

    crowded = len(files) > len({file.target for file in files})
    line = {"type": "line", "strokeJoin": "round", "opacity": 0.7 if crowded else 1}
    layers = [
        layer(rows(figure), line | {"strokeWidth": 1.25 if crowded else 1.75}, **place),
        # A step between two empty ones has no line to show it.
        layer(_isolated(rows(figure)), {"type": "circle", "size": 20, "opacity": 1}, **place),
    ]
    if dashed:
        layers.append(layer(rows(dashed), line | {"strokeWidth": 1, "strokeDash": [4, 3]}, **place))
    return {"layer": layers}


def _isolated(rows: Sequence[Spec]) -> list[Spec]:
    def joins(place: int, other: int) -> bool:
        return (
            0 <= other < len(rows)
            and rows[other]["file"] == rows[place]["file"]
            and rows[other]["value"] is not None
        )

    return [
        row
        for place, row in enumerate(rows)
        if row["value"] is not None and not (joins(place, place - 1) or joins(place, place + 1))
    ]
