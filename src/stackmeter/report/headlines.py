"""The table of a plan judged by latency or capacity, which every output shows alike."""

from stackmeter.analysis.results import CapacityResult, Cell
from stackmeter.report import figures
from stackmeter.report.blocks import Entry, Table
from stackmeter.report.plan_view import PlanView


def capacity_figure(capacity: CapacityResult | None) -> figures.Rounded:
    if capacity is None:
        return figures.Rounded(figures.UNKNOWN)
    figure = figures.estimate(capacity.rate)
    return figures.Rounded(f"at least {figure.value}") if capacity.at_least else figure


def headline_table(plan: PlanView) -> Table:
    """Its first heading is the plan's name."""
    if plan.objective:
        rows: list[list[Entry]] = [
            [total.target, capacity_figure(plan.capacity(total.target)), *_standing(plan, total)]
            for total in plan.totals
        ]
        return Table([plan.name, "Capacity/s", "Ratio", "Verdict"], rows)
    load = ["Offered/s", "Achieved/s"] if plan.at_rates else ["Users", "Mean ms"]
    rows = [
        [
            cell.target,
            figures.rate(cell.level.key[0]),
            figures.number(cell.arrivals.achieved if cell.arrivals else cell.latency_ms.mean),
            figures.whole(cell.latency_ms.p99),
            figures.whole(cell.failed),
            *_standing(plan, cell),
        ]
        for cell in plan.cells
        if cell.level
    ]
    return Table([plan.name, *load, "p99 ms", "Failed", "Ratio", "Verdict"], rows)


def _standing(plan: PlanView, cell: Cell) -> list[Entry]:
    comparison = plan.comparison(cell)
    return [figures.ratio(comparison.ratio) if comparison else "", plan.standing(cell)]
