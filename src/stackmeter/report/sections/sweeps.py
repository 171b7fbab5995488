"""A sweep's answer: the value that is enough, or where two targets cross, and its curve."""

from collections.abc import Iterable, Iterator, Mapping, Sequence

from stackmeter.analysis.results import Crossing, Estimate, Results, SweepPoint, SweepResult
from stackmeter.analysis.sweeps import along_the_axis, are_numbers, sweeps_among
from stackmeter.analysis.trials import grouped
from stackmeter.config.options import option
from stackmeter.config.sweep import Variant
from stackmeter.report import figures
from stackmeter.report.blocks import Badge, Entry, Opening, Panel, Table
from stackmeter.report.charts.chart import Chart, around_one, wide_ranging
from stackmeter.report.charts.palette import Palette
from stackmeter.report.charts.sweeps import Mark, curve
from stackmeter.report.plan_view import PlanView, target_names
from stackmeter.report.sections.layout import badge_for
from stackmeter.report.units import PER_SECOND
from stackmeter.report.wording.phrases import listed, measured_by
from stackmeter.slug import slug

_MOST_CROSSINGS = 3
_WITHIN = Badge("within the margin", "good")
_SHARE_AXIS = {
    "scale": {"domain": [0, 1.2], "nice": False},
    "axis": {
        "title": "Share of the best's speed",
        "format": "%",
        "values": [0, 0.25, 0.5, 0.75, 1],
    },
}


def sweeps_opening(results: Results, plans: Sequence[PlanView]) -> Opening | None:
    views = {plan.name: plan for plan in plans}
    of_targets = [_OfTarget(results, views, each) for each in results.sweeps if each.target]
    of_plans = [_OfPlan(results, views, each) for each in results.sweeps if not each.target]
    sweeps: list[_OfTarget | _OfPlan] = [*of_targets, *of_plans]
    if not sweeps:
        return None
    swept = sweeps_among(results.run.targets)
    # Any other target is still to be set against the baseline, in each plan's own answer.
    is_whole = [len(variants) for variants in swept.values()] == [len(results.run.targets)]
    covered = {
        point.plan for each in (of_targets if is_whole else of_plans) for point in each.points
    }
    tabled = {(each.row.plan, each.row.target): each for each in (of_targets or of_plans)[::-1]}
    parameters = listed(each.parameter for each in results.sweeps)
    return Opening(
        title=f"{listed(swept or [each.plan for each in results.sweeps])} by {parameters}",
        findings=[each.finding() for each in sweeps],
        notes=list(dict.fromkeys(note for each in sweeps for note in each.notes())),
        panels=[panel for each in sweeps for panel in each.panels()],
        tables=[each.table() for each in reversed(tabled.values())],
        key="Brackets hold 95% intervals.",
        covers={name for name in covered if not views[name].failing},
    )


class _Sweep:
    def __init__(self, results: Results, plans: Mapping[str, PlanView], row: SweepResult) -> None:
        self.results, self.plans, self.row, self.points = results, plans, row, row.points
        self.margin = plans[row.points[0].plan].margin or 0
        self.by_value = grouped(row.points, lambda point: point.value)
        self.values = along_the_axis([*self.by_value])

    def setting(self, *values: str) -> str:
        return f"{self.row.parameter}={listed(values)}"

    def figure(self, point: SweepPoint) -> tuple[Estimate, figures.Rounded, str]:
        """As a number, as text, and its unit."""
        plan = self.plans[point.plan]
        total = next((each for each in plan.totals if each.target == point.target), None)
        if total is None or point.target in plan.failing:
            return Estimate(value=None), figures.Rounded(figures.UNKNOWN), ""
        return plan.figure(total), *plan.shown(total, PER_SECOND)

    @property
    def unit(self) -> str:
        return next(filter(None, (self.figure(point)[2] for point in self.points)), "Figure")

    def bounds(self, point: SweepPoint) -> list[figures.Bound]:
        """The ways in which its ratio may be out, where the generator held either side back."""
        if point.target == self.row.reference:
            return []
        others = (p for p in self.points if (p.plan, p.target) == (point.plan, self.row.reference))
        ways: dict[figures.Bound, bool] = {
            "at least": point.lower_bound,
            "at most": any(each.lower_bound for each in others),
        }
        return [way for way, holds in ways.items() if holds]

    def ratio(self, point: SweepPoint) -> Entry:
        if point.target == self.row.reference:
            return ""
        bounds = self.bounds(point)
        return "unknown" if bounds[1:] else figures.ratio(point.ratio, *bounds)

    def outcome(self, point: SweepPoint) -> Badge:
        failed = self.plans[point.plan].failing.get(point.target)
        if failed or point.ratio.value is None:
            return badge_for(failed or "not compared")
        return badge_for(point.verdict or "no verdict")

    def notes(self) -> Iterator[str]:
        doubted = (point for point in self.points if point.note)
        for note, own in grouped(doubted, lambda point: point.note).items():
            who, where = listed(p.target for p in own), listed(p.plan for p in own)
            yield f"On {where}, {'each of ' * (who != own[0].target)}{who} {note}."


