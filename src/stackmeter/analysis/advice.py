"""What it would take to decide a comparison that was inconclusive."""

import math
from dataclasses import dataclass
from typing import Protocol

import scipy  # loads `special` only when an interval needs it

from stackmeter.analysis.observations import Side
from stackmeter.analysis.ratios import Ratios
from stackmeter.analysis.statistics import LogEstimate
from stackmeter.analysis.verdicts import (
    EQUIVALENCE_CONFIDENCE,
    Evidence,
    is_spoilt,
    margin_gap,
)
from stackmeter.config.comparison import MAX_ROUNDS, MAX_STARTS
from stackmeter.config.options import Options

POWER = 0.8  # the chance that the advised run decides, if the estimate is the truth
LEAST_GROWTH = 1.5


class Adviser(Protocol):
    def advise(self, evidence: Evidence, alpha: float, level_differs: bool) -> str:
        """`alpha` is the p-value that a winner has to beat."""


@dataclass(frozen=True)
class UnpairedAdviser:
    """For result files and for two runs, whose trials cannot simply be continued."""

    margin: float
    to_decide: str  # how to get more trials

    def advise(self, evidence: Evidence, alpha: float, level_differs: bool) -> str:
        if is_spoilt(evidence, self.margin):
            return _on_flaws(evidence, "the baseline", "the target")
        if evidence.ratio is None:
            return "One side has no rate. Put right what the warnings name, then measure again."
        if evidence.loser_may_be_better:
            return "The generator held back the side that reads lower, so it may not be slower."
        if evidence.generator_bound and margin_gap(evidence.ratio, self.margin) <= 0:
            return "The generator set the rate, so equal rates do not show equal servers."
        return self.to_decide


@dataclass(frozen=True)
class RunAdviser:
    """For one target against the baseline, on one plan of a run."""

    baseline: Side
    target: Side
    ratios: Ratios
    margin: float
    run_seconds: float
    options: Options
    more_generator: str  # the step that would let it send more
    generator: str = "JMeter"
    searched: bool = False
    cross_checked: bool = False  # these are JMeter's figures, and wrk's stand in for them

    def advise(self, evidence: Evidence, alpha: float, level_differs: bool) -> str:
        ratio, key = evidence.ratio, self.options.key
        if is_spoilt(evidence, self.margin):
            return _on_flaws(evidence, self.baseline.name, self.target.name)
        if ratio is None:
            return (
                f"No round gave a rate for both {self.baseline.name} and {self.target.name}. "
                "Put right what the warnings name, then repeat the run."
            )
        if self.cross_checked:
            return "These are JMeter's figures. Go by the cross-check with wrk."
        if evidence.generator_bound:
            return self._on_generator()
        if level_differs and margin_gap(ratio, self.margin) <= 0:
            return (
                "The targets are close overall but differ at some load. Run only the load that "
                f"matters to you, with {key('users')}."
            )
        return self._on_length(ratio, alpha)

    def _on_generator(self) -> str:
        if self.searched:  # its warning has the step to take
            return "A capacity is known only as a lower bound, so more searches will not help."
        return (
            f"{self.generator} was the limit, so more rounds will not help. {self.more_generator}"
        )

    def _on_length(self, ratio: LogEstimate, alpha: float) -> str:
        key, restarted = self.options.key, self.baseline.restarted or self.target.restarted
        gap, lasting = margin_gap(ratio, self.margin), self.ratios.lasting_variance
        distance, confidence = (
            (abs(ratio.mean), 1 - alpha) if gap > 0 else (-gap, EQUIVALENCE_CONFIDENCE)
        )
        luck = float(scipy.special.ndtri(POWER))
        errors = float(scipy.special.ndtri((1 + confidence) / 2)) + luck
        # A winner must also stay beyond the margin when it is measured again.
        room = min(distance / errors, abs(gap) / luck) ** 2 - lasting
        if room <= 0 and lasting:
            return (
                "A url target is never restarted, so the difference between one start of a "
                "server and the next stays in the interval, and more rounds are unlikely to "
                "decide. Give the target as a command, so that it can be restarted."
            )
        growth = ((ratio.error or 0) ** 2 - lasting) / room if room > 0 else MAX_ROUNDS
        growth = max(growth, LEAST_GROWTH)
        starts = math.ceil(self.ratios.starts * growth)
        rounds = math.ceil(self.ratios.rounds * starts / self.ratios.starts)
        if rounds > MAX_ROUNDS or (restarted and starts > MAX_STARTS):
            return (
                f"The difference is so near the {self.margin * 100:g}% margin, for this much "
                "scatter, that no run of a sensible length will decide. Steady the trials with a "
                f"larger {key('requests')}."
            )
        overrides = f"{self.options.setting('starts', starts)} " * restarted
        minutes = max(1, math.ceil(self.run_seconds * rounds / self.ratios.rounds / 60))
        return (
            f"A longer run would probably decide: {overrides}"
            f"{self.options.setting('rounds', rounds)} (about {minutes} min)."
        )


def _on_flaws(evidence: Evidence, baseline: str, target: str) -> str:
    sides = (baseline, evidence.baseline), (target, evidence.target)
    if evidence.baseline.flaw == evidence.target.flaw:
        return f"Put this right, then measure again: each target {evidence.target.flaw}."
    flaws = " and ".join(f"{name} {side.flaw}" for name, side in sides if side.flaw)
    return f"Put this right, then measure again: {flaws}."
