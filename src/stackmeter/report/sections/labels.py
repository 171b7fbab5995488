"""Each kind of request apart, for a plan that has several."""

from collections import Counter
from itertools import product

from stackmeter.analysis.results import LabelCell
from stackmeter.config.loads import AnyLevel
from stackmeter.report import figures
from stackmeter.report.blocks import Entry, Panel, Table, TargetName
from stackmeter.report.charts.chart import Chart
from stackmeter.report.charts.latency import (
    PERCENTILES,
    candlesticks_by_label,
    candlesticks_by_level,
)
from stackmeter.report.plan_view import PlanView
from stackmeter.report.sections.latency import mean_latency, percentile_entries
from stackmeter.report.sections.layout import failed_entry, plan_panel
from stackmeter.slug import slug

# A recorded plan may have a label for every URL. The CSV files hold them all.
_MOST_IN_TABLE, _MOST_IN_CHART, _MOST_BY_LEVEL = 100, 12, 4
_CANDLESTICK = "Each line runs from the minimum to the maximum, and its mark is the mean."
_TRANSACTION = "A transaction's row spans several requests, and is not counted as one itself."


def label_panels(plan: PlanView) -> list[Panel]:
    requests: Counter[str] = Counter()
    for cell in plan.labels:
        requests[cell.label] += cell.requests
    if len(requests) < 2:
        return []

    def busiest(count: int, level: AnyLevel | None) -> list[LabelCell]:
        chosen = {label for label, _ in requests.most_common(count)}
        order = {label: place for place, label in enumerate(requests) if label in chosen}
        cells = (cell for cell in plan.labels if cell.label in chosen and cell.level == level)
        return sorted(cells, key=lambda cell: (order[cell.label], plan.targets.index(cell.target)))

    def at(level: AnyLevel | None) -> str:
        return f"By label, at {plan.level_name(level)}" if len(plan.levels) > 1 else "By label"

    lighter, heaviest = plan.levels[:-1], plan.levels[-1] if plan.levels else None
    caption = f"{_CANDLESTICK} The figures are also in candlestick.csv."
    if any(cell.transaction for cell in plan.labels):
        caption += f" {_TRANSACTION}"
    if len(requests) > _MOST_IN_CHART:
        caption += f" The busiest of {len(requests):,} labels are shown; results.csv has them all."
    spec = candlesticks_by_label(plan, busiest(_MOST_IN_CHART, heaviest))
    chart = Chart(f"{slug(plan.name)}_labels", f"{plan.name}: {at(heaviest)}", spec, wide=True)
    swept = requests if lighter and len(requests) <= _MOST_BY_LEVEL else []
    return [
        *(_by_level(plan, label) for label in swept),
        Panel(at(heaviest), caption, chart, _table(busiest(_MOST_IN_TABLE, heaviest)), wide=True),
        *(
            Panel(at(level), "", table=_table(busiest(_MOST_IN_TABLE, level)), folded=True)
            for level in reversed(lighter)
        ),
    ]


def _table(cells: list[LabelCell]) -> Table:
    rows: list[list[Entry]] = [
        [
            f"{cell.label} (transaction)" if cell.transaction else cell.label,
            TargetName(cell.target),
            figures.whole(cell.requests),
            failed_entry(cell),
            figures.estimate(cell.throughput),
            figures.estimate(mean_latency(cell)),
            *percentile_entries(cell),
        ]
        for cell in cells
    ]
    headings = ["Label", "Target", "Count", "Failed", "A second", "Mean ms", *PERCENTILES.values()]
    return Table(headings, rows, text_columns=2)


def _by_level(plan: PlanView, label: str) -> Panel:
    own = {(cell.level, cell.target): cell for cell in plan.labels if cell.label == label}
    cells = [own[place] for place in product(plan.levels, plan.targets) if place in own]
    rows: list[list[Entry]] = [
        [
            plan.level_name(cell.level),
            TargetName(cell.target),
            figures.whole(cell.latency_ms.min),
            figures.estimate(mean_latency(cell)).value,
            figures.whole(cell.latency_ms.max),
        ]
        for cell in cells
    ]
    table = Table(["Milliseconds", "Target", "Minimum", "Mean", "Maximum"], rows, text_columns=2)
    spec = candlesticks_by_level(plan, cells) if cells else None
    caption = f"{_CANDLESTICK} {_TRANSACTION}" if cells and cells[0].transaction else _CANDLESTICK
    return plan_panel(plan, f"label_{slug(label)}", f"Latency of {label}", caption, spec, table)
