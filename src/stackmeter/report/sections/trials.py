"""Trials in the order that they ran, so that drift is visible."""

from collections import defaultdict
from collections.abc import Hashable, Sequence
from statistics import median

from stackmeter.analysis.results import Estimate, Results, TrialResult
from stackmeter.report import figures
from stackmeter.report.blocks import Badge, Entry, Panel, Section, Table, TargetName
from stackmeter.report.charts.cell_figures import points
from stackmeter.report.charts.chart import Chart, Spec, amount, layer
from stackmeter.report.charts.palette import GRID, MUTED, Palette
from stackmeter.report.plan_view import PlanView
from stackmeter.report.text import one_line, shortened
from stackmeter.report.units import RATE_HEADING, rate_entry

_MOST_ROWS = 2000


def trial_sections(results: Results, plans: list[PlanView], palette: Palette) -> list[Section]:
    if not results.trials or results.two_runs:  # two runs' trials have no order in common
        return []
    views = {plan.name: plan for plan in plans}
    panels = []
    if departures := _departures([t for t in results.trials if views[t.plan].can_drift]):
        title = "Drift over the run"
        caption = (
            "Each mark is one trial's rate against the median for its plan, target and level. "
            "An even scatter is noise; a slope or a step is the machine or a server changing. "
            "Vertical lines divide plans and starts."
        )
        chart = Chart("trials", title, _drift(departures, palette), wide=True)
        panels.append(Panel(title, caption, chart, wide=True))
    caption = "Warm-up trials are left out, here and everywhere."
    if len(results.trials) > _MOST_ROWS:
        caption += f" These are the first {_MOST_ROWS:,}; results.json has them all."
    table = _table(results.trials[:_MOST_ROWS], views)
    panels.append(Panel("Every trial", caption, table=table, wide=True, folded=bool(panels)))
    intro = f"{figures.counted(len(results.trials), 'measured trial')}."
    if invalid := sum(1 for trial in results.trials if trial.invalid):
        intro += f" {invalid:,} could not be used; the table says why."
    return [Section("trials", "Trials", intro, panels)]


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


def _table(trials: list[TrialResult], views: dict[str, PlanView]) -> Table:
    rows: list[list[Entry]] = [
        [
            str(trial.id),
            trial.plan,
            TargetName(trial.target),
            views[trial.plan].load_name(trial.level) if trial.level else figures.UNKNOWN,
            figures.whole(trial.start),
            figures.whole(trial.round),
            figures.duration(trial.at_seconds),
            figures.whole(trial.requests),
            Badge(figures.whole(trial.failed), "bad") if trial.failed else "0",
            figures.number(trial.seconds),
            Badge(trial.invalid, "unsure") if trial.invalid else _rate(trial, views[trial.plan]),
        ]
        for trial in trials
    ]
    headings = ["Trial", "Plan", "Target", "Load", "Start", "Round", "Began at", "Requests"]
    every: list[Entry] = [*headings, "Failed", "Seconds", RATE_HEADING]
    return Table(every, rows, text_columns=3)


def _rate(trial: TrialResult, plan: PlanView) -> Entry:
    own = (cell for cell in plan.cells if (cell.target, cell.level) == (trial.target, trial.level))
    cell = next(own, None)
    return rate_entry(Estimate(value=trial.throughput), cell) if cell else figures.UNKNOWN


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
