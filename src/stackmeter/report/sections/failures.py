"""A plan's failed requests, by cause."""

from collections import Counter

from stackmeter.analysis.results import Failure
from stackmeter.report import figures
from stackmeter.report.blocks import Entry, Panel, Table, TargetName
from stackmeter.report.plan_view import PlanView
from stackmeter.report.sections.layout import cell_table, failed_entry, plan_panel
from stackmeter.report.text import shortened
from stackmeter.report.wording.phrases import expectation
from stackmeter.slug import slug

_MOST_CAUSES = 12


def failure_panels(plan: PlanView) -> list[Panel]:
    counts: Counter[str] = Counter()
    for total in plan.totals:
        counts.update({failure.cause: failure.count for failure in total.failures})
    if not counts:
        return []
    causes = [cause for cause, _ in counts.most_common(_MOST_CAUSES)]
    rows: list[list[Entry]] = [
        [
            shortened(cause, 300),
            TargetName(total.target),
            _requests(failure),
            expectation(failure) or failure.assertion or figures.UNKNOWN,
            figures.whole(failure.count),
            figures.percent(failure.count / total.requests),
        ]
        for cause in causes
        for total in plan.totals
        for failure in total.failures
        if failure.cause == cause
    ]
    caption = "A wrong answer is a failure too, and no failure counts as throughput."
    if len(counts) > len(causes):
        caption += f" These are the commonest of {len(counts):,} causes in results.json."
    table = Table(
        ["Cause", "Target", "Request", "Expected", "Failed", "Share"], rows, text_columns=4
    )
    name = f"{slug(plan.name)}_failures"
    panels = [Panel("Failures by cause", caption, table=table, wide=True, name=name)]
    if len(plan.levels) > 1:
        table = cell_table(plan, "Failed requests", failed_entry)
        caption = "Summed over each level's trials."
        panels.append(
            plan_panel(plan, "failures-by-level", "Failures by level", caption, None, table)
        )
    return panels


def _requests(failure: Failure) -> str:
    others = f" and {failure.other_labels:,} more" if failure.other_labels else ""
    return shortened(failure.label or figures.UNKNOWN, 100) + others
