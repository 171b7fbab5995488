"""Each target's ratio to the baseline in every metric, for each plan and label."""

from collections.abc import Mapping, Sequence

from stackmeter.analysis.metrics import METRICS
from stackmeter.analysis.results import MetricComparison, Results
from stackmeter.analysis.trials import grouped
from stackmeter.report import figures
from stackmeter.report.blocks import Entry, Noted, Panel, Section, Table
from stackmeter.report.plan_view import NOT_COMPARED, PlanView
from stackmeter.report.sections.layout import badge_for
from stackmeter.report.text import label_shown

_HEADINGS = {"mean": "Mean", "cpu": "CPU a request", "memory": "Memory"}
_ONE_USER = "Mean with one user"
_MOST_ROWS, _MOST_REASONS = 60, 4
_INTRO = (
    "Each figure is the target's over the baseline's, so above 1 is worse. One with no verdict "
    "is inconclusive: among this many figures, an interval can leave out 1 by chance."
)


def metric_sections(results: Results, plans: Sequence[PlanView]) -> list[Section]:
    levels = {plan.name: plan.levels for plan in results.run.plans}
    views = {plan.name: plan for plan in plans}
    panels = []
    for target, own in grouped(results.metrics, lambda row: row.target).items():
        # A level that its plan lacks is that of the one-user pass.
        whole = [row for row in own if row.level not in levels[row.plan]]
        title = f"{target} over {own[0].baseline}"
        panels.append(Panel(title, _caption(whole), table=_table(whole, views), wide=True))
        if apart := [r for r in own if r.level in levels[r.plan] and len(levels[r.plan]) > 1]:
            table = _table(apart, views, by_level=True)
            panels.append(Panel(f"{title}, by level", _caption(apart), table=table, folded=True))
    return [Section("metrics", "Metrics", _INTRO, panels)] if panels else []


def _table(
    rows: Sequence[MetricComparison], plans: Mapping[str, PlanView], *, by_level: bool = False
) -> Table:
    def column(row: MetricComparison) -> str:
        return _ONE_USER if row.level and not by_level else row.metric

    def name(row: MetricComparison) -> str:
        label = row.label and label_shown(row.label)
        parts = [row.plan if len(plans) > 1 else None, label, row.level if by_level else None]
        return ", ".join(str(part) for part in parts if part is not None) or "All requests"

    present = set(map(column, rows))
    columns = [each for each in [*METRICS, _ONE_USER] if each in present]
    lines = list(grouped(rows, name).items())
    if len(lines) > _MOST_ROWS:  # results.json has the rest
        lines.sort(key=lambda line: all(row.verdict != "worse" for row in line[1]))
    body: list[list[Entry]] = []
    for line, own in lines[:_MOST_ROWS]:
        entries = {column(row): _entry(row, plans[row.plan]) for row in own}
        body.append([line, *(entries.get(each, "") for each in columns)])
    return Table(["Requests", *(_HEADINGS.get(each, each) for each in columns)], body)


def _entry(row: MetricComparison, plan: PlanView) -> Entry:
    if failed := plan.failure_of(row.target, row.level) or plan.failing.get(row.target):
        return badge_for(failed)
    if row.baseline in plan.failing:
        return badge_for(NOT_COMPARED)
    badge = None if row.verdict == "inconclusive" else badge_for(row.verdict)
    return Noted(figures.ratio(row.ratio), "wrk" * (row.generator == "wrk"), badge)


def _caption(rows: Sequence[MetricComparison]) -> str:
    reasons = list(dict.fromkeys(row.reason for row in rows if row.reason))[:_MOST_REASONS]
    sentences = [f"Some figures are limited, since {reason}." for reason in reasons]
    if any(row.generator == "wrk" for row in rows):
        sentences.insert(0, "Figures marked wrk were measured with it, and the rest with JMeter.")
    return " ".join(sentences)
