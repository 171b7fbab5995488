"""Arrivals at set rates: what was offered beside what was achieved, and how quickly."""

from collections.abc import Iterator

from stackmeter.config.loads import AnyLevel
from stackmeter.report import figures
from stackmeter.report.blocks import Entry, Panel, Table, TargetName
from stackmeter.report.loads.by_latency import ByLatency
from stackmeter.report.plan_view import PlanView
from stackmeter.report.sections.generator import jmeter_panels
from stackmeter.report.sections.latency import latency_panel
from stackmeter.report.sections.layout import failed_entry
from stackmeter.report.sections.plan import detail_panels
from stackmeter.report.sections.throughput import ratio_panels
from stackmeter.store.records import LATE_MS


class AtRates(PlanView):
    """What a capacity search shares with set rates."""

    level_parts = ("Arrivals a second", "seconds")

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
    stalls_lead = True

    def panels(self) -> list[Panel]:
        times = [latency_panel(self, judged=self.percentile), *ratio_panels(self)]
        return [*times, self._arrivals_panel(), *detail_panels(self), *jmeter_panels(self)]

    def _arrivals_panel(self) -> Panel:
        rows: list[list[Entry]] = [
            [
                self.level_name(cell.level),
                TargetName(cell.target),
                figures.number(cell.arrivals.achieved),
                failed_entry(cell),
                figures.percent(cell.arrivals.late / cell.arrivals.due),
                figures.whole(cell.arrivals.unsent),
            ]
            for cell in self.cells
            if cell.arrivals
        ]
        headings = ["Offered", "Target", "Achieved a second"]
        table = Table([*headings, "Failed", "Sent late", "Never sent"], rows, text_columns=2)
        caption = (
            "Iterations start at a fixed rate, whether or not earlier ones have returned, and "
            f"latency counts from when each should have started. Late means over {LATE_MS} ms "
            "after that."
        )
        return Panel("Rate offered and achieved", caption, table=table, wide=True)
