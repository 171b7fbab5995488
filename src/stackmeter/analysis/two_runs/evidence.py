"""Weigh one target's trials of one plan in a later run against those in an earlier one."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from stackmeter.analysis.capacity import SEARCH, contested, is_lower_bound
from stackmeter.analysis.limits import generator_was_limit
from stackmeter.analysis.ratios import Pair, Ratios, ratios_of_pairs
from stackmeter.analysis.results import Cell
from stackmeter.analysis.statistics import LogEstimate, welch_freedom
from stackmeter.analysis.trials import at_level, valid
from stackmeter.analysis.unpaired import failed_share
from stackmeter.analysis.verdicts import Evidence, PlanEvidence
from stackmeter.config.loads import AnyLevel
from stackmeter.store.records import Environment, TargetRecord, Trial


@dataclass(frozen=True)
class Side:
    target: TargetRecord
    environment: Environment
    trials: Sequence[Trial]  # the measured ones
    cells: Sequence[Cell]

    @property
    def levels(self) -> list[AnyLevel]:
        """Those to compare at, of which a capacity search has none."""
        return [] if self.trials[0].probe else [cell.level for cell in self.cells if cell.level]

    def rated(self) -> dict[AnyLevel, list[Trial]]:
        return at_level(trial for trial in valid(contested(self.trials)) if trial.speed)

    def rates(self, levels: Sequence[AnyLevel]) -> Ratios:
        """Its log rates, estimated as a run's log ratios are.

        That allows for two servers' starts, where there is one. The second allowance stands for
        the machine, whose drift from run to run no trial can show.
        """
        rated = self.rated()
        logs = {lv: [Pair(t.start, math.log(t.speed)) for t in rated[lv]] for lv in levels}
        return ratios_of_pairs(logs, never_restarted=2 if self.target.url else 0)


def weigh(old: Side, new: Side) -> PlanEvidence:
    """The levels are in the order of `new.levels`."""
    levels = new.levels
    rated = [level for level in levels or [SEARCH] if level in old.rated() and level in new.rated()]
    before, after = old.rates(rated), new.rates(rated)
    if not levels:
        bounds = is_lower_bound(old.trials), is_lower_bound(new.trials)
        ratio = _ratio(before.overall, after.overall)
        return PlanEvidence(Evidence(ratio, any(bounds), lower_bounds=bounds))

    def evidence(ratio: LogEstimate | None, over: Sequence[AnyLevel]) -> Evidence:
        bound = any(
            generator_was_limit(at_level(side.trials)[level], side.environment)
            for side in (old, new)
            for level in over
        )
        failed = [failed_share([c for c in side.cells if c.level in over]) for side in (old, new)]
        return Evidence(ratio, bound, failed[0], failed[1])

    return PlanEvidence(
        evidence(_ratio(before.overall, after.overall), levels),
        [evidence(_ratio(before.levels.get(lv), after.levels.get(lv)), [lv]) for lv in levels],
    )


def _ratio(old: LogEstimate | None, new: LogEstimate | None) -> LogEstimate | None:
    if old is None or new is None:
        return None
    if old.error is None or new.error is None:
        return LogEstimate(new.mean - old.mean)
    freedom = welch_freedom((old.error**2, old.freedom), (new.error**2, new.freedom))
    return LogEstimate(new.mean - old.mean, math.hypot(old.error, new.error), freedom)
