"""The rule that turns ratios into verdicts, applied to all the comparisons of a run at once."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field

from stackmeter.analysis.observations import Conditions
from stackmeter.analysis.results import Verdict
from stackmeter.analysis.statistics import ALPHA, LogEstimate, holm

# Real twins stray further than Student's t allows: at 5%, one run in twelve has a winner.
PLAN_ALPHA = 0.01
LEVEL_ALPHA = 0.01  # shared among all levels, for one whose plan has no winner
EQUIVALENCE_CONFIDENCE = 0.90


@dataclass(frozen=True)
class Evidence:
    """What is known of one comparison."""

    ratio: LogEstimate | None
    baseline: Conditions = field(default_factory=Conditions)
    target: Conditions = field(default_factory=Conditions)

    @property
    def generator_bound(self) -> bool:
        return self.baseline.generator_bound or self.target.generator_bound

    @property
    def loser_may_be_better(self) -> bool:
        if self.ratio is None:
            return False
        return (self.baseline if self.ratio.mean > 0 else self.target).lower_bound

    @property
    def p_value(self) -> float | None:
        """None where no loss can be shown, because the loser's figure is a lower bound."""
        return self.ratio.p_value if self.ratio and not self.loser_may_be_better else None


@dataclass(frozen=True)
class PlanEvidence:
    """One target against the baseline on one plan."""

    overall: Evidence
    levels: Sequence[Evidence] = ()


@dataclass(frozen=True)
class PlanVerdicts:
    overall: Verdict | None
    levels: list[Verdict | None]


def judge(plans: Sequence[PlanEvidence], margin: float) -> list[PlanVerdicts]:
    """Verdicts in the order given. A ratio with no interval gets None."""
    strict = strict_level_alpha([level.p_value for plan in plans for level in plan.levels])
    judged = []
    differ = plans_shown([plan.overall.p_value for plan in plans])
    for plan, shown in zip(plans, differ, strict=True):
        overall = _verdict(plan.overall, shown, margin)
        if overall == "equivalent" and any(outside_margin(e.ratio, margin) for e in plan.levels):
            overall = "inconclusive"
        alpha = ALPHA if overall in ("faster", "slower") else strict
        levels = [
            _verdict(level, level.p_value is not None and level.p_value < alpha, margin)
            for level in plan.levels
        ]
        judged.append(PlanVerdicts(overall, levels))
    return judged


def plans_shown(p_values: Sequence[float | None]) -> list[bool]:
    """Which of a run's plan comparisons show a difference."""
    tests = zip(p_values, holm(p_values), strict=True)
    return [passed and p is not None and p < PLAN_ALPHA for p, passed in tests]


def strict_level_alpha(level_p_values: Sequence[float | None]) -> float:
    """The p-value that a level must beat to stand without its plan."""
    return LEVEL_ALPHA / max(1, sum(p is not None for p in level_p_values))


def margin_gap(ratio: LogEstimate, margin: float) -> float:
    """How far beyond the margin an estimate is, in logs. Swapping the targets changes nothing."""
    return abs(ratio.mean) - math.log1p(margin)


def outside_margin(ratio: LogEstimate | None, margin: float) -> bool:
    """Whether the whole 95% interval is beyond the margin."""
    return ratio is not None and margin_gap(ratio, margin) > ratio.half_width()


def is_spoilt(evidence: Evidence, margin: float) -> bool:
    """Whether the lead, or the tie, may be owed to a flaw such as failed requests."""
    ratio = evidence.ratio
    if ratio is None or margin_gap(ratio, margin) <= 0:
        return bool(evidence.baseline.flaw or evidence.target.flaw)
    return bool((evidence.target if ratio.mean > 0 else evidence.baseline).flaw)


def _verdict(evidence: Evidence, shown: bool, margin: float) -> Verdict | None:
    ratio = evidence.ratio
    if ratio is not None and ratio.error is None:
        return None
    if ratio is None or is_spoilt(evidence, margin):
        return "inconclusive"
    gap = margin_gap(ratio, margin)
    if shown and gap > 0:
        return "faster" if ratio.mean > 0 else "slower"
    if gap + ratio.half_width(EQUIVALENCE_CONFIDENCE) < 0 and not evidence.generator_bound:
        return "equivalent"
    return "inconclusive"
