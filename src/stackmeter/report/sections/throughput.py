"""A plan's throughput, its ratios to the baseline, and the time that its trials took."""

from stackmeter.analysis.results import Cell, Estimate
from stackmeter.report import figures
from stackmeter.report.blocks import Entry, Panel
from stackmeter.report.charts.cell_figures import CellFigure, cell_chart
from stackmeter.report.charts.chart import from_zero
from stackmeter.report.charts.ratios import ratio_by_level, ratio_by_plan
from stackmeter.report.plan_view import PlanView, RatioWording, baseline_name
from stackmeter.report.sections.layout import (
    cell_figures,
    cell_table,
    plan_panel,
    ratio_entry,
)
from stackmeter.report.units import Unit


def throughput_panel(plan: PlanView, unit: Unit) -> Panel:
    heading = unit.name.capitalize()
    rates = cell_figures(plan.cells, lambda cell: unit.of(cell.throughput, cell))
    cells = {(cell.target, cell.level): cell for cell in plan.cells}
    trials = [
        CellFigure(*cell, unit.of(Estimate(value=trial.throughput), cells[cell]))
        for trial in plan.trials
        if not trial.invalid and (cell := (trial.target, trial.level)) in cells
    ]
    spec = None
    if any(rate.figure.value is not None for rate in rates):
        spec = cell_chart(plan, rates, from_zero(heading), trials=trials)
        interval = "Bands" if len(plan.levels) > 1 else "Whiskers"
        caption = "Successful requests only; higher is better. Each small dot is a trial."
        if any(rate.figure.low is not None for rate in rates):
            caption += f" {interval} are 95% intervals."
    else:
        caption = "The samples do not hold what this needs."
    table = cell_table(plan, heading, lambda c: figures.estimate(unit.of(c.throughput, c)))
    return plan_panel(plan, f"throughput-{unit.key}", "Throughput", caption, spec, table, unit.key)


def ratio_panels(plan: PlanView) -> list[Panel]:
    rated = [comparison for comparison in plan.overall if comparison.ratio.value]
    if not rated:
        return []

    def entry(cell: Cell) -> Entry:
        comparison = plan.comparison(cell)
        return ratio_entry(comparison) if comparison else figures.UNKNOWN

    if len(plan.levels) > 1:
        spec = ratio_by_level(plan)
    else:
        spec = ratio_by_plan(rated, plan.palette, plan.margin)
    table = cell_table(plan, "Ratio", entry, [comparison.target for comparison in plan.overall])
    title = f"Ratio to {baseline_name(rated)}"
    return [plan_panel(plan, "ratio", title, ratio_caption(plan.wording, plan.margin), spec, table)]


def ratio_caption(wording: RatioWording, margin: float | None) -> str:
    caption = f"{wording.ratio_is}; above 1 is faster. Whiskers are 95% intervals."
    if margin:
        caption += f" Shaded: within the {figures.percent(margin)} margin."
    return caption
