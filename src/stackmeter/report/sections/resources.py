"""What a plan cost each target in CPU time and memory."""

from stackmeter.analysis.memory import Growth, typical_growth
from stackmeter.analysis.results import Cell, Estimate, Resources
from stackmeter.report import figures
from stackmeter.report.blocks import Entry, Noted, Panel, Table, TargetName
from stackmeter.report.charts.cell_figures import cell_chart
from stackmeter.report.charts.chart import Chart, from_zero
from stackmeter.report.charts.memory import memory_chart
from stackmeter.report.failing import mostly_failed
from stackmeter.report.plan_view import PlanView
from stackmeter.report.sections.layout import cell_figures, cell_table, marked, plan_panel
from stackmeter.report.wording.phrases import GENERATORS, listed
from stackmeter.slug import slug


def resource_panels(plan: PlanView) -> list[Panel]:
    """None for a plan whose targets were all given by URL, and so could not be watched."""
    watched = [total.target for total in plan.totals if total.target_usage]
    sound = (cell for cell in plan.cells if cell.target in watched and not mostly_failed(cell))
    cells, panels = [_standing(plan, cell) for cell in sound], []
    if any(_cpu(cell.target_usage).value is not None for cell in cells):
        cpu = cell_figures(cells, lambda cell: _cpu(cell.target_usage))
        spec = cell_chart(plan, cpu, from_zero("CPU milliseconds a request"))
        table = cell_table(
            plan,
            "CPU milliseconds",
            lambda c: marked(plan, c, _cpu_entry(_standing(plan, c))),
            watched,
        )
        title = "CPU time per request" + plan.mark
        panels.append(plan_panel(plan, "cpu", title, _cpu_caption(plan), spec, table))
    if any(_peak(cell) for cell in cells):
        peaks = cell_figures(cells, lambda cell: Estimate(value=_peak(cell, 1e6)))
        spec = cell_chart(plan, peaks, from_zero("Megabytes"))
        table = cell_table(
            plan,
            "Peak memory",
            lambda c: marked(plan, c, figures.size(_peak(_standing(plan, c)))),
            watched,
        )
        caption = "The most that the target's processes held during a trial; lower is better."
        panels.append(plan_panel(plan, "memory", "Memory" + plan.mark, caption, spec, table))
    return panels + growth_panels(plan)


def growth_panels(plan: PlanView) -> list[Panel]:
    courses = [course for course in plan.results.memory if course.plan == plan.name]
    rows: list[list[Entry]] = [
        [TargetName(target), *_growth_entries(growth)]
        for target in plan.targets
        if (growth := typical_growth(course for course in courses if course.target == target))
    ]
    if not rows:
        return []
    title = "Growth with requests served"
    caption = (
        "Each line is the memory of one start of a target, and the table gives its median start. "
        "A leak keeps climbing after warm-up. A step may only be a heavier load, or a runtime that "
        "has enlarged its heap."
    )
    names = f"{slug(plan.name)}_memory-by-requests", f"{plan.title}: Memory against requests served"
    chart = Chart(*names, memory_chart(courses, plan.palette), wide=True, shrinks=True)
    headings = ["Target", "Growth", "A request", "After warm-up", "Most since", "Requests since"]
    return [Panel(plan.titled(title), caption, chart, Table(headings, rows), wide=True)]


def _standing(plan: PlanView, cell: Cell) -> Cell:
    return (plan.checked(cell) if plan.cross_checks else None) or cell


def _growth_entries(growth: Growth) -> list[Entry]:
    gained = max(growth.size, 0)
    sizes = gained, gained / growth.requests, growth.before, growth.after
    return [*map(figures.size, sizes), figures.whole(growth.requests)]


def _cpu_caption(plan: PlanView) -> str:
    caption = (
        "Lower is better, but only between servers that were kept busy: an idle one spends CPU "
        "time waiting for work."
    )
    if idle := [cell.target for cell in plan.cells if _standing(plan, cell).generator_bound]:
        return f"{caption} {GENERATORS[plan.source.generator]} did not keep {listed(idle)} busy."
    ratios = [
        f"{each.target} {figures.ratio(each.cpu_ratio)}"
        for each in plan.overall
        if each.cpu_ratio and each.cpu_ratio.value and not plan.failing
    ]
    return (
        f"{caption} Ratio to {plan.overall[0].baseline}: {listed(ratios)}." if ratios else caption
    )


def _cpu_entry(cell: Cell) -> Noted:
    database = _cpu(cell.database_usage)
    note = f"database {figures.estimate(database).value}" if database.value else ""
    return Noted(figures.estimate(_cpu(cell.target_usage)), note)


def _cpu(usage: Resources | None) -> Estimate:
    return usage.cpu_ms_per_request if usage else Estimate(value=None)


def _peak(cell: Cell, unit: float = 1) -> float | None:
    peak = cell.target_usage.peak_bytes if cell.target_usage else None
    return peak and peak / unit
