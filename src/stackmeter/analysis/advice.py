"""How much longer a run would have to be to decide a comparison that only chance left open."""

import math

import scipy  # loads `special` only when an interval needs it

from stackmeter.analysis.judge import EQUIVALENCE_CONFIDENCE, Decision
from stackmeter.analysis.statistics import LogEstimate

POWER = 0.8  # the chance that the advised run decides, if the estimate is the truth
LEAST_GROWTH = 1.5


def growth_needed(decision: Decision, cost: LogEstimate, margin: float) -> float:
    """As a factor. It is infinite where no length of run would do."""
    gap = abs(cost.mean) - math.log1p(margin)
    distance, confidence = (
        (abs(cost.mean), 1 - decision.alpha) if gap > 0 else (-gap, EQUIVALENCE_CONFIDENCE)
    )
    luck = float(scipy.special.ndtri(POWER))
    errors = float(scipy.special.ndtri((1 + confidence) / 2)) + luck
    lasting = decision.comparison.scatter.lasting_variance
    # A winner must also stay beyond the margin when it is measured again.
    room = min(distance / errors, abs(gap) / luck) ** 2 - lasting
    return max(((cost.error or 0) ** 2 - lasting) / room, LEAST_GROWTH) if room > 0 else math.inf
