"""When a plan has had enough starts, and how many rounds another one should hold."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import polars as pl

from stackmeter.analysis.comparisons import standing_contests
from stackmeter.analysis.gate.looks import LimitsLook, width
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
    limit: float | None = None  # of `fail-if-slower`
    precision_is_set: bool = False
    starts_are_set: bool = False

    @classmethod
    def asked_by(cls, comparison: Comparison) -> Self:
        given = comparison.model_fields_set
        shares = comparison.precision, comparison.margin, comparison.fail_if_slower
        return cls(*shares, "precision" in given, "starts" in given)

    def cuts_short(self, manifest: Manifest, plan: PlanRecord, trials: Sequence[Trial]) -> bool:
        """Whether a gate is decided, so that the starts that were planned are not needed."""
        if not (self.limit is not None or manifest.settings.fail_if_worse):
            return False
        if self.starts_are_set or plan.rounds:
            return False
        looks = _looks(manifest, plan, trials)
        slower = [self._gate_is_decided(plan, look, trials) for look in looks]
        if not (looks and manifest.settings.fail_if_worse):
            return bool(looks) and all(slower)
        if self._all_have_failed(plan, looks, trials):
            return True
        limits = LimitsLook.at(Run(manifest, trials, pl.DataFrame()), plan)
        if limits.broken:
            return not limits.unexplained
        return not limits.open and (self.limit is None or all(slower))

    def shortfall(
        self, manifest: Manifest, plan: PlanRecord, trials: Sequence[Trial]
    ) -> Shortfall | None:
        """`trials` are all that the plan has had. None means that they are enough."""
        looks, found = [] if plan.rounds else _looks(manifest, plan, trials), []
        if looks and manifest.settings.fail_if_worse:
            limits = LimitsLook.at(Run(manifest, trials, pl.DataFrame()), plan)
            if limits.broken or self._all_have_failed(plan, looks, trials):
                return None
            found = [Shortfall(width(each), each.contest.ratios) for each in limits.open]
            if self.limit is None:
                looks = []
        for look in looks:
            names = look.contest.baseline.name, look.contest.target.name
            pair = [target for target in manifest.targets if target.name in names]
            reach = plan_precision(plan, trials, pair) or 0
            if not self._gate_is_decided(plan, look, trials) and reach > self._wanted(look):
                found.append(Shortfall(reach, look.contest.speed))
        return max(found, key=lambda each: each.width, default=None)

    def _all_have_failed(
        self, plan: PlanRecord, looks: Sequence[Look], trials: Sequence[Trial]
    ) -> bool:
        return all(self._has_failed(plan, look, trials) for look in looks)

    def _has_failed(self, plan: PlanRecord, look: Look, trials: Sequence[Trial]) -> bool:
        own = (t for t in trials if (t.kind, t.target) == ("measured", look.contest.target.name))
        # A search overloads its target on purpose.
        failed = not judging(plan).objective and any(trial.failed for trial in own)
        return failed or (self.limit is not None and look.breaks(self.limit))

    def _gate_is_decided(self, plan: PlanRecord, look: Look, trials: Sequence[Trial]) -> bool:
        if self.limit is None:
            return False
        return self._has_failed(plan, look, trials) or look.keeps(self.limit)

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
