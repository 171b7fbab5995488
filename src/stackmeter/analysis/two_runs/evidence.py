"""Weigh one target's trials of one plan in a later run against those in an earlier one."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from stackmeter.analysis.limits import generator_was_limit
from stackmeter.analysis.ratios import Pair, Ratios, ratios_of_pairs
from stackmeter.analysis.results import Cell
from stackmeter.analysis.statistics import LogEstimate, welch_freedom
from stackmeter.analysis.trials import at_level, valid
from stackmeter.analysis.unpaired import failed_share
from stackmeter.analysis.verdicts import Evidence, PlanEvidence
from stackmeter.config.level import Level
from stackmeter.store.records import Environment, TargetRecord, Trial


@dataclass(frozen=True)
class Side:
    target: TargetRecord
    environment: Environment
    trials: Sequence[Trial]  # the measured ones
    cells: Sequence[Cell]

    def rated(self) -> dict[Level, list[Trial]]:
        return at_level(trial for trial in valid(self.trials) if trial.rate)

    def rates(self, levels: Sequence[Level]) -> Ratios:
        """Its log rates, estimated as a run's log ratios are.

        That allows for two servers' starts, where there is one. The second allowance stands for
        the machine, whose drift from run to run no trial can show.
        """
        rated = self.rated()
        logs = {lv: [Pair(t.start, math.log(t.rate)) for t in rated[lv]] for lv in levels}
        return ratios_of_pairs(logs, never_restarted=2 if self.target.url else 0)


def weigh(old: Side, new: Side) -> PlanEvidence:
    """The levels are in the order of `new.cells`."""
    levels = [cell.level for cell in new.cells if cell.level]
    rated = [level for level in levels if level in old.rated() and level in new.rated()]
    before, after = old.rates(rated), new.rates(rated)

    def evidence(ratio: LogEstimate | None, over: Sequence[Level]) -> Evidence:
        bound = any(
            generator_was_limit(at_level(side.trials)[level], side.environment)
            for side in (old, new)
            for level in over
        )
        failed = [failed_share([c for c in side.cells if c.level in over]) for side in (old, new)]
        return Evidence(ratio, bound, *failed)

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
