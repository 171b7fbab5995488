"""A plan that was measured again, and what is said when JMeter was the limit and it was not."""

from stackmeter.analysis.results import Cell, Estimate
from stackmeter.report import figures
from stackmeter.report.blocks import Entry, Panel, Table, TargetName
from stackmeter.report.bounds import shown_ratio
from stackmeter.report.charts.cell_figures import CellFigure
from stackmeter.report.charts.ratios import ratio_chart
from stackmeter.report.plan_view import PlanView, baseline_name, row_of
from stackmeter.report.sections.layout import plan_panel, verdict_badge
from stackmeter.report.sections.throughput import rate_panel, ratio_caption
from stackmeter.report.units import UNITS
from stackmeter.report.wording.endurance import endurance_notes
from stackmeter.report.wording.phrases import GENERATORS, listed


def checked_rate(plan: PlanView, cell: Cell) -> CellFigure:
    if not (own := plan.checked(cell)):
        return CellFigure(cell.target, cell.level, Estimate(value=None))
    return CellFigure(
        cell.target, cell.level, own.throughput, "at least" if own.generator_bound else None
    )


def generator_notes(plan: PlanView) -> list[str]:
    """For under the answer: whose figures it gives, and why any is only a lower bound."""
    notes, by_wrk = [*endurance_notes(plan.results, plan.name)], plan.source.generator == "wrk"
    if by_wrk:
        limited = [total.target for total in plan.totals if total.generator_bound]
        why = (
            f"JMeter could not keep {listed(limited)} busy, so"
            if limited
            else "As a check on JMeter,"
        )
        notes.append(f"{why} the lighter load generator wrk sent the same requests.")
    if any(each.is_understated for each in plan.overall) and plan.levels and not plan.failing:
        notes.append(
            "With one user, JMeter's own work is much of every response time, so the servers "
            "differ by more than the ratios show."
        )
    elif bounded := [t.target for t in plan.totals if plan.held_back(t) and not plan.failure(t)]:
        generator = "wrk too" if by_wrk else "JMeter"
        note = f"{generator} was the limit for {listed(bounded)}, which may be faster than shown."
        if not by_wrk and (obstacle := plan.results.run.not_cross_checked.get(plan.name)):
            note += f" There was no cross-check with the lighter generator wrk, because {obstacle}."
        notes.append(note)
    return notes


def cross_check_panels(plan: PlanView) -> list[Panel]:
    if not plan.cross_checks:
        return []
    rates = [checked_rate(plan, cell) for cell in plan.cells + plan.totals]
    generator, under = GENERATORS[plan.source.generator], _under(plan)
    prefix = "sustained-" if plan.source.unbroken else "wrk-"
    how = (
        f"by {generator} without a break" if plan.source.unbroken else "by a lighter load generator"
    )
    caption = f"The answer rests on these: the same requests and users, sent {how}."
    panels = [
        rate_panel(plan, unit, rates, generator, f"Throughput {under}", caption, prefix=prefix)
        for unit in UNITS
    ]
    rated = plan.drawable(plan.cross_checks)
    spec = (
        ratio_chart(plan, rated, generator, dashed=plan.drawable(plan.by_jmeter)) if rated else None
    )
    caption = ratio_caption(plan.wording, plan.margin)
    if len(plan.levels) > 1:
        caption += " Dashed: the ratio in JMeter's short trials."
    title = f"Ratio to {baseline_name(plan.cross_checks)} {under}"
    return [*panels, plan_panel(plan, f"{prefix}ratio", title, caption, spec, _both_ratios(plan))]


def _under(plan: PlanView) -> str:
    return "under unbroken load" if plan.source.unbroken else "under wrk"


def _both_ratios(plan: PlanView) -> Table:
    """JMeter's ratio beside the cross-check's, with the verdict that the run stands by."""
    targets = {each.target for each in plan.cross_checks}
    several = len(targets) > 1
    rows: list[list[Entry]] = []
    for cell in plan.cells + plan.totals if len(plan.levels) > 1 else plan.totals:
        if cell.target in targets and (standing := plan.comparison(cell)):
            by_wrk, by_jmeter = row_of(plan.cross_checks, cell), row_of(plan.by_jmeter, cell)
            rows.append(
                [
                    plan.level_name(cell.level if len(plan.levels) > 1 else plan.levels[0]),
                    *([TargetName(cell.target)] if several else []),
                    figures.ratio(by_jmeter.ratio if by_jmeter else None),
                    shown_ratio(by_wrk) if by_wrk else figures.UNKNOWN,
                    verdict_badge(plan, standing),
                ]
            )
    short = "In short trials" if plan.source.unbroken else "Under JMeter"
    names = ["Level", "Target"] if several else ["Level"]
    return Table([*names, short, _under(plan).capitalize(), "Verdict"], rows, len(names))
