"""A plan's section: its heading, and the panels that several kinds of load share."""

from stackmeter.analysis.results import Cell, Resources
from stackmeter.report import figures
from stackmeter.report.blocks import Entry, Panel, Section, Table, TargetName
from stackmeter.report.charts.latency import PERCENTILES
from stackmeter.report.plan_view import PlanView
from stackmeter.report.sections.failures import failure_panels
from stackmeter.report.sections.labels import label_panels
from stackmeter.report.sections.latency import (
    percentile_entries,
)
from stackmeter.report.sections.layout import failed_entry
from stackmeter.report.sections.ranking import ranking_panels
from stackmeter.report.sections.resources import growth_panels, resource_panels


def plan_section(plan: PlanView, dashboards: dict[str, str]) -> Section:
    """`dashboards` has a link for each target whose JMeter dashboard is there."""
    context: dict[str, object] = {"dashboards": dashboards, "palette": plan.palette}
    # Failures come before the speeds that they undermine.
    panels = [
        *(failure_panels(plan) if plan.failing else []),
        *ranking_panels(plan),
        *plan.panels(),
    ]
    if plan.overloads:  # it has no detail panels, which is where the others have this one
        panels += growth_panels(plan)
    return Section(plan.anchor, plan.name, _intro(plan), panels, "plan.html.j2", context)


def detail_panels(plan: PlanView) -> list[Panel]:
    """What follows the main panels wherever the levels were set beforehand."""
    failures = [] if plan.failing else failure_panels(plan)
    return [*failures, *resource_panels(plan), *label_panels(plan), _every_figure(plan)]


def seconds_per_trial(cell: Cell) -> str:
    return figures.number(cell.seconds / cell.trials if cell.seconds and cell.trials else None)


def _intro(plan: PlanView) -> str:
    requests = sum(total.requests for total in plan.totals)
    failed = sum(total.failed for total in plan.totals)
    trials = figures.counted(sum(total.trials for total in plan.totals), "trial") + plan.extent()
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
