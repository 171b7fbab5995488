"""When a plan has had enough starts, and how many rounds another one should hold."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Self

import polars as pl

from stackmeter.analysis.comparisons import BETTER, WORSE, Comparison
from stackmeter.analysis.contests import disagreement
from stackmeter.analysis.gate import Culprits, checks_in
from stackmeter.analysis.judge import Check, Decision
from stackmeter.analysis.ratios import Ratios
from stackmeter.analysis.run import JudgedRun, judge_run
from stackmeter.analysis.sources import standing
from stackmeter.analysis.sweeps import in_one_sweep, open_contests
from stackmeter.analysis.trials import Run
from stackmeter.config.comparison import ComparisonKeys
from stackmeter.measuring.rounds import ROUNDS_PER_START
from stackmeter.measuring.visit import labels_have_limits
from stackmeter.store.records import Manifest, PlanRecord, Trial

MOST_ROUNDS_PER_START = 40
_MOST_SECONDS_PER_START = 12  # of rounds, so that the next look is not far off
# An interval this narrow, as a share of its limit, that still holds the limit will go on doing so.
_NARROW = 0.25
_SWEEP_SHARE = 2 / 3  # of the margin, since a value has to keep up with several at once
_LEAST_LIMIT = 0.1  # or a small limit would never end a run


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
        best = min(MOST_ROUNDS_PER_START, _MOST_SECONDS_PER_START / max(cost.each_round, 0.001))
        if weight := cost.each_round * self.ratios.start_variance:
            overhead = cost.fixed + restart_seconds
            best = min(best, math.sqrt(overhead * self.ratios.round_variance / weight))
        most = ROUNDS_PER_START * max(1, round(best / ROUNDS_PER_START))
        return next((n for n in range(most, 0, -ROUNDS_PER_START) if cost.of(n) < seconds_left), 0)


@dataclass(frozen=True)
class Stopping:
    """A number of `starts` or `rounds`, or a `precision`, that the user has set always stands."""

    precision: float = 0.05
    precision_is_set: bool = False
    starts_are_set: bool = False

    @classmethod
    def asked_by(cls, comparison: ComparisonKeys) -> Self:
        given = comparison.model_fields_set
        wants_figures = "precision" in given or bool(comparison.study)
        return cls(comparison.precision, wants_figures, "starts" in given)

    def cuts_short(self, manifest: Manifest, plan: PlanRecord, trials: Sequence[Trial]) -> bool:
        """Whether the question is answered, so that the starts that were planned are not needed."""
        has_gate, others = manifest.settings.has_gate, [each.name for each in manifest.targets[1:]]
        if self.starts_are_set or plan.rounds:
            return False
        judged = _look(manifest, plan, trials)
        if not (others and judged.run.measured) or _generators_disagree(judged):
            return False
        if open_contests(judged.plans[0]):
            return False
        if has_gate:
            return all(_is_decided(judged, plan.name, name) for name in others)
        if self.precision_is_set:  # figures to publish need three starts for their intervals
            return False
        return all(_is_answered(judged, plan.name, name) for name in others)

    def needs_jmeter(self, manifest: Manifest, plan: PlanRecord, trials: Sequence[Trial]) -> bool:
        """Whether its rounds must go on in another start, for more than its own table."""
        if (source := standing(trials)).generator == "jmeter":
            return not source.unbroken
        if labels_have_limits(manifest, trials):
            return True
        return _generators_disagree(_look(manifest, plan, trials))

    def shortfall(
        self, manifest: Manifest, plan: PlanRecord, trials: Sequence[Trial]
    ) -> Shortfall | None:
        """`trials` are all that the plan has had. None means that they are enough."""
        if plan.rounds:
            return None
        judged = _look(manifest, plan, trials)
        latest = max((trial.start for trial in judged.plans[0].trials), default=0)
        open_ = [c for t in manifest.targets[1:] for c in self._wanting(judged, plan.name, t.name)]
        open_ += [
            each.comparison
            for each in open_contests(judged.plans[0])
            if precision_of(each.comparison)
            > self._wanted(each, _SWEEP_SHARE * manifest.settings.margin)
        ]
        wanting = [
            Shortfall(each.reducible_width, each.scatter)
            for each in open_
            # More starts add nothing to a cross-check that has stopped.
            if each.source.generator == "jmeter"
            or any(trial.start == latest for trial in each.source.among(trials))
        ]
        return max(wanting, key=lambda each: each.width, default=None)

    def _wanting(self, judged: JudgedRun, plan: str, target: str) -> Iterator[Comparison]:
        decisions, settings = judged.of(plan, target), judged.run.manifest.settings
        if not settings.has_gate:
            headline = decisions[0]
            is_open = self.precision_is_set or not _is_answered(judged, plan, target)
            if is_open and precision_of(headline.comparison) > self._wanted(
                headline, settings.margin
            ):
                yield headline.comparison
        elif not _has_failed(judged, plan, target):
            for check in filter(_is_open, checks_in(decisions)):
                if not self.precision_is_set or precision_of(check.whole) > self.precision:
                    yield check.whole

    def _wanted(self, decision: Decision, margin: float) -> float:
        """An interval must be narrower than the margin to decide a close contest."""
        cannot_narrow = decision.comparison.scatter.lasting_variance or decision.obstacle
        if self.precision_is_set or cannot_narrow:
            return self.precision
        return min(self.precision, margin / 2)


def precision_of(comparison: Comparison) -> float:
    """Its relative half-width, or 0 without an interval.

    Waiting for what no round can lessen could use up `max-time`, so twice the rest stands in for
    the whole if it is less.
    """
    whole = comparison.cost.half_width() if comparison.cost else 0
    return math.expm1(min(whole, 2 * comparison.reducible_width))


def _look(manifest: Manifest, plan: PlanRecord, trials: Sequence[Trial]) -> JudgedRun:
    return judge_run(Run(manifest, trials, pl.DataFrame()), plan.name)


def _is_answered(judged: JudgedRun, plan: str, target: str) -> bool:
    """A sweep does not ask how its values stand against the first of them."""
    if in_one_sweep(judged.run.manifest.targets[0], judged.run.target(target)):
        return True
    return judged.of(plan, target)[0].verdict not in (None, "inconclusive")


def _generators_disagree(judged: JudgedRun) -> bool:
    others = judged.run.manifest.targets[1:]
    return any(disagreement(judged.plans[0], target.name) for target in others)


def _has_failed(judged: JudgedRun, plan: str, target: str) -> bool:
    """The baseline's faults fail a gate too."""
    names = judged.run.manifest.targets[0].name, target
    faults = (fault for name in names for fault in judged.faults[plan, name])
    checks = checks_in(judged.of(plan, target))
    return any(each.is_fault for each in faults) or any(c.outcome == "failed" for c in checks)


def _is_decided(judged: JudgedRun, plan: str, target: str) -> bool:
    decisions = judged.of(plan, target)
    checks = checks_in(decisions)
    if not _has_failed(judged, plan, target):
        return not any(map(_is_open, checks))
    culprits = Culprits.among(decisions, judged.run.manifest.settings.margin)
    on_label = any(check.outcome == "failed" and check.whole.label for check in checks)
    return not (on_label and culprits.alone and not culprits.causes)


def _is_open(check: Check) -> bool:
    """Whether a longer run may decide it."""
    each, cost = check.whole, check.whole.cost
    if check.outcome != "undecided" or cost is None or check.part.cost is None:
        return False
    if cost.error is None or (check.part is not each and not check.obstacle):
        return True
    if check.obstacle:  # it matters only while the interval reaches past what the caveat explains
        top, bottom = cost.mean + cost.half_width(), cost.mean - cost.half_width()
        may_fail = top - each.leeway(BETTER) > check.limit.cost
        may_pass = not each.hides and bottom + each.leeway(WORSE) < check.limit.cost
        if not (may_fail or may_pass):
            return False
    return each.reducible_width > _NARROW * max(check.limit.cost, _LEAST_LIMIT)
