"""A capacity search: the rate that each target sustained, and the trials that found it."""

from collections.abc import Iterator, Sequence
from statistics import median

from stackmeter.analysis.results import Cell, Estimate, Results
from stackmeter.analysis.trials import MOSTLY_FAILED, grouped
from stackmeter.config.loads import AnyLevel, CapacitySearch
from stackmeter.report import figures
from stackmeter.report.blocks import Entry, Panel, Table
from stackmeter.report.charts.cell_figures import CellFigure, cell_chart, points
from stackmeter.report.charts.chart import Chart, Spec, amount, from_zero, layer, wide_ranging
from stackmeter.report.charts.palette import MUTED
from stackmeter.report.loads.rate import AtRates
from stackmeter.report.plan_view import RatioWording
from stackmeter.report.sections.layout import cell_table, plan_panel
from stackmeter.report.sections.throughput import ratio_panels
from stackmeter.report.units import Unit
from stackmeter.report.wording.phrases import listed
from stackmeter.slug import slug

_MISSES = {
    None: "",
    "latency": ", too slow",
    "failures": ", too many failed",
    "backlog": ", queue grew",
}


class CapacityView(AtRates):
    wording = RatioWording(
        "Capacity",
        "Capacity over the baseline's",
        "sustained {ratio} times the rate",
        "sustained {ratio} times the rate of {baseline}{on}",
    )
    overloads = True

    def __init__(self, results: Results, name: str, load: CapacitySearch) -> None:
        super().__init__(results, name)
        self.objective = load.objective
        self.capacities = {each.target: each for each in results.capacities if each.plan == name}
        self.levels = []  # the rates that were tried are not levels to compare at

    def figure(self, total: Cell) -> Estimate:
        capacity = self.capacities.get(total.target)
        return capacity.rate if capacity else Estimate(value=None)

    def held_back(self, total: Cell) -> bool:
        return total.target in self.capacities and self.capacities[total.target].at_least

    def shown(self, total: Cell, unit: Unit) -> tuple[figures.Rounded, str]:
        return self._capacity(total.target), "a second"

    def alone(self, total: Cell) -> str:
        return self._sustained(total) + self.on

    def preface(self) -> list[str]:
        if not self.totals:
            return []
        if not any(each.ratio.value for each in self.overall):
            return [f"The objective was {self.objective}."]
        return [f"Keeping {self.objective}, {listed(map(self._sustained, self.totals))}."]

    def table(self) -> Table:
        rows: list[list[Entry]] = [
            [total.target, self._capacity(total.target), *self.ratio_and_verdict(total)]
            for total in self.totals
        ]
        return Table([self.title, "Capacity/s", "Ratio", "Verdict"], rows)

    def panels(self) -> list[Panel]:
        title = "Latency against rate"
        caption = (
            "Each mark is one trial; a hollow one missed the objective, as a search is meant to. "
            "Latency counts from when a request should have started. "
            "Upright lines are the capacities."
        )
        names = f"{slug(self.name)}_latency-by-rate", self.titled(title)
        chart = Chart(*names, self._latency_by_rate(), wide=True, shrinks=True)
        return [
            Panel(title, caption, chart, wide=True),
            self._capacity_panel(),
            *ratio_panels(self),
        ]

    def extent(self) -> str:
        return f", in search of the highest rate that keeps {self.objective}"

    def method(self) -> Iterator[str]:
        yield from super().method()
        yield (
            "A capacity search tries rates, 4.4% apart at the finest, until one meets the "
            "objective and the next does not. Each of its rounds is a whole search of every target."
        )

    def load_asked(self, levels: Sequence[AnyLevel]) -> str:
        return f"Objective: {self.objective}"

    def checks(self) -> Iterator[tuple[str, bool, str]]:
        for target, found in self.capacities.items():
            message = f"It sustained {self._capacity(target)} arrivals a second."
            yield f"{target} met the objective", bool(found.rate.value), message

    def _capacity(self, target: str) -> figures.Rounded:
        if (capacity := self.capacities.get(target)) is None:
            return figures.Rounded(figures.UNKNOWN)
        return figures.estimate(capacity.rate).bounded("at least" if capacity.at_least else None)

    def _sustained(self, total: Cell) -> str:
        if total.target not in self.capacities:
            return f"{total.target} finished no search"
        if not self.figure(total).value:
            return f"{total.target} met the objective at no rate"
        rate = self._capacity(total.target)
        return f"{total.target} sustained {rate.value} arrivals a second{rate.bracket}"

    def _capacity_panel(self) -> Panel:
        rates = [
            CellFigure(each.target, None, each.rate, "at least" if each.at_least else None)
            for each in self.capacities.values()
        ]
        searches = [
            CellFigure(each.target, None, Estimate(value=found.rate))
            for each in self.capacities.values()
            for found in each.searches
        ]
        axis = from_zero("Arrivals a second")
        spec = (
            cell_chart(self, rates, axis, trials=searches, limit="The generator or max-rate")
            if rates
            else None
        )
        table = cell_table(self, "A second", lambda total: self._capacity(total.target))
        caption = (
            "The highest rate that met the objective with no growing queue. In the chart, each "
            "small dot is one search, and whiskers are 95% intervals."
        )
        return plan_panel(self, "capacity", "Capacity", caption, spec, table)

    def _latency_by_rate(self) -> Spec:
        palette, targets = self.palette, self.measured
        name = f"p{self.objective.percentile}"
        rows: list[Spec] = [
            {
                "target": palette.label(trial.target),
                "rate": trial.level.key[0],
                "value": probe.latency_ms,
                "met": not probe.missed,
                "tip": f"{palette.label(trial.target)}, {trial.level}: {name} "
                f"{figures.milliseconds(probe.latency_ms)} ms{_MISSES[probe.missed]}",
            }
            for trial in self.trials
            if trial.level and not trial.invalid
            if (probe := trial.probe) and probe.latency_ms is not None
            if trial.failed < MOSTLY_FAILED * trial.requests
        ]
        medians = [
            {"target": target, "rate": rate, "value": median(row["value"] for row in alike)}
            for (target, rate), alike in grouped(rows, lambda r: (r["target"], r["rate"])).items()
        ]
        found = [
            {"target": palette.label(each.target), "rate": each.rate.value}
            for each in self.capacities.values()
            if each.rate.value
        ]
        limit_ms = self.objective.limit_ms
        limit = [{"value": limit_ms, "text": f"limit: {limit_ms:g} ms"}]
        x = amount("rate", **from_zero("Arrivals a second"))
        latencies = [0, 1.2 * limit_ms, *(row["value"] for row in rows)]
        y = amount("value", **wide_ranging(f"{name} in milliseconds", latencies))
        colour, dashes = palette.colour(targets), {"type": "rule", "strokeDash": [4, 3]}
        hollow = {"type": "point", "filled": False, "size": 55, "opacity": 0.9}
        label = {"type": "text", "align": "left", "dy": -8, "color": MUTED}
        missed = [row for row in rows if not row["met"]]
        return {
            "layer": [
                layer(limit, dashes | {"color": MUTED}, y=y),
                layer(limit, label, x={"value": 4}, y=y, text={"field": "text"}),
                layer(found, dashes | {"strokeWidth": 1.5}, x=x, color=colour),
                layer(medians, {"type": "line", "opacity": 0.45}, x=x, y=y, color=colour),
                layer(missed, hollow, x=x, y=y, color=colour),
                points([row for row in rows if row["met"]], palette, targets, x=x, y=y),
            ],
        }
