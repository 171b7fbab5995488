"""The top of the page: each plan's answer, with whatever undermines it."""

from dataclasses import dataclass

from stackmeter.analysis.results import Cell, Comparison, Results, RunWarning
from stackmeter.report import figures
from stackmeter.report.answers import Answer, answer
from stackmeter.report.blocks import Badge, Entry, Noted, Panel, Table, TargetName
from stackmeter.report.charts.chart import Chart
from stackmeter.report.charts.palette import Palette
from stackmeter.report.charts.ratios import ratio_by_plan
from stackmeter.report.doubts import Doubt, doubts
from stackmeter.report.headlines import capacity_figure
from stackmeter.report.measures import wording_of
from stackmeter.report.plan_view import PlanView, baseline_name
from stackmeter.report.sections.layout import verdict_badge
from stackmeter.report.sections.plan import plan_anchor
from stackmeter.report.sections.throughput import ratio_caption
from stackmeter.report.units import UNITS, Unit


@dataclass(frozen=True)
class Standing:
    """One target's bar."""

    target: str
    readings: dict[str, tuple[figures.Rounded, str]]  # for each unit: a figure and its own unit
    length: float  # as a share of the longest
    ratio: str
    badge: Badge | None
    failed: str


@dataclass(frozen=True)
class Finding:
    plan: str
    anchor: str | None
    answer: Answer
    standings: list[Standing]
    doubts: list[Doubt]  # its own
    shared: list[str]  # the titles of those that it shares, which are spelt out once, below


def finding(plan: PlanView, results: Results) -> Finding:
    bearing = [each for each in results.warnings if plan.name in (each.plans or [plan.name])]
    shared = doubts(each for each in bearing if _is_shared(each, results))
    return Finding(
        plan.name,
        plan_anchor(plan) if plan.totals else None,
        answer(plan),
        [_standing(plan, total) for total in plan.totals],
        doubts(each for each in bearing if not _is_shared(each, results)),
        [doubt.title for doubt in shared],
    )


def shared_doubts(results: Results) -> list[Doubt]:
    return doubts(warning for warning in results.warnings if _is_shared(warning, results))


def overview_panels(plans: list[PlanView], palette: Palette, margin: float | None) -> list[Panel]:
    """Every plan's ratios in one chart, when more than one plan has any."""
    rated = [each for plan in plans for each in plan.overall if each.ratio.value]
    if len({each.plan for each in rated}) < 2:
        return []
    title = f"{wording_of(rated).name} as a ratio to {baseline_name(rated)}"
    chart = Chart("overview", title, ratio_by_plan(rated, palette, margin))
    table = Table(["Plan", "Target", "Ratio"], list(map(_overview_row, rated)), text_columns=2)
    return [Panel(title, ratio_caption(margin, rated), chart, table, wide=True)]


def _is_shared(warning: RunWarning, results: Results) -> bool:
    return not results.totals or (len(results.run.plans) > 1 and len(warning.plans) != 1)


def _overview_row(comparison: Comparison) -> list[Entry]:
    ratio = Noted(figures.ratio(comparison.ratio), badge=verdict_badge(comparison))
    return [comparison.plan, TargetName(comparison.target), ratio]


def _standing(plan: PlanView, total: Cell) -> Standing:
    longest = max(_length(plan, each) for each in plan.totals)
    comparison = plan.comparison(total)
    badge = Badge("baseline", "plain") if plan.is_baseline(total.target) else None
    ratio = ""
    if comparison:
        badge = verdict_badge(comparison)
        if comparison.ratio.value:
            ratio = figures.times(comparison.ratio)
    return Standing(
        total.target,
        {unit.key: _reading(plan, total, unit) for unit in UNITS},
        _length(plan, total) / longest if longest else 0,
        ratio,
        badge,
        figures.percent(total.failed / total.requests)
        if total.failed and not plan.objective
        else "",
    )


def _reading(plan: PlanView, total: Cell, unit: Unit) -> tuple[figures.Rounded, str]:
    if plan.objective:
        return capacity_figure(plan.capacity(total.target)), "a second"
    if plan.measure == "latency":
        return figures.estimate(total.mean_latency_ms), "ms"
    return figures.estimate(total.throughput, unit.scale(total)), unit.switch


def _length(plan: PlanView, total: Cell) -> float:
    if plan.objective:
        capacity = plan.capacity(total.target)
        return (capacity.rate.value or 0) if capacity else 0
    return (total.mean_latency_ms if plan.measure == "latency" else total.throughput).value or 0
