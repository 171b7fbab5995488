"""A plan's section: its heading, and the panels that several kinds of load share."""

from stackmeter.report import figures
from stackmeter.report.blocks import Panel, Section
from stackmeter.report.plan_view import PlanView
from stackmeter.report.sections.failures import failure_panels
from stackmeter.report.sections.labels import label_panels
from stackmeter.report.sections.ranking import ranking_panels
from stackmeter.report.sections.resources import growth_panels, resource_panels
from stackmeter.report.wording.phrases import measured_by


def plan_section(plan: PlanView, dashboards: dict[str, str]) -> Section:
    """`dashboards` has a link for each target whose JMeter dashboard is there."""
    context: dict[str, object] = {"dashboards": dashboards, "palette": plan.palette}
    # Failures come before the speeds that they undermine.
    panels = [
        *(failure_panels(plan) if plan.failing else []),
        *ranking_panels(plan),
        *plan.panels(),
        *growth_panels(plan),
    ]
    return Section(plan.anchor, plan.title, _intro(plan), panels, "plan.html.j2", context)


def detail_panels(plan: PlanView) -> list[Panel]:
    """What follows the main panels wherever the levels were set beforehand."""
    failures = [] if plan.failing else failure_panels(plan)
    return [*failures, *label_panels(plan), *resource_panels(plan)]


def _intro(plan: PlanView) -> str:
    checked = list(filter(None, map(plan.checked, plan.totals)))
    unit, sentences = "file" if plan.results.files else "trial", []
    for cells, extent in (
        (checked, plan.extent() + measured_by(plan.source)),
        (plan.totals, " of JMeter's own" if checked else plan.extent()),
    ):
        if requests := sum(cell.requests for cell in cells):
            failed, trials = sum(c.failed for c in cells), sum(c.trials for c in cells)
            outcome = f"{failed:,} ({figures.percent(failed / requests)})" if failed else "none"
            sentences.append(
                f"{figures.counted(requests, 'request')} in {figures.counted(trials, unit)}"
                f"{extent}; {outcome} failed."
            )
    return " ".join(sentences)
