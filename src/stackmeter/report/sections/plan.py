"""A plan's section: its panels, in the order that a reader needs them."""

from dataclasses import replace

from stackmeter.analysis.results import Resources
from stackmeter.report import figures
from stackmeter.report.blocks import Entry, Panel, Section, Table, TargetName
from stackmeter.report.charts.latency import PERCENTILES
from stackmeter.report.plan_view import PlanView
from stackmeter.report.sections.arrivals import arrivals_panel
from stackmeter.report.sections.capacity import capacity_panels
from stackmeter.report.sections.failures import failure_panels
from stackmeter.report.sections.labels import label_panels
from stackmeter.report.sections.latency import (
    mean_latency_panel,
    percentile_entries,
    percentile_panel,
)
from stackmeter.report.sections.layout import failed_entry
from stackmeter.report.sections.resources import resource_panels
from stackmeter.report.sections.throughput import (
    grid_panels,
    ratio_panels,
    seconds_per_trial,
    throughput_panel,
)
from stackmeter.report.units import UNITS
from stackmeter.slug import slug


def plan_section(plan: PlanView, margin: float | None, dashboards: dict[str, str]) -> Section:
    """`dashboards` has a link for each target whose JMeter dashboard is there."""
    if plan.objective:
        panels = capacity_panels(plan, plan.objective, margin)
    else:
        panels = [
            *(_by_latency if plan.measure == "latency" else _by_throughput)(plan, margin),
            *failure_panels(plan),
            *resource_panels(plan),
            *label_panels(plan),
            _every_figure(plan),
        ]
    context: dict[str, object] = {"dashboards": dashboards}
    return Section(plan_anchor(plan), plan.name, _intro(plan), panels, "plan.html.j2", context)


def _by_throughput(plan: PlanView, margin: float | None) -> list[Panel]:
    rates = [throughput_panel(plan, unit) for unit in UNITS]
    if ratios := ratio_panels(plan, margin):
        rates += ratios
    else:  # given the whole row, so that the panels below stay in their pairs
        rates = [replace(panel, wide=True) for panel in rates]
    times = [mean_latency_panel(plan), percentile_panel(plan)]
    return [*grid_panels(plan), *(times + rates if plan.single_user else rates + times)]


def _by_latency(plan: PlanView, margin: float | None) -> list[Panel]:
    ratios, percentiles = ratio_panels(plan, margin), percentile_panel(plan)
    times = [mean_latency_panel(plan), *ratios]
    if plan.at_rates:
        return [arrivals_panel(plan), *times, replace(percentiles, wide=bool(ratios))]
    rates = (replace(throughput_panel(plan, unit), wide=not ratios) for unit in UNITS)
    return [*times, percentiles, *rates]


def plan_anchor(plan: PlanView) -> str:
    return f"plan-{slug(plan.name)}"


def _intro(plan: PlanView) -> str:
    requests = sum(total.requests for total in plan.totals)
    failed = sum(total.failed for total in plan.totals)
    trials = figures.counted(sum(total.trials for total in plan.totals), "trial")
    if plan.objective:
        trials += f", in search of the highest rate that keeps {plan.objective}"
    elif len(plan.levels) == 1:
        trials += f" {'with' if plan.levels[0].users else 'at'} {plan.level_name(plan.levels[0])}"
    elif plan.levels:
        trials += f" at {len(plan.levels)} levels"
    outcome = f"{failed:,} ({figures.percent(failed / requests)})" if failed else "None"
    return f"{figures.counted(requests, 'request')} in {trials}. {outcome} failed."


def _every_figure(plan: PlanView) -> Panel:
    rows: list[list[Entry]] = [
        [
            plan.level_name(cell.level) if cell.level else "All",
            TargetName(cell.target),
            figures.whole(cell.trials),
            figures.whole(cell.requests),
            failed_entry(cell),
            seconds_per_trial(cell),
            figures.whole(cell.concurrency),
            *percentile_entries(cell),
            _busy(cell.target_usage),
            _busy(cell.generator_usage),
        ]
        for cell in plan.cells
    ]
    headings = [
        *("Level", "Target", "Trials", "Requests", "Failed", "Seconds a trial", "Most in flight"),
        *PERCENTILES.values(),
        *("Target CPU", "Generator CPU"),
    ]
    caption = "Latency is in milliseconds. For CPU, 100% is one core."
    table = Table(headings, rows, text_columns=2)
    return Panel("Counts, percentiles and CPU use", caption, table=table, wide=True, folded=True)


def _busy(usage: Resources | None) -> str:
    return figures.UNKNOWN if not usage or usage.cores_busy is None else f"{usage.cores_busy:.0%}"
