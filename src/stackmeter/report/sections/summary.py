"""The top of the page: each plan's answer, with whatever undermines it."""

from dataclasses import dataclass

from stackmeter.analysis.results import Cell, Comparison, Results, RunWarning
from stackmeter.report import figures
from stackmeter.report.answers import Answer, answer
from stackmeter.report.blocks import Badge, Entry, Noted, Panel, Table, TargetName
from stackmeter.report.charts.chart import Chart
from stackmeter.report.charts.palette import Palette
from stackmeter.report.charts.ratios import ratio_by_plan
from stackmeter.report.plan_view import PlanView, RatioWording, baseline_name
from stackmeter.report.sections.layout import verdict_badge
from stackmeter.report.sections.plan import plan_anchor
from stackmeter.report.sections.throughput import ratio_caption
from stackmeter.report.units import UNITS
from stackmeter.report.warnings import WarningGroup, warning_groups

_MIXED = RatioWording("Speed", "Each plan's own measure, against the baseline's")


@dataclass(frozen=True)
class Bar:
    """One target's bar."""

    target: str
    shown: dict[str, tuple[figures.Rounded, str]]  # for each unit: a figure and its own unit
    length: float  # as a share of the longest
    ratio: str
    badge: Badge | None
    failed: str


@dataclass(frozen=True)
class AnswerCard:
    plan: str
    anchor: str | None
    answer: Answer
    bars: list[Bar]
    warnings: list[WarningGroup]  # its own
    shared: list[str]  # the titles of those that it shares, which are spelt out once, below


def answer_card(plan: PlanView) -> AnswerCard:
    results = plan.results
    bearing = [each for each in results.warnings if plan.name in (each.plans or [plan.name])]
    shared = warning_groups(each for each in bearing if _is_shared(each, results))
    return AnswerCard(
        plan.name,
        plan_anchor(plan) if plan.totals else None,
        answer(plan),
        [_bar(plan, total) for total in plan.totals],
        warning_groups(each for each in bearing if not _is_shared(each, results)),
        [group.title for group in shared],
    )


def shared_warnings(results: Results) -> list[WarningGroup]:
    return warning_groups(warning for warning in results.warnings if _is_shared(warning, results))


def overview_panels(plans: list[PlanView], palette: Palette) -> list[Panel]:
    """Every plan's ratios in one chart, when more than one plan has any."""
    rated = [each for plan in plans for each in plan.overall if each.ratio.value]
    if len({each.plan for each in rated}) < 2:
        return []
    wording, *others = {plan.wording for plan in plans if plan.name in {c.plan for c in rated}}
    wording, margin = _MIXED if others else wording, plans[0].margin
    title = f"{wording.name} as a ratio to {baseline_name(rated)}"
    chart = Chart("overview", title, ratio_by_plan(rated, palette, margin))
    table = Table(["Plan", "Target", "Ratio"], list(map(_overview_row, rated)), text_columns=2)
    return [Panel(title, ratio_caption(wording, margin), chart, table, wide=True)]


def _is_shared(warning: RunWarning, results: Results) -> bool:
    return not results.totals or (len(results.run.plans) > 1 and len(warning.plans) != 1)


def _overview_row(comparison: Comparison) -> list[Entry]:
    ratio = Noted(figures.ratio(comparison.ratio), badge=verdict_badge(comparison))
    return [comparison.plan, TargetName(comparison.target), ratio]


def _bar(plan: PlanView, total: Cell) -> Bar:
    longest = max(plan.figure(each).value or 0 for each in plan.totals)
    comparison = plan.comparison(total)
    badge = Badge("baseline", "plain") if plan.is_baseline(total.target) else None
    ratio = ""
    if comparison:
        badge = verdict_badge(comparison)
        if comparison.ratio.value:
            ratio = figures.times(comparison.ratio)
    return Bar(
        total.target,
        {unit.key: plan.shown(total, unit) for unit in UNITS},
        (plan.figure(total).value or 0) / longest if longest else 0,
        ratio,
        badge,
        figures.percent(total.failed / total.requests)
        if total.failed and not plan.overloads
        else "",
    )
