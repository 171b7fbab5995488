"""Trials in the order that they ran, so that drift is visible, and those that were not used."""

from collections import defaultdict
from collections.abc import Hashable, Sequence
from statistics import median

from stackmeter.analysis.results import Results, TrialResult
from stackmeter.analysis.trials import grouped
from stackmeter.report import figures
from stackmeter.report.blocks import Entry, Panel, Section, Table, TargetName
from stackmeter.report.charts.cell_figures import points
from stackmeter.report.charts.chart import Chart, Spec, amount, layer
from stackmeter.report.charts.palette import GRID, MUTED, Palette
from stackmeter.report.plan_view import PlanView
from stackmeter.report.text import one_line, shortened

_MOST_ROWS = 50


def trial_sections(results: Results, plans: list[PlanView], palette: Palette) -> list[Section]:
    """Only where single trials are in question: they drifted, spanned a pause or were not used."""
    if results.two_runs:  # their trials have no order in common
        return []
    views, panels = {plan.name: plan for plan in plans}, []
    is_asked = any(each.code in ("drift", "resumed") for each in results.warnings)
    drifting = [trial for trial in results.trials if is_asked and views[trial.plan].can_drift]
    if departures := _departures(drifting):
        title = "Drift over the run"
        caption = (
            "Each mark is the rate of one of JMeter's trials, against the median for its plan, "
            "target and level. An even scatter is noise; a slope or a step is the machine or a "
            "server changing. Vertical lines divide plans and starts."
        )
        chart = Chart("trials", title, _drift(departures, palette), wide=True)
        panels.append(Panel(title, caption, chart, wide=True))
    if unused := [trial for trial in results.trials if trial.invalid]:
        panels.append(_unused_panel(unused, views))
    return [Section("trials", "Trials", panels=panels)] if panels else []


def _departures(trials: list[TrialResult]) -> list[tuple[TrialResult, float]]:
    """Empty when no trial was repeated, since each would only be compared with itself."""
    usable = [(t, t.throughput) for t in trials if t.throughput is not None and not t.invalid]
    rates: defaultdict[Hashable, list[float]] = defaultdict(list)
    for trial, rate in usable:
        rates[trial.plan, trial.target, trial.level].append(rate)
    usual = {cell: median(own) for cell, own in rates.items() if len(own) > 1}
    return [
        (trial, rate / typical - 1)
        for trial, rate in usable
        if (typical := usual.get((trial.plan, trial.target, trial.level)))
    ]


def _unused_panel(trials: list[TrialResult], views: dict[str, PlanView]) -> Panel:
    def place(trial: TrialResult) -> tuple[str, str, str, str]:
        return (
            trial.plan,
            trial.target,
            views[trial.plan].level_name(trial.level),
            str(trial.invalid),
        )

    rows: list[list[Entry]] = [
        [plan, TargetName(target), level, reason, figures.whole(len(own))]
        for (plan, target, level, reason), own in grouped(trials, place).items()
    ]
    table = Table(
        ["Plan", "Target", "Level", "Reason", "Trials"], rows[:_MOST_ROWS], text_columns=4
    )
    caption = "Their rates are in no figure. results.json has every trial."
    return Panel("Trials that were not used", caption, table=table, wide=True, saved=False)


def _drift(departures: Sequence[tuple[TrialResult, float]], palette: Palette) -> Spec:
    """Each trial comes with how far its rate was from its cell's, as a share."""
    rows = [
        {
            "target": palette.label(trial.target),
            "order": order,
            "value": departure,
            "tip": one_line(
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
        letters = 110 * (end - first) // len(trials)
        name = shortened(one_line(trials[first].plan), letters) if letters >= 4 else ""
        stretches.append({"order": first + 0.5, "name": name})
    return stretches
