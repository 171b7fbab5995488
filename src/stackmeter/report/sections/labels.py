"""Each kind of request apart, for a plan that has several."""

import math
from collections.abc import Sequence
from itertools import product

from stackmeter.analysis.results import LabelCell
from stackmeter.analysis.trials import grouped
from stackmeter.config.loads import AnyLevel
from stackmeter.report import figures
from stackmeter.report.blocks import CHART_KEY, Entry, Panel, Table, TargetName
from stackmeter.report.charts.chart import Chart
from stackmeter.report.charts.latency import (
    PERCENTILES,
    candlesticks_by_label,
    candlesticks_by_level,
)
from stackmeter.report.failing import time_of
from stackmeter.report.plan_view import PlanView
from stackmeter.report.sections.latency import mean_latency, percentile_entries
from stackmeter.report.sections.layout import failed_entry, plan_panel
from stackmeter.report.text import label_shown, shortened
from stackmeter.report.units import RATE_HEADING, rate_entry
from stackmeter.report.wording.phrases import listed
from stackmeter.slug import slug

# A recorded plan may have a label for every URL. The CSV files hold them all.
_MOST_IN_TABLE, _MOST_IN_CHART, _MOST_BY_LEVEL, _MOST_TIMES = 100, 12, 4, 3
_STANDS_OUT, _LEAST_REQUESTS = 1.25, 10
_CANDLESTICK = (
    f"{CHART_KEY} each line runs from the minimum to the maximum, and its mark is the mean."
)
_TRANSACTION = "A transaction spans several requests, and is not counted as one itself."

_Labels = list[list[LabelCell]]  # each label's cells, one for each target


def label_panels(plan: PlanView) -> list[Panel]:
    names = list(dict.fromkeys(cell.label for cell in plan.labels))
    if len(names) < 2:
        return []

    def at(level: AnyLevel | None) -> str:
        return f"By label, at {plan.level_name(level)}" if len(plan.levels) > 1 else "By label"

    lighter, heaviest = plan.levels[:-1], plan.levels[-1] if plan.levels else None
    requests, transactions = _slowest_first(plan, heaviest)
    caption = "In milliseconds, the slowest first."
    if plan.cross_checks:
        caption += " Only JMeter tells labels apart, so these are from its short trials."
    if transactions:
        caption += f" {_TRANSACTION} The table lists transactions last."
    caption += f" {_CANDLESTICK}"
    if len(requests) > _MOST_IN_CHART:
        caption += f" It has the slowest {_MOST_IN_CHART} of {len(requests):,} labels."
    chart = None
    if drawn := _cells((requests or transactions)[:_MOST_IN_CHART]):
        spec, title = candlesticks_by_label(plan, drawn), plan.titled(at(heaviest))
        chart = Chart(f"{slug(plan.name)}_labels", title, spec, wide=True, shrinks=True)
    swept = _cells(requests + transactions) if lighter and len(names) <= _MOST_BY_LEVEL else []
    return [
        Panel(at(heaviest), caption, chart, _table(plan, heaviest), wide=True),
        *(_by_level(plan, label) for label in dict.fromkeys(cell.label for cell in swept)),
        *(
            Panel(at(each), "", table=_table(plan, each), folded=True, saved=False)
            for each in reversed(lighter)
        ),
    ]


def label_sentences(plan: PlanView) -> list[str]:
    """Of several kinds of request, at the heaviest level: the most different, or the slowest."""
    heaviest = plan.levels[-1] if plan.levels else None
    requests, _ = _slowest_first(plan, heaviest)
    where = f" at {plan.level_name(heaviest)}" if len(plan.levels) > 1 else ""
    return _most_different(plan, requests, where) or _slowest(plan, requests, where)


