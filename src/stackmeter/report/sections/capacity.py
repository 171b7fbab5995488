"""A capacity search: the rate that each target sustained, and the trials that found it."""

from dataclasses import replace

from stackmeter.analysis.results import Estimate, TrialResult
from stackmeter.config.objective import Objective
from stackmeter.report import figures
from stackmeter.report.blocks import Badge, Entry, Panel, Table, TargetName
from stackmeter.report.charts.capacity import latency_by_rate
from stackmeter.report.charts.chart import Chart
from stackmeter.report.charts.readings import Reading, readings_spec
from stackmeter.report.charts.scales import from_zero
from stackmeter.report.headlines import capacity_figure
from stackmeter.report.plan_view import PlanView
from stackmeter.report.sections.layout import cell_table, plan_panel
from stackmeter.report.sections.throughput import ratio_panels
from stackmeter.slug import slug

_MISSES = {"latency": "too slow", "failures": "too many failed", "backlog": "queue grew"}


def capacity_panels(plan: PlanView, objective: Objective, margin: float | None) -> list[Panel]:
    whole = replace(plan, levels=[])  # the rates that were tried are not levels to compare at
    ratios = ratio_panels(whole, margin)
    title = "Latency against rate"
    caption = (
        "Each mark is one trial; a hollow one missed the objective. Latency counts from when a "
        "request was due. Upright lines are the capacities."
    )
    names = f"{slug(plan.name)}_latency-by-rate", f"{plan.name}: {title}"
    chart = Chart(*names, latency_by_rate(plan, objective), wide=True, shrinks=True)
    return [
        Panel(title, caption, chart, wide=True),
        replace(_capacity_panel(whole), wide=not ratios),
        *ratios,
        _every_trial(plan, objective),
    ]


def _capacity_panel(plan: PlanView) -> Panel:
    rates = [Reading(each.target, None, each.rate) for each in plan.capacities]
    searches = [
        Reading(each.target, None, Estimate(value=found.rate))
        for each in plan.capacities
        for found in each.searches
    ]
    axis = from_zero("Arrivals a second")
    spec = readings_spec(plan, rates, axis, trials=searches) if rates else None
    table = cell_table(plan, "A second", lambda total: capacity_figure(plan.capacity(total.target)))
    caption = (
        "The highest rate that met the objective with no growing queue. Each small dot is one "
        "search, and whiskers are 95% intervals."
    )
    return plan_panel(plan, "capacity", "Capacity", caption, spec, table)


def _every_trial(plan: PlanView, objective: Objective) -> Panel:
    in_order = sorted(plan.trials, key=lambda t: (t.round or 0, plan.targets.index(t.target)))
    rows: list[list[Entry]] = [
        [
            figures.whole(trial.round),
            TargetName(trial.target),
            figures.rate(trial.level.key[0]),
            figures.whole(trial.probe.latency_ms),
            figures.whole(trial.failed),
            _outcome(trial),
        ]
        for trial in in_order
        if trial.level and trial.probe
    ]
    percentile = f"p{objective.percentile} ms"
    table = Table(["Search", "Target", "Offered", percentile, "Failed", "Objective"], rows, 2)
    caption = "A search overloads its target on purpose, so misses here are no fault."
    return Panel("Every search, trial by trial", caption, table=table, wide=True, folded=True)


def _outcome(trial: TrialResult) -> Badge:
    if trial.invalid or not trial.probe:
        return Badge("not used", "unsure")
    if trial.probe.generator_gave_out:
        return Badge("generator gave out", "unsure")
    return Badge(_MISSES[trial.probe.missed], "bad") if trial.probe.missed else Badge("met", "good")
