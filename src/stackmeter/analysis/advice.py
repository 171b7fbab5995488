"""What it would take to decide a comparison that was inconclusive."""

import math
from dataclasses import dataclass

import scipy  # loads `special` only when an interval needs it

from stackmeter.analysis.ratios import Ratios
from stackmeter.analysis.statistics import LogEstimate
from stackmeter.analysis.verdicts import (
    EQUIVALENCE_CONFIDENCE,
    FAILED_SHARE,
    Evidence,
    margin_gap,
    spoilt_by_failures,
)
from stackmeter.config.comparison import MAX_ROUNDS, MAX_STARTS

POWER = 0.8  # the chance that the advised run decides, if the estimate is the truth
LEAST_GROWTH = 1.5


@dataclass(frozen=True)
class Adviser:
    """Advises on one target against the baseline, on one plan."""

    baseline: str
    target: str
    restarted: bool  # whether either of them is
    ratios: Ratios
    margin: float
    run_seconds: float

    def advise(self, evidence: Evidence, alpha: float, level_differs: bool = False) -> str:
        """`alpha` is the p-value that a winner has to beat."""
        ratio = evidence.ratio
        if spoilt_by_failures(evidence, self.margin):
            return self._on_failures(evidence)
        if ratio is None:
            return (
                f"No round gave a rate for both {self.baseline} and {self.target}. "
                "Put right what the warnings name, then repeat the run."
            )
        if evidence.loser_may_be_better:
            return (
                "A capacity is known only as a lower bound, so more searches will not help. Give "
                "the generator more cores with comparison.cpus or comparison.workers."
            )
        if margin_gap(ratio, self.margin) <= 0:
            if evidence.generator_bound:
                return (
                    "The generator was the limit, so more rounds will not help. Give it more "
                    "cores with comparison.cpus, make each request heavier, or compare CPU time "
                    "per request."
                )
            if level_differs:
                return (
                    "The targets are close overall but differ at some level. Read the levels, "
                    "or run only the one that matters to you with comparison.users."
                )
        return self._on_length(ratio, alpha)

    def _on_failures(self, evidence: Evidence) -> str:
        shares = (self.baseline, evidence.baseline_failed), (self.target, evidence.target_failed)
        failing = " and ".join(
            f"{name} failed {share:.1%} of its requests"
            for name, share in shares
            if share > FAILED_SHARE
        )
        return f"Put the failures right, then repeat the run: {failing}."

    def _on_length(self, ratio: LogEstimate, alpha: float) -> str:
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
                "decide. Give the target as a command, or widen comparison.margin."
            )
        growth = ((ratio.error or 0) ** 2 - lasting) / room if room > 0 else MAX_ROUNDS
        growth = max(growth, LEAST_GROWTH)
        starts = math.ceil(self.ratios.starts * growth)
        rounds = math.ceil(self.ratios.rounds * starts / self.ratios.starts)
        if rounds > MAX_ROUNDS or (self.restarted and starts > MAX_STARTS):
            return (
                f"The difference is so near the {self.margin * 100:g}% margin, for this much "
                "scatter, that no run of a sensible length will decide. Choose another "
                "comparison.margin, or steady the trials with a larger comparison.requests."
            )
        overrides = f"-o comparison.starts={starts} " * self.restarted
        minutes = max(1, math.ceil(self.run_seconds * rounds / self.ratios.rounds / 60))
        return (
            f"A longer run would probably decide: {overrides}-o comparison.rounds={rounds} "
            f"(about {minutes} min)."
        )
