"""Arrivals at set rates: what was offered beside what was achieved, and how quickly."""

from collections.abc import Iterator
from dataclasses import replace

from stackmeter.analysis.results import Cell
from stackmeter.analysis.trials import grouped
from stackmeter.config.loads import AnyLevel
from stackmeter.report import figures
from stackmeter.report.blocks import Entry, Panel, Table, TargetName
from stackmeter.report.failing import time_of
from stackmeter.report.loads.by_latency import ByLatency
from stackmeter.report.plan_view import PlanView
from stackmeter.report.sections.latency import (
    mean_latency_panel,
    percentile_entries,
    percentile_panel,
)
from stackmeter.report.sections.layout import failed_entry
from stackmeter.report.sections.plan import detail_panels
from stackmeter.report.sections.throughput import ratio_panels
from stackmeter.report.wording.phrases import listed
from stackmeter.store.records import LATE_MS

_STALL_MS = 200  # a noisy machine alone causes shorter ones
_STALL_OVER_MEDIAN = 10
_MOST_STALLS = 3


class AtRates(PlanView):
    """What a capacity search shares with set rates."""

    level_parts = ("Arrivals a second", "seconds")
    can_drift = False

    def load_name(self, level: AnyLevel) -> str:
        return f"{figures.rate(level.key[0])} a second"

    def method(self) -> Iterator[str]:
        yield (
            "In a trial at a rate, iterations start at a fixed rate, whether or not earlier ones "
            "have returned. Latency counts from when each should have started."
        )
        yield from super().method()

    def connections(self) -> str:
        return (
            f"Connections were opened as needed, up to {self.record and self.record.load.max_users}"
        )


class RateView(AtRates, ByLatency):
    headings = ("Offered/s", "Achieved/s")

    def exceptions(self) -> list[str]:
        """A mean can hide a stall. Labels are taken apart, since one may always be slow."""
        cells = [label for label in self.labels if not label.transaction] or self.cells
        stalls = []
        for target, own in grouped(filter(_stalled, cells), lambda cell: cell.target).items():
            worst = max(own, key=lambda cell: cell.latency_ms.max or 0)
            where = f" at {self.level_name(worst.level)}" if len(self.levels) > 1 else ""
            stalls.append(
                f"{target} stalled for up to {figures.milliseconds(worst.latency_ms.max)} ms"
                f"{where} (its median was {figures.milliseconds(worst.latency_ms.p50)} ms)"
            )
        if len(stalls) > _MOST_STALLS:
            stalls[_MOST_STALLS - 1 :] = [f"{len(stalls) - _MOST_STALLS + 1} others stalled too"]
        return [f"{listed(stalls)}."] if stalls else []

    def panels(self) -> list[Panel]:
        ratios = ratio_panels(self)
        percentiles = replace(percentile_panel(self), wide=bool(ratios))
        times = [mean_latency_panel(self), *ratios, percentiles]
        return [self._arrivals_panel(), *times, *detail_panels(self)]

    def _arrivals_panel(self) -> Panel:
        rows: list[list[Entry]] = [
            [
                self.level_name(cell.level),
                TargetName(cell.target),
                figures.number(cell.arrivals.achieved),
                *percentile_entries(cell, ("p50", "p95", "p99")),
                failed_entry(cell),
                figures.percent(cell.arrivals.late / cell.arrivals.due),
                figures.whole(cell.arrivals.unsent),
            ]
            for cell in self.cells
            if cell.arrivals
        ]
        headings = ["Offered", "Target", "Achieved a second", "Median ms", "95% ms", "99% ms"]
        table = Table([*headings, "Failed", "Sent late", "Never sent"], rows, text_columns=2)
        caption = (
            "Iterations start at a fixed rate, whether or not earlier ones have returned, and "
            f"latency counts from when each should have started. Late means over {LATE_MS} ms "
            "after that."
        )
        return Panel("Rate offered and achieved", caption, table=table, wide=True)


def _stalled(cell: Cell) -> bool:
    worst, median = time_of(cell, "max") or 0, time_of(cell, "p50") or 0
    return worst >= max(_STALL_MS, _STALL_OVER_MEDIAN * median)
