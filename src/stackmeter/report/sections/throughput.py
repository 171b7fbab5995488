"""A plan's throughput, and its ratios to the baseline."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

from stackmeter.analysis.results import Cell, Estimate
from stackmeter.report import figures
from stackmeter.report.blocks import Entry, Noted, Panel
from stackmeter.report.charts.cell_figures import CellFigure, cell_chart
from stackmeter.report.charts.chart import from_zero
from stackmeter.report.charts.ratios import ratio_chart
from stackmeter.report.plan_view import PlanView, RatioWording, baseline_name
from stackmeter.report.sections.layout import (
    badge_for,
    cell_table,
    measured_note,
    plan_panel,
    ratio_entry,
)
from stackmeter.report.units import Unit


def jmeter_rate(plan: PlanView, cell: Cell) -> CellFigure:
    rows = (each for each in plan.by_jmeter if each.level == cell.level)
    held_back = cell.generator_bound or any(cell.target in each.lower_bounds for each in rows)
    is_bound = held_back and not plan.failure(cell)
    return CellFigure(cell.target, cell.level, cell.throughput, "at least" if is_bound else None)


def throughput_panel(plan: PlanView, unit: Unit) -> Panel:
    rates = [jmeter_rate(plan, cell) for cell in plan.cells + plan.totals]
    trials = [
        CellFigure(trial.target, trial.level, Estimate(value=trial.throughput))
        for trial in plan.trials
        if not trial.invalid
    ]
    title = "Throughput"
    caption = "Successful requests only; higher is better. Each small dot is a trial."
    if plan.cross_checks:
        title = "Throughput in JMeter's short trials"
        doubt = "They give a server rests" if plan.source.unbroken else "JMeter holds servers back"
        caption = f"{doubt}, so the answer does not rest on them. {caption}"
    return rate_panel(plan, unit, rates, "JMeter", title, caption, trials)


def rate_panel(
    plan: PlanView,
    unit: Unit,
    rates: Sequence[CellFigure],
    generator: str,
    title: str,
    caption: str,
    trials: Sequence[CellFigure] = (),
    prefix: str = "",  # of the files that it is saved as
) -> Panel:
    """`rates` has the requests a second of every cell and total."""
    heading = unit.name.capitalize()
    by_place = {(rate.target, rate.level): rate for rate in rates}
    cells = {(cell.target, cell.level): cell for cell in plan.cells}

    def scaled(some: Iterable[CellFigure]) -> list[CellFigure]:
        return [
            replace(each, figure=unit.of(each.figure, cells[each.target, each.level]))
            for each in some
            if (each.target, each.level) in cells
        ]

    def entry(cell: Cell) -> Entry:
        rate = by_place[cell.target, cell.level]
        shown = figures.estimate(unit.of(rate.figure, cell))
        if failed := plan.failure(cell):
            return Noted(shown, badge=badge_for(failed))
        return Noted(shown.bounded(rate.bound), measured_note(shown)) if rate.bound else shown

    spec, drawn = None, scaled(by_place.values())
    if any(rate.figure.value is not None for rate in drawn):
        spec = cell_chart(plan, drawn, from_zero(heading), trials=scaled(trials), limit=generator)
        if any(rate.figure.low is not None for rate in drawn):
            caption += f" {'Bands' if len(plan.levels) > 1 else 'Whiskers'} are 95% intervals."
    else:
        caption = "The samples do not hold what this needs."
    name = f"{prefix}throughput-{unit.key}"
    return plan_panel(plan, name, title, caption, spec, cell_table(plan, heading, entry), unit.key)


def ratio_panels(plan: PlanView) -> list[Panel]:
    """For a plan that has no cross-check."""
    own = plan.by_jmeter
    rated = [each for each in own if each.ratio.value]
    if all(each.level for each in rated):
        return []

    def entry(cell: Cell) -> Entry:
        comparison = plan.comparison(cell)
        return ratio_entry(plan, comparison) if comparison else figures.UNKNOWN

    table = cell_table(plan, "Ratio", entry, [comparison.target for comparison in own])
    title = f"Ratio to {baseline_name(rated)}"
    caption = ratio_caption(plan.wording, plan.margin)
    drawn = plan.drawable(rated)
    is_empty = not drawn or (len(plan.levels) <= 1 and all(each.level for each in drawn))
    spec = None if is_empty else ratio_chart(plan, drawn, "JMeter")
    return [plan_panel(plan, "ratio", title, caption, spec, table)]


def ratio_caption(wording: RatioWording, margin: float | None) -> str:
    caption = f"{wording.ratio_is}; above 1 is faster. Whiskers are 95% intervals."
    if margin:
        caption += f" Shaded: differences under {figures.percent(margin)}, too small to matter."
    return caption
