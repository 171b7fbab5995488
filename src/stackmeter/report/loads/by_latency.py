"""What the loads that are judged by latency share."""

from collections.abc import Iterator
from typing import ClassVar

from stackmeter.analysis.results import Cell, Estimate, Results
from stackmeter.report import figures
from stackmeter.report.blocks import Entry, Table
from stackmeter.report.failing import mostly_failed
from stackmeter.report.plan_view import PlanView, RatioWording
from stackmeter.report.sections.latency import mean_latency
from stackmeter.report.units import Unit
from stackmeter.report.wording.phrases import listed


class ByLatency(PlanView):
    wording = RatioWording(
        "Speed",
        "The baseline's mean latency over the target's",
        "answered {ratio} times as quickly",
        "answered {requests} {ratio} times as quickly as {baseline}",
        "took {ratio} times as long as {baseline} to answer {requests}",
    )
    failures_count = "failed ones included"
    # One overloaded level can put any size on a ratio of latencies.
    notable = ("faster", "slower", "equivalent")
    headings: ClassVar[tuple[str, str]]  # over a level's load, and the figure beside it

    def __init__(self, results: Results, name: str) -> None:
        super().__init__(results, name)
        percent = self.record.percentile if self.record else None
        self.percentile = f"p{percent}" if percent else None
        if at := self.percentile:
            self.wording = RatioWording(
                f"Speed at {at}",
                f"The baseline's {at} over the target's",
                f"answered {{ratio}} times as quickly at {at}",
                f"answered {{requests}} {{ratio}} times as quickly as {{baseline}} at {at}",
                f"took {{ratio}} times as long as {{baseline}} to answer {{requests}} at {at}",
            )
        self.bar_cue = f"Response time ({at or 'mean'}): a shorter bar is better."

    def figure(self, total: Cell) -> Estimate:
        if mostly_failed(total):
            return Estimate(value=None)
        if self.percentile:
            return Estimate(value=getattr(self.timed(total).latency_ms, self.percentile))
        return mean_latency(self.timed(total))

    def held_back(self, total: Cell) -> bool:
        return False  # it is the ratio that is a bound, and a longer bar would be a worse one

    def shown(self, total: Cell, unit: Unit) -> tuple[figures.Rounded, str]:
        if self.percentile:
            time = figures.milliseconds(self.figure(total).value)
            return figures.Rounded(time), f"ms at {self.percentile}"
        return figures.estimate(self.figure(total)), "ms"

    def alone(self, total: Cell) -> str:
        mean = figures.estimate(mean_latency(self.timed(total)))
        answered = f"{total.target} answered {self.requests} in {mean.value} ms on average"
        return answered + mean.bracket

    def postscript(self) -> list[str]:
        if self.percentile and (sound := [t for t in self.totals if not self.failure(t)]):
            own = (f"{t.target} {figures.milliseconds(self.figure(t).value)}" for t in sound)
            return [f"Milliseconds at {self.percentile}: {listed(own)}."]
        return time_per_request(self) if self.overall else []

    def method(self) -> Iterator[str]:
        measure = f"each trial's {self.percentile}" if self.percentile else "mean latency"
        yield f"The verdicts on {self.name} compare {measure}, not throughput."

    def table(self) -> Table:
        tail = self.percentile or "p99"
        rows: list[list[Entry]] = [
            [
                cell.target,
                figures.rate(cell.level.key[0]),
                figures.number(
                    cell.arrivals.achieved if cell.arrivals else self.time(cell, "mean")
                ),
                figures.milliseconds(self.time(cell, tail)),
                figures.whole(cell.failed),
                *self.ratio_and_verdict(cell),
            ]
            for cell in self.cells
            if cell.level
        ]
        return Table(
            [self.title + self.mark, *self.headings, f"{tail} ms", "Failed", "Ratio", "Verdict"],
            rows,
        )


def time_per_request(plan: PlanView) -> list[str]:
    sound = [total for total in plan.totals if not plan.failure(total)]
    times = (f"{each.target} {figures.estimate(mean_latency(plan.timed(each)))}" for each in sound)
    return [f"Milliseconds per request: {listed(times)}."] if sound else []