class _OfTarget(_Sweep):
    def finding(self) -> str:
        row, margin = self.row, figures.percent(self.margin)
        whose = f"{row.target} on {row.plan}"
        how = measured_by(self.plans[row.plan].source)
        if row.best is None:
            return f"No value of {row.parameter} gave {whose} a figure that can be trusted."
        if all(any(p.within_margin for p in own) for own in self.by_value.values()):
            return (
                f"{row.parameter} makes no difference to {whose}: every value is shown to be "
                f"within {margin} of the best{how}."
            )
        best = self.setting(row.best)
        if not self._slower:
            tie = (
                f"No value of {row.parameter} is shown to be better than another for {whose}{how}."
            )
            if row.enough is None:
                return tie
            return f"{tie} {self.setting(row.enough)} is enough: it is within {margin} of the best."
        if row.enough is None:
            return (
                f"{best} reads best for {whose}{how}, but no value is shown to be within {margin} "
                "of all the others."
            )
        if row.enough == row.best:
            return (
                f"{best} is the best for {whose}, and no earlier value is shown to be within "
                f"{margin} of it{how}."
            )
        return (
            f"{self.setting(row.enough)} is enough for {whose}: it is the first value shown to be "
            f"within {margin} of the best, {best}{how}."
        )

    def notes(self) -> Iterator[str]:
        row, listed_values = self.row, [*self.by_value]
        yield from super().notes()
        end = None if row.enough is None else listed_values.index(row.enough)
        unsure = [
            value
            for value in listed_values[:end]
            if value not in self._slower and any(p.ratio.value for p in self.by_value[value])
        ]
        if unsure and not any(point.lower_bound for point in self.points):
            record = self.plans[row.plan].record
            key = option(self.results.run.command).key(
                "rounds" if record and record.rounds else "max-time"
            )
            yield (
                f"On {row.plan}, this run cannot tell whether {self.setting(*unsure)} would do. "
                f"A longer one may: raise {key}."
            )
        is_at_an_end = row.best in (self.values[0], self.values[-1]) and are_numbers(self.values)
        if row.best and is_at_an_end and len(self._slower) == len(self.values) - 1:
            yield f"{self.setting(row.best)} ends the sweep, so a value beyond it may be better."

    def table(self) -> Table:
        rows: list[list[Entry]] = [
            [point.target, self.figure(point)[1], self.ratio(point), self._outcome(point)]
            for point in self.points
        ]
        heading = self.row.plan + self.plans[self.row.plan].mark
        return Table([heading, self.unit, "Ratio to the best", "Verdict"], rows)

    def panels(self) -> list[Panel]:
        row = self.row
        enough = next((p for p in self.by_value.get(row.enough or "", ()) if p.within_margin), None)
        marks = []
        for point in self.points:
            is_best = point.target == row.reference
            words = ["best"] * (is_best and bool(self._slower)) + ["enough"] * (point is enough)
            ratio = Estimate(value=1, low=1, high=1) if is_best else point.ratio
            line = _with_others(str(row.target), point.others)
            marks += _marks(
                Mark(line, point.value, ratio, words=", ".join(words)), self.bounds(point)
            )
        palette = Palette(list(dict.fromkeys(each.line for each in marks)))
        margin = 1 / (1 + self.margin), 1
        spec = curve(row.parameter, self.values, marks, palette, _SHARE_AXIS, margin=margin)
        title = f"{row.target} on {row.plan}{self.plans[row.plan].mark} by {row.parameter}"
        caption = (
            "The band is the 95% interval of each ratio to the value that read best, and the grey "
            "strip is the margin. The best of several has had luck, so a value is within the "
            "margin only if that is shown against every other value."
        )
        name = f"sweep_{slug(row.plan)}_{slug(str(row.target))}_{slug(row.parameter.lower())}"
        return [Panel(title, caption, Chart(name, title, spec), self.table(), wide=True)]

    @property
    def _slower(self) -> list[str]:
        values = self.by_value.items()
        return [value for value, own in values if all(p.verdict == "slower" for p in own)]

    def _outcome(self, point: SweepPoint) -> Badge:
        if point.within_margin:
            return _WITHIN
        is_open = point.verdict == "equivalent" or point.target == self.row.reference
        if is_open and point.verdict != "slower":
            return badge_for(
                "inconclusive" if any(p.verdict for p in self.points) else "no verdict"
            )
        return self.outcome(point)


