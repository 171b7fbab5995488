"""A plan's response times, from the trials that the answer rests on where those kept any."""

from collections.abc import Iterable
from dataclasses import replace

from stackmeter.analysis.results import Cell, Estimate
from stackmeter.report import figures
from stackmeter.report.blocks import Entry, Noted, Panel
from stackmeter.report.charts.cell_figures import CellFigure, cell_chart, with_failures_noted
from stackmeter.report.charts.chart import Spec, wide_ranging
from stackmeter.report.charts.latency import PERCENTILES, by_percentile
from stackmeter.report.failing import failure_mark, mostly_failed, time_of
from stackmeter.report.plan_view import PlanView
from stackmeter.report.sections.layout import marked, on_intervals, plan_panel, table_by_cell
from stackmeter.report.wording.phrases import measured_by


def latency_panel(plan: PlanView, title: str = "Response time", judged: str | None = None) -> Panel:
    """By level, or else by percentile. `judged` is a percentile to draw in place of the mean."""

    def entries(cell: Cell) -> list[Entry]:
        timed = plan.timed(cell)
        mean = Noted(figures.estimate(mean_latency(timed)))
        return [marked(plan, cell, mean), *percentile_entries(timed)]

    caption = "In milliseconds, failed requests included; lower is better."
    if any(plan.timed(total) is not total for total in plan.totals):
        title += plan.mark
        caption = (
            f"In milliseconds{measured_by(plan.source)}; lower is better. "
            "A percentile is that of the median trial."
        )
        if any(map(failure_mark, plan.cells)):
            caption += " Where requests failed, the times are from JMeter's short trials."
    elif plan.cross_checks:
        caption += " These are from JMeter's short trials, which the answer does not rest on."
    means = [CellFigure(c.target, c.level, mean_latency(plan.timed(c))) for c in plan.cells]
    spec = None
    if len(plan.levels) > 1 and not all(map(mostly_failed, plan.cells)):
        spec = _by_level(plan, _times(plan, judged) if judged else means)
        lines = f"the solid line is the {judged or 'mean'}, and the dashed one the slowest request"
        caption += on_intervals(plan, means, lines, whiskers=not judged)
    elif not all(map(mostly_failed, plan.totals)):
        spec = by_percentile(plan)
        caption += on_intervals(plan, means, whiskers=False)
    table = table_by_cell(plan, ["Mean ms", *PERCENTILES.values()], entries)
    return replace(plan_panel(plan, "latency", title, caption, spec, table), wide=True)


def percentile_entries(cell: Cell, fields: Iterable[str] = PERCENTILES) -> list[Entry]:
    return [figures.milliseconds(time_of(cell, field)) for field in fields]


def mean_latency(cell: Cell) -> Estimate:
    known = cell.mean_latency_ms.value is not None and not mostly_failed(cell)
    return figures.useful(cell.mean_latency_ms) if known else Estimate(value=time_of(cell, "mean"))


def _times(plan: PlanView, figure: str) -> list[CellFigure]:
    return [
        CellFigure(cell.target, cell.level, Estimate(value=time_of(plan.timed(cell), figure)))
        for cell in plan.cells
    ]


def _by_level(plan: PlanView, plotted: list[CellFigure]) -> Spec:
    worst = _times(plan, "max")
    axis = wide_ranging("Milliseconds", [end for each in plotted + worst for _, end in each.figure])
    return with_failures_noted(plan, cell_chart(plan, plotted, axis, dashed=worst), plan.cells)
