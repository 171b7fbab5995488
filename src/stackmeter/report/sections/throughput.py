"""A plan's throughput and its ratios to the baseline, from the trials that the answer rests on."""

from collections.abc import Iterable
from dataclasses import replace

from stackmeter.analysis.results import Cell, Estimate
from stackmeter.report import figures
from stackmeter.report.blocks import CHART_KEY, Entry, Noted, Panel
from stackmeter.report.charts.cell_figures import CellFigure, cell_chart
from stackmeter.report.charts.chart import from_zero
from stackmeter.report.charts.ratios import ratio_chart
from stackmeter.report.plan_view import PlanView, RatioWording, baseline_name
from stackmeter.report.sections.layout import (
    badge_for,
    cell_table,
    measured_note,
    on_intervals,
    plan_panel,
    ratio_entry,
)
from stackmeter.report.units import Unit
from stackmeter.report.wording.phrases import GENERATORS, measured_by


def jmeter_rate(plan: PlanView, cell: Cell) -> CellFigure:
    """In JMeter's short trials."""
    rows = (each for each in plan.by_jmeter if each.level == cell.level)
    held_back = cell.generator_bound or any(cell.target in each.lower_bounds for each in rows)
    bound: figures.Bound | None = "at least" if held_back and not plan.failure(cell) else None
    return CellFigure(cell.target, cell.level, figures.useful(cell.throughput), bound)


def standing_rate(plan: PlanView, cell: Cell) -> CellFigure:
    if not plan.cross_checks:
        return jmeter_rate(plan, cell)
    if not (own := plan.checked(cell)):
        return CellFigure(cell.target, cell.level, Estimate(value=None))
    bound: figures.Bound | None = "at least" if own.generator_bound else None
    return CellFigure(cell.target, cell.level, figures.useful(own.throughput), bound)


def trial_rates(plan: PlanView) -> list[CellFigure]:
    """Of JMeter's short trials."""
    usable = (trial for trial in plan.trials if not trial.invalid)
    return [CellFigure(each.target, each.level, Estimate(value=each.throughput)) for each in usable]


def throughput_panel(plan: PlanView, unit: Unit) -> Panel:
    heading = unit.name.capitalize()
    cells = {(cell.target, cell.level): cell for cell in plan.cells}

    def scaled(rates: Iterable[CellFigure]) -> list[CellFigure]:
        return [
            replace(each, figure=unit.of(each.figure, cells[each.target, each.level]))
            for each in rates
            if (each.target, each.level) in cells
        ]

    def entry(cell: Cell) -> Entry:
        rate = standing_rate(plan, cell)
        shown = figures.estimate(unit.of(rate.figure, cell))
        if failed := plan.failure(cell):
            return Noted(shown, badge=badge_for(failed))
        return Noted(shown.bounded(rate.bound), measured_note(shown)) if rate.bound else shown

    drawn = scaled(standing_rate(plan, cell) for cell in plan.cells)
    trials = [] if plan.cross_checks else scaled(trial_rates(plan))
    spec, caption = None, "The samples do not hold what this needs."
    if any(rate.figure.value is not None for rate in drawn):
        generator = GENERATORS[plan.source.generator]
        spec = cell_chart(plan, drawn, from_zero(heading), trials=trials, limit=generator)
        dots = f"each small dot is a {'file' if plan.results.files else 'trial'}" * bool(trials)
        caption = f"Successful requests only{measured_by(plan.source)}; higher is better."
        caption += on_intervals(plan, drawn, dots)
    name, table = f"throughput-{unit.key}", cell_table(plan, heading, entry)
    return plan_panel(plan, name, "Throughput" + plan.mark, caption, spec, table, unit.key)


def ratio_panels(plan: PlanView) -> list[Panel]:
    """None where the plan's sentence holds the only ratio that there is."""
    drawn = plan.drawable(plan.standing if len(plan.levels) > 1 else plan.overall)
    if len(drawn) < 2:
        return []

    def entry(cell: Cell) -> Entry:
        comparison = plan.comparison(cell)
        return ratio_entry(plan, comparison) if comparison else figures.UNKNOWN

    table = cell_table(plan, "Ratio", entry, [comparison.target for comparison in plan.standing])
    title = f"Ratio to {baseline_name(drawn)}{plan.mark}"
    spec = ratio_chart(plan, drawn, GENERATORS[plan.source.generator])
    return [plan_panel(plan, "ratio", title, ratio_caption(plan.wording, plan.margin), spec, table)]


def ratio_caption(wording: RatioWording, margin: float | None) -> str:
    caption = f"{wording.ratio_is}; above 1 is faster. Brackets hold 95% intervals."
    shading = f", and differences under {figures.percent(margin)} are shaded" if margin else ""
    return f"{caption} {CHART_KEY} whiskers are 95% intervals{shading}."
