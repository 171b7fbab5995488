"""Every trial in the order that it ran, against what was usual for it."""

from collections.abc import Sequence

from stackmeter.analysis.results import TrialResult
from stackmeter.report import figures
from stackmeter.report.charts.chart import Spec, amount, layer
from stackmeter.report.charts.palette import GRID, MUTED, Palette
from stackmeter.report.charts.readings import points
from stackmeter.report.text import printable, shortened


def drift(departures: Sequence[tuple[TrialResult, float]], palette: Palette) -> Spec:
    """Each trial comes with how far its rate was from its cell's, as a share."""
    rows = [
        {
            "target": palette.label(trial.target),
            "order": order,
            "value": departure,
            "tip": printable(
                f"Trial {trial.id}: {trial.plan}, {trial.target}, {trial.level or 'whole file'}: "
                f"{figures.number(trial.throughput)} requests a second"
            ),
        }
        for order, (trial, departure) in enumerate(departures, 1)
    ]
    reach = max(0.1, *(abs(departure) * 1.25 for _, departure in departures))
    x = amount(
        "order",
        scale={"domain": [0.5, len(rows) + 0.5], "nice": False, "zero": False},
        axis={"title": "Trials, in the order they ran", "grid": False, "tickMinStep": 1},
    )
    y = amount(
        "value",
        scale={"domain": [max(-reach, -1), reach]},
        axis={
            "title": "Throughput",
            "labelExpr": "datum.value ? format(datum.value, '+.0%') : 'usual'",
        },
    )
    dots = points(rows, palette, [trial.target for trial, _ in departures], x=x, y=y)
    dots["mark"] |= {"size": 36, "strokeWidth": 0, "opacity": 0.85}
    stretches = _stretches([trial for trial, _ in departures])
    caption = {"type": "text", "align": "left", "baseline": "top", "dx": 4, "color": MUTED}
    return {
        "layer": [
            layer(stretches, {"type": "rule", "color": GRID}, x=x),
            layer(stretches, caption, x=x, y={"value": 2}, text={"field": "name"}),
            layer([{"value": 0}], {"type": "rule", "color": MUTED}, y=y),
            dots,
        ]
    }


def _stretches(trials: Sequence[TrialResult]) -> list[Spec]:
    """Where the plan or the start changes, named where there is room."""
    keys = [(trial.plan, trial.start) for trial in trials]
    firsts = [place for place, key in enumerate(keys) if place == 0 or key != keys[place - 1]]
    stretches = []
    for first, end in zip(firsts, [*firsts[1:], len(trials)], strict=True):
        letters = 130 * (end - first) // len(trials)
        name = shortened(printable(trials[first].plan), letters) if letters >= 4 else ""
        stretches.append({"order": first + 0.5, "name": name})
    return stretches
