"""Latency against the rate offered, for every trial of a plan's capacity searches."""

from statistics import median

from stackmeter.analysis.trials import grouped
from stackmeter.config.loads import Rate
from stackmeter.config.objective import Objective
from stackmeter.report import figures
from stackmeter.report.charts.chart import Spec, amount, layer
from stackmeter.report.charts.palette import MUTED, Palette
from stackmeter.report.charts.readings import points
from stackmeter.report.charts.scales import from_zero, wide_ranging
from stackmeter.report.plan_view import PlanView


def latency_by_rate(plan: PlanView, objective: Objective) -> Spec:
    palette, targets = Palette(plan.targets), [total.target for total in plan.totals]
    name = f"p{objective.percentile}"
    rows: list[Spec] = [
        {
            "target": palette.label(trial.target),
            "rate": trial.level.rate,
            "value": probe.latency_ms,
            "met": not probe.missed,
            "tip": f"{palette.label(trial.target)}, {trial.level}: {name} "
            f"{figures.whole(probe.latency_ms)} ms",
        }
        for trial in plan.trials
        if isinstance(trial.level, Rate) and not trial.invalid
        if (probe := trial.probe) and probe.latency_ms is not None
    ]
    medians = [
        {"target": target, "rate": rate, "value": median(row["value"] for row in alike)}
        for (target, rate), alike in grouped(rows, lambda r: (r["target"], r["rate"])).items()
    ]
    found = [
        {"target": palette.label(each.target), "rate": each.rate.value}
        for each in plan.capacities
        if each.rate.value
    ]
    limit = [{"value": objective.limit_ms, "text": f"limit: {objective.limit_ms:g} ms"}]
    x = amount("rate", **from_zero("Arrivals a second"))
    latencies = [0, 1.2 * objective.limit_ms, *(row["value"] for row in rows)]
    y = amount("value", **wide_ranging(f"{name} in milliseconds", latencies))
    colour, dashes = palette.colour(targets), {"type": "rule", "strokeDash": [4, 3]}
    hollow = {"type": "point", "filled": False, "size": 55, "opacity": 0.9}
    label = {"type": "text", "align": "left", "dy": -8, "color": MUTED}
    missed = [row for row in rows if not row["met"]]
    return {
        "layer": [
            layer(limit, dashes | {"color": MUTED}, y=y),
            layer(limit, label, x={"value": 4}, y=y, text={"field": "text"}),
            layer(found, dashes | {"strokeWidth": 1.5}, x=x, color=colour),
            layer(medians, {"type": "line", "opacity": 0.45}, x=x, y=y, color=colour),
            layer(missed, hollow, x=x, y=y, color=colour),
            points([row for row in rows if row["met"]], palette, targets, x=x, y=y),
        ],
    }
