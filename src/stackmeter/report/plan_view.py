"""One plan's share of the results, in the order that every output shows it."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

from stackmeter.analysis.results import (
    CapacityResult,
    Cell,
    Comparison,
    LabelCell,
    Measure,
    Results,
    StudyResult,
    TrialResult,
)
from stackmeter.analysis.trials import measure_of
from stackmeter.config.loads import AnyLevel, Rate
from stackmeter.config.objective import Objective
from stackmeter.report import figures


@dataclass(frozen=True)
class PlanView:
    name: str
    targets: list[str]  # every target of the run, so that each keeps its colour
    levels: list[AnyLevel]  # those that were measured; imported files have none
    cells: list[Cell]  # by level, then target; the totals where there are no levels
    totals: list[Cell]  # one for each target that was measured
    labels: list[LabelCell]
    overall: list[Comparison]
    by_level: list[Comparison]
    trials: list[TrialResult]
    measure: Measure = "throughput"
    objective: Objective | None = None
    capacities: Sequence[CapacityResult] = ()
    study: StudyResult | None = None

    @property
    def at_rates(self) -> bool:
        return any(isinstance(level, Rate) for level in self.levels)

    @property
    def users_vary(self) -> bool:
        """Or, where levels are rates, whether those do."""
        return len({level.key[0] for level in self.levels}) > 1

    @property
    def requests_vary(self) -> bool:
        """Or, where levels are rates, whether their durations do."""
        return len({level.key[1] for level in self.levels}) > 1

    @property
    def single_user(self) -> bool:
        """With one user, throughput is only the inverse of the time that a request takes."""
        return {level.users for level in self.levels} == {1}

    def level_name(self, level: AnyLevel | None) -> str:
        if level is None:
            return "All levels"
        if isinstance(level, Rate):
            return str(level) if self.requests_vary else f"{figures.rate(level.rate)} a second"
        users = "1 user" if level.users == 1 else f"{level.users:,} users"
        return f"{users}, {level.requests:,} requests" if self.requests_vary else users

    def comparison(self, cell: Cell) -> Comparison | None:
        """How this cell or total stands against the baseline's."""
        candidates = self.by_level if cell.level else self.overall
        matches = (c for c in candidates if (c.target, c.level) == (cell.target, cell.level))
        return next(matches, None)

    def capacity(self, target: str) -> CapacityResult | None:
        return next((each for each in self.capacities if each.target == target), None)

    def standing(self, cell: Cell) -> str:
        return "baseline" if self.is_baseline(cell.target) else verdict_name(self.comparison(cell))

    def is_baseline(self, target: str) -> bool:
        return any(comparison.baseline == target for comparison in self.overall)


def verdict_name(comparison: Comparison | None) -> str:
    return (comparison.verdict or "no verdict") if comparison else ""


def subjects(results: Results) -> list[str]:
    """What the report sets side by side: the targets, or two runs."""
    runs = results.two_runs
    return [Path(run.path).name for run in (runs.old, runs.new)] if runs else target_names(results)


def baseline_name(comparisons: Iterable[Comparison]) -> str:
    """Only where two runs are compared does each target have a baseline of its own."""
    first, *others = {comparison.baseline for comparison in comparisons}
    return "the old run" if others else first


def target_names(results: Results) -> list[str]:
    named = [target.name for target in results.run.targets]
    return list(dict.fromkeys(named + [total.target for total in results.totals]))


def plan_views(results: Results) -> list[PlanView]:
    named = [plan.name for plan in results.run.plans] + [total.plan for total in results.totals]
    return [_view(results, name) for name in dict.fromkeys(named)]


def _view(results: Results, name: str) -> PlanView:
    targets = target_names(results)

    def in_order(cells: Iterable[Cell]) -> list[Cell]:
        mine = (cell for cell in cells if cell.plan == name and cell.requests)
        return sorted(mine, key=lambda cell: (_load(cell.level), targets.index(cell.target)))

    cells = in_order(results.cells)
    # With imported files, `totals` has one for each file, and a target's own is its only cell.
    totals = [cell for cell in cells if cell.level is None] or in_order(results.totals)
    comparisons = [each for each in results.comparisons if each.plan == name]
    record = next((plan for plan in results.run.plans if plan.name == name), None)
    return PlanView(
        name=name,
        targets=targets,
        levels=list(dict.fromkeys(cell.level for cell in cells if cell.level)),
        cells=cells or totals,
        totals=totals,
        labels=[label for label in results.labels if label.plan == name],
        overall=[each for each in comparisons if each.level is None],
        by_level=sorted((each for each in comparisons if each.level), key=lambda c: _load(c.level)),
        trials=[trial for trial in results.trials if trial.plan == name],
        measure=measure_of(record) if record else "throughput",
        study=results.study,
        objective=record.objective if record else None,
        capacities=[each for each in results.capacities if each.plan == name],
    )


def _load(level: AnyLevel | None) -> tuple[float, float]:
    return level.key[::-1] if level else (0, 0)
