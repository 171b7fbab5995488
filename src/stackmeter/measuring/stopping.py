"""When a plan has had enough starts, and how many rounds another one should hold."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import polars as pl

from stackmeter.analysis.comparisons import standing_contests
from stackmeter.analysis.loads import judging
from stackmeter.analysis.precision import plan_precision
from stackmeter.analysis.ratios import Ratios
from stackmeter.analysis.sequential import Look, look_at
from stackmeter.analysis.trials import Run
from stackmeter.config.comparison import Comparison
from stackmeter.measuring.rounds import ROUNDS_PER_START
from stackmeter.store.records import Manifest, PlanRecord, Trial

MOST_ROUNDS_PER_START = 12


@dataclass(frozen=True)
class Cost:
    """The seconds that a plan takes in one start."""

    fixed: float  # for warming up and connecting
    each_round: float

    def of(self, rounds: int) -> float:
        return self.fixed + rounds * self.each_round


@dataclass(frozen=True)
class Shortfall:
    """The least precise of a plan's ratios that need more."""

    width: float
    ratios: Ratios

    def rounds_to_add(self, cost: Cost, restart_seconds: float, seconds_left: float) -> int:
        """Those that buy the most precision a second, as in two-stage sampling. 0 if none fit."""
        best = float(MOST_ROUNDS_PER_START)
        if weight := cost.each_round * self.ratios.start_variance:
            overhead = cost.fixed + restart_seconds
            best = min(best, math.sqrt(overhead * self.ratios.round_variance / weight))
        most = ROUNDS_PER_START * max(1, round(best / ROUNDS_PER_START))
        return next((n for n in range(most, 0, -ROUNDS_PER_START) if cost.of(n) < seconds_left), 0)


@dataclass(frozen=True)
class Stopping:
    """A number of `starts` or `rounds`, or a `precision`, that the user has set always stands."""

    precision: float = 0.05
    margin: float = 0.05
    limit: float | None = None  # of the gate
    precision_is_set: bool = False
    starts_are_set: bool = False

    @classmethod
    def asked_by(cls, comparison: Comparison) -> Self:
        given = comparison.model_fields_set
        shares = comparison.precision, comparison.margin, comparison.fail_if_slower
        return cls(*shares, "precision" in given, "starts" in given)

    def cuts_short(self, manifest: Manifest, plan: PlanRecord, trials: Sequence[Trial]) -> bool:
        """Whether a gate is decided, so that the starts that were planned are not needed."""
        if self.limit is None or self.starts_are_set or plan.rounds:
            return False
        looks = _looks(manifest, plan, trials)
        return bool(looks) and all(self._gate_is_decided(plan, look, trials) for look in looks)

    def shortfall(
        self, manifest: Manifest, plan: PlanRecord, trials: Sequence[Trial]
    ) -> Shortfall | None:
        """`trials` are all that the plan has had. None means that they are enough."""
        found = []
        for look in [] if plan.rounds else _looks(manifest, plan, trials):
            names = look.contest.baseline.name, look.contest.target.name
            width = (
                plan_precision(plan, trials, [t for t in manifest.targets if t.name in names]) or 0
            )
            if not self._gate_is_decided(plan, look, trials) and width > self._wanted(look):
                found.append(Shortfall(width, look.contest.speed))
        return max(found, key=lambda each: each.width, default=None)

    def _gate_is_decided(self, plan: PlanRecord, look: Look, trials: Sequence[Trial]) -> bool:
        if self.limit is None:
            return False
        own = (t for t in trials if (t.kind, t.target) == ("measured", look.contest.target.name))
        # A search overloads its target on purpose.
        failed = not judging(plan).objective and any(trial.failed for trial in own)
        return failed or look.breaks(self.limit) or look.keeps(self.limit)

    def _wanted(self, look: Look) -> float:
        """An interval must be narrower than the margin or the limit to decide a close contest."""
        cannot_narrow = look.contest.speed.lasting_variance or math.isinf(look.high - look.low)
        if self.precision_is_set or cannot_narrow:
            return self.precision
        if self.limit is not None:
            return min(self.precision, (self.limit or self.margin) / 2)
        return self.precision if look.settles(self.margin) else min(self.precision, self.margin / 2)


def _looks(manifest: Manifest, plan: PlanRecord, trials: Sequence[Trial]) -> list[Look]:
    comparisons = len(manifest.plans) * (len(manifest.targets) - 1)
    contests = standing_contests(Run(manifest, trials, pl.DataFrame()), plan)
    return [look_at(contest, comparisons) for contest in contests]
