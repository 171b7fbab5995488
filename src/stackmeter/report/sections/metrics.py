"""Each target's ratio to the baseline in every metric, for each plan and label."""

from collections.abc import Mapping, Sequence

from stackmeter.analysis.metrics import METRICS
from stackmeter.analysis.results import MetricComparison, Results
from stackmeter.analysis.timings import PERCENTILES
from stackmeter.analysis.trials import grouped
from stackmeter.report import figures
from stackmeter.report.blocks import Entry, Noted, Panel, Section, Table
from stackmeter.report.bounds import is_vague
from stackmeter.report.plan_view import NOT_COMPARED, OTHER_ANSWERS, PlanView
from stackmeter.report.sections.layout import badge_for
from stackmeter.report.text import label_shown

_HEADINGS = {"mean": "Mean time", "cpu": "CPU a request", "memory": "Memory"}
_ONE_USER = "Mean with one user"
_MOST_ROWS, _MOST_REASONS = 60, 3
_INTRO = (
    "A ratio with no verdict is inconclusive: among this many, an interval can leave out 1 by "
    "chance. Each level has the same weight."
)


def metric_sections(results: Results, plans: Sequence[PlanView]) -> list[Section]:
    levels = {plan.name: plan.levels for plan in results.run.plans}
    views = {plan.name: plan for plan in plans}
    # A level that its plan lacks is that of the one-user pass.
    whole = (row for row in results.metrics if row.level not in levels[row.plan])
    by_target = [
        own
        for own in grouped(whole, lambda row: row.target).values()
        if not all(_spoilt(row, views[row.plan]) for row in own)
    ]
    panels = [
        _panel(own, views, folded=len(by_target) > 2 and not results.gate) for own in by_target
    ]
    return [Section("metrics", "Metrics", _INTRO, panels)] if panels else []


def _panel(rows: Sequence[MetricComparison], plans: Mapping[str, PlanView], folded: bool) -> Panel:
    def column(row: MetricComparison) -> str:
        return _ONE_USER if row.level else row.metric

    def name(row: MetricComparison) -> str:
        parts = [row.plan if len(plans) > 1 else None, row.label and label_shown(row.label)]
        return ", ".join(part for part in parts if part is not None) or "All requests"

    known = {column(row) for row in rows if row.ratio.value} or {"mean"}
    columns = [each for each in [*METRICS, _ONE_USER] if each in known]
    lines = list(grouped(rows, name).items())
    if len(lines) > _MOST_ROWS:  # results.json has the rest
        lines.sort(key=lambda line: all(row.verdict != "worse" for row in line[1]))
    body: list[list[Entry]] = []
    for line, own in lines[:_MOST_ROWS]:
        shown = [row for row in own if row.ratio.value]
        by_wrk = bool(shown) and all(row.generator == "wrk" for row in shown)
        entries = {column(row): _entry(row, plans[row.plan], marks=not by_wrk) for row in own}
        body.append([line + " (wrk)" * by_wrk, *(entries.get(each, "") for each in columns)])
    table = Table(["Requests", *(_HEADINGS.get(each, each) for each in columns)], body)
    title = f"{rows[0].target} over {rows[0].baseline}"
    caption = _caption([row for row in rows if not _spoilt(row, plans[row.plan])])
    return Panel(title, caption, table=table, wide=True, folded=folded, saved=not folded)


def _spoilt(row: MetricComparison, plan: PlanView) -> str | None:
    """What stands in the place of its ratio. Other answers spoil only their own label's."""
    for side in row.target, row.baseline:
        mark = plan.failing.get(side)
        if mark and (mark != OTHER_ANSWERS or row.label in plan.refused[side]):
            return mark if side == row.target else NOT_COMPARED
    return None


def _entry(row: MetricComparison, plan: PlanView, marks: bool) -> Entry:
    if mark := _spoilt(row, plan):
        return badge_for(mark)
    if not row.ratio.value or is_vague(row.ratio):
        return figures.UNKNOWN
    badge = None if row.verdict == "inconclusive" else badge_for(row.verdict)
    return Noted(figures.ratio(row.ratio), "wrk" * (marks and row.generator == "wrk"), badge)


def _caption(rows: Sequence[MetricComparison]) -> str:
    sentences = ["These are ratios of times and costs, so here above 1 is worse."]
    if any(row.generator == "wrk" for row in rows):
        sentences.append("What is marked wrk was measured with it, and the rest with JMeter.")
    means = {(r.plan, r.label): r.verdict for r in rows if r.metric == "mean" and not r.level}
    tails = ((means.get((r.plan, r.label)), r.verdict) for r in rows if r.metric in PERCENTILES)
    if any(set(pair) == {"better", "worse"} for pair in tails):
        sentences.append(
            "A percentile and the mean disagree here. A few very slow requests can do that, since "
            "they weigh in the mean and the throughput but lie beyond the percentile."
        )
    limited = (row for row in rows if row.reason and row.verdict == "inconclusive")
    kinds = grouped(limited, lambda row: tuple(each.code for each in row.caveats)[-1:]).values()
    if reasons := list(dict.fromkeys(str(own[0].reason) for own in kinds))[:_MOST_REASONS]:
        sentences.append(f"Some have no verdict, since {'; and since '.join(reasons)}.")
    return " ".join(sentences)