class _OfPlan(_Sweep):
    def finding(self) -> str:
        row, names = self.row, target_names(self.results)
        if row.crossings:
            told = [self._crossing(each) for each in row.crossings[:_MOST_CROSSINGS]]
            more = len(row.crossings) - len(told)
            return (
                f"On {row.plan}, {'; '.join(told)}."
                + f" results.json has {more} more crossings." * bool(more)
            )
        if len(names) == 1:
            ends = self.points[0], self.points[-1]
            first, last = (f"{self.figure(p)[1].value} at {self._place(p)}" for p in ends)
            return f"On {row.plan}, {names[0]} goes from {first} to {last}, in {self.unit}."
        if len(names) > 2:
            return f"On {row.plan}, no two targets are shown to cross as {row.parameter} changes."
        others = [point for point in self.points if point.target != row.reference]
        by_outcome = grouped(others, lambda point: self.outcome(point).text)
        clauses = (
            f"{outcome} at {'every value' if len(by_outcome) == 1 else self._places(own)}"
            for outcome, own in by_outcome.items()
        )
        return (
            f"On {row.plan}, the targets are not shown to cross as {row.parameter} changes. "
            f"{names[1]} against {names[0]}: {'; '.join(clauses)}."
        )

    def table(self) -> Table:
        rows: list[list[Entry]] = [
            [
                self._place(point) + self.plans[point.plan].mark,
                point.target,
                self.figure(point)[1],
                self.ratio(point),
                "baseline"
                if point.target == self.row.reference and point.ratio.value
                else self.outcome(point),
            ]
            for point in self.points
        ]
        return Table([self.row.plan, "Target", self.unit, "Ratio", "Verdict"], rows, 2)

    def panels(self) -> list[Panel]:
        row, name = self.row, f"sweep_{slug(self.row.plan)}_{slug(self.row.parameter.lower())}"
        lines = [_with_others(point.target, point.others) for point in self.points]
        palette = Palette(list(dict.fromkeys(lines)))
        crossings = [each.between for each in row.crossings]
        speeds, ratios = [], []
        for line, point in zip(lines, self.points, strict=True):
            figure, shown, _ = self.figure(point)
            speeds.append(
                Mark(
                    line,
                    point.value,
                    figure,
                    "at least" if shown.value.startswith("at least") else None,
                )
            )
            if point.target != row.reference:
                ratios += _marks(Mark(line, point.value, point.ratio), self.bounds(point))
        axis = wide_ranging(self.unit, (each.figure.value for each in speeds))
        spec = curve(row.parameter, self.values, speeds, palette, axis, crossings=crossings)
        title, caption = f"{row.plan} by {row.parameter}", "A band is a 95% interval."
        panels = [Panel(title, caption, Chart(name, title, spec))]
        if any(each.figure.value for each in ratios):
            title = f"Ratio to {row.reference} on {title}"
            axis = around_one("Ratio", (each.figure.value for each in ratios), self.margin)
            margin = 1 / (1 + self.margin), 1 + self.margin
            spec = curve(
                row.parameter,
                self.values,
                ratios,
                palette,
                axis,
                margin=margin,
                crossings=crossings,
            )
            caption = (
                "Above 1 is faster. A band is a 95% interval, and the grey strip is the margin."
            )
            panels.append(Panel(title, caption, Chart(f"{name}_ratio", title, spec)))
        title = f"Figures of {row.plan} by {row.parameter}"
        return [*panels, Panel(title, "", table=self.table(), wide=True, folded=True)]

    def _crossing(self, crossing: Crossing) -> str:
        before, after = map(self.setting, crossing.between)
        others = _with_others(" with", crossing.others) if crossing.others else ""
        return (
            f"{crossing.overtaker} overtakes {crossing.ahead} between {before} and {after}{others}"
        )

    def _place(self, point: SweepPoint) -> str:
        return _with_others(self.setting(point.value), point.others)

    def _places(self, points: Iterable[SweepPoint]) -> str:
        return listed(map(self._place, points))


def _marks(mark: Mark, bounds: Sequence[figures.Bound]) -> list[Mark]:
    """A ratio of two lower bounds is drawn twice, to get an arrow each way."""
    return [mark._replace(bound=bound) for bound in bounds] or [mark]


def _with_others(name: str, others: Mapping[str, str]) -> str:
    return Variant(of=name, values=dict(others)).name
