"""A plan at set rates: what was offered beside what was achieved."""

from stackmeter.report import figures
from stackmeter.report.blocks import Entry, Panel, Table, TargetName
from stackmeter.report.plan_view import PlanView
from stackmeter.report.sections.layout import failed_entry
from stackmeter.store.records import LATE_MS


def arrivals_panel(plan: PlanView) -> Panel:
    rows: list[list[Entry]] = [
        [
            plan.level_name(cell.level),
            TargetName(cell.target),
            figures.number(cell.arrivals.achieved),
            *map(figures.whole, (cell.latency_ms.p50, cell.latency_ms.p95, cell.latency_ms.p99)),
            failed_entry(cell),
            figures.percent(cell.arrivals.late / cell.arrivals.due),
            figures.whole(cell.arrivals.unsent),
        ]
        for cell in plan.cells
        if cell.arrivals
    ]
    headings = ["Offered", "Target", "Achieved a second", "Median ms", "95% ms", "99% ms"]
    table = Table([*headings, "Failed", "Sent late", "Never sent"], rows, text_columns=2)
    caption = (
        "Requests fell due on a schedule, whether or not earlier ones had returned, and latency "
        f"counts from when each was due. Late means sent over {LATE_MS} ms after that."
    )
    return Panel("Rate offered and achieved", caption, table=table, wide=True)
