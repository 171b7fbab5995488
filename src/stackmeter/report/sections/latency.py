"""A plan's latency, by level and by percentile."""

from collections.abc import Iterable

from stackmeter.analysis.results import Cell, Estimate
from stackmeter.report import figures
from stackmeter.report.blocks import Entry, Noted, Panel, Table, TargetName
from stackmeter.report.charts.cell_figures import cell_chart, with_failures_noted
from stackmeter.report.charts.chart import from_zero, wide_ranging
from stackmeter.report.charts.latency import PERCENTILES, by_percentile
from stackmeter.report.failing import mostly_failed, time_of
from stackmeter.report.plan_view import PlanView
from stackmeter.report.sections.layout import cell_figures, cell_table, marked, plan_panel

_MOST_ROWS = 15


def _caption(plan: PlanView) -> str:
    whose = " These are from JMeter's short trials." if plan.cross_checks else ""
    return f"Failed requests included; lower is better.{whose}"


def mean_latency_panel(plan: PlanView, title: str | None = None) -> Panel:
    means = cell_figures(plan.cells, mean_latency)
    caption = _caption(plan)
    if len(plan.levels) > 1:
        worst = cell_figures(plan.cells, lambda cell: Estimate(value=time_of(cell, "max")))
        ends = [end for each in means + worst for end in (each.figure.value, each.figure.low)]
        axis = wide_ranging("Milliseconds", ends)
        spec = cell_chart(plan, means, axis, dashed=worst)
        caption = f"The mean with its 95% interval and, dashed, the worst case. {caption}"
    else:
        spec = cell_chart(plan, means, from_zero("Mean milliseconds"))
        caption = f"The mean, with its 95% interval where trials were repeated. {caption}"

    def entry(cell: Cell) -> Entry:
        worst = f"worst {figures.milliseconds(cell.latency_ms.max)}"
        return marked(plan, cell, Noted(figures.estimate(mean_latency(cell)), worst))

    table = cell_table(plan, "Milliseconds", entry)
    only_errors = all(map(mostly_failed, plan.cells))
    chart = None if only_errors else with_failures_noted(plan, spec, plan.cells)
    return plan_panel(plan, "latency", title or "Mean and worst latency", caption, chart, table)


def percentile_panel(plan: PlanView) -> Panel:
    caption = _caption(plan)
    if len(plan.levels) > 1 and len(plan.cells) <= _MOST_ROWS:
        rows = [[plan.level_name(cell.level), *_row(cell)] for cell in plan.cells + plan.totals]
        table = Table(["Milliseconds", "Target", *PERCENTILES.values()], rows, text_columns=2)
        caption = f"The chart covers all levels. {caption}"
    else:
        table = Table(["Milliseconds", *PERCENTILES.values()], list(map(_row, plan.totals)))
    title = "Latency by percentile"
    chart = None if all(map(mostly_failed, plan.totals)) else by_percentile(plan)
    return plan_panel(plan, "percentiles", title, caption, chart, table)


def _row(cell: Cell) -> list[Entry]:
    return [TargetName(cell.target), *percentile_entries(cell)]


def percentile_entries(cell: Cell, fields: Iterable[str] = PERCENTILES) -> list[Entry]:
    return [figures.milliseconds(time_of(cell, field)) for field in fields]


def mean_latency(cell: Cell) -> Estimate:
    known = cell.mean_latency_ms.value is not None and not mostly_failed(cell)
    return cell.mean_latency_ms if known else Estimate(value=time_of(cell, "mean"))
