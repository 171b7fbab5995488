"""What the loads that are judged by mean latency share."""

from collections.abc import Iterator
from typing import ClassVar

from stackmeter.analysis.results import Cell, Estimate
from stackmeter.analysis.warnings.wording import listed
from stackmeter.report import figures
from stackmeter.report.blocks import Entry, Table
from stackmeter.report.plan_view import PlanView, RatioWording
from stackmeter.report.units import Unit


class ByLatency(PlanView):
    wording = RatioWording(
        "Speed",
        "The baseline's mean latency over the target's",
        "answered {ratio} times as quickly",
        "answered {requests} {ratio} times as quickly as {baseline}",
    )
    # One overloaded level can put any size on a ratio of latencies.
    notable = ("faster", "slower", "equivalent")
    headings: ClassVar[tuple[str, str]]  # over a level's load, and the figure beside it

    def figure(self, total: Cell) -> Estimate:
        return total.mean_latency_ms

    def held_back(self, total: Cell) -> bool:
        return False  # it is the ratio that is a bound, and a longer bar would be a worse one

    def shown(self, total: Cell, unit: Unit) -> tuple[figures.Rounded, str]:
        return figures.estimate(total.mean_latency_ms), "ms"

    def alone(self, total: Cell) -> str:
        mean = figures.estimate(total.mean_latency_ms)
        answered = f"{total.target} answered {self.requests} in {mean.value} ms on average"
        return self.all_failed(total) or answered + mean.bracket

    def postscript(self) -> list[str]:
        return time_per_request(self) if self.overall else []

    def method(self) -> Iterator[str]:
        yield f"The verdicts on {self.name} compare mean latency, not throughput."

    def table(self) -> Table:
        rows: list[list[Entry]] = [
            [
                cell.target,
                figures.rate(cell.level.key[0]),
                figures.number(cell.arrivals.achieved if cell.arrivals else cell.latency_ms.mean),
                figures.whole(cell.latency_ms.p99),
                figures.whole(cell.failed),
                *self.ratio_and_verdict(cell),
            ]
            for cell in self.cells
            if cell.level
        ]
        return Table([self.name, *self.headings, "p99 ms", "Failed", "Ratio", "Verdict"], rows)


def time_per_request(plan: PlanView) -> list[str]:
    times = (f"{each.target} {figures.estimate(each.mean_latency_ms)}" for each in plan.totals)
    return [f"Milliseconds per request: {listed(times)}."] if plan.totals else []
