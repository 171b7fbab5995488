"""A plan's throughput, its ratios to the baseline, and the time that its trials took."""

from collections.abc import Iterable

from stackmeter.analysis.results import Cell, Comparison, Estimate
from stackmeter.report import figures
from stackmeter.report.blocks import Entry, Noted, Panel, Table
from stackmeter.report.charts.palette import Palette
from stackmeter.report.charts.ratios import ratio_by_level, ratio_by_plan
from stackmeter.report.charts.readings import Reading, readings_spec
from stackmeter.report.charts.scales import from_zero
from stackmeter.report.measures import wording_of
from stackmeter.report.plan_view import PlanView, baseline_name
from stackmeter.report.sections.layout import cell_table, plan_panel, readings, verdict_badge
from stackmeter.report.units import Unit


def throughput_panel(plan: PlanView, unit: Unit) -> Panel:
    heading = unit.name.capitalize()
    rates = readings(plan.cells, lambda cell: _scaled(cell.throughput, unit.scale(cell)))
    scales = {(cell.target, cell.level): unit.scale(cell) for cell in plan.cells}
    trials = [
        Reading(t.target, t.level, _scaled(Estimate(value=t.throughput), scales[t.target, t.level]))
        for t in plan.trials
        if not t.invalid and (t.target, t.level) in scales
    ]
    spec = None
    if any(rate.figure.value is not None for rate in rates):
        spec = readings_spec(plan, rates, from_zero(heading), trials=trials)
        interval = "Bands" if len(plan.levels) > 1 else "Whiskers"
        caption = "Successful requests only; higher is better. Each small dot is a trial."
        if any(rate.figure.low is not None for rate in rates):
            caption += f" {interval} are 95% intervals."
    else:
        caption = "The samples do not hold what this needs."
    table = cell_table(plan, heading, lambda c: figures.estimate(c.throughput, unit.scale(c)))
    return plan_panel(plan, f"throughput-{unit.key}", "Throughput", caption, spec, table, unit.key)


def ratio_panels(plan: PlanView, margin: float | None) -> list[Panel]:
    rated = [comparison for comparison in plan.overall if comparison.ratio.value]
    if not rated:
        return []

    def entry(cell: Cell) -> Entry:
        comparison = plan.comparison(cell)
        if comparison is None:
            return figures.UNKNOWN
        return Noted(figures.ratio(comparison.ratio), badge=verdict_badge(comparison))

    if len(plan.levels) > 1:
        spec = ratio_by_level(plan, margin)
    else:
        spec = ratio_by_plan(rated, Palette(plan.targets), margin)
    table = cell_table(plan, "Ratio", entry, [comparison.target for comparison in plan.overall])
    title = f"Ratio to {baseline_name(rated)}"
    return [plan_panel(plan, "ratio", title, ratio_caption(margin, rated), spec, table)]


def ratio_caption(margin: float | None, comparisons: Iterable[Comparison]) -> str:
    caption = f"{wording_of(comparisons).ratio_is}; above 1 is faster. Whiskers are 95% intervals."
    if margin:
        caption += f" Shaded: within the {figures.percent(margin)} margin."
    return caption


def grid_panels(plan: PlanView) -> list[Panel]:
    """Where levels vary in both users and requests: each target's seconds for every pair."""
    if not (plan.users_vary and plan.requests_vary):
        return []
    users = sorted({level.users for level in plan.levels if level.users})
    headings = ["Requests", *(figures.counted(count, "user") for count in users)]
    caption = "The mean length of a trial, above the target's CPU use (100% is one core)."
    panels = []
    for total in plan.totals:
        grid = {
            (cell.level.requests, cell.level.users): _seconds_and_cpu(cell)
            for cell in plan.cells
            if cell.level and cell.target == total.target
        }
        rows: list[list[Entry]] = [
            [f"{requests:,}", *(grid.get((requests, count), figures.UNKNOWN) for count in users)]
            for requests in sorted({requests for requests, _ in grid})
        ]
        title = f"Total seconds: {total.target}"
        panels.append(Panel(title, caption, table=Table(headings, rows), wide=len(users) > 5))
    return panels


def seconds_per_trial(cell: Cell) -> str:
    return figures.number(cell.seconds / cell.trials if cell.seconds and cell.trials else None)


def _seconds_and_cpu(cell: Cell) -> Entry:
    busy = cell.target_usage.cores_busy if cell.target_usage else None
    return Noted(seconds_per_trial(cell), "" if busy is None else f"CPU {busy:.0%}")


def _scaled(figure: Estimate, scale: float | None) -> Estimate:
    value, low, high = (
        None if part is None or scale is None else part * scale
        for part in (figure.value, figure.low, figure.high)
    )
    return Estimate(value=value, low=low, high=high)
