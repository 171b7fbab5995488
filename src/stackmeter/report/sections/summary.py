"""The top of the page: each plan's answer, with whatever undermines it."""

from collections.abc import Collection

from stackmeter.analysis.results import Results
from stackmeter.report.blocks import Entry, Panel, Table, TargetName
from stackmeter.report.charts.chart import Chart
from stackmeter.report.charts.palette import Palette
from stackmeter.report.charts.ratios import ratio_by_plan
from stackmeter.report.plan_view import PlanView, RatioWording, baseline_name
from stackmeter.report.sections.layout import ratio_entry
from stackmeter.report.sections.throughput import ratio_caption
from stackmeter.report.warning_groups import WarningGroup, raised, warning_groups
from stackmeter.report.wording.phrases import listed

_MIXED = RatioWording("Speed", "Each plan's own measure, against the baseline's")


def warnings_on(results: Results, plan: str | None, *, shared: bool) -> list[WarningGroup]:
    """Those that several plans share are named on each plan's card, and spelt out once below."""
    return warning_groups(
        each
        for each in raised(results)
        if plan is None or plan in (each.plans or [plan])
        if shared == (not results.totals or (len(results.run.plans) > 1 and len(each.plans) != 1))
    )


def warnings_within(results: Results, plans: Collection[str]) -> list[WarningGroup]:
    """Those on the cards of these plans, which must stay in sight when the cards are folded."""
    if len(results.run.plans) == 1:
        return warning_groups(raised(results) if plans else [])
    return warning_groups(each for each in raised(results) if each.plan in plans)


def overview_panels(plans: list[PlanView], palette: Palette) -> list[Panel]:
    """Every plan's ratios in one chart, when more than one plan has any."""
    rated = [each for plan in plans for each in plan.drawable(plan.overall)]
    if len({each.plan for each in rated}) < 2:
        return []
    wording, *others = {plan.wording for plan in plans if plan.name in {c.plan for c in rated}}
    wording, margin = _MIXED if others else wording, plans[0].margin
    title = f"{wording.name} as a ratio to {baseline_name(rated)}"
    chart = Chart("overview", title, ratio_by_plan(rated, palette, margin))
    rows: list[list[Entry]] = [
        [
            plan.title + plan.mark,
            TargetName(c.target),
            ratio_entry(plan, c),
        ]
        for plan in plans
        for c in plan.overall
    ]
    table = Table(["Plan", "Target", "Ratio"], rows, text_columns=2)
    caption = ratio_caption(wording, margin)
    if checked := [plan.name for plan in plans if plan.source.generator == "wrk"]:
        caption += f" Measured with wrk: {listed(checked)}."
    return [Panel(title, caption, chart, table, wide=True, folded=True)]