def _most_different(plan: PlanView, requests: _Labels, where: str) -> list[str]:
    """Of two targets, the label whose ratio of times stands out from those of the others."""
    if len(plan.totals) != 2 or plan.failing:
        return []
    pairs = [
        (math.log(_mean(own[1]) / _mean(own[0])), own)
        for own in requests
        if len(own) == 2 and all(_mean(cell) and cell.requests >= _LEAST_REQUESTS for cell in own)
    ]
    if len(pairs) < 2:
        return []
    (size, own), (second, _), *_ = sorted(pairs, key=lambda pair: -abs(pair[0]))
    if abs(size) - abs(second) < math.log(_STANDS_OUT):
        return []
    name = shortened(own[0].label, 80)
    return [f"The times{where} differ most in '{name}', with a mean of {_means(plan, own[::-1])}."]


def _slowest(plan: PlanView, requests: _Labels, where: str) -> list[str]:
    timed = [cell for cell in requests[0] if time_of(cell, "mean") is not None] if requests else []
    # Beside a sound target's time, that of one that failed would read as speed.
    timed = [cell for cell in timed if cell.target not in plan.failing] or timed
    if len(requests) < 2 or not timed:
        return []
    name, times = shortened(timed[0].label, 80), sorted(timed, key=_mean, reverse=True)
    return [f"The slowest request{where} was '{name}', with a mean of {_means(plan, times)}."]


def _means(plan: PlanView, cells: Sequence[LabelCell]) -> str:
    return listed(
        f"{figures.number(cell.latency_ms.mean)} ms" + f" on {cell.target}" * (len(plan.totals) > 1)
        for cell in cells[:_MOST_TIMES]
    )


def _mean(cell: LabelCell) -> float:
    return time_of(cell, "mean") or 0


def _slowest_first(plan: PlanView, level: AnyLevel | None) -> tuple[_Labels, _Labels]:
    """Requests and transactions, each by its mean time on the target where that is longest."""
    cells = (cell for cell in plan.labels if cell.level == level)
    in_order = sorted(cells, key=lambda cell: plan.targets.index(cell.target))
    labels = grouped(in_order, lambda cell: (cell.label, cell.transaction)).values()
    slowest = sorted(labels, key=lambda own: max(map(_mean, own)), reverse=True)
    kinds = grouped(slowest, lambda own: own[0].transaction)
    return kinds.get(False, []), kinds.get(True, [])


def _cells(labels: Sequence[list[LabelCell]]) -> list[LabelCell]:
    return [cell for own in labels for cell in own]


def _table(plan: PlanView, level: AnyLevel | None) -> Table:
    cells = (cell for own in _slowest_first(plan, level) for cell in _cells(own[:_MOST_IN_TABLE]))
    rows: list[list[Entry]] = [
        [
            label_shown(cell.label) + " (transaction)" * cell.transaction,
            TargetName(cell.target),
            figures.whole(cell.requests),
            failed_entry(cell),
            rate_entry(cell.throughput, cell),
            figures.estimate(mean_latency(cell)),
            *percentile_entries(cell, ["min", *PERCENTILES]),
        ]
        for cell in cells
    ]
    headings: list[Entry] = ["Label", "Target", "Count", "Failed", RATE_HEADING, "Mean ms", "Best"]
    return Table([*headings, *PERCENTILES.values()], rows, text_columns=2)


def _by_level(plan: PlanView, label: str) -> Panel:
    own = {(cell.level, cell.target): cell for cell in plan.labels if cell.label == label}
    cells = [own[place] for place in product(plan.levels, plan.targets) if place in own]
    rows: list[list[Entry]] = [
        [
            plan.level_name(cell.level),
            TargetName(cell.target),
            figures.milliseconds(time_of(cell, "min")),
            figures.estimate(mean_latency(cell)).value,
            figures.milliseconds(time_of(cell, "max")),
        ]
        for cell in cells
    ]
    table = Table(["Level", "Target", "Minimum", "Mean", "Maximum"], rows, text_columns=2)
    spec = candlesticks_by_level(plan, cells) if cells else None
    spans = f" {_TRANSACTION}" if cells and cells[0].transaction else ""
    caption = f"In milliseconds.{spans} {_CANDLESTICK}"
    title = f"Latency of {label_shown(label)}"
    return plan_panel(plan, f"label_{slug(label)}", title, caption, spec, table)
