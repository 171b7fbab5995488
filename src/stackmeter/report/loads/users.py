"""A fixed number of users, judged by throughput or by latency."""

from collections.abc import Iterator, Sequence

from stackmeter.analysis.results import Cell, Estimate
from stackmeter.config.loads import AnyLevel, TimedLevel
from stackmeter.report import figures
from stackmeter.report.blocks import Badge, Entry, Noted, Panel, Table
from stackmeter.report.failing import failure_mark
from stackmeter.report.loads.by_latency import ByLatency, time_per_request
from stackmeter.report.plan_view import PlanView, RatioWording
from stackmeter.report.sections.generator import generator_notes, jmeter_panels, seconds_per_trial
from stackmeter.report.sections.latency import latency_panel
from stackmeter.report.sections.plan import detail_panels
from stackmeter.report.sections.throughput import ratio_panels, standing_rate, throughput_panel
from stackmeter.report.units import PER_SECOND, UNITS, Unit


class _Users(PlanView):
    level_parts = ("Users", "requests")
    preposition = "with"

    @property
    def single_user(self) -> bool:
        """With one user, throughput is only the inverse of the time that a request takes."""
        return {level.users for level in self.levels} == {1}

    def load_name(self, level: AnyLevel) -> str:
        return figures.counted(int(level.key[0]), "user")

    def full_name(self, level: AnyLevel) -> str:
        if isinstance(level, TimedLevel):
            return f"{self.load_name(level)} for {level.duration:g} s"
        return f"{self.load_name(level)}, {level.requests:,} requests"

    @property
    def for_a_time(self) -> bool:
        return any(isinstance(level, TimedLevel) for level in self.levels)

    def load_asked(self, levels: Sequence[AnyLevel]) -> str:
        return (
            "; ".join(map(self.full_name, levels))
            if self.for_a_time
            else super().load_asked(levels)
        )

    def preface(self) -> list[str]:
        return generator_notes(self)

    def postscript(self) -> list[str]:
        return time_per_request(self) if self.single_user else super().postscript()

    def method(self) -> Iterator[str]:
        what = (
            "a number of users for a set time"
            if self.for_a_time
            else "a fixed number of requests from a number of users"
        )
        yield (
            f"A trial is one target answering {what}. "
            "Its throughput is its successful requests over the time from first to last."
        )
        yield from super().method()

    def connections(self) -> str:
        return "Connections were open before each trial began"

    def _times(self, judged: str | None = None) -> Panel:
        return latency_panel(
            self, "Time per request" if self.single_user else "Response time", judged
        )

    def _rates(self) -> list[Panel]:
        return [throughput_panel(self, unit) for unit in UNITS]


class UsersByThroughput(_Users):
    wording = RatioWording(
        "Throughput",
        "Throughput over the baseline's",
        "served {ratio} times as many requests",
        "served {ratio} times as many {requests} as {baseline}",
    )

    def figure(self, total: Cell) -> Estimate:
        return standing_rate(self, total).figure

    def held_back(self, total: Cell) -> bool:
        return standing_rate(self, total).bound is not None

    def shown(self, total: Cell, unit: Unit) -> tuple[figures.Rounded, str]:
        rate = figures.estimate(unit.of(self.figure(total), total))
        return rate.bounded("at least" if self.held_back(total) else None), unit.switch

    def alone(self, total: Cell) -> str:
        if self.figure(total).value is None:
            return f"{total.target} has no usable rate{self.on}"
        rate, _ = self.shown(total, PER_SECOND)
        return f"{total.target} served {rate.value} {self.requests} a second{rate.bracket}"

    def panels(self) -> list[Panel]:
        rates = [*self._rates(), *ratio_panels(self), *jmeter_panels(self)]
        main = [self._times(), *rates] if self.single_user else [*rates, self._times()]
        return [*main, *self._grids(), *detail_panels(self)]

    def _grids(self) -> Iterator[Panel]:
        """Where levels vary in both users and requests: each target's seconds for every pair."""
        if self.for_a_time or not (self.loads_vary and self.lengths_vary):
            return
        users = sorted({level.users for level in self.levels if level.users})
        headings = ["Requests", *(figures.counted(count, "user") for count in users)]
        caption = "The mean length of a trial, above the target's CPU use (100% is one core)."
        caption += " These are JMeter's short trials." * bool(self.cross_checks)
        for total in self.totals:
            grid = {
                (cell.level.requests, cell.level.users): _seconds_and_cpu(cell)
                for cell in self.cells
                if cell.level and cell.target == total.target
            }
            rows: list[list[Entry]] = [
                [f"{requests:,}", *(grid.get((requests, n), figures.UNKNOWN) for n in users)]
                for requests in sorted({requests for requests, _ in grid})
            ]
            title = f"Total seconds: {self.palette.label(total.target)}"
            yield Panel(title, caption, table=Table(headings, rows), wide=len(users) > 5)


class UsersByLatency(_Users, ByLatency):
    headings = ("Users", "Mean ms")

    def panels(self) -> list[Panel]:
        speeds = [*ratio_panels(self), *self._rates(), *jmeter_panels(self)]
        return [self._times(self.percentile), *speeds, *detail_panels(self)]


def _seconds_and_cpu(cell: Cell) -> Entry:
    if failed := failure_mark(cell):
        return Badge(failed, "bad")
    busy = cell.target_usage.cores_busy if cell.target_usage else None
    return Noted(seconds_per_trial(cell), "" if busy is None else f"CPU {busy:.0%}")
